package rulefile

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	airflowtext "github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

// This file holds what rules ask of the user's own operators and functions.

// attribute returns the attribute of n that r names.
func (r reference) attribute(s scope, n dag.Node) (dag.Value, error) {
	name := string(r.path[0].(dag.String))
	v, err := attributeOf(n, name)
	if err != nil {
		return nil, unknown(r.pos, r.source, n, err)
	}
	if v == nil {
		names := slices.Concat(outlineOf(n).Attributes, keysOf(n.Attrs))
		if r.allowsAbsence() && !mayHave(n, name) {
			s.report(r.neverThere(n, "the class "+n.Class.ShortName()+" has no attribute", names))
		}
		return nil, r.lacking(n, r.path[0], names)
	}
	if showsTags(v) {
		s.report(dag.Notef(dag.Pos{}, "rule-template-assumed", "the attribute %s of %s looks like a template, and is taken for plain text", name, n.ID).At(n).
			WithRemedy("If %s renders it by itself, list it in template_fields.", n.Class.ShortName()))
	}
	return v, nil
}

// mayHave reports whether some task of the class of n may have an attribute.
func mayHave(n dag.Node, attribute string) bool {
	if takes(n, attribute) {
		return true
	}
	w := reader.WrapperOf(n)
	if w == nil {
		return false
	}
	mentions, err := w.Mentions(attribute)
	return mentions || err != nil
}

// allowsAbsence reports whether r has a value even for a task that lacks what it names.
func (r reference) allowsAbsence() bool {
	return r.optional || slices.ContainsFunc(r.filters, func(f filter) bool { return f.name == "default" })
}

// neverThere returns the note for a name that is probably misspelt, where that gives no error.
func (r reference) neverThere(n dag.Node, lack string, names []string) dag.Diagnostic {
	name := string(r.path[0].(dag.String))
	return dag.Notef(r.pos, "rule-name-absent", "%s finds nothing, since %s %s", r.source, lack, name).At(n).
		WithRemedy("%s", suggest.Remedy(name, slices.Compact(slices.Sorted(slices.Values(names)))))
}

// showsTags reports whether some plain text within v has a tag of Jinja's.
func showsTags(v dag.Value) bool {
	for part := range dag.Walk(v) {
		if text, ok := part.(dag.String); ok && templating.HasTags(string(text)) {
			return true
		}
	}
	return false
}

// attributeOf returns nil if n has no such attribute. Airflow's own operators keep
// each argument under its name.
func attributeOf(n dag.Node, name string) (dag.Value, error) {
	w := reader.WrapperOf(n)
	switch {
	case name == "task_id":
		return dag.String(n.ID), nil
	case catalog.Known(n.Class.Name()) || isCommon(name) && n.Attrs.Get(name) != nil:
		return n.Attrs.Get(name), nil
	case w == nil:
		return nil, dag.Errorf(dag.Pos{}, "rule-failed", "dagmorph has not read the class %s", n.Class).
			WithRemedy(`Give --dag-folder a folder that holds its module, or refer to the task's "args".`)
	case !sameArguments(n, w):
		return nil, errChanged
	}
	return w.Attribute(name)
}

var errChanged = errors.New("an earlier rule has changed the task's arguments")

// sameArguments reports whether n has the arguments that its __init__ was read with, common ones aside.
func sameArguments(n dag.Node, w *reader.Wrapper) bool {
	own := func(attrs dag.Dict) dag.Dict {
		return slices.DeleteFunc(slices.Clone(argumentsOf(dag.Node{Attrs: attrs})), func(e dag.Entry) bool { return isCommon(e.Key) })
	}
	return dag.Equal(own(n.Attrs), own(w.Attrs))
}

// isCommon reports whether every operator takes the argument.
func isCommon(argument string) bool {
	base, _ := catalog.Lookup(catalog.BaseOperator)
	_, ok := base.Arg(argument)
	return ok
}

