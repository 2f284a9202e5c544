package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file deals with a call in a loop or a function. Its new code was worked out from
// the values that its inputs had, so it must not run for others unless it is right for them.

// maxCases bounds the branches of one if statement, which Python compiles by recursion.
const maxCases = 150

// variablesOf returns the parameters of a function, or the targets of a loop.
func variablesOf(n syntax.Node) (names []string) {
	var params []*syntax.Param
	switch n := n.(type) {
	case *syntax.FuncDef:
		params = n.Params
	case *syntax.Lambda:
		params = n.Params
	case *syntax.For:
		names = targetNames(n.Target)
	case *syntax.Comprehension:
		for _, clause := range n.Clauses {
			names = append(names, targetNames(clause.Target)...)
		}
	}
	for _, p := range params {
		names = append(names, p.Name)
	}
	return names
}

// A region is the outermost loop or function around a call.
type region struct {
	node    syntax.Node
	given   []string // the variables that its loops and functions are given
	derived []string // the others that it binds
}

func (c *callSite) region() (r region) {
	repeats := false
	for i, n := range c.path[:len(c.path)-1] {
		f, isFunction := n.(*syntax.FuncDef)
		if isFunction && c.path[i+1].Extent().Start < f.Body[0].Extent().Start {
			continue // the call is a decorator
		}
		r.given = append(r.given, variablesOf(n)...)
		if r.node == nil && r.given != nil {
			r.node = n
		}
		switch n := n.(type) {
		case *syntax.FuncDef:
			r.derived = append(r.derived, syntax.Locals(nil, n.Body)...)
		case *syntax.For, *syntax.While:
			r.derived = append(r.derived, syntax.Binds(n)...)
			repeats = true
		}
	}
	if len(r.given) == 0 && !repeats && len(c.runs) == 1 {
		return region{}
	}
	return r
}

// eachUse offers the expressions within x that are one of the region's variables, or a part
// of one. It goes into those that are not taken.
func (r region) eachUse(x syntax.Expr, take func(syntax.Expr) bool) {
	free := map[string]bool{}
	for _, name := range syntax.Uses(x).Reads {
		free[name.ID] = slices.Contains(r.given, name.ID) || slices.Contains(r.derived, name.ID)
	}
	syntax.Inspect(x, func(n syntax.Node) bool {
		x, ok := n.(syntax.Expr)
		return !ok || !free[rootOf(x)] || !take(x)
	})
}

// An input is a variable, or a part of one, with its value in each run of a call.
type input struct {
	syntax.Expr
	text   string
	values []dag.Value
	// isIndirect says that the call may also depend on it through other variables.
	isIndirect bool
}

// inputsOf returns the inputs that some expressions of a call depend on, and the
// variables among those whose values cannot be written out.
func (e *editor) inputsOf(c *callSite, expressions []syntax.Expr, all bool) (inputs []input, unwritten []string) {
	r := c.region()
	if r.given == nil && r.derived == nil && !e.reading.ConsultsAny() {
		return nil, nil // an input comes from the region, or from outside
	}
	consider := func(x syntax.Expr, text string) (known bool) {
		in, passes := input{Expr: x, text: text}, true
		for _, run := range c.runs {
			value, ok := run.site.Input(x)
			if !ok {
				return false
			}
			in.values = append(in.values, value.Value)
			passes = passes && value.Passes
		}
		isGiven := slices.Contains(r.given, rootOf(x))
		switch {
		case passes || slices.ContainsFunc(inputs, func(other input) bool { return other.text == text }):
		case !slices.Contains(in.values, nil) && (isGiven || !slices.ContainsFunc(in.values, isCollection)):
			inputs = append(inputs, in)
		case isGiven:
			unwritten = append(unwritten, text)
		default:
			all = true // it is made of what is given
		}
		return true
	}
	if len(r.given)+len(r.derived) > 0 {
		for _, x := range expressions {
			r.eachUse(x, func(use syntax.Expr) bool { return consider(use, e.module.file.Text(use)) })
		}
	}
	from := e.originOf(c, expressions)
	if all || from.isIndirect {
		for _, name := range r.given {
			consider(&syntax.Name{ID: name}, name)
		}
		for i := range inputs {
			inputs[i].isIndirect = true
		}
	}
	outside, _ := e.outsideInputs(c, from)
	for _, in := range outside {
		if !slices.ContainsFunc(inputs, func(other input) bool { return other.text == in.text }) {
			inputs = append(inputs, in)
		}
	}
	slices.Sort(unwritten)
	return inputs, slices.Compact(unwritten)
}

