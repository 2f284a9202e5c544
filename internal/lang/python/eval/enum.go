package eval

import (
	"slices"
	"strings"
)

// enumerate turns the values in the body of an enum into its members.
func (t *Thread) enumerate(c *Class) {
	if c.lookup("__new__") != nil || c.lookup("_ignore_") != nil {
		t.Unsupported("an enum with __new__ or _ignore_")
	}
	var values []Value
	for _, v := range c.members.vars {
		if !isMemberDefinition(v) {
			continue
		}
		given := v.Value
		if u, ok := given.(*Unknown); ok && u.Callee() == "enum.auto" {
			given = t.autoValue(c, v.Name, values)
		}
		values = append(values, given)
		v.Value = t.newMember(c, v.Name, given)
	}
}

func isMemberDefinition(v *Var) bool {
	switch v.Value.(type) {
	case nil, *Function, *descriptor:
		return false
	}
	isReserved := strings.HasPrefix(v.Name, "_") && strings.HasSuffix(v.Name, "_")
	return !isReserved && !strings.HasPrefix(v.Name, "__")
}

// autoValue returns what auto() stands for after the given values.
func (t *Thread) autoValue(c *Class, name string, earlier []Value) Value {
	const hookName = "_generate_next_value_"
	if hook := c.lookup(hookName); hook != nil {
		a := Args{Pos: []Value{Str(name), Int(1), Int(len(earlier)), t.NewList(slices.Clone(earlier))}}
		return t.Call(t.bind(hook, c, hookName), a)
	}
	if c.showsValue && c.mixin == "str" {
		return Str(strings.ToLower(name))
	}
	if len(earlier) == 0 {
		return Int(1)
	}
	last := earlier[len(earlier)-1]
	if t.extreme(Args{Pos: []Value{NewTuple(earlier...)}}, true) != last {
		t.Unsupported("auto() after values that descend") // Python 3.11 began to count on from the largest
	}
	return t.binary("+", last, Int(1))
}

// newMember adds a member to an enum and returns it, or returns the earlier one that has its value.
func (t *Thread) newMember(c *Class, name string, given Value) Value {
	value := given
	if c.mixin != "" && IsKnown(given) {
		value = t.call1(t.builtin(c.mixin), Plain(given))
	}
	if alias := t.enumMember(c, value); alias != nil {
		return alias
	}
	member := &Instance{stamp: t.newStamp(), Class: c, members: newMembers()}
	t.declare(member.members, "name").Value = Str(name)
	t.declare(member.members, "value").Value = value
	if init := t.special(member, "__init__"); init != nil {
		args := []Value{given}
		if tuple, ok := given.(*Tuple); ok {
			args = slices.Clone(tuple.Items)
		}
		t.invoke(init, Args{Pos: args})
	}
	c.enumerated = append(c.enumerated, member)
	return member
}

// memberWithValue is a call of an enum.
func (t *Thread) memberWithValue(c *Class, value Value) Value {
	member := t.enumMember(c, value)
	if hook := c.lookup("_missing_"); member == nil && hook != nil {
		member = t.call1(t.bind(hook, c, "_missing_"), value)
	}
	if member == nil || member == None {
		t.Raise("ValueError", "%s is not a valid %s", Describe(value), c.Name)
	}
	return member
}

func (t *Thread) enumMember(c *Class, value Value) Value {
	for _, member := range c.enumerated {
		if member == value || t.equal(member.(*Instance).Field("value"), value) {
			return member
		}
	}
	return nil
}

// NewStrEnum returns a class like a StrEnum, whose members are the values in upper case.
func (t *Thread) NewStrEnum(module, name string, values []string) *Class {
	c := &Class{Name: name, Bases: []Value{&Unknown{Module: "enum", Name: "StrEnum"}}, members: newMembers()}
	c.Module = &Module{Name: module}
	t.inherit(c)
	for _, value := range values {
		t.declare(c.members, strings.ToUpper(value)).Value = Str(value)
	}
	t.enumerate(c)
	return c
}
