package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A field is one of a data class or a named tuple. It is also what dataclasses.field returns.
type field struct {
	name              string
	initial, factory  Value // each may be nil
	computed          bool  // __init__ does not take it
	keywordOnly       bool
	ignoredInEquality bool
}

func (*field) Type() string { return "Field" }

// Attr gives a field's name to whoever asks dataclasses.fields.
func (f *field) Attr(t *Thread, name string) Value {
	if name != "name" {
		t.Unsupported("the attribute %s of a field", name)
	}
	return Str(f.name)
}

// recordFunc returns a function of collections or dataclasses, or nil.
func recordFunc(name string) function {
	switch name {
	case "collections.OrderedDict":
		return func(t *Thread, a Args) Value {
			d := newDict(t, a).(*Dict)
			d.kind = "OrderedDict"
			return d
		}
	case "collections.defaultdict":
		return func(t *Thread, a Args) Value {
			d := t.NewDict()
			d.kind = "defaultdict"
			d.missing = t.only(a)
			return d
		}
	case "collections.namedtuple":
		return newNamedTuple
	case "dataclasses.replace", "attrs.evolve":
		return replaceFields
	case "dataclasses.asdict":
		return func(t *Thread, a Args) Value { return t.asDict(t.known(t.only(a))) }
	case "dataclasses.fields":
		return listFields
	case "dataclasses.dataclass", "attrs.define", "attrs.frozen", "attr.define":
		return func(t *Thread, a Args) Value { return t.decorateRecord(name, a) }
	case "dataclasses.field", "attrs.field", "attr.field":
		return newField
	}
	return nil
}

func newNamedTuple(t *Thread, a Args) Value {
	args := t.Unpack(a, 2, "typename", "field_names")
	c := &Class{Name: t.String(args[0], "the name"), members: newMembers(), tuple: true, fields: []field{}}
	c.mro = []*Class{c}
	if s, ok := args[1].(Str); ok {
		args[1] = t.NewList(t.strings(strings.Fields(strings.ReplaceAll(string(s), ",", " "))))
	}
	for _, name := range t.Items(args[1]) {
		c.fields = append(c.fields, field{name: t.String(name, "the field")})
	}
	return c
}

func newField(t *Thread, a Args) Value {
	args := t.Unpack(a, 0, "default", "default_factory", "factory", "init", "kw_only", "compare", "repr", "metadata")
	is := func(v Value, truth bool) bool { return v != nil && t.Truth(v, "the field") == truth }
	return &field{
		initial: args[0], factory: cmp.Or(args[1], args[2]),
		computed: is(args[3], false), keywordOnly: is(args[4], true), ignoredInEquality: is(args[5], false),
	}
}

func listFields(t *Thread, a Args) Value {
	v := t.known(t.only(a))
	c, ok := v.(*Class)
	if !ok {
		c = classOf(v)
	}
	if c != nil && !IsKnown(c.foreign) {
		t.Undecided(c.foreign, "the list of fields")
	}
	if c == nil || c.fields == nil || c.tuple {
		t.Raise("TypeError", "must be called with a dataclass type or instance")
	}
	items := make([]Value, len(c.fields))
	for i := range c.fields {
		items[i] = &c.fields[i]
	}
	return NewTuple(items...)
}

func replaceFields(t *Thread, a Args) Value {
	record, ok := t.known(t.only(Args{Pos: a.Pos})).(*Instance)
	if !ok || record.Class.fields == nil {
		t.Unsupported("replacing the fields of %s", Describe(a.Pos[0]))
	}
	for _, f := range record.Class.fields {
		if !f.computed && a.Get(-1, f.name) == nil {
			a.Named = append(a.Named, Named{f.name, t.Attr(record, f.name)})
		}
	}
	return t.Call(record.Class, Args{Named: a.Named})
}

// decorateRecord is the decorator with the given name, with or without its class.
func (t *Thread) decorateRecord(name string, a Args) Value {
	options := t.Unpack(Args{Named: a.Named}, 0, "frozen", "kw_only", "order", "slots", "repr")
	if len(a.Pos) == 0 {
		return &Partial{t.library[name], a}
	}
	c, ok := a.Pos[0].(*Class)
	if !ok {
		t.mismatch(a.Pos[0], "a data class", "a class")
	}
	c.record = true
	c.frozen = name == "attrs.frozen" || t.Truth(cmp.Or(options[0], None), "frozen")
	c.ordered = t.Truth(cmp.Or(options[2], None), "order")
	t.collectFields(c, t.Truth(cmp.Or(options[1], None), "kw_only"))
	return c
}

