package record

import (
	"reflect"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
)

// A layout holds what encoding asks of a type, since package reflect is slow to tell it.
type layout struct {
	typ     reflect.Type
	kind    reflect.Kind
	isValue bool    // whether the type is dag.Value, or one of its forms
	fields  []field // of a struct
	elem    *layout // of a pointer or a slice
}

type field struct {
	name string
	*layout
}

// layouts caches layoutOf.
var layouts sync.Map

// layoutOf takes a type that does not refer to itself.
func layoutOf(t reflect.Type) *layout {
	if l, ok := layouts.Load(t); ok {
		return l.(*layout)
	}
	l := &layout{typ: t, kind: t.Kind(), isValue: t.Implements(reflect.TypeFor[dag.Value]())}
	switch l.kind {
	case reflect.Struct:
		for f := range t.Fields() {
			l.fields = append(l.fields, field{f.Name, layoutOf(f.Type)})
		}
	case reflect.Pointer, reflect.Slice:
		l.elem = layoutOf(t.Elem())
	}
	layouts.Store(t, l)
	return l
}

// find returns the place of the field with a name, or -1. It looks from a place onwards
// first, since a dict that Encode has made has the order of the fields.
func (l *layout) find(name string, start int) int {
	for i := start; i < len(l.fields); i++ {
		if l.fields[i].name == name {
			return i
		}
	}
	if start > 0 {
		return l.find(name, 0)
	}
	return -1
}
