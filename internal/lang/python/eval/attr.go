package eval

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// Attr returns x.name.
func (t *Thread) Attr(x Value, name string) Value {
	v := t.findAttr(x, name)
	if v == nil {
		if guarded, ok := Native(x).(Guarded); ok {
			t.Unsupported("the attribute %s of %s", name, guarded.Describe())
		}
		if strings.HasPrefix(name, "_") && strings.Contains(name, "__") && !t.IsGuarded() { // Python adds such names by itself
			t.Unsupported("the attribute %s of %s", name, Describe(x))
		}
		t.Raise("AttributeError", "%s has no attribute '%s'", Describe(x), name)
	}
	return v
}

// probeAttr is findAttr for hasattr, to which a property that raises AttributeError is none.
func (t *Thread) probeAttr(x Value, name string) (v Value) {
	if d, ok := x.(*Dict); ok && python2Method(d, name) != nil {
		return nil
	}
	raised := t.catchException(func() { v = t.findAttr(x, name) })
	if raised != nil && !t.catches(t.exceptionClass("AttributeError"), raised.value.Class) {
		panic(raised)
	}
	return v
}

// findAttr returns x.name, or nil if there is none.
func (t *Thread) findAttr(x Value, name string) Value {
	switch x := x.(type) {
	case *Unknown:
		return t.unknownAttr(x, name)
	case *Text:
		return t.Formula("$."+name, x)
	case *Module:
		return t.moduleAttr(x, name)
	case *Instance:
		t.checkPrivate(x.Class, name)
		return t.instanceAttr(x, name)
	case *Class:
		t.checkPrivate(x, name)
		return t.classAttr(x, name)
	case *Function:
		return x.attr(name)
	case *Builtin:
		if name == "__name__" {
			return Str(x.Name)
		}
		if x.Self == nil {
			return t.Symbol(x.Module, x.Name+"."+name)
		}
	case *Method:
		return t.findAttr(x.Func, name)
	case proxy:
		class, ok := x.self.(*Class)
		if !ok {
			class = classOf(x.self)
		}
		return t.inherited(class.mro[slices.Index(class.mro, x.after)+1:], x.self, name)
	case *descriptor:
		t.Unsupported("a property with a setter")
	case HasAttrs:
		return x.Attr(t, name)
	case *Tuple:
		if x.class != nil {
			if i := slices.IndexFunc(x.class.fields, func(f field) bool { return f.name == name }); i >= 0 {
				return x.Items[i]
			}
			if member := x.class.lookup(name); member != nil {
				return t.bind(member, x, name)
			}
		}
	}
	if method := methodOf(x, name); method != nil {
		t.Spend(recordSteps)
		return &Builtin{Name: name, Self: x, Func: method, Acts: isMutator(name) || x.Type() == "file"}
	}
	if x == None {
		return nil
	}
	// Python's own types have more methods than we do.
	t.Unsupported("the attribute %s of a %s", name, x.Type())
	return nil
}

func isPrivate(name string) bool {
	return strings.HasPrefix(name, "__") && !strings.HasSuffix(name, "__")
}

// checkPrivate stops at a name such as __count if two classes in the lineage of c have it.
// Python gives each its own attribute, and we have only one.
func (t *Thread) checkPrivate(c *Class, name string) {
	if !isPrivate(name) {
		return
	}
	owners := 0
	for _, class := range c.mro {
		if class.Node == nil {
			continue
		}
		mentioned := t.usageOf(class.Node).attributes
		t.Spend(len(mentioned))
		if class.members.own(name) != nil || slices.Contains(mentioned, name) {
			owners++
		}
	}
	if owners > 1 {
		t.Unsupported("the private name %s, which several classes have,", name)
	}
}

func (t *Thread) instanceAttr(x *Instance, name string) Value {
	if v := x.Field(name); v != nil {
		return v
	}
	switch name {
	case "__class__":
		return x.Class
	case "__dict__":
		if i := slices.IndexFunc(x.members.vars, func(v *Var) bool { return isPrivate(v.Name) }); i >= 0 {
			t.Unsupported("the private name %s, which Python changes,", x.members.vars[i].Name)
		}
		return &namespace{x.members}
	}
	if v := t.inherited(x.Class.mro, x, name); v != nil {
		return v
	}
	if fallback := t.special(x, "__getattr__"); fallback != nil {
		return t.call1(fallback, Str(name))
	}
	if x.Class.mixin != "" {
		return t.findAttr(Plain(x), name)
	}
	return nil
}

