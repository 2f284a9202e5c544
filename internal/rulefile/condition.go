package rulefile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	airflowtext "github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/match"
)

type conditionSpec struct {
	Class       yamlfile.Node `yaml:"class"`
	Calls       yamlfile.Node `yaml:"calls"`
	Callable    yamlfile.Node `yaml:"callable"`
	DefinedIn   yamlfile.Node `yaml:"defined_in"`
	ID          yamlfile.Node `yaml:"id"`
	TriggerRule yamlfile.Node `yaml:"trigger_rule"`
	Args        yamlfile.Node `yaml:"args"`
	Input       yamlfile.Node `yaml:"input"`
	Self        yamlfile.Node `yaml:"self"`
	Like        yamlfile.Node `yaml:"like"`
	Not         yamlfile.Node `yaml:"not"`
}

// A guard is a condition on a task that refers to matched tasks.
type guard struct {
	pos         dag.Pos
	description string
	reads       []string // the variables to which it refers
	holds       func(dag.Node, binding) bool
}

func (g guard) readsOnly(variable string) bool {
	return !slices.ContainsFunc(g.reads, func(name string) bool { return name != variable })
}

// matcher returns the test of a guard that refers to no other task than its own.
func (g guard) matcher() match.Matcher {
	return match.Func(g.description, func(n dag.Node) bool { return g.holds(n, only(n)) })
}

// condition compiles what is asked of the task that variable matches.
func (c *compiler) condition(variable string, spec conditionSpec) (match.Matcher, []guard) {
	c.noteSubject(variable, spec)
	var all []match.Matcher
	anyOf := func(n yamlfile.Node, one func(yamlfile.Node) match.Matcher) {
		if n.Kind == yamlfile.Absent {
			return
		}
		var choices []match.Matcher
		for _, item := range several(n) {
			choices = append(choices, one(item))
		}
		if len(choices) == 0 { // left empty by mistake, it would let every task through
			c.report(n.Mismatch("a value, or a list of values"))
		}
		all = append(all, match.Or(choices...))
	}
	anyOf(spec.Class, func(n yamlfile.Node) match.Matcher { return match.Subclass(className(c.text(n))) })
	anyOf(spec.Calls, func(n yamlfile.Node) match.Matcher { return match.Calls(catalog.Canonical(c.text(n))) })
	anyOf(spec.Callable, func(n yamlfile.Node) match.Matcher { return callable(catalog.Canonical(c.text(n))) })
	named := c.naming(variable, spec)
	anyOf(spec.DefinedIn, func(n yamlfile.Node) match.Matcher { return c.definedIn(named, n) })
	anyOf(spec.ID, func(n yamlfile.Node) match.Matcher {
		return c.like("an id", n, func(n dag.Node) dag.Value { return dag.String(n.ID) })
	})
	anyOf(spec.TriggerRule, func(n yamlfile.Node) match.Matcher {
		rule := c.triggerRule(n)
		return match.Func("has the trigger rule "+rule.String(), func(n dag.Node) bool { return n.Trigger == rule })
	})
	for _, e := range c.entries(spec.Like) {
		anyOf(e.Value, func(n yamlfile.Node) match.Matcher {
			return c.like("an argument "+e.Key, n, func(n dag.Node) dag.Value { return argumentsOf(n).Get(e.Key) })
		})
	}

	var guards []guard
	for _, e := range c.entries(spec.Args) {
		earlier := len(c.read)
		want := c.value(e.Value)
		g := guard{pos: e.Pos, description: fmt.Sprintf("has %s = %v", e.Key, e.Value.Value()), holds: func(n dag.Node, b binding) bool {
			return want.describes(argumentsOf(n).Get(e.Key), b)
		}}
		for _, ref := range c.read[earlier:] {
			g.reads = append(g.reads, ref.variable)
		}
		c.noteTest(reference{variable: variable, field: argsField, path: []dag.Value{dag.String(e.Key)}}, e.Value)
		if want.constant {
			all = append(all, g.matcher())
		} else {
			guards = append(guards, g)
		}
	}
	for _, n := range several(spec.Not) {
		var inner conditionSpec
		c.decode(n, &inner)
		c.negated = !c.negated
		excluded, innerGuards := c.condition(variable, inner)
		c.negated = !c.negated
		if len(innerGuards) == 0 {
			all = append(all, match.Not(excluded))
			continue
		}
		negation := guard{pos: n.Pos(), description: fmt.Sprintf("is not %v", n.Value()), holds: func(n dag.Node, b binding) bool {
			return !excluded.Matches(n) || slices.ContainsFunc(innerGuards, func(g guard) bool { return !g.holds(n, b) })
		}}
		for _, g := range innerGuards {
			negation.reads = append(negation.reads, g.reads...)
		}
		guards = append(guards, negation)
	}
	// These come last, since they evaluate the user's code.
	for _, t := range slices.Concat(c.tests(variable, inputField, spec.Input), c.tests(variable, selfField, spec.Self)) {
		all = append(all, t.matcher())
	}
	if len(all) == 0 {
		return match.Any(), guards
	}
	return match.And(all...), guards
}

// A test is a condition on an input or an attribute of a wrapper.
type test struct {
	subject reference
	want    value
	written dag.Value
	negated bool // it stands within "not"
}

func (c *compiler) tests(variable, field string, n yamlfile.Node) (tests []test) {
	for _, e := range c.entries(n) {
		subject := reference{source: field + "." + e.Key, pos: e.Pos, variable: variable, field: field, path: []dag.Value{dag.String(e.Key)}, optional: true}
		t := test{subject, c.value(e.Value), e.Value.Value(), c.negated}
		if !t.want.constant {
			c.report(dag.Errorf(e.Value.Pos(), "rule-invalid", "a condition under %q cannot refer to a task", field).WithRemedy(`Write the value out, or compare under "args".`))
			continue
		}
		c.refuseFlagWord(e.Value)
		c.noteTest(subject, e.Value)
		tests = append(tests, t)
	}
	c.tested = append(c.tested, tests...)
	return tests
}

