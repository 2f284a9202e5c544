// Package record keeps a struct in a node's attribute. As a dag.Dict, the struct
// shows its Refs to the engine, and its fields to whoever prints the node.
package record

import (
	"reflect"
	"slices"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
)

// Encode returns a struct as a dict of the fields that are set. They may be
// strings, bools, ints, dag.Values, and structs, pointers and slices of these.
func Encode(fields any) dag.Value { return encode(reflect.ValueOf(fields)) }

// Decode undoes [Encode]. It leaves a field unset if its value has another type.
func Decode[T any](v dag.Value) (fields T) {
	decode(v, reflect.ValueOf(&fields).Elem())
	return fields
}

// namesByType caches fieldNames, since package reflect is slow to tell them.
var namesByType sync.Map

func fieldNames(t reflect.Type) []string {
	if names, ok := namesByType.Load(t); ok {
		return names.([]string)
	}
	var names []string
	for field := range t.Fields() {
		names = append(names, field.Name)
	}
	namesByType.Store(t, names)
	return names
}

func encode(v reflect.Value) dag.Value {
	switch v.Kind() {
	case reflect.String:
		return dag.String(v.String())
	case reflect.Bool:
		return dag.Bool(v.Bool())
	case reflect.Int:
		return dag.Int(v.Int())
	case reflect.Pointer:
		return encode(v.Elem())
	case reflect.Struct:
		fields := make(dag.Dict, 0, 16) // on the stack
		for i, name := range fieldNames(v.Type()) {
			if field := v.Field(i); !field.IsZero() {
				fields = append(fields, dag.Entry{Key: name, Value: encode(field)})
			}
		}
		return append(dag.Dict(nil), fields...)
	}
	if value, ok := v.Interface().(dag.Value); ok {
		return value
	}
	items := make(dag.List, v.Len())
	for i := range items {
		items[i] = encode(v.Index(i))
	}
	return items
}

var valueType = reflect.TypeFor[dag.Value]()

func decode(from dag.Value, to reflect.Value) {
	if from == nil {
		return
	}
	if to.Type() == valueType { // as most are; reflect is slow to check an interface
		*to.Addr().Interface().(*dag.Value) = from
		return
	}
	value := reflect.ValueOf(from)
	if value.Type().AssignableTo(to.Type()) {
		to.Set(value)
		return
	}
	if to.Kind() == reflect.Pointer {
		to.Set(reflect.New(to.Type().Elem()))
		to = to.Elem()
	}
	switch from := from.(type) {
	case dag.String:
		if to.Kind() == reflect.String {
			to.SetString(string(from))
		}
	case dag.Bool:
		if to.Kind() == reflect.Bool {
			to.SetBool(bool(from))
		}
	case dag.Int:
		if to.CanInt() {
			to.SetInt(int64(from))
		}
	case dag.Dict:
		if to.Kind() == reflect.Struct {
			names := fieldNames(to.Type())
			for _, e := range from {
				if i := slices.Index(names, e.Key); i >= 0 {
					decode(e.Value, to.Field(i))
				}
			}
		}
	case dag.List:
		if to.Kind() == reflect.Slice {
			to.Set(reflect.MakeSlice(to.Type(), len(from), len(from)))
			for i, item := range from {
				decode(item, to.Index(i))
			}
		}
	}
}
