// Package record keeps a struct in a node's attribute. As a dag.Dict, the struct
// shows its Refs to the engine, and its fields to whoever prints the node.
package record

import (
	"reflect"
	"strings"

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

// Mentions reports whether a dag.String within what [Encode] makes of a struct holds a text.
func Mentions(fields any, text string) bool {
	return layoutOf(reflect.TypeOf(fields)).mentions(reflect.ValueOf(fields), text)
}

func (l *layout) mentions(v reflect.Value, text string) bool {
	switch l.kind {
	case reflect.String:
		return strings.Contains(v.String(), text)
	case reflect.Bool, reflect.Int:
		return false
	case reflect.Struct:
		for i, f := range l.fields {
			if f.mentions(v.Field(i), text) {
				return true
			}
		}
		return false
	}
	switch {
	case v.IsNil():
	case l.kind == reflect.Pointer:
		return l.elem.mentions(v.Elem(), text)
	case l.isValue:
		for part := range dag.Walk(v.Interface().(dag.Value)) {
			if known, ok := part.(dag.String); ok && strings.Contains(string(known), text) {
				return true
			}
		}
	default:
		for i := range v.Len() {
			if l.elem.mentions(v.Index(i), text) {
				return true
			}
		}
	}
	return false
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
	entries := make(dag.Dict, 0, 16) // on the stack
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

// decode takes the address of a value, which reflect then copies without looking up its methods.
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
	next := 0
	for i := range from {
		if at := l.find(from[i].Key, next); at >= 0 {
			l.fields[at].decode(&from[i].Value, to.Field(at))
			next = at + 1
		}
	}
}