func (t *Thread) classAttr(c *Class, name string) Value {
	if name == "__name__" || name == "__qualname__" {
		return Str(c.Name)
	}
	if member := c.lookup(name); member != nil {
		return t.bind(member, c, name)
	}
	if base, ok := c.foreign.(Derivable); ok {
		return base.Inherit(t, c, name)
	}
	if c.foreign != nil || strings.HasPrefix(name, "_") {
		return t.Formula("$."+name, c)
	}
	return nil
}

// A Derivable is a Base whose attributes depend on the class that inherits them.
type Derivable interface {
	Inherit(t *Thread, heir *Class, name string) Value
}

// Foreign returns the nearest ancestor of the class that is not the user's, or nil.
func (c *Class) Foreign() Value { return c.foreign }

// Fields returns the attributes that were set on the function.
func (f *Function) Fields() []*Var {
	if f.members == nil {
		return nil
	}
	return f.members.vars
}

func (f *Function) attr(name string) Value {
	if f.members != nil {
		if v := f.members.own(name); v != nil {
			return v.Value
		}
	}
	switch name {
	case "__name__":
		return Str(f.Name)
	case "__call__":
		return f
	case "__doc__":
		if def, ok := f.Node.(*syntax.FuncDef); ok {
			return Doc(def.Body)
		}
		return None
	}
	return nil
}

// assignAttr is setAttr as the program does it, which a class may forbid.
func (t *Thread) assignAttr(x Value, name string, v Value) {
	if instance, ok := x.(*Instance); ok {
		switch {
		case instance.Class.frozen:
			t.Raise("AttributeError", "cannot assign to field '%s'", name)
		case t.IsGuarded() && instance.Class.lookup("__slots__") != nil:
			t.Unsupported("an assignment that __slots__ may forbid")
		}
	}
	t.setAttr(x, name, v)
}

func (t *Thread) setAttr(x Value, name string, v Value) {
	var members *scope
	switch x := x.(type) {
	case *Instance:
		if native, ok := x.native.(HasSetAttr); ok {
			native.SetAttr(t, name, v)
		}
		t.mutate(&x.stamp)
		members = x.members
	case *Class:
		t.mutate(&x.stamp)
		members = x.members
	case *Function:
		t.mutate(&x.stamp)
		if x.members == nil {
			x.members = newMembers()
		}
		members = x.members
	case *Module:
		t.Act()
		members = x.scope
	case HasSetAttr:
		x.SetAttr(t, name, v)
		return
	case *Unknown:
		if !syntax.IsIdentifier(name) {
			t.Unsupported("this attribute")
		}
		t.change(x, "setattr($, $, $)", x, Str(name), v)
		t.changeAliases(x, change{attribute: name})
		return
	default:
		t.Unsupported("setting an attribute of %s", Describe(x))
	}
	*t.declare(members, name) = Var{Name: name, Value: v, Changed: t.Now()}
}

// A namespace is the result of globals() or vars().
type namespace struct{ scope *scope }

func (*namespace) Type() string { return "dict of variables" }

// Describe makes a namespace Guarded: through it, code could reach anything.
func (*namespace) Describe() string { return "globals()" }

func (n *namespace) get(name string) Value {
	if v := n.scope.own(name); v != nil {
		return v.Value
	}
	return nil
}

func (n *namespace) dict(t *Thread) *Dict {
	d := t.NewDict()
	for _, v := range n.scope.vars {
		if v.lost != nil {
			t.Undecided(v.lost, "the variable "+v.Name)
		}
		if v.Value != nil {
			t.put(d, Str(v.Name), v.Value)
		}
	}
	return d
}

func (n *namespace) Attr(t *Thread, name string) Value {
	switch {
	case name == "update":
		return &Builtin{Name: name, Self: n, Acts: true, Func: func(t *Thread, a Args) Value {
			for key, v := range newDict(t, a).(*Dict).All() {
				t.setItem(n, key, v)
			}
			return None
		}}
	case isMutator(name):
		return nil
	}
	return t.findAttr(n.dict(t), name)
}
