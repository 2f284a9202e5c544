package eval

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// facts is what a piece of code may do, by the look of it.
type facts struct {
	reads    []string
	mutates  []string // the names through which it changes an object
	extends  []string // the names that it assigns with "+=" and the like
	declared []string // the names that it declares global or nonlocal
	binds    []string
	sources  map[string]source
	imports  []syntax.Stmt
	suspect  bool          // to the host, or it uses names that it does not spell
	super    bool          // it calls super(), and so must stay in its class
	jumps    bool          // it may leave by return, yield, break or continue
	writes   bool          // it may change a file or the environment
	defines  bool          // it holds a def
	acts     bool          // it does more than bind names
	raises   bool          // it holds a raise or an assert
	results  []syntax.Expr // what it returns
}

// A source is where the objects that code assigns to a name come from. The later ones are the less safe.
type source int

const (
	unassigned source = iota // or bound by an import, a pattern or the like
	made                     // by the code itself
	returned                 // by a call, which may give an older object
	borrowed                 // from a variable, a parameter or a collection
)

func sourceOf(e syntax.Expr) source {
	switch e := e.(type) {
	case *syntax.List, *syntax.Dict, *syntax.Set, *syntax.Comprehension, *syntax.Binary,
		*syntax.Int, *syntax.Float, *syntax.String, *syntax.FString:
		return made
	case *syntax.Call:
		makers := []string{
			"list", "dict", "set", "sorted", "defaultdict", "OrderedDict", "copy", "deepcopy",
			"str", "split", "join", "format", "load", "loads", "safe_load", "dumps",
		}
		if slices.Contains(makers, lastName(e.Func)) {
			return made
		}
		return returned
	}
	return borrowed
}

// isMutator reports whether a method changes a list, a dict or a set.
func isMutator(name string) bool {
	switch name {
	case "append", "extend", "insert", "remove", "pop", "popitem", "clear", "sort", "reverse",
		"update", "setdefault", "add", "discard", "difference_update", "intersection_update", "symmetric_difference_update",
		"move_to_end", "__setitem__", "__delitem__", "__iadd__", "__ior__":
		return true
	}
	return false
}

// worksInPlace reports whether a function of the standard library changes its first argument.
func worksInPlace(name string) bool {
	switch name {
	case "shuffle", "insort", "insort_left", "insort_right", "setitem", "delitem",
		"heapify", "heappush", "heappop", "heappushpop", "heapreplace":
		return true
	}
	return false
}

// changedArgument returns the collection that a call hands to a function of Python's
// own that changes it, as in random.shuffle(x) or dict.update(x, y), or else nil.
func changedArgument(call *syntax.Call) syntax.Expr {
	name := lastName(call.Func)
	changes := worksInPlace(name)
	if method, ok := call.Func.(*syntax.Attribute); ok && isMutator(name) {
		class, ok := method.X.(*syntax.Name)
		changes = ok && slices.Contains([]string{"list", "dict", "set"}, class.ID)
	}
	if !changes || len(call.Args) == 0 {
		return nil
	}
	return call.Args[0]
}

// mayBeInPlace reports whether a statement such as "x += y" may change a collection.
// A number or a string cannot be added to a list, unless the string is meant as its letters.
func mayBeInPlace(s *syntax.AugAssign) bool {
	switch s.Value.(type) {
	case *syntax.Int, *syntax.Float, *syntax.String, *syntax.FString:
		return s.Op == "*"
	}
	return true
}

func (t *Thread) factsOf(n syntax.Node) *facts {
	c := t.codeOf(n)
	if c.facts != nil {
		return c.facts
	}
	f := &facts{reads: Reads(Undecorated(n)), binds: syntax.Binds(n), sources: map[string]source{}, jumps: jumps(n, false)}
	c.facts = f
	syntax.Inspect(Undecorated(n), func(n syntax.Node) bool {
		t.Spend(1)
		f.suspect = f.suspect || t.host.Suspect(n)
		switch n := n.(type) {
		case *syntax.Assign:
			for _, target := range n.Targets {
				f.assign(target, n.Value)
			}
		case *syntax.AnnAssign:
			f.assign(n.Target, n.Value)
		case *syntax.AugAssign:
			if name, ok := n.Target.(*syntax.Name); !ok {
				f.assign(n.Target, nil)
			} else if _, list := n.Value.(*syntax.List); list {
				f.mutates = append(f.mutates, name.ID)
			} else if mayBeInPlace(n) {
				f.extends = append(f.extends, name.ID)
			}
		case *syntax.For:
			f.assign(n.Target, nil)
		case *syntax.Param:
			f.sources[n.Name] = borrowed
			if n.Kind == syntax.VarKeyword {
				f.sources[n.Name] = made
			}
		case *syntax.Delete:
			for _, target := range n.Targets {
				f.assign(target, nil)
			}
		case *syntax.Call:
			if changed := changedArgument(n); changed != nil {
				f.mutates = append(f.mutates, rootName(changed))
			}
		case *syntax.Name:
			f.suspect = f.suspect || slices.Contains([]string{"globals", "locals", "vars", "exec", "eval", "setattr", "delattr"}, n.ID)
			f.super = f.super || n.ID == "super"
			f.writes = f.writes || n.ID == "environ" || n.ID == loadDotenv
		case *syntax.Attribute:
			f.writes = f.writes || n.Name == "environ" || n.Name == loadDotenv || writesFiles(n.Name)
			if isMutator(n.Name) {
				f.mutates = append(f.mutates, rootName(n.X))
			}
		case *syntax.Global:
			for _, name := range n.Names {
				f.declared = append(f.declared, name.ID)
			}
		case *syntax.FuncDef:
			f.defines = true
		case *syntax.Import:
			f.imports = append(f.imports, n)
		case *syntax.ImportFrom:
			f.imports = append(f.imports, n)
		case *syntax.Return:
			f.results = append(f.results, n.Value)
		case *syntax.Raise, *syntax.Assert:
			f.acts = true
			f.raises = true
		case *syntax.ExprStmt:
			f.acts = true
		}
		return true
	})
	return f
}

