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

// layouts is the table of the layouts, by type. It is filled as the types are met. An entry
// follows from its type alone and never changes, so no conversion can affect another.
var layouts sync.Map

// layoutOf returns the layout of a type, which must not refer to itself.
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
