package dag

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// ValueOf returns the Value for a Go value:
//
//   - a Value is itself, and nil or a nil pointer is [Null]
//   - a bool, a number or a string is that literal
//   - an [encoding.TextMarshaler], such as a time, is its text
//   - a slice or an array is a [List]
//   - a map with string keys is a [Dict], in the order of its keys
//   - a struct is a Dict of its exported fields, named as their json tags say
//
// Anything else is an error, as is a struct that hides all its fields. [As] goes
// the other way.
func ValueOf(x any) (Value, error) { return valueOf(reflect.ValueOf(x), 0) }

func valueOf(x reflect.Value, depth int) (Value, error) {
	const maxDepth = 1000
	isIndirect := x.Kind() == reflect.Pointer || x.Kind() == reflect.Interface
	switch {
	case depth > maxDepth:
		return nil, errors.New("the value contains itself, or is nested too deeply")
	case !x.IsValid() || isIndirect && x.IsNil():
		return Null{}, nil
	case isIndirect:
		return valueOf(x.Elem(), depth+1)
	}
	if v, ok := x.Interface().(Value); ok && x.Type().PkgPath() == reflect.TypeFor[Value]().PkgPath() {
		return v, nil
	}
	pointer := reflect.New(x.Type()) // has the methods of both kinds of receiver
	pointer.Elem().Set(x)
	if marshaler, ok := pointer.Interface().(encoding.TextMarshaler); ok {
		text, err := marshaler.MarshalText()
		return String(text), err
	}
	switch {
	case x.Kind() == reflect.Bool:
		return Bool(x.Bool()), nil
	case x.CanInt():
		return Int(x.Int()), nil
	case x.CanUint() && x.Uint() > math.MaxInt64:
		return nil, fmt.Errorf("%d is too large for an Int", x.Uint())
	case x.CanUint():
		return Int(x.Uint()), nil
	case x.CanFloat():
		return Float(x.Float()), nil
	case x.Kind() == reflect.String:
		return String(x.String()), nil
	case x.Kind() == reflect.Slice || x.Kind() == reflect.Array:
		return listOf(x, depth)
	case x.Kind() == reflect.Struct && (x.NumField() == 0 || fieldsOf(x.Type(), nil) != nil):
		return dictOf(partsOf(x), depth)
	case hasStringKeys(x.Type()):
		return dictOf(entriesOf(x), depth)
	}
	return nil, fmt.Errorf("no Value stands for a %s", x.Type())
}

