package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A Class is a class that the user defined, or a builtin exception.
type Class struct {
	Closure // its Node is nil unless a class statement made it
	Name    string
	Bases   []Value

	members    *scope
	mro        []*Class // itself first
	foreign    Value    // the first ancestor that is a Base or that we cannot read
	abstract   bool     // it extends ABC
	exception  bool
	library    bool // it stands for an exception of the host's library
	open       bool // its instances take their keyword arguments as attributes
	enum       bool
	mixin      string  // "str" or "int", if the members of the enum are that too
	showsValue bool    // the str() of a member is that of its value, as in a StrEnum
	enumerated []Value // the members of the enum
	tuple      bool    // its instances are named tuples
	fields     []field // of a data class or a named tuple
	record     bool    // it is itself decorated as a data class
	frozen     bool
	ordered    bool // its instances are ordered as their fields are
}

// An Instance is an instance of a Class.
type Instance struct {
	stamp
	Class *Class
	Pos   Pos
	// Made is a call that makes an equal instance, unless it changed after Ready.
	Made  Args
	Ready Clock
	// Acted says that making it changed something else.
	Acted bool

	members *scope
	native  Value // the host's part
}

// A descriptor is a static method, a class method or a property.
type descriptor struct {
	kind     string
	function Value
}

// A proxy is the result of super().
type proxy struct {
	after *Class
	self  Value
}

func (*Class) Type() string      { return "type" }
func (i *Instance) Type() string { return i.Class.Name }
func (*descriptor) Type() string { return "descriptor" }
func (proxy) Type() string       { return "super" }

func newMembers() *scope { return &scope{class: true} }

// MemberParts returns the values behind a member of a class that is more than a value: the
// function of a property, a static method or a class method, or the default and the factory of a field.
func MemberParts(v Value) (parts []Value, ok bool) {
	switch v := v.(type) {
	case *descriptor:
		return []Value{v.function}, true
	case *field:
		return []Value{v.initial, v.factory}, true
	}
	return nil, false
}

// Native returns the host's part of an instance, and any other value as it is.
func Native(v Value) Value {
	if i, ok := v.(*Instance); ok && i.native != nil {
		return i.native
	}
	return v
}

// Plain returns the string or the integer that a member of an enum also is, and
// any other value as it is.
func Plain(v Value) Value {
	if i, ok := v.(*Instance); ok && i.Class.mixin != "" {
		return i.Field("value")
	}
	return v
}

// Field returns an attribute that the instance itself has, or nil.
func (i *Instance) Field(name string) Value {
	if v := i.members.own(name); v != nil {
		return v.Value
	}
	return nil
}

// Born returns when the instance was made.
func (i *Instance) Born() Clock { return i.born }

// Fields returns the attributes that the instance itself has.
func (i *Instance) Fields() []*Var { return i.members.vars }

// IsMember reports whether the instance is a member of an enum.
func (i *Instance) IsMember() bool { return i.Class.enum }

// Lineage returns the class and its ancestors among the user's, nearest first.
func (c *Class) Lineage() []*Class { return c.mro }

// Members returns what the class's own body binds.
func (c *Class) Members() []*Var { return c.members.vars }

// Member returns what the class, or an ancestor among the user's, has under a name, or nil.
func (c *Class) Member(name string) Value { return c.lookup(name) }

func (c *Class) lookup(name string) Value { return lookupIn(c.mro, name) }

func lookupIn(classes []*Class, name string) Value {
	for _, c := range classes {
		if v := c.members.own(name); v != nil && v.Value != nil {
			return v.Value
		}
	}
	return nil
}

func (t *Thread) newClass(s *syntax.ClassDef) *Class {
	c := &Class{Name: s.Name.ID, Bases: t.evalAll(s.Bases), members: newMembers()}
	c.Closure = t.newClosure(s)
	t.inherit(c)
	keywords := t.classKeywords(c, s)
	outer := t.frame
	c.members.parent = outer.scope.forClosure()
	t.frame = &frame{module: outer.module, scope: c.members, class: c}
	t.block(s.Body)
	t.frame = outer
	t.at(s)
	if c.foreign == nil && c.hook() != "" {
		c.foreign = c // its instances are left unknown
	}
	if c.enum {
		t.enumerate(c)
	} else if c.tuple && c.fields == nil {
		t.collectFields(c, false)
	}
	for _, m := range c.members.vars {
		t.methods[m.Name] = true
	}
	t.announce(c, keywords)
	c.changed = t.Now()
	c.born = c.changed
	return c
}

