package eval

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A reach is a search through everything that some code can get at, for a
// reason why it cannot be left unread. Its methods report false on finding one.
type reach struct {
	t         *Thread
	seen      map[Value]bool
	assigned  []*Var        // the outer variables that the code may assign
	changes   []change      // those that it may make to Unknowns
	objects   []Value       // the lists, dicts, sets and instances that it met
	pieces    []syntax.Node // the code that it met
	paths     []Value       // the values that it met which name files
	functions bool          // it met code of the user's
	lenient   bool          // it looks only for what is Guarded or suspect

	collections bool // it met a list, a dict or a set
	changesSome bool // it met a change to an object that may be one of those
}

// mayChangeCollection reports whether what was met so far may change an older collection.
func (r *reach) mayChangeCollection() bool { return !r.lenient && r.collections && r.changesSome }

func (t *Thread) newReach() *reach { return &reach{t: t, seen: map[Value]bool{}} }

// guards reports whether something Guarded or suspect can be reached from v.
func (r *reach) guards(v Value) bool {
	r.lenient = true
	return !r.value(v)
}

// guardsWrapped is guards for the user's function within v, if a library's decorators have made v of one.
// Only the library calls that, so what else it does stays unknown.
func (r *reach) guardsWrapped(v Value) bool {
	switch f := wrapped(v); {
	case f == nil:
		return false
	case r.lenient:
		return !r.value(f)
	default:
		return r.t.newReach().guards(f)
	}
}

func (r *reach) value(v Value) bool {
	r.t.Spend(1)
	switch v.(type) {
	case NoneType, Bool, Int, Float, Str:
		return true
	case *Unknown, *Text:
		forgetFields(v)
		if Place(v) != "" {
			r.paths = append(r.paths, v)
		}
		return !r.guardsWrapped(v)
	}
	if r.seen[v] {
		return true
	}
	r.seen[v] = true
	defer r.t.Descend()()
	var members *scope
	switch v := v.(type) {
	case Guarded:
		return false
	case *iterator:
		return r.lenient
	case *Builtin:
		if v.Acts && !r.lenient {
			return false
		}
	case *List, *Dict:
		r.collections = true
		r.objects = append(r.objects, v)
		if r.mayChangeCollection() {
			return false
		}
	case *Function:
		r.functions = true
		return r.code(v.Node, v.Module, v.scope.resolve) && !slices.ContainsFunc(v.Early, func(n Named) bool { return !r.value(n.Value) })
	case *Module:
		members = v.scope
	case *Class:
		members = v.members
		if slices.ContainsFunc(v.fields, func(f field) bool { return f.factory != nil && !r.value(f.factory) }) {
			return false
		}
		if slices.ContainsFunc(v.Bases, func(base Value) bool { return !r.value(base) }) {
			return false
		}
	case *Instance:
		members = v.members
		r.objects = append(r.objects, v)
		if !r.value(v.Class) {
			return false
		}
	case *descriptor:
		return r.value(v.function)
	}
	if members != nil {
		return !slices.ContainsFunc(members.vars, func(m *Var) bool { return m.Value != nil && !r.value(m.Value) })
	}
	for inner := range Contents(v) {
		if !r.value(inner) {
			return false
		}
	}
	return true
}

func (r *reach) code(n syntax.Node, m *Module, resolve func(string) *Var) bool {
	r.pieces = append(r.pieces, n)
	f := r.t.factsOf(n)
	if !r.lenient && len(f.mutates) > 0 {
		r.noteChanges(f, r.t.usageOf(n).stores, resolve)
	}
	return r.facts(f, m, resolve)
}

// noteChanges records those stores of a piece of code that change an Unknown.
func (r *reach) noteChanges(f *facts, stores []store, resolve func(string) *Var) {
	for _, store := range stores {
		v := resolve(store.root)
		if v == nil || !slices.Contains(f.mutates, store.root) {
			continue
		}
		if u, ok := v.Value.(*Unknown); ok {
			r.changes = append(r.changes, change{object: u, attribute: store.attribute, within: store.within})
		}
	}
}

func (r *reach) facts(f *facts, m *Module, resolve func(string) *Var) bool {
	if f.suspect || f.super || slices.ContainsFunc(f.imports, func(s syntax.Stmt) bool { return !r.imports(s, m) }) {
		return false
	}
	outer := func(name string) Value {
		if !slices.Contains(f.reads, name) {
			return nil
		}
		if v := resolve(name); v != nil && v.Value != nil {
			return v.Value
		}
		return r.t.implicit(m, name)
	}
	for _, name := range f.mutates {
		v, source := outer(name), f.sources[name]
		isOlder := v != nil && IsKnown(v) || source == borrowed
		if isOlder && !r.lenient {
			return false
		}
		boundOtherwise := source == unassigned && v == nil
		r.changesSome = r.changesSome || source == returned || boundOtherwise
	}
	for _, name := range f.extends {
		switch outer(name).(type) {
		case *List, *Dict, *Instance:
			if !r.lenient {
				return false
			}
		}
		r.changesSome = r.changesSome || f.sources[name] > made
	}
	if r.mayChangeCollection() || !r.lenient && f.readsLost(resolve) {
		return false
	}
	for _, name := range f.declared {
		if v := resolve(name); v != nil {
			r.assigned = append(r.assigned, v)
		}
	}
	return !slices.ContainsFunc(f.reads, func(name string) bool {
		v := outer(name)
		return v != nil && !r.value(v)
	})
}

// imports searches what an import within the code would bind.
func (r *reach) imports(s syntax.Stmt, m *Module) (safe bool) {
	imported, ok := r.t.importedBy(s, m)
	return ok && !slices.ContainsFunc(imported, func(v Value) bool { return !r.value(v) })
}

// importedBy returns what an import within a function of m would bind, and false if it would
// stop, or if it matters whether the import happens.
func (t *Thread) importedBy(s syntax.Stmt, m *Module) (values []Value, ok bool) {
	outer, oldest, start := t.frame, t.oldest, t.Now()
	defer func() {
		t.frame = outer
		t.oldest = min(oldest, t.oldest)
	}()
	t.oldest = never
	t.frame = &frame{module: m, scope: &scope{parent: m.scope, class: true}}
	raised, refusal := t.catch(func() { t.importStmt(s) })
	t.forgetSince(start, &Refusal{Reason: Unsupported, Pos: t.pos, Message: "a change to the environment by an import that may not happen"})
	c := t.codeOf(s)
	c.changesOlder = c.changesOlder || t.oldest <= start
	if raised != nil || refusal != nil || c.changesOlder {
		return nil, false
	}
	for _, v := range t.frame.scope.vars {
		values = append(values, v.Value)
	}
	return values, true
}

// leaveTo makes u stand for running the code that r has met. What that may change is no longer known.
func (r *reach) leaveTo(u *Unknown) {
	if r.functions || u.Kind == Kept {
		u.reached = r.objects
	}
	r.t.loseVariables(r.assigned, u)
	for _, c := range r.changes {
		r.t.changeAliases(c.object.(*Unknown), c)
	}
}

// loseVariables marks variables as no longer known, since the code behind an Unknown may change them.
func (t *Thread) loseVariables(variables []*Var, to *Unknown) {
	for _, v := range variables {
		t.trail = append(t.trail, undo{v, *v})
		v.lost = to
	}
}
