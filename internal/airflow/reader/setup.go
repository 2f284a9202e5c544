package reader

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// roleMethod returns as_setup or as_teardown of self, which stands for the
// tasks. It returns nil for any other name.
func (r *reader) roleMethod(self eval.Value, tasks []*task, name string) eval.Value {
	if name != "as_setup" && name != "as_teardown" {
		return nil
	}
	return method(self, name, func(a eval.Args) eval.Value {
		r.t.Act()
		for _, t := range tasks {
			if name == "as_setup" {
				t.setRole(dag.Setup, true)
			} else {
				t.asTeardown(a)
			}
		}
		return self
	})
}

func (t *task) setRole(role dag.Role, on bool) {
	t.role &^= role
	if on {
		t.role |= role
	}
	if t.role.Has(dag.Setup | dag.Teardown) {
		t.r.reject("task %q cannot be both a setup and a teardown", t.id)
	}
}

func (t *task) asTeardown(a eval.Args) {
	r := t.r
	args := r.keywords("as_teardown", a)
	t.setRole(dag.Teardown, true)
	t.trigger = dag.AllDoneSetupSuccess
	t.setRole(dag.FailsRun, r.flag(args.take("on_failure_fail_dagrun"), "on_failure_fail_dagrun", t.role.Has(dag.FailsRun)))
	if setups := args.take("setups"); setups != nil {
		for _, n := range r.nodesOf(setups) {
			for _, setup := range n.ends(true) {
				setup.setRole(dag.Setup, true)
				r.link(setup, t, nil)
			}
		}
	}
}

// A setupScope is a with statement on setups or teardowns. When it ends, the
// work that was made within it goes between the two.
type setupScope struct {
	r                 *reader
	onTeardown        bool // the with statement names a teardown
	setups, teardowns []*task
	work              []*task
}

func (*setupScope) Type() string     { return "setup scope" }
func (*setupScope) Describe() string { return "the context of a setup or a teardown" }

// enterSetup opens a scope on a setup or a teardown.
func (r *reader) enterSetup(t *task) eval.Value {
	r.t.Act()
	s := &setupScope{r: r, onTeardown: t.role.Has(dag.Teardown)}
	with := func(tasks []*task, role dag.Role) []*task {
		r.t.Spend(len(tasks))
		return slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return !t.role.Has(role) })
	}
	switch {
	case t.role.Has(dag.Teardown):
		s.setups = with(t.upstream, dag.Setup)
		s.teardowns = []*task{t}
	case t.role.Has(dag.Setup):
		s.setups, s.teardowns = []*task{t}, with(t.downstream, dag.Teardown)
	default:
		r.reject("only a setup or a teardown can stand in a with statement")
	}
	// Airflow then searches further for the other side, and joins nested scopes by rules of its own.
	if len(s.setups) == 0 && len(t.upstream) > 0 || len(s.teardowns) == 0 && len(t.downstream) > 0 {
		r.t.Unsupported("a with statement on a setup and a teardown that are not joined directly")
	}
	if outer := last(r.openSetups); outer != nil && !(s.onTeardown && outer.onTeardown) {
		r.t.Unsupported("a with statement on a setup within another")
	}
	r.openSetups = append(r.openSetups, s)
	return s
}

func (r *reader) exitSetup() {
	s := last(r.openSetups)
	r.openSetups = r.openSetups[:len(r.openSetups)-1]
	work := slices.DeleteFunc(s.work, func(t *task) bool { return t.role&(dag.Setup|dag.Teardown) != 0 })
	if len(work) > 0 {
		roots := slices.DeleteFunc(slices.Clone(work), func(t *task) bool { return len(t.upstream) > 0 })
		leaves := slices.DeleteFunc(slices.Clone(work), func(t *task) bool { return len(t.downstream) > 0 })
		if len(roots) == 0 {
			roots = work[:1]
		}
		if len(leaves) == 0 {
			leaves = work[len(work)-1:]
		}
		r.linkAll(s.setups, roots)
		r.linkAll(leaves, s.teardowns)
	}
	if outer := last(r.openSetups); outer != nil {
		r.linkAll(outer.setups, s.setups)
		r.linkAll(s.teardowns, outer.teardowns)
	}
}

func (r *reader) linkAll(from, to []*task) {
	for _, a := range from {
		for _, b := range to {
			r.link(a, b, nil)
		}
	}
}

func (s *setupScope) Attr(t *eval.Thread, name string) eval.Value {
	if name != "add_task" {
		return nil
	}
	return method(s, name, func(a eval.Args) eval.Value {
		t.Act()
		s.work = append(s.work, s.r.taskOf(t.Unpack(a, 1, "task")[0]))
		return eval.None
	})
}
