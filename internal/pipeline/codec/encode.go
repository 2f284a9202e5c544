package codec

import (
	"cmp"
	"encoding/base64"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
)

// Encode returns the fields that are set in a definition, a pointer to a tagged
// struct, less the Nested ones.
func (c *Codec) Encode(definition any) dag.Dict {
	return c.EncodeWith(definition, inlineCode)
}

// EncodeWith is like Encode, and asks code what to put in place of source code.
func (c *Codec) EncodeWith(definition any, code func(f Field, source string) dag.Value) dag.Dict {
	return encoder{c, code}.fields(reflect.ValueOf(definition).Elem())
}

// Canonical is like Encode with each Set sorted, so that definitions that mean
// the same are [dag.Equal].
func (c *Codec) Canonical(definition any) dag.Dict {
	encoded := c.Encode(definition)
	for _, f := range c.Fields(reflect.TypeOf(definition).Elem()) {
		if f.Is(Set) {
			set, _ := encoded.Get(f.Name).(dag.List)
			slices.SortFunc(set, func(a, b dag.Value) int { return cmp.Compare(a.(dag.String), b.(dag.String)) })
		}
	}
	return encoded
}

func inlineCode(_ Field, source string) dag.Value {
	if utf8.ValidString(source) {
		return dag.String(source)
	}
	return dag.Dict{{Key: "base64", Value: dag.String(base64.StdEncoding.EncodeToString([]byte(source)))}}
}

type encoder struct {
	*Codec
	code func(Field, string) dag.Value
}

func (e encoder) fields(v reflect.Value) dag.Dict {
	var room [16]dag.Entry
	entries := room[:0]
	for _, f := range e.Fields(v.Type()) {
		switch field := v.FieldByIndex(f.Index); {
		case f.Is(Nested) || Empty(field):
		case f.Extension != "":
			entries = append(entries, dag.Entry{Key: f.Name, Value: e.code(f, field.String())})
		default:
			entries = append(entries, dag.Entry{Key: f.Name, Value: e.value(field)})
		}
	}
	return append(dag.Dict{}, entries...)
}

func (e encoder) value(v reflect.Value) dag.Value {
	switch v.Type() {
	case valueType, dictType:
		return v.Interface().(dag.Value)
	case timeType:
		return dag.String(v.Interface().(time.Time).UTC().Format(time.RFC3339Nano))
	case durationType:
		return dag.String(formatDuration(time.Duration(v.Int())))
	}
	switch v.Kind() {
	case reflect.String:
		return dag.String(v.String())
	case reflect.Bool:
		return dag.Bool(v.Bool())
	case reflect.Int, reflect.Int64:
		return dag.Int(v.Int())
	case reflect.Pointer:
		return e.value(v.Elem())
	case reflect.Slice:
		list := make(dag.List, v.Len())
		for i := range list {
			list[i] = e.value(v.Index(i))
		}
		return list
	case reflect.Map:
		dict := make(dag.Dict, 0, v.Len())
		for _, key := range SortedKeys(v) {
			dict = append(dict, dag.Entry{Key: key.String(), Value: e.value(v.MapIndex(key))})
		}
		return dict
	}
	return e.fields(v)
}

// SortedKeys returns the keys of a map from strings, in order.
func SortedKeys(m reflect.Value) []reflect.Value {
	keys := m.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
	return keys
}