// hook returns the name of a method by which c changes how its instances come to be or hold attributes, or "".
func (c *Class) hook() string {
	for _, name := range []string{"__new__", "__setattr__", "__getattribute__", "__get__"} {
		if c.lookup(name) != nil {
			return name
		}
	}
	return ""
}

// classKeywords returns those of the statement that defines c, for an ancestor's __init_subclass__.
func (t *Thread) classKeywords(c *Class, s *syntax.ClassDef) (keywords []Named) {
	hasHook := lookupIn(c.mro[1:], "__init_subclass__") != nil
	for _, k := range s.Keywords {
		v := t.eval(k.Value)
		switch {
		case hasHook && k.Name != "metaclass" && k.Name != "":
			keywords = append(keywords, Named{k.Name, v})
		case qualified(v) == "abc.ABCMeta":
			c.abstract = true
		case c.foreign == nil:
			t.Unsupported("a class with a metaclass or keywords")
		}
	}
	return keywords
}

// announce tells the members and the ancestors of a new class about it, if they ask to be told.
func (t *Thread) announce(c *Class, keywords []Named) {
	for _, m := range slices.Clone(c.members.vars) {
		if hook := t.special(m.Value, "__set_name__"); hook != nil {
			t.invoke(hook, Args{Pos: []Value{c, Str(m.Name)}})
		}
	}
	if hook := lookupIn(c.mro[1:], "__init_subclass__"); hook != nil {
		t.invoke(t.bind(hook, c, "__init_subclass__"), Args{Named: keywords})
	}
}

func qualified(v Value) string {
	switch v := v.(type) {
	case *Unknown:
		return v.Qualified()
	case *Builtin:
		return strings.TrimPrefix(v.Module+"."+v.Name, ".")
	}
	return ""
}

// inherit works out what c takes from its bases.
func (t *Thread) inherit(c *Class) {
	var lines [][]*Class
	var direct []*Class
	for _, base := range c.Bases {
		if parent, ok := base.(*Class); ok {
			lines = append(lines, parent.mro)
			direct = append(direct, parent)
			c.exception = c.exception || parent.exception
			c.abstract = c.abstract || parent.abstract
			c.enum = c.enum || parent.enum
			c.mixin = cmp.Or(c.mixin, parent.mixin)
			c.showsValue = c.showsValue || parent.showsValue
			c.tuple = c.tuple || parent.tuple
			if c.fields == nil {
				c.fields = parent.fields
			}
			base = parent.foreign
			if parent.open {
				base = parent // its instances are left unknown
			}
		} else if u, ok := base.(*Unknown); ok {
			base = u.owner() // Generic[T]
			if !strings.HasPrefix(qualified(base), "typing.") {
				base = u
			}
		}
		switch qualified(base) {
		case "object", "typing.Generic", "typing.Protocol":
		case "abc.ABC":
			c.abstract = true
		case "enum.Enum":
			c.enum = true
		case "enum.IntEnum":
			c.enum, c.mixin, c.showsValue = true, "int", true
		case "enum.StrEnum":
			c.enum, c.mixin, c.showsValue = true, "str", true
		case "typing.NamedTuple":
			c.tuple = true
		default:
			if rankOfAncestor(base) > rankOfAncestor(c.foreign) {
				c.foreign = base
			}
		}
	}
	if name := qualified(c.foreign); c.enum && (name == "str" || name == "int") {
		c.foreign, c.mixin = nil, name
	}
	c.mro = append([]*Class{c}, t.linearize(append(lines, direct))...)
}

// rankOfAncestor orders what may be a class's foreign ancestor by how much it tells of the instances.
func rankOfAncestor(v Value) int {
	switch v.(type) {
	case nil:
		return 0
	case *Class:
		return 1
	case Base:
		return 3
	}
	return 2
}

// linearize merges orders of ancestors by the C3 rule.
func (t *Thread) linearize(lines [][]*Class) (merged []*Class) {
	for {
		lines = slices.DeleteFunc(lines, func(line []*Class) bool { return len(line) == 0 })
		if len(lines) == 0 {
			return merged
		}
		i := slices.IndexFunc(lines, func(line []*Class) bool {
			return !slices.ContainsFunc(lines, func(other []*Class) bool {
				t.Spend(len(other))
				return slices.Contains(other[1:], line[0])
			})
		})
		if i < 0 {
			t.Raise("TypeError", "cannot create a consistent method resolution order")
		}
		head := lines[i][0]
		merged = append(merged, head)
		for j, line := range lines {
			if line[0] == head {
				lines[j] = line[1:]
			}
		}
	}
}