// rootOf returns the variable of which x is a part, or "".
func rootOf(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Name:
		return x.ID
	case *syntax.Attribute:
		return rootOf(x.X)
	case *syntax.Subscript:
		return rootOf(x.X)
	}
	return ""
}

func isCollection(v dag.Value) bool {
	_, isDict := v.(dag.Dict)
	_, isList := model.Items(v)
	return isDict || isList
}

func (e *editor) readsInputs(c *callSite, expressions []syntax.Expr) bool {
	if len(expressions) == 0 {
		return false
	}
	inputs, unwritten := e.inputsOf(c, expressions, false)
	return len(inputs)+len(unwritten) > 0
}

func (e *editor) hasInputs(c *callSite) bool { return e.readsInputs(c, []syntax.Expr{c.call}) }

// variantsOf writes each run of a call, and merges those that come out the same. If that
// leaves one variant, check holds the statements that reject the inputs which it does not serve.
func (e *editor) variantsOf(c *callSite, n *naming) (variants []*variant, check []*statement) {
	inputs, unwritten := e.inputsOf(c, []syntax.Expr{c.call}, false)
	if len(unwritten) > 0 {
		e.visit(c.runs[0])
		e.noteUnchecked(unwritten)
	}
	e.warnOfOutside(c)
	if len(unwritten) == 0 {
		variants = e.generalise(c, n, inputs)
	}
	if len(variants) == 1 {
		only := variants[0]
		if only.keys != nil {
			check = append(check, rejection(sequence(atom("if "), only.test(" != ")), only.keys))
		}
		return variants, append(check, only.checks...)
	}
	if variants != nil {
		return variants, nil
	}
	variants = e.distinctVariants(c, n)
	if len(variants) == 1 && len(inputs) > 0 {
		check = append(check, rejection(sequence(atom("if "), e.among(c, inputs, c.runs, true)), inputs))
	}
	return variants, check
}

// distinctVariants writes each run with its own values, and merges those that come out the same.
func (e *editor) distinctVariants(c *callSite, n *naming) (variants []*variant) {
	asItIs := func(v dag.Value) dag.Value { return v }
	if len(c.runs) == 1 {
		return []*variant{e.variantOf(c, c.runs[0], n, asItIs)}
	}
	byText := map[string]*variant{}
	for _, r := range c.runs {
		v := e.variantOf(c, r, n, asItIs)
		text := v.String()
		if same := byText[text]; same != nil {
			same.runs = append(same.runs, r)
		} else {
			byText[text] = v
			variants = append(variants, v)
		}
		if len(variants) > maxCases {
			e.giveUp(r.site.Pos(), "this call converts in more than %d ways", maxCases)
			break
		}
	}
	return variants
}

// noteUnchecked deals with inputs that the new code cannot check. Another module must then
// stay as it is, since any file may come to call it.
func (e *editor) noteUnchecked(inputs []string) {
	if !e.module.isMain {
		e.preferCopy()
		e.giveUp(e.pos, "%s would serve only the values of %s that it has now", e.module.name, strings.Join(inputs, ", "))
	}
	d := dag.Notef(e.pos, "input-fixed", "the new code has the values that %s had when it was converted", strings.Join(inputs, ", ")).
		WithRemedy("After a change to them, convert the source again.")
	if e.reading.ConsultsAny() { // they may change without a change to the source
		d.Severity, d.Remedy = dag.Warning, "If they come from a data file or a Variable, a change to that now has no effect until you convert the source again."
	}
	if e.options.Bare { // it is to take the place of the source
		d.Severity, d.Remedy = dag.Warning, "It no longer follows them. Rewrite the call in their terms before you change them."
	}
	e.report(d)
}

