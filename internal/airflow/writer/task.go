package writer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// taskStatements writes a task. The first statement assigns it to its variable.
func (w *writer) taskStatements(t *task) []*statement {
	given, isOwn := t.Attrs.Get(model.Constructor).(dag.Dict)
	if !isOwn {
		given = t.Attrs
	}
	args := make(dag.Dict, 0, len(given)+2) // with room for the id and the rule
	for _, arg := range given {
		if isOwn || !w.dag.inherits(t, arg) {
			args = append(args, arg)
		}
	}
	if args.Get("task_id") == nil {
		label := t.label
		if label == nil {
			label = dag.String(w.dag.groups[t.Group].label(t.ID))
		}
		args = slices.Insert(args, 0, dag.Entry{Key: "task_id", Value: label})
	}
	teardown := t.Role.Has(dag.Teardown)
	if t.Trigger != dag.AllSuccess && !teardown && args.Get("trigger_rule") == nil {
		args = append(args, dag.Entry{Key: "trigger_rule", Value: dag.String(t.Trigger.String())})
	}

	var made *code
	if t.operator.decorator != "" {
		made = w.decoratedTask(t, args)
	} else {
		made = w.mapped(t, atom(w.symbol(symbolOf(t.operator.name))), args, "")
	}
	statements := []*statement{{comment: t.comment, code: assignment(t.variable, withRole(made, t.Role))}}

	if teardown && t.Trigger != dag.AllDoneSetupSuccess { // as_teardown has set that rule
		target := t.variable
		t.read = true
		if t.isOutput() {
			target += ".operator"
		}
		rule := w.airflow("airflow.sdk.TriggerRule") + "." + strings.ToUpper(t.Trigger.String())
		statements = append(statements, &statement{code: assignment(target+".trigger_rule", atom(rule))})
	}
	return statements
}

// withRole makes a task a setup or a teardown, if it is one.
func withRole(made *code, role dag.Role) *code {
	switch {
	case role.Has(dag.Teardown) && role.Has(dag.FailsRun):
		return sequence(made, atom(".as_teardown(on_failure_fail_dagrun=True)"))
	case role.Has(dag.Teardown):
		return sequence(made, atom(".as_teardown()"))
	case role.Has(dag.Setup):
		return sequence(made, atom(".as_setup()"))
	}
	return made
}

// placeOf returns where an argument of t stands.
func (t *task) placeOf(arg dag.Entry) place {
	at := place{argument: arg.Key, own: t.owns(arg), extensions: t.extensions()}
	templated := slices.Contains(t.operator.Fields, arg.Key)
	// What the user's own constructor does with its arguments is up to it.
	opaque := t.Attrs.Get(model.Constructor) != nil
	at.late = templated || opaque || !t.operator.complete || arg.Key == model.ExpandKwargs
	at.rendered = templated && !opaque
	return at
}

// mapped writes a call of callee, or of its partial and expand methods if any
// argument is mapped. within names the argument of t that args is, if one is.
func (w *writer) mapped(t *task, callee *code, args dag.Dict, within string) *code {
	placeOf := t.placeOf
	if within != "" {
		at := t.placeOf(dag.Entry{Key: within, Value: t.Attrs.Get(within)})
		placeOf = func(arg dag.Entry) place {
			at.argument = arg.Key
			return at
		}
	}
	var written []*code
	if within != "" {
		positional, _ := t.Attrs.Get("op_args").(dag.List)
		written = w.values(positional, t.placeOf(dag.Entry{Key: "op_args", Value: positional}))
	}
	fixed := make(dag.Dict, 0, len(args))
	var varying dag.Dict
	for _, arg := range args {
		if isExpanded(arg.Value) {
			varying = append(varying, arg)
		} else if arg.Key != model.ExpandKwargs {
			fixed = append(fixed, arg)
		}
	}
	write := func(arg dag.Entry) (string, *code) {
		name := arg.Key
		if within == "" {
			name = cmp.Or(w.argumentName(t, name), name)
		}
		return name, w.argument(arg.Value, placeOf(arg))
	}
	written = append(written, keywords(fixed, write)...)

	over := func(arg dag.Entry) (string, *code) {
		values := mappedValues(arg.Value)
		return arg.Key, w.argument(values, placeOf(arg).over(values))
	}
	var expand *code
	if kwargs := t.Attrs.Get(model.ExpandKwargs); kwargs != nil {
		expand = call(".expand_kwargs", w.argument(kwargs, t.placeOf(dag.Entry{Key: model.ExpandKwargs, Value: kwargs})))
	} else if varying != nil {
		expand = call(".expand", keywords(varying, over)...)
	}
	switch {
	case expand == nil:
		return sequence(callee, call("", written...))
	case len(written) == 0:
		return sequence(callee, expand)
	}
	return sequence(callee, call(".partial", written...), expand)
}