func (t *Thread) asDict(v Value) Value {
	return t.deepCopy(v, map[Value]Value{}, func(v Value) Value {
		record, ok := v.(*Instance)
		if !ok || record.Class.fields == nil {
			return t.fullCopy(v, map[Value]Value{})
		}
		defer t.Descend()()
		d := t.NewDict()
		for _, f := range record.Class.fields {
			t.put(d, Str(f.name), t.asDict(t.Attr(record, f.name)))
		}
		return d
	})
}

// collectFields makes the annotated names of a class its fields.
func (t *Thread) collectFields(c *Class, keywordOnly bool) {
	def, ok := c.Node.(*syntax.ClassDef)
	if !ok {
		t.Unsupported("this data class")
	}
	c.fields = []field{}
	for _, ancestor := range slices.Backward(c.mro[1:]) {
		t.Spend(len(ancestor.fields))
		for _, f := range ancestor.fields {
			c.putField(f)
		}
	}
	for _, s := range def.Body {
		declaration, ok := s.(*syntax.AnnAssign)
		if !ok {
			continue
		}
		switch annotation := c.Module.File.Text(declaration.Annotation); {
		case strings.Contains(annotation, "ClassVar"):
		case strings.HasSuffix(annotation, "KW_ONLY"):
			keywordOnly = true
		case strings.Contains(annotation, "InitVar"):
			c.foreign = c // its instances are left unknown
		default:
			t.addField(c, rootName(declaration.Target), keywordOnly)
		}
	}
}

func (t *Thread) addField(c *Class, name string, keywordOnly bool) {
	f := field{initial: c.lookup(name)}
	switch v := f.initial.(type) {
	case *field:
		f = *v
		t.declare(c.members, name).Value = v.initial
	case *Unknown:
		if strings.HasSuffix(v.Callee(), ".field") || strings.HasSuffix(v.Callee(), ".Factory") {
			c.foreign = c // its instances are left unknown
		}
	}
	f.name, f.keywordOnly = name, f.keywordOnly || keywordOnly
	c.putField(f)
}

// putField adds a field, or replaces the one that has its name.
func (c *Class) putField(f field) {
	if i := slices.IndexFunc(c.fields, func(other field) bool { return other.name == f.name }); i >= 0 {
		c.fields[i] = f
	} else {
		c.fields = append(c.fields, f)
	}
}

// recordInit returns the __init__ that a data class is given, if that is the first which
// self finds among classes. Otherwise it returns nil.
func recordInit(classes []*Class, self *Instance) Value {
	i := slices.IndexFunc(classes, func(c *Class) bool { return c.record || c.members.own("__init__") != nil })
	if i < 0 || classes[i].members.own("__init__") != nil {
		return nil
	}
	c := classes[i]
	return &Builtin{Name: "__init__", Self: self, Acts: true, Func: func(t *Thread, a Args) Value {
		for i, v := range t.fieldValues(c, a) {
			if v != nil {
				t.declare(self.members, c.fields[i].name).Value = v
			}
		}
		for _, name := range []string{"__post_init__", "__attrs_post_init__"} {
			if c.lookup(name) != nil {
				t.invoke(t.special(self, name), Args{})
			}
		}
		return None
	}}
}

// fieldValues returns what each field holds after a call of c with a: nil for one
// that is left to __post_init__.
func (t *Thread) fieldValues(c *Class, a Args) []Value {
	var positional, others []string
	for _, f := range c.fields {
		switch {
		case f.computed:
		case f.keywordOnly:
			others = append(others, f.name)
		default:
			positional = append(positional, f.name)
		}
	}
	if len(a.Pos) > len(positional) {
		t.Raise("TypeError", "%s() takes %d positional arguments but %d were given", c.Name, len(positional), len(a.Pos))
	}
	names := append(positional, others...)
	given := t.Unpack(a, 0, names...)
	values := make([]Value, len(c.fields))
	for i, f := range c.fields {
		switch at := slices.Index(names, f.name); {
		case at >= 0 && given[at] != nil:
			values[i] = given[at]
		case f.factory != nil:
			values[i] = t.Call(f.factory, Args{})
		case f.initial != nil || f.computed:
			values[i] = f.initial
		default:
			t.Raise("TypeError", "%s() is missing the argument '%s'", c.Name, f.name)
		}
	}
	return values
}

// comparedFields returns the values by which a data class's instance is compared.
func (t *Thread) comparedFields(record *Instance) (values []Value) {
	for _, f := range record.Class.fields {
		if !f.ignoredInEquality {
			values = append(values, t.Attr(record, f.name))
		}
	}
	return values
}