func listOf(x reflect.Value, depth int) (_ Value, err error) {
	list := make(List, x.Len())
	for i := range list {
		if list[i], err = valueOf(x.Index(i), depth+1); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func dictOf(parts []namedPart, depth int) (_ Value, err error) {
	dict := make(Dict, len(parts))
	for i, part := range parts {
		dict[i].Key = part.name
		if dict[i].Value, err = valueOf(part.value, depth+1); err != nil {
			return nil, err
		}
	}
	return dict, nil
}

// A namedPart is a field of a struct, or an entry of a map.
type namedPart struct {
	name  string
	value reflect.Value
}

func hasStringKeys(t reflect.Type) bool {
	return t.Kind() == reflect.Map && t.Key().Kind() == reflect.String
}

func entriesOf(x reflect.Value) (entries []namedPart) {
	for key, value := range x.Seq2() {
		entries = append(entries, namedPart{key.String(), value})
	}
	slices.SortFunc(entries, func(a, b namedPart) int { return cmp.Compare(a.name, b.name) })
	return entries
}

// partsOf returns the fields of a struct, but for those behind an embedded nil pointer.
func partsOf(x reflect.Value) (parts []namedPart) {
	for _, f := range fieldsOf(x.Type(), nil) {
		if value, err := x.FieldByIndexErr(f.index); err == nil {
			parts = append(parts, namedPart{f.name, value})
		}
	}
	return parts
}

// A field is one of a struct, or of a struct that it embeds.
type field struct {
	name  string
	index []int // as for reflect.Value.FieldByIndex
}

// fieldsOf returns the exported fields of a struct, followed by those of the structs
// that it embeds. Of two with one name, the first hides the second. Outer holds the
// structs that embed t.
func fieldsOf(t reflect.Type, outer []reflect.Type) (fields []field) {
	if slices.Contains(outer, t) {
		return nil
	}
	var own, promoted []field
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if f.Anonymous && inner.Kind() == reflect.Struct && name == "" {
			for _, deeper := range fieldsOf(inner, append(outer, t)) {
				promoted = append(promoted, field{deeper.name, slices.Concat(f.Index, deeper.index)})
			}
		} else if f.IsExported() && name != "-" {
			own = append(own, field{cmp.Or(name, f.Name), f.Index})
		}
	}
	for _, f := range append(own, promoted...) {
		if !slices.ContainsFunc(fields, func(earlier field) bool { return earlier.name == f.name }) {
			fields = append(fields, f)
		}
	}
	return fields
}

// As returns v as a Go value of the type T. It undoes [ValueOf].
//
// An Int also fits a floating-point type. A struct takes the entries of a Dict
// that name its fields, and ignores the others. In an any, a value becomes nil, a
// bool, an int64, a float64, a string, an []any or a map[string]any; one that is
// known only later, such as a [Ref], stays as it is.
//
// It is an error if v is nil or does not fit. The error says which part of v.
func As[T any](v Value) (T, error) {
	var x, zero T
	if err := store(v, reflect.ValueOf(&x).Elem()); err != nil {
		return zero, err
	}
	return x, nil
}

func store(v Value, x reflect.Value) error {
	if v == nil {
		return errors.New("there is no value")
	}
	isAny := x.Kind() == reflect.Interface && x.NumMethod() == 0
	_, isNull := v.(Null)
	switch {
	case isAny:
		return storeAny(v, x)
	case reflect.TypeOf(v).AssignableTo(x.Type()):
		x.Set(reflect.ValueOf(v))
		return nil
	case isNull && (x.Kind() == reflect.Pointer || x.Kind() == reflect.Slice || x.Kind() == reflect.Map):
		return nil
	case x.Kind() == reflect.Pointer:
		x.Set(reflect.New(x.Type().Elem()))
		return store(v, x.Elem())
	}
	switch v := v.(type) {
	case List:
		return storeList(v, x)
	case Dict:
		return storeDict(v, x)
	case String:
		if unmarshaler, ok := x.Addr().Interface().(encoding.TextUnmarshaler); ok {
			return unmarshaler.UnmarshalText([]byte(v))
		}
	}
	return storeLiteral(v, x)
}

func storeAny(v Value, x reflect.Value) error {
	var plain reflect.Type
	switch v.(type) {
	case Null:
		return nil
	case Bool:
		plain = reflect.TypeFor[bool]()
	case Int:
		plain = reflect.TypeFor[int64]()
	case Float:
		plain = reflect.TypeFor[float64]()
	case String:
		plain = reflect.TypeFor[string]()
	case List:
		plain = reflect.TypeFor[[]any]()
	case Dict:
		plain = reflect.TypeFor[map[string]any]()
	default:
		plain = reflect.TypeOf(v)
	}
	held := reflect.New(plain).Elem()
	err := store(v, held)
	x.Set(held)
	return err
}

func storeLiteral(v Value, x reflect.Value) error {
	truth, isBool := v.(Bool)
	whole, isInt := v.(Int)
	number, isFloat := v.(Float)
	text, isString := v.(String)
	switch {
	case isBool && x.Kind() == reflect.Bool:
		x.SetBool(bool(truth))
	case isInt && x.CanInt() && !x.OverflowInt(int64(whole)):
		x.SetInt(int64(whole))
	case isInt && x.CanUint() && whole >= 0 && !x.OverflowUint(uint64(whole)):
		x.SetUint(uint64(whole))
	case isInt && x.CanFloat():
		x.SetFloat(float64(whole))
	case isFloat && x.CanFloat() && !x.OverflowFloat(float64(number)):
		x.SetFloat(float64(number))
	case isString && x.Kind() == reflect.String:
		x.SetString(string(text))
	default:
		return misfit(v, x)
	}
	return nil
}

func storeList(list List, x reflect.Value) error {
	if x.Kind() == reflect.Slice {
		x.Set(reflect.MakeSlice(x.Type(), len(list), len(list)))
	} else if x.Kind() != reflect.Array || x.Len() != len(list) {
		return misfit(list, x)
	}
	for i, item := range list {
		if err := store(item, x.Index(i)); err != nil {
			return fmt.Errorf("[%d]: %w", i, err)
		}
	}
	return nil
}

func storeDict(dict Dict, x reflect.Value) error {
	if x.Kind() == reflect.Struct {
		return storeFields(dict, x)
	}
	if !hasStringKeys(x.Type()) {
		return misfit(dict, x)
	}
	x.Set(reflect.MakeMapWithSize(x.Type(), len(dict)))
	for _, e := range dict {
		item := reflect.New(x.Type().Elem()).Elem()
		if err := store(e.Value, item); err != nil {
			return fmt.Errorf("%s: %w", e.Key, err)
		}
		x.SetMapIndex(reflect.ValueOf(e.Key).Convert(x.Type().Key()), item)
	}
	return nil
}

func storeFields(dict Dict, x reflect.Value) error {
	for _, f := range fieldsOf(x.Type(), nil) {
		v := dict.Get(f.name)
		if v == nil {
			continue
		}
		if err := storeField(v, x, f.index); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}

// storeField makes the embedded structs on the way to a field, and stores v there.
func storeField(v Value, x reflect.Value, index []int) error {
	for _, i := range index {
		if x.Kind() == reflect.Pointer && x.IsNil() {
			if !x.CanSet() {
				return fmt.Errorf("the embedded %s is not exported, so it cannot be made", x.Type())
			}
			x.Set(reflect.New(x.Type().Elem()))
		}
		x = reflect.Indirect(x).Field(i)
	}
	return store(v, x)
}

// misfit names the kind of v but not its content, which may be a secret.
func misfit(v Value, x reflect.Value) error {
	return fmt.Errorf("this %T does not fit the type %s", v, x.Type())
}
