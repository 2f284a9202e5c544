package writer

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
)

// editConstructor carries what a rewrite has changed in the arguments of the user's
// own operator over to the call of its class, where __init__ only passes them on.
// It notes the others in t.computed.
func (w *writer) editConstructor(t *task) {
	given, isOwn := t.Attrs.Get(model.Constructor).(dag.Dict)
	wrapper := reader.WrapperOf(t.Node)
	if !isOwn || wrapper == nil {
		return
	}
	read, _ := wrapper.Attrs.Get(model.Constructor).(dag.Dict)
	// After an edit of the call itself, what __init__ computes from it differs too.
	callEdited := !dag.Equal(given, read)
	base, _ := catalog.Lookup(catalog.BaseOperator)
	for _, name := range changedArguments(wrapper.Attrs, t.Attrs) {
		want := t.Attrs.Get(name)
		_, isCommon := base.Arg(name)
		isDefault := given.Get(name) == nil && want != nil && dag.Equal(w.dag.hint().Get(name), want)
		if isDefault || callEdited && !isCommon || !dag.Equal(given.Get(name), read.Get(name)) {
			continue
		}
		switch passes, _ := wrapper.Passes(name); {
		case !passes:
			t.computed = append(t.computed, name)
		case want != nil:
			given = given.With(name, want)
		case w.dag.hint().Get(name) != nil && unset(name) != nil:
			given = given.With(name, unset(name))
			t.Attrs = t.Attrs.With(name, unset(name))
		default:
			given = given.Without(name)
		}
	}
	t.Attrs = t.Attrs.With(model.Constructor, given)
}

func changedArguments(before, after dag.Dict) (names []string) {
	for _, arg := range slices.Concat(after, before) {
		isArgument := arg.Key != model.Constructor && arg.Key != model.Origin
		if isArgument && !dag.Equal(before.Get(arg.Key), after.Get(arg.Key)) && !slices.Contains(names, arg.Key) {
			names = append(names, arg.Key)
		}
	}
	return names
}

// reportComputed says why a change of the user's own operator cannot be written.
func (w *writer) reportComputed(t *task) {
	w.report(dag.Errorf(w.pos, "wrong-argument", "a rewrite changes %s of task %q, but the __init__ of %s does not just pass that argument on",
		t.computed[0], t.ID, t.Class.ShortName()).
		WithRemedy("Change the class, or give the task the class that it extends and drop its attribute %q.", model.Constructor))
}