// noteTest records that a condition settles a value, or the keys of it that it names.
func (c *compiler) noteTest(subject reference, want yamlfile.Node) {
	switch {
	case c.negated:
	case want.Kind != yamlfile.Mapping || want.Get("$import").Kind != yamlfile.Absent || want.Get("$call").Kind != yamlfile.Absent:
		c.read = append(c.read, subject)
	default:
		for _, e := range want.Entries() {
			part := subject
			part.path = append(slices.Clip(subject.path), dag.String(e.Key))
			c.noteTest(part, e.Value)
		}
	}
}

// matcher lets a task through if the test cannot be decided, so that the rule
// refuses it. Otherwise it would go, in silence, to a rule that is meant for others.
func (t test) matcher() match.Matcher {
	return match.Func(fmt.Sprintf("has %s = %v", t.subject.source, t.written), func(n dag.Node) bool {
		holds, err := t.on(n)
		if err != nil {
			return !t.negated
		}
		return holds
	})
}

// on reports whether the test holds of n. Its error says why that cannot be told.
func (t test) on(n dag.Node) (bool, error) {
	s := scope{binding: only(n), report: func(dag.Diagnostic) {}}
	got, err := t.subject.of(s)
	if err != nil {
		return false, err
	}
	got = withLists(got)
	if t.want.describes(got, s.binding) {
		return true, nil
	}
	want, _ := t.want.of(s)
	if mayHold(got, want) {
		return false, failure(t.subject.pos, "whether %s is %v cannot be told, since it is %s", t.subject.source, t.written, airflowtext.Show(got)).At(n).
			WithRemedy("If a Variable gives it, supply that with --vars. Otherwise tell such tasks apart by another condition.")
	}
	return false, nil
}

// mayHold reports whether got may come to be want when the DAG loads or runs.
func mayHold(got, want dag.Value) bool {
	if holds(got, want) {
		return true
	}
	switch got := got.(type) {
	case dag.Concat:
		_, isText := want.(dag.String)
		return isText
	case dag.Symbol:
		_, isSymbol := want.(dag.Symbol)
		return !isSymbol || got.Module == ""
	case dag.Ref, dag.Call, dag.Expr:
		return true
	case dag.Dict:
		entries, ok := want.(dag.Dict)
		return ok && !slices.ContainsFunc(entries, func(e dag.Entry) bool { return !mayHold(got.Get(e.Key), e.Value) })
	case dag.List:
		items, ok := want.(dag.List)
		return ok && slices.EqualFunc(got, items, mayHold)
	}
	return false
}

// withLists returns v with a list for each tuple, which YAML cannot spell.
func withLists(v dag.Value) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		_, isExpr := v.(dag.Expr)
		if items, ok := itemsOf(v); ok && isExpr {
			return withLists(items)
		}
		return nil
	})
}

// className returns the name that the reader gives to a class of any era.
func className(name string) string {
	if operator, ok := catalog.Lookup(name); ok {
		return operator.Name
	}
	return catalog.Canonical(name)
}

// unknownText stands for a part of a string that is known only at run time.
const unknownText = "\x00"

// like matches the tasks in which some text fits a pattern, where "*" is any
// text and "?" any one known character.
func (c *compiler) like(what string, pattern yamlfile.Node, of func(dag.Node) dag.Value) match.Matcher {
	expression := strings.NewReplacer(`\*`, ".*", `\?`, `[^\x00]`).Replace(regexp.QuoteMeta(c.text(pattern)))
	fits, err := regexp.Compile("(?s)^" + expression + "$")
	if err != nil {
		c.report(pattern.Mismatch("a shorter pattern, in UTF-8"))
	}
	return match.Func(fmt.Sprintf("has %s like %q", what, pattern.Text()), func(n dag.Node) bool {
		v := of(n)
		return v != nil && fits.MatchString(knownText(v))
	})
}

func knownText(v dag.Value) string {
	switch v := dag.Join(v).(type) {
	case dag.String:
		return string(v)
	case dag.Concat:
		var text strings.Builder
		for _, part := range v {
			known, ok := part.(dag.String)
			if !ok {
				known = unknownText
			}
			text.WriteString(string(known))
		}
		return text.String()
	}
	return unknownText
}

// describes reports whether an argument is as v says. Text may stand for itself
// or for the template that it is.
func (v value) describes(argument dag.Value, b binding) bool {
	for _, templated := range []bool{false, true} {
		if want, err := v.of(scope{binding: b, templated: templated, report: func(dag.Diagnostic) {}}); err == nil && holds(argument, want) {
			return true
		}
	}
	return false
}

// holds reports whether got equals want, but that a dict may have more keys, a
// missing value counts as None, and an output is the same however it is fetched.
func holds(got, want dag.Value) bool {
	if ref, ok := dag.AsRef(want); ok {
		other, ok := dag.AsRef(got)
		return ok && dag.Equal(ref, other)
	}
	switch want := want.(type) {
	case dag.Null:
		return got == nil || dag.Equal(got, want)
	case dag.Dict:
		got, ok := got.(dag.Dict)
		return ok && !slices.ContainsFunc(want, func(e dag.Entry) bool { return !holds(got.Get(e.Key), e.Value) })
	case dag.List:
		got, ok := got.(dag.List)
		return ok && slices.EqualFunc(got, want, holds)
	}
	return dag.Equal(got, want)
}