// passes reports whether an argument is a common one that the class of n only passes on.
func passes(n dag.Node, argument string) bool {
	w := reader.WrapperOf(n)
	if w == nil || !isCommon(argument) {
		return false
	}
	ok, _ := w.Passes(argument)
	return ok
}

// outlineOf returns the names in the code of n, which are none if that cannot be read.
func outlineOf(n dag.Node) (o reader.Outline) {
	if w := reader.WrapperOf(n); w != nil {
		o, _ = w.Outline()
	}
	return o
}

// runsCallable reports whether the source gives n a function. A class that supplies
// its own is the wrapper itself.
func runsCallable(n dag.Node) bool { return givenToClass(n).Get("python_callable") != nil }

// givenToClass returns the arguments with which the source calls the class of n.
func givenToClass(n dag.Node) dag.Dict {
	if given, ok := n.Attrs.Get(model.Constructor).(dag.Dict); ok {
		return given
	}
	return n.Attrs
}

// inputsOf returns the arguments that n gives to its function, or else to its
// class, by the names of their parameters. Its error says why they are not known.
func inputsOf(n dag.Node) (dag.Dict, error) {
	if !runsCallable(n) {
		return givenToClass(n), nil
	}
	opArgs, opKwargs := model.Argument(n, "op_args"), model.Argument(n, "op_kwargs")
	positional, isList := itemsOf(opArgs)
	inputs, isDict := opKwargs.(dag.Dict)
	switch {
	case opArgs != nil && !isList:
		return nil, errors.New("its op_args are " + airflowtext.Show(opArgs))
	case opKwargs != nil && !isDict:
		return nil, errors.New("its op_kwargs are " + airflowtext.Show(opKwargs))
	case len(positional) == 0:
		return inputs, nil
	}
	o := outlineOf(n)
	for i, name := range o.Positional[:min(len(positional), len(o.Positional))] {
		inputs = inputs.With(name, positional[i])
	}
	if len(positional) <= len(o.Positional) {
		return inputs, nil
	}
	if o.Rest == "" {
		return nil, errors.New("the parameters to which its op_args go cannot be told")
	}
	return inputs.With(o.Rest, positional[len(o.Positional):]), nil
}

// input returns the value that the parameter which r names has in n.
func (r reference) input(s scope, n dag.Node) (dag.Value, error) {
	name := string(r.path[0].(dag.String))
	inputs, err := inputsOf(n)
	v, w := inputs.Get(name), reader.WrapperOf(n)
	switch {
	case err != nil || v != nil:
	case n.Attrs.Get(model.ExpandKwargs) != nil:
		err = errors.New("the task is mapped with expand_kwargs")
	case runsCallable(n) && isContextKey(name):
		err = dag.Errorf(dag.Pos{}, "rule-failed", "Airflow passes it from the task's context").WithRemedy("Write {{ %s }}.", name)
	case w != nil && !runsCallable(n) && !sameArguments(n, w):
		err = errChanged
	case w != nil:
		v, err = w.Default(name)
	}
	if err != nil {
		return nil, unknown(r.pos, r.source, n, err)
	}
	if v == nil {
		names := slices.Concat(keysOf(inputs), outlineOf(n).Parameters)
		// Code with **kwargs takes any name, so only a near miss tells of a mistake.
		if meant, isNear := suggest.Closest(name, names); isNear && meant != name && r.allowsAbsence() && !takes(n, name) {
			s.report(r.neverThere(n, "the code of "+n.ID+" has no parameter", names))
		}
		return nil, r.lacking(n, r.path[0], names)
	}
	return v, nil
}

// isContextKey reports whether Airflow gives a function's parameter of that name a value.
func isContextKey(name string) bool {
	const keys = "conn dag dag_run data_interval_end data_interval_start ds ds_nodash inlets logical_date macros outlets params " +
		"prev_data_interval_end_success prev_data_interval_start_success prev_end_date_success prev_start_date_success run_id " +
		"task task_instance task_instance_key_str templates_dict test_mode ti ts ts_nodash ts_nodash_with_tz var"
	return slices.Contains(strings.Fields(keys), name) || catalog.Context.Removed(name)
}

