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
		if slices.Contains(makers, syntax.LastName(e.Func)) {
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
	name := syntax.LastName(call.Func)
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