// decoratedTask writes a task that @task or a variant makes of a function.
func (w *writer) decoratedTask(t *task, args dag.Dict) *code {
	function := w.value(t.Attrs.Get("python_callable"), place{argument: "python_callable"})
	settings := args.Without("python_callable", "op_args", "op_kwargs", model.ExpandKwargs)
	write := func(arg dag.Entry) (string, *code) { return arg.Key, w.argument(arg.Value, t.placeOf(arg)) }

	var callee *code
	if d := t.function; d == nil {
		callee = sequence(call(w.airflow("airflow.sdk."+t.operator.decorator), keywords(settings, write)...), call("", function))
	} else {
		if doc := settings.Get("doc_md"); doc != nil && dag.Equal(doc, w.docstring(d)) {
			settings = settings.Without("doc_md")
		}
		callee = function
		settings = settings.Without("multiple_outputs")
		if len(settings) > 1 || !dag.Equal(settings.Get("task_id"), dag.String(d.Binds[0])) {
			callee = sequence(function, call(".override", keywords(settings, write)...))
		}
	}
	kwargs, _ := t.Attrs.Get("op_kwargs").(dag.Dict)
	return w.mapped(t, callee, kwargs, "op_kwargs")
}

// decorateFunctions puts the decorator back above each function that is used
// only to make tasks of one kind.
func (w *writer) decorateFunctions(plans []*plan) {
	users := map[string][]*task{}
	var order []string
	for _, p := range plans {
		for i := range p.tasks {
			t := &p.tasks[i]
			if f, ok := t.Attrs.Get("python_callable").(dag.Symbol); ok && f.Module == "" && t.operator.decorator != "" {
				if users[f.Name] == nil {
					order = append(order, f.Name)
				}
				users[f.Name] = append(users[f.Name], t)
			}
		}
	}
	if order == nil {
		return
	}
	mentions := map[string]int{}
	for _, p := range plans {
		for name := range localNames(p.args) {
			mentions[name]++
		}
		for i := range p.tasks {
			for name := range localNames(p.tasks[i].Attrs) {
				mentions[name]++
			}
		}
	}
	for _, name := range order {
		ds, first := w.definitions.byName[name], users[name][0]
		multiple := first.Attrs.Get("multiple_outputs")
		differs := func(t *task) bool {
			return t.operator != first.operator || !dag.Equal(t.Attrs.Get("multiple_outputs"), multiple)
		}
		// The other decorators cannot stand without their arguments.
		bare := slices.Contains([]string{"task", "task.bash", "task.branch", "task.short_circuit", "task.sensor", "task.virtualenv"}, first.operator.decorator)
		if !bare || len(ds) != 1 || !ds[0].isFunction() || w.definitions.readers[name] > 0 || mentions[name] > len(users[name]) ||
			slices.ContainsFunc(users[name], differs) || w.airflow("airflow.sdk.task") != "task" {
			continue
		}
		ds[0].decorator = atom(first.operator.decorator)
		if multiple != nil {
			ds[0].decorator = call(first.operator.decorator, keyword("multiple_outputs", w.value(multiple, place{})))
		}
		for _, t := range users[name] {
			t.function = ds[0]
		}
	}
}
