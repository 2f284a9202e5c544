package eval

import (
	"slices"
	"strings"
)

// libraryType returns a class of Python's library with its ancestors, or nil if we
// cannot tell its instances.
func libraryType(name string) (lineage []string) {
	switch name {
	case "pathlib.Path":
		return []string{name, "pathlib.PurePath", "os.PathLike"}
	case "datetime.datetime":
		return []string{name, "datetime.date"}
	case "datetime.date", "datetime.timedelta", "datetime.time", "pathlib.PurePath", "os.PathLike":
		return []string{name}
	}
	return nil
}

// lineageOf returns the library's classes of which u is an instance, or nil if its class is not known.
func lineageOf(u *Unknown) []string {
	switch {
	case u.pathlib:
		return libraryType("pathlib.Path")
	case u.moment != nil:
		return libraryType("datetime." + u.moment.kind)
	case u.Kind == Location || strings.HasPrefix(u.Callee(), "os.path.") && u.Path != "":
		return []string{"str"}
	case strings.HasPrefix(u.Callee(), "datetime."):
		return libraryType(u.Callee())
	}
	return nil
}

func (t *Thread) isInstance(v, class Value) bool {
	t.Spend(1)
	if several, ok := class.(*Tuple); ok {
		return slices.ContainsFunc(several.Items, func(item Value) bool { return t.isInstance(v, item) })
	}
	if union, ok := class.(*Unknown); ok && slices.Equal(union.Form, []string{"", " | ", ""}) {
		return t.isInstance(v, NewTuple(union.Operands...))
	}
	name := qualified(class)
	if libraryType(name) == nil {
		t.known(class)
	}
	if b, ok := class.(*Builtin); ok && libraryType(name) == nil && b.Module != "" {
		t.Unsupported("isinstance with %s", b.Name)
	}
	if u, ok := v.(*Unknown); ok {
		lineage := lineageOf(u)
		if lineage == nil {
			t.Undecided(v, "the type")
		}
		return name == "object" || slices.Contains(lineage, name)
	}
	if name == "os.PathLike" {
		return t.special(v, "__fspath__") != nil
	}
	if libraryType(name) != nil {
		return false
	}
	switch class := class.(type) {
	case *Builtin:
		kind := Plain(v).Type()
		if isFrozen(v) {
			kind = "frozenset"
		}
		return name == kind || name == "object" || name == "int" && kind == "bool"
	case Base:
		return class.Has(Native(v))
	case *Class:
		return classOf(v) != nil && slices.Contains(classOf(v).mro, class)
	}
	t.Unsupported("isinstance with a %s", class.Type())
	return false
}