// cases returns the if statement that chooses among several variants.
func (e *editor) cases(c *callSite, variants []*variant, bodyOf func(*variant) []*statement) []*statement {
	if keys := variants[0].keys; keys != nil {
		return branches(variants, keys, func(v *variant) *code { return v.test(" == ") }, bodyOf)
	}
	e.loops[loopOf(levelsOf(c))] |= hasCases
	inputs, _ := e.inputsOf(c, []syntax.Expr{c.call}, false)
	if !e.tellApart(c, inputs, variants) {
		inputs, _ = e.inputsOf(c, []syntax.Expr{c.call}, true)
	}
	e.visit(c.runs[0])
	if !e.tellApart(c, inputs, variants) {
		e.giveUp(c.runs[0].site.Pos(), "the runs of this call convert in different ways, and no variable tells them apart")
		return nil
	}
	e.report(dag.Notef(e.pos, "unrolled", "this call converts in %d ways, so each is written out, and other values of %s are rejected when the DAG loads", len(variants), describe(inputs)).
		WithRemedy("After a change to those values, convert the source again."))
	return branches(variants, inputs, func(v *variant) *code { return e.among(c, inputs, v.runs, false) }, bodyOf)
}

// branches returns an if statement with a branch for each variant, and one that rejects all other inputs.
func branches(variants []*variant, inputs []input, testOf func(*variant) *code, bodyOf func(*variant) []*statement) (clauses []*statement) {
	word := "if "
	for _, v := range variants {
		body := slices.Concat(v.checks, bodyOf(v))
		clauses = append(clauses, &statement{opens: sequence(atom(word), testOf(v)), body: body, continues: word != "if "})
		word = "elif "
	}
	otherwise := rejection(atom("else"), inputs)
	otherwise.continues = true
	return append(clauses, otherwise)
}

// tellApart reports whether no two variants have a run with the same inputs.
func (e *editor) tellApart(c *callSite, inputs []input, variants []*variant) bool {
	owners := map[string]*variant{}
	for _, v := range variants {
		for _, key := range e.keysOf(c, inputs, v.runs) {
			if owners[key.String()] != nil {
				return false
			}
			owners[key.String()] = v
		}
	}
	return true
}

// keysOf returns the different values that the inputs have in some runs.
func (e *editor) keysOf(c *callSite, inputs []input, runs []*run) (keys []*code) {
	defer func(p *plan) { e.dag = p }(e.dag)
	e.dag = nil // a key names no constant
	seen := map[string]bool{}
	for _, r := range runs {
		i, _ := slices.BinarySearchFunc(c.runs, r, func(a, b *run) int { return compareSites(a.site, b.site) })
		var parts []*code
		for _, in := range inputs {
			parts = append(parts, e.value(in.values[i], place{argument: in.text}))
		}
		if key := tuple(parts); !seen[key.String()] {
			seen[key.String()] = true
			keys = append(keys, key)
		}
	}
	return keys
}

func tuple(parts []*code) *code {
	if len(parts) == 1 {
		return parts[0]
	}
	return brackets("(", parts, ")")
}

func tupleOf(inputs []input) *code {
	var parts []*code
	for _, in := range inputs {
		parts = append(parts, atom(in.text))
	}
	return tuple(parts)
}

// among returns the condition that the inputs are those of one of the runs, or its negation.
func (e *editor) among(c *callSite, inputs []input, runs []*run, negated bool) *code {
	equals, in := " == ", " in "
	if negated {
		equals, in = " != ", " not in "
	}
	keys := e.keysOf(c, inputs, runs)
	if len(keys) == 1 {
		return sequence(tupleOf(inputs), atom(equals), keys[0])
	}
	return sequence(tupleOf(inputs), atom(in), brackets("[", keys, "]"))
}

func rejection(head *code, inputs []input) *statement {
	message := atom(quote("Convert the source again for this " + describe(inputs)))
	return &statement{opens: head, body: []*statement{{code: call("raise ValueError", message)}}}
}

func describe(inputs []input) string {
	var texts []string
	for _, in := range inputs {
		texts = append(texts, in.text)
	}
	return strings.Join(texts, ", ")
}
