package eval

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A usage is how a piece of code treats objects, by the look of it.
type usage struct {
	attributes []string
	stores     []store
	// fresh holds the names that it binds, and whether each only ever holds a new object.
	fresh    map[string]bool
	reflects bool           // it may take attributes by names that it does not spell
	rewrites bool           // it may assign such attributes
	mentions map[string]int // how often each name occurs other than to give its id
}

// A store is a change to an attribute or, without one, to the content of a collection.
type store struct {
	root      string // the name with which the changed object's expression starts, or ""
	attribute string
	within    bool // that expression is more than the name
}

// onlyIdentifies reports whether the code asks what a name holds for nothing but an id.
func (u *usage) onlyIdentifies(name string) bool { return u.mentions[name] == 0 }

func (t *Thread) usageOf(n syntax.Node) *usage {
	c := t.codeOf(n)
	if c.usage != nil {
		return c.usage
	}
	u := &usage{fresh: map[string]bool{}, mentions: map[string]int{}}
	c.usage = u
	syntax.Inspect(n, func(n syntax.Node) bool {
		t.Spend(1)
		u.note(n)
		return true
	})
	def, ok := n.(*syntax.FuncDef)
	if ok && len(def.Params) > 0 && (def.Name.ID == "__init__" || def.Name.ID == "__post_init__") {
		u.fresh[def.Params[0].Name] = true
	}
	return u
}

func (u *usage) note(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Name:
		u.mentions[n.ID]++
		u.reflects = u.reflects || slices.Contains([]string{"getattr", "attrgetter", "methodcaller"}, n.ID)
	case *syntax.Attribute:
		u.attributes = append(u.attributes, n.Name)
		u.reflects = u.reflects || n.Name == "__dict__"
		if isMutator(n.Name) {
			u.store(n.X, "")
		}
		if owner, ok := n.X.(*syntax.Name); ok && slices.Contains([]string{"dag_id", "task_id", "group_id"}, n.Name) {
			u.mentions[owner.ID]--
		}
	case *syntax.Call:
		if changed := changedArgument(n); changed != nil {
			u.store(changed, "")
		}
	case *syntax.Assign:
		for _, target := range n.Targets {
			u.assign(target, n.Value)
		}
	case *syntax.AnnAssign:
		u.assign(n.Target, n.Value)
	case *syntax.AugAssign:
		if mayBeInPlace(n) {
			u.store(n.Target, "")
		}
		if _, variable := n.Target.(*syntax.Name); !variable {
			u.assign(n.Target, nil)
		}
	case *syntax.For:
		u.assign(n.Target, nil)
	case *syntax.Clause:
		u.assign(n.Target, nil)
	case *syntax.WithItem:
		u.assign(n.Target, nil)
	case *syntax.Named:
		u.assign(n.Target, n.Value)
	case *syntax.Delete:
		for _, target := range n.Targets {
			u.assign(target, nil)
		}
	case *syntax.Param:
		u.bind(n.Name, n.Kind == syntax.VarKeyword)
	}
}

func (u *usage) bind(name string, fresh bool) {
	earlier, again := u.fresh[name]
	u.fresh[name] = fresh && (earlier || !again)
}

// assign notes an assignment. Both the target and the value may be nil.
func (u *usage) assign(target, value syntax.Expr) {
	var parts []syntax.Expr
	switch target := target.(type) {
	case *syntax.Name:
		u.bind(target.ID, sourceOf(value) == made)
	case *syntax.Attribute:
		u.store(target.X, target.Name)
		u.mentions[rootName(target)]++
	case *syntax.Subscript:
		u.store(target.X, "")
	case *syntax.Tuple:
		parts = target.Elts
	case *syntax.List:
		parts = target.Elts
	case *syntax.Starred:
		parts = []syntax.Expr{target.X}
	}
	for _, part := range parts {
		u.assign(part, nil)
	}
}

func (u *usage) store(object syntax.Expr, attribute string) {
	u.rewrites = u.rewrites || syntax.LastName(object) == "__dict__"
	_, direct := object.(*syntax.Name)
	s := store{root: rootName(object), attribute: attribute, within: !direct}
	syntax.Inspect(object, func(n syntax.Node) bool {
		if _, call := n.(*syntax.Call); call {
			s.root = "" // it may return anything
		}
		return true
	})
	u.stores = append(u.stores, s)
}
