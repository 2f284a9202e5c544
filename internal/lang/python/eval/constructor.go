package eval

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// An Initializer is the host's part of an instance, if it has a say in each
// __init__ that runs on it. The host makes such an instance again by calling its
// class, so what the constructor computes for itself need not be known.
type Initializer interface {
	BeforeInit(t *Thread, init *Function, a Args) Args
	AfterInit(t *Thread) // once the outermost has returned
	// Ignores reports whether the host can do without the value of an attribute.
	Ignores(attribute string) bool
}

// initializer returns the host's part of the instance that f, called on self, sets up.
func initializer(f *Function, self Value) (Initializer, bool) {
	native, ok := Native(self).(Initializer)
	return native, ok && f.Owner != nil && f.Name == "__init__"
}

// skipInConstructor passes over a statement of an Initializer's __init__ that
// does no more than set variables and attributes that the host ignores. Those
// become Hidden. It reports whether s is such a statement.
func (t *Thread) skipInConstructor(s syntax.Stmt, stop *Refusal) bool {
	f := t.frame.function
	if f == nil || len(f.Params) == 0 {
		return false
	}
	name := f.Params[0].Name
	self := t.variable(name).Value
	native, ok := initializer(f, self)
	if !ok {
		return false
	}
	attributes, harmless := assignedAttributes(s, name)
	facts := *t.factsOf(s)
	isSelf := func(other string) bool { return other == name }
	facts.reads, facts.mutates = slices.DeleteFunc(slices.Clone(facts.reads), isSelf), slices.DeleteFunc(slices.Clone(facts.mutates), isSelf)
	if !harmless || facts.jumps || facts.assignsOuter(t.frame) || !t.newReach().facts(&facts, t.frame.module, t.variable) ||
		slices.ContainsFunc(attributes, func(attribute string) bool { return !native.Ignores(attribute) }) {
		return false
	}
	t.at(s)
	hidden := t.hidden(stop)
	for _, attribute := range attributes {
		t.setAttr(self, attribute, hidden)
	}
	for _, local := range facts.binds {
		t.store(local, hidden)
	}
	return true
}

// assignedAttributes returns the attributes of self that s assigns. It reports
// false if s uses self for more than reading and assigning those, and logging.
func assignedAttributes(s syntax.Stmt, self string) (attributes []string, harmless bool) {
	own := func(e syntax.Expr) (string, bool) {
		attribute, ok := e.(*syntax.Attribute)
		if !ok {
			return "", false
		}
		owner, ok := attribute.X.(*syntax.Name)
		return attribute.Name, ok && owner.ID == self
	}
	var assign func(targets ...syntax.Expr)
	assign = func(targets ...syntax.Expr) {
		for _, target := range targets {
			if name, ok := own(target); ok {
				attributes = append(attributes, name)
			} else if several, ok := target.(*syntax.Tuple); ok {
				assign(several.Elts...)
			} else if _, local := target.(*syntax.Name); !local {
				harmless = false
			}
		}
	}
	harmless = true
	syntax.Inspect(s, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assign:
			assign(n.Targets...)
		case *syntax.AnnAssign:
			assign(n.Target)
		case *syntax.AugAssign:
			assign(n.Target)
		case *syntax.For:
			assign(n.Target)
		case *syntax.Delete:
			harmless = false
		case *syntax.Call:
			_, calls := own(n.Func)
			method, ok := n.Func.(*syntax.Attribute)
			harmless = harmless && !calls && !(ok && isMutator(method.Name) && rootName(method.X) == self)
		case *syntax.Attribute:
			_, reads := own(n)
			return !reads
		case *syntax.Name:
			harmless = harmless && n.ID != self
		}
		return harmless
	})
	return attributes, harmless
}
