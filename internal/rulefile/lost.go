package rulefile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
)

// reportLost warns of the arguments of a matched task that the rule neither uses,
// tests, sets anew nor ignores, and that the new tasks do not inherit.
func (p replacement) reportLost(m member) error {
	variable, n := m.variable, m.Node
	if len(p.tasks) == 0 || slices.ContainsFunc(p.tasks, func(t task) bool { return t.copies(m) }) {
		return nil
	}
	used, err := p.usedOf(variable, n)
	if err != nil {
		return err
	}
	var lost []string
	for _, e := range givenTo(n) {
		if !p.settles(n, e) && !p.staysInCopy(m, e) {
			lost = append(lost, used.within(dag.String(e.Key)).left(e.Key, e.Value)...)
		}
	}
	if !catalog.Known(n.Class.Name()) {
		for _, attribute := range outlineOf(n).Assigned {
			isRead, err := p.reads(variable, n, attribute)
			if err != nil {
				return err
			}
			if !isRead && !slices.Contains(p.ignored, attribute) && !strings.HasPrefix(attribute, "ui_") {
				lost = append(lost, attribute)
			}
		}
	}
	if lost != nil {
		p.rw.Report(dag.Warningf(dag.Pos{}, "rule-argument-lost", "the rule %q leaves behind these arguments of task %q: %s", p.name, n.ID, strings.Join(lost, ", ")).At(n).
			WithRemedy(`Use them in the rule at %v, or list them there under "ignore".`, p.start))
	}
	return nil
}

// staysInCopy reports whether m is merged into a copy of another task that has the same argument.
func (p replacement) staysInCopy(m member, argument dag.Entry) bool {
	return slices.ContainsFunc(p.heirs(m), func(place int) bool {
		takesWork := p.tasks[place].takesFrom(m)
		return takesWork && dag.Equal(argumentsOf(p.nodes[place]).Get(argument.Key), argument.Value)
	})
}

// givenTo returns the arguments that the source gives to a task, with those of its
// function in place of op_args and op_kwargs.
func givenTo(n dag.Node) dag.Dict {
	given := givenToClass(n).Without("task_id", "trigger_rule", "python_callable", model.ExpandKwargs)
	inputs, err := inputsOf(n)
	if err != nil || !runsCallable(n) {
		return given
	}
	return slices.Concat(given.Without("op_args", "op_kwargs"), inputs)
}

// settles reports whether nothing is lost with an argument, although the rule may not read it.
func (r *rewrite) settles(n dag.Node, argument dag.Entry) bool {
	name := argument.Key
	isSet, known := truth(argument.Value)
	switch argument.Value.(type) {
	case dag.Bool, dag.Int, dag.Float:
		if name == "do_xcom_push" && isSet {
			return true
		}
	default:
		if known && !isSet {
			return true
		}
	}
	isInherited := isCommon(name) && dag.Equal(n.Attrs.Get(name), argument.Value) && airflow.Settings()[name] != 0
	return isInherited || slices.Contains(r.ignored, name) ||
		slices.ContainsFunc(r.tasks, func(t task) bool { return t.sets(name) || slices.Contains(t.without, name) })
}

// paths lead from a value to the parts of it that a rule uses.
type paths [][]dag.Value

// usedOf returns what the rule uses of what givenTo returns.
func (r *rewrite) usedOf(variable string, n dag.Node) (used paths, _ error) {
	w := reader.WrapperOf(n)
	for _, ref := range r.read {
		if ref.variable != variable || !slices.Contains([]string{argsField, inputField, selfField}, ref.field) {
			continue
		}
		used = append(used, ref.path)
		if len(ref.path) == 0 {
			continue
		}
		name, _ := ref.path[0].(dag.String)
		if runsCallable(n) && ref.field != inputField {
			used = append(used, asInputs(n, ref.path)...)
		}
		isComputed := ref.field == selfField || givenToClass(n).Get(string(name)) == nil
		if w == nil || !isComputed || catalog.Known(n.Class.Name()) {
			continue
		}
		inCode := string(name)
		if ref.field == selfField {
			inCode = "self." + inCode
		}
		sources, err := w.Sources(inCode)
		if err != nil {
			return nil, err
		}
		for _, source := range sources {
			if source != string(name) {
				used = append(used, []dag.Value{dag.String(source)})
			}
		}
	}
	return used, nil
}

// asInputs returns a path into op_args or op_kwargs as paths from the function's parameters.
func asInputs(n dag.Node, path []dag.Value) (used paths) {
	whole := func(names ...string) {
		for _, name := range names {
			used = append(used, []dag.Value{dag.String(name)})
		}
	}
	switch path[0] {
	case dag.String("op_kwargs"):
		if len(path) > 1 {
			return paths{path[1:]}
		}
		whole(keysOf(n.Attrs.Get("op_kwargs"))...)
	case dag.String("op_args"):
		o := outlineOf(n)
		items, _ := itemsOf(n.Attrs.Get("op_args"))
		for i := range items {
			if len(path) > 1 && path[1] != dag.Int(i) && path[1] != dag.Int(i-len(items)) {
				continue
			}
			if i < len(o.Positional) {
				whole(o.Positional[i])
			} else {
				whole(o.Rest)
			}
		}
	}
	return used
}

// within returns the paths that go on from one of the steps. A value that is used
// whole has an empty path.
func (ps paths) within(steps ...dag.Value) (inner paths) {
	for _, p := range ps {
		if len(p) == 0 {
			return paths{nil}
		}
		if slices.Contains(steps, p[0]) {
			inner = append(inner, p[1:])
		}
	}
	return inner
}

// left returns the names of the parts of v to which no path leads.
func (ps paths) left(name string, v dag.Value) (lost []string) {
	if ps == nil {
		return []string{name}
	}
	if slices.ContainsFunc(ps, func(p []dag.Value) bool { return len(p) == 0 }) {
		return nil
	}
	entries, _ := v.(dag.Dict)
	for _, e := range entries {
		lost = append(lost, ps.within(dag.String(e.Key)).left(name+"."+e.Key, e.Value)...)
	}
	items, _ := itemsOf(v)
	for i, item := range items {
		lost = append(lost, ps.within(dag.Int(i), dag.Int(i-len(items))).left(name+"["+strconv.Itoa(i)+"]", item)...)
	}
	return lost
}