// Undecorated returns a function's definition without its decorators, and any other node as it is.
func Undecorated(n syntax.Node) syntax.Node {
	if def, ok := n.(*syntax.FuncDef); ok && len(def.Decorators) > 0 {
		bare := *def
		bare.Decorators = nil
		return &bare
	}
	return n
}

func (f *facts) assign(target, value syntax.Expr) {
	switch target := target.(type) {
	case *syntax.Name:
		f.sources[target.ID] = max(f.sources[target.ID], sourceOf(value))
	case *syntax.Tuple:
		for _, part := range target.Elts {
			f.assign(part, nil)
		}
	case *syntax.List:
		for _, part := range target.Elts {
			f.assign(part, nil)
		}
	case *syntax.Attribute, *syntax.Subscript:
		f.mutates = append(f.mutates, rootName(target))
		f.acts = true
	}
}

// rootName returns the name with which "a.b[c].d()" starts, or "".
func rootName(e syntax.Expr) string {
	for {
		switch x := e.(type) {
		case *syntax.Name:
			return x.ID
		case *syntax.Attribute:
			e = x.X
		case *syntax.Subscript:
			e = x.X
		case *syntax.Call:
			e = x.Func
		default:
			return ""
		}
	}
}

// lastName returns the name with which "a.b.c" ends, or "".
func lastName(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Name:
		return e.ID
	case *syntax.Attribute:
		return e.Name
	}
	return ""
}

// jumps reports whether control may leave n other than by its end or an exception.
func jumps(n syntax.Node, inLoop bool) (found bool) {
	syntax.Inspect(n, func(inner syntax.Node) bool {
		switch inner.(type) {
		case *syntax.FuncDef, *syntax.Lambda:
			return false
		case *syntax.Return, *syntax.Yield, *syntax.Await:
			found = true
		case *syntax.Break, *syntax.Continue:
			found = found || !inLoop
		case *syntax.For, *syntax.While:
			if !inLoop {
				found = found || jumps(inner, true)
				return false
			}
		}
		return !found
	})
	return found
}

// assignsOuter reports whether the code, standing in fr, binds a global or a nonlocal.
func (f *facts) assignsOuter(fr *frame) bool {
	return fr.function != nil && slices.ContainsFunc(f.binds, func(name string) bool {
		return slices.Contains(fr.function.code.globals, name) || slices.Contains(fr.function.code.nonlocals, name)
	})
}

// returnsNew reports whether the code returns only objects that it makes.
func (f *facts) returnsNew() bool {
	return len(f.results) > 0 && !slices.ContainsFunc(f.results, func(e syntax.Expr) bool {
		if name, ok := e.(*syntax.Name); ok {
			return f.sources[name.ID] != made
		}
		return e != nil && sourceOf(e) != made
	})
}

// readsLost reports whether the code reads a variable that other code may have changed
// unseen. Were it kept, it would be given the value from before.
func (f *facts) readsLost(resolve func(string) *Var) bool {
	return slices.ContainsFunc(f.reads, func(name string) bool {
		v := resolve(name)
		return v != nil && v.lost != nil && !slices.Contains(f.declared, name)
	})
}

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
	if !r.lenient && len(r.t.factsOf(n).mutates) > 0 {
		r.noteChanges(n, resolve)
	}
	return r.facts(r.t.factsOf(n), m, resolve)
}

func (r *reach) noteChanges(n syntax.Node, resolve func(string) *Var) {
	for _, store := range r.t.usageOf(n).stores {
		v := resolve(store.root)
		if v == nil || !slices.Contains(r.t.factsOf(n).mutates, store.root) {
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
