// Package record keeps a struct in a node's attribute. As a dag.Dict, the struct
// shows its Refs to the engine, and its fields to whoever prints the node.
package record

import (
	"reflect"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// Encode returns a struct as a dict of the fields that are set. They may be
// strings, bools, ints, dag.Values, and structs, pointers and slices of these.
func Encode(fields any) dag.Value {
	return layoutOf(reflect.TypeOf(fields)).encode(reflect.ValueOf(fields))
}

// Decode undoes [Encode]. It leaves a field unset if its value has another type.
func Decode[T any](v dag.Value) (fields T) {
	entries, _ := v.(dag.Dict)
	layoutOf(reflect.TypeFor[T]()).decodeFields(entries, reflect.ValueOf(&fields).Elem())
	return fields
}

func (l *layout) encode(v reflect.Value) dag.Value {
	switch l.kind {
	case reflect.String:
		return dag.String(v.String())
	case reflect.Bool:
		return dag.Bool(v.Bool())
	case reflect.Int:
		return dag.Int(v.Int())
	case reflect.Pointer:
		return l.elem.encode(v.Elem())
	case reflect.Struct:
		return l.encodeFields(v)
	}
	if l.isValue {
		return v.Interface().(dag.Value)
	}
	items := make(dag.List, v.Len())
	for i := range items {
		items[i] = l.elem.encode(v.Index(i))
	}
	return items
}

// encodeFields returns nil for a struct that is zero.
func (l *layout) encodeFields(v reflect.Value) dag.Dict {
	const usualFields = 16
	entries := make(dag.Dict, 0, usualFields)
	for i, f := range l.fields {
		if value := f.encodeIfSet(v.Field(i)); value != nil {
			entries = append(entries, dag.Entry{Key: f.name, Value: value})
		}
	}
	if len(entries) == 0 {
		return nil
	}
	exact := make(dag.Dict, len(entries))
	copy(exact, entries)
	return exact
}

// encodeIfSet returns nil for a zero value.
func (l *layout) encodeIfSet(v reflect.Value) dag.Value {
	switch l.kind {
	case reflect.String:
		if s := v.String(); s != "" {
			return dag.String(s)
		}
	case reflect.Bool:
		if v.Bool() {
			return dag.Bool(true)
		}
	case reflect.Int:
		if i := v.Int(); i != 0 {
			return dag.Int(i)
		}
	case reflect.Struct:
		if entries := l.encodeFields(v); entries != nil {
			return entries
		}
	default:
		if !v.IsNil() {
			return l.encode(v)
		}
	}
	return nil
}

// decode sets to, which has the type of l, to a value. It takes the value's address, since
// package reflect is slow to put anything but another interface into an interface.
func (l *layout) decode(from *dag.Value, to reflect.Value) {
	switch {
	case *from == nil:
		return
	case l.kind == reflect.Interface:
		to.Set(reflect.ValueOf(from).Elem())
		return
	case l.isValue && reflect.TypeOf(*from) == l.typ:
		to.Set(reflect.ValueOf(*from))
		return
	case l.kind == reflect.Pointer:
		to.Set(reflect.New(l.elem.typ))
		l, to = l.elem, to.Elem()
	}
	switch from := (*from).(type) {
	case dag.String:
		if l.kind == reflect.String {
			to.SetString(string(from))
		}
	case dag.Bool:
		if l.kind == reflect.Bool {
			to.SetBool(bool(from))
		}
	case dag.Int:
		if l.kind == reflect.Int {
			to.SetInt(int64(from))
		}
	case dag.Dict:
		l.decodeFields(from, to)
	case dag.List:
		if l.kind == reflect.Slice {
			to.Set(reflect.MakeSlice(l.typ, len(from), len(from)))
			for i := range from {
				l.elem.decode(&from[i], to.Index(i))
			}
		}
	}
}

func (l *layout) decodeFields(from dag.Dict, to reflect.Value) {
	for i, e := range from {
		if at := slices.IndexFunc(l.fields, func(f field) bool { return f.name == e.Key }); at >= 0 {
			l.fields[at].decode(&from[i].Value, to.Field(at))
		}
	}
}
