package eval

import (
	"slices"
	"strings"
)

func (t *Thread) enumerate(c *Class) {
	for _, v := range c.members.vars {
		switch v.Value.(type) {
		case nil, *Function, *descriptor:
			continue
		}
		if strings.HasPrefix(v.Name, "_") {
			continue
		}
		if u, ok := v.Value.(*Unknown); ok && u.Callee() == "enum.auto" {
			v.Value = Int(1)
			if slices.ContainsFunc(c.Bases, func(base Value) bool { return qualified(base) == "enum.StrEnum" }) {
				v.Value = Str(strings.ToLower(v.Name))
			} else if n := len(c.enumerated); n > 0 {
				v.Value = t.binary("+", c.enumerated[n-1].(*Instance).Field("value"), Int(1))
			}
		}
		if alias := t.enumMember(c, v.Value); alias != nil {
			v.Value = alias
			continue
		}
		member := &Instance{stamp: t.newStamp(), Class: c, members: newMembers()}
		t.declare(member.members, "name").Value = Str(v.Name)
		t.declare(member.members, "value").Value = v.Value
		v.Value = member
		c.enumerated = append(c.enumerated, member)
	}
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