func (t *Thread) instantiate(c *Class, a Args) Value {
	switch {
	case c.enum:
		return t.memberWithValue(c, t.only(a))
	case c.tuple:
		return &Tuple{t.fieldValues(c, a), c}
	}
	if method := c.unimplemented(); method != "" {
		t.Raise("TypeError", "cannot instantiate the abstract class %s, which lacks %s", c.Name, method)
	}
	self := &Instance{stamp: t.newStamp(), Class: c, Pos: t.pos, Made: Args{slices.Clone(a.Pos), slices.Clone(a.Named)}, members: newMembers()}
	base, observed := c.foreign.(Base)
	if u, ok := c.foreign.(*Unknown); ok {
		base = t.host.Extend(t, u, a)
		observed = base != nil
	}
	if observed {
		if hook := c.hook(); hook != "" {
			t.Unsupported("the method %s of %s", hook, c.Name)
		}
		self.native = base.New(t, self, &a)
	} else if c.foreign != nil {
		u := t.Defer(c, a, false)
		u.fields = plainFields(c, a)
		t.loseChanged(c, "", u)
		return u
	}
	if c.exception {
		t.declare(self.members, "args").Value = NewTuple(a.Pos...)
	}
	if c.open {
		t.Unpack(Args{Pos: a.Pos}, 0)
		for _, n := range a.Named {
			t.declare(self.members, n.Name).Value = n.Value
		}
	} else {
		t.invoke(t.inherited(c.mro, self, "__init__"), a)
	}
	self.Ready = t.Now()
	self.Acted = t.oldest < self.born
	if native, ok := self.native.(Initializer); ok {
		native.AfterInit(t)
	}
	return self
}

// unimplemented returns the name of an abstract method that forbids instances of c, or "".
func (c *Class) unimplemented() string {
	if !c.abstract || c.foreign != nil {
		return ""
	}
	for _, ancestor := range c.mro {
		for _, m := range ancestor.members.vars {
			if f, ok := m.Value.(*Function); ok && f.abstract && c.lookup(m.Name) == m.Value {
				return m.Name
			}
		}
	}
	return ""
}

// inherited returns the attribute of self that the given classes, or else those
// beyond the user's, provide. It returns nil if there is none.
func (t *Thread) inherited(classes []*Class, self Value, name string) Value {
	if instance, ok := self.(*Instance); ok && name == "__init__" {
		if init := recordInit(classes, instance); init != nil {
			return init
		}
	}
	if member := lookupIn(classes, name); member != nil {
		return t.bind(member, self, name)
	}
	if native, ok := Native(self).(HasAttrs); ok {
		return native.Attr(t, name)
	}
	if name == "__init__" || name == "__init_subclass__" {
		return &Builtin{Name: name, Self: self, Acts: true, Func: func(t *Thread, a Args) Value {
			t.initObject(self, a)
			return None
		}}
	}
	return nil
}

// initObject is the __init__ of object, or of an exception.
func (t *Thread) initObject(self Value, a Args) {
	instance, ok := self.(*Instance)
	if ok && instance.Class.exception {
		t.declare(instance.members, "args").Value = NewTuple(a.Pos...)
	} else if ok && instance.native == nil && !instance.IsMember() && len(a.Pos)+len(a.Named) > 0 {
		t.Raise("TypeError", "%s() takes no arguments", instance.Class.Name)
	}
}

// bind returns a class's member as it is seen through self, an instance or a class.
func (t *Thread) bind(member, self Value, name string) Value {
	class, isClass := self.(*Class)
	if !isClass {
		class = classOf(self)
	}
	switch member := member.(type) {
	case *Function:
		if name == "__init_subclass__" { // a class method without saying so
			return &Method{class, member, name}
		}
		if !isClass {
			t.Spend(recordSteps)
			return &Method{self, member, name}
		}
	case *descriptor:
		switch {
		case member.kind == "staticmethod":
			return member.function
		case member.kind == "classmethod":
			return &Method{class, member.function, name}
		case !isClass:
			v := t.call1(member.function, self)
			if member.kind == "cached_property" {
				t.setAttr(self, name, v)
			}
			return v
		}
	}
	return member
}

func classOf(v Value) *Class {
	switch v := v.(type) {
	case *Instance:
		return v.Class
	case *Tuple:
		return v.class
	}
	return nil
}

// special returns the bound method with which the user's class of v overloads
// an operation, or nil.
func (t *Thread) special(v Value, name string) Value {
	if self, ok := v.(*Instance); ok {
		if member := self.Class.lookup(name); member != nil {
			return t.bind(member, self, name)
		}
	}
	return nil
}
