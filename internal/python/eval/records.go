package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// recordFunc returns a function of collections or dataclasses, or nil.
func recordFunc(name string) function {
	switch name {
	case "collections.OrderedDict":
		return newDict
	case "collections.defaultdict":
		return func(t *Thread, a Args) Value {
			d := t.NewDict()
			d.missing = t.only(a)
			return d
		}
	case "collections.namedtuple":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 2, "typename", "field_names")
			c := &Class{Name: t.String(args[0], "the name"), members: newMembers(), tuple: true, fields: []Named{}}
			c.mro = []*Class{c}
			if s, ok := args[1].(Str); ok {
				args[1] = t.NewList(t.strings(strings.Fields(strings.ReplaceAll(string(s), ",", " "))))
			}
			for _, field := range t.Items(args[1]) {
				c.fields = append(c.fields, Named{Name: t.String(field, "the field")})
			}
			return c
		}
	case "dataclasses.replace", "attrs.evolve":
		return func(t *Thread, a Args) Value {
			record, ok := t.known(t.only(Args{Pos: a.Pos})).(*Instance)
			if !ok || record.Class.fields == nil {
				t.Unsupported("replacing the fields of %s", Describe(a.Pos[0]))
			}
			for _, f := range record.Class.fields {
				if a.Get(-1, f.Name) == nil {
					a.Named = append(a.Named, Named{f.Name, t.Attr(record, f.Name)})
				}
			}
			return t.Call(record.Class, Args{Named: a.Named})
		}
	case "dataclasses.asdict":
		return func(t *Thread, a Args) Value { return t.asDict(t.known(t.only(a))) }
	case "dataclasses.dataclass", "attrs.define", "attrs.frozen", "attr.define":
		return func(t *Thread, a Args) Value {
			if t.Unpack(Args{Named: a.Named}, 0, "frozen", "slots", "kw_only", "repr"); len(a.Pos) == 0 {
				return t.library[name]
			}
			c, ok := a.Pos[0].(*Class)
			if !ok {
				t.mismatch(a.Pos[0], "a data class", "a class")
			}
			t.collectFields(c)
			return c
		}
	case "dataclasses.field", "attrs.field", "attr.field":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 0, "default", "default_factory", "factory", "repr", "kw_only", "compare", "metadata")
			if factory := cmp.Or(args[1], args[2]); factory != nil || args[0] == nil {
				return &descriptor{"field", factory}
			}
			return args[0]
		}
	}
	return nil
}

func (t *Thread) asDict(v Value) Value {
	return t.deepCopy(v, map[Value]Value{}, func(v Value) Value {
		record, ok := v.(*Instance)
		if !ok || record.Class.fields == nil {
			return t.immutable(v)
		}
		defer t.Descend()()
		d := t.NewDict()
		for _, f := range record.Class.fields {
			t.put(d, Str(f.Name), t.asDict(t.Attr(record, f.Name)))
		}
		return d
	})
}

// collectFields makes the annotated names of a class its fields.
func (t *Thread) collectFields(c *Class) {
	def, ok := c.Node.(*syntax.ClassDef)
	if !ok {
		t.Unsupported("this data class")
	}
	c.fields = append([]Named{}, c.fields...)
	for _, s := range def.Body {
		field, ok := s.(*syntax.AnnAssign)
		if !ok || strings.Contains(c.Module.File.Text(field.Annotation), "ClassVar") {
			continue
		}
		name := rootName(field.Target)
		named := Named{name, c.lookup(name)}
		if u, ok := named.Value.(*Unknown); ok && (strings.HasSuffix(u.Callee(), ".field") || strings.HasSuffix(u.Callee(), ".Factory")) {
			c.foreign = c // its instances are left unknown
		}
		if i := slices.IndexFunc(c.fields, func(f Named) bool { return f.Name == name }); i >= 0 {
			c.fields[i] = named
		} else {
			c.fields = append(c.fields, named)
		}
	}
}

func (t *Thread) fieldValues(c *Class, a Args) []Value {
	names := make([]string, len(c.fields))
	for i, f := range c.fields {
		names[i] = f.Name
	}
	values := t.Unpack(a, 0, names...)
	for i, f := range c.fields {
		factory, isFactory := f.Value.(*descriptor)
		switch {
		case values[i] != nil:
		case isFactory && factory.function != nil:
			values[i] = t.Call(factory.function, Args{})
		case f.Value != nil && !isFactory:
			values[i] = f.Value
		default:
			t.Raise("TypeError", "%s() is missing the argument '%s'", c.Name, f.Name)
		}
	}
	return values
}