// unknown returns the failure for a value of n that the reader cannot tell.
func unknown(pos dag.Pos, what string, n dag.Node, cause error) dag.Diagnostic {
	why := dag.DiagnosticsOf(cause)[0]
	if why.Pos.Line > 0 && why.Pos != n.Pos {
		why.Message += " (" + why.Pos.String() + ")"
	}
	return failure(pos, "%s is not known for %s: %s", what, n.ID, why.Message).At(n).
		WithRemedy("%s", cmp.Or(why.Remedy, "Write the value in the rule, or narrow the match."))
}

// withOwnAttributes returns v, a value of n, with what its templates read of the
// user's operator, as in {{ task.bucket }}. The task that renders them next lacks that.
func withOwnAttributes(pos dag.Pos, n dag.Node, v dag.Value) (_ dag.Value, err error) {
	if reader.WrapperOf(n) == nil || catalog.Known(n.Class.Name()) {
		return v, nil
	}
	v = templating.ReplaceAttributes(v, func(name string, ofClass bool) dag.Value {
		if !ofClass && (isCommon(name) || name == "dag_id") {
			return nil
		}
		attribute, cause := templateAttribute(n, name, ofClass)
		if cause != nil {
			err = cmp.Or(err, error(unknown(pos, "the attribute "+name+", which a template reads,", n, cause)))
		}
		return attribute
	})
	return v, err
}

// templateAttribute returns what a template reads as an attribute of n or of its
// class. It is nil if the attribute is none of the user's.
func templateAttribute(n dag.Node, name string, ofClass bool) (dag.Value, error) {
	if ofClass {
		return reader.WrapperOf(n).ClassAttribute(name)
	}
	v, err := attributeOf(n, name)
	if needsRendering(v) {
		return nil, errors.New("it is a template itself")
	}
	return v, err
}

// evaluation compiles {$evaluate: NAME, args: [...], kwargs: {...}}.
func (c *compiler) evaluation(n yamlfile.Node) value {
	var spec struct {
		Name yamlfile.Node `yaml:"$evaluate"`
		callSpec
	}
	c.decode(n, &spec)
	function := dag.Symbol{Name: spec.Name.Text()} // of the DAG file itself
	if !isIdentifier(function.Name) {
		function = c.symbol(spec.Name)
	}
	call := c.call(function, spec.callSpec)
	return value{false, func(s scope) (dag.Value, error) {
		w := reader.WrapperOf(s.first)
		if w == nil {
			return nil, failure(n.Pos(), `"$evaluate" needs a task that runs code of yours, and the first that the rule matches does not`).
				WithRemedy(`Use "$call", which Airflow runs when it loads the file.`)
		}
		s.lifted = false // the function gets plain lists
		asked, err := call.of(s)
		if err != nil {
			return nil, err
		}
		v, err := w.Evaluate(asked.(dag.Call))
		if err == nil {
			err = checkUnrendered(v)
		}
		if err != nil {
			return nil, unknown(n.Pos(), "the value of "+spec.Name.Text(), s.first, err)
		}
		return v, nil
	}}
}

// checkUnrendered returns an error if v has Python, which runs when the file loads,
// that works on what only the task's run tells.
func checkUnrendered(v dag.Value) error {
	for part := range dag.Walk(v) {
		e, isExpr := part.(dag.Expr)
		_, isCall := part.(dag.Call)
		if (isCall || isExpr && e.Lang == model.Python && isLater(e)) && needsRendering(part) {
			return dag.Errorf(dag.Pos{}, "rule-failed", "it computes %s from what is known only when the task runs", airflowtext.Show(part)).
				WithRemedy("Pass a constant for that argument, or write the value in the rule.")
		}
	}
	return nil
}
