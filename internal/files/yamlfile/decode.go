package yamlfile

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

// Decode stores the node in what target points to, and reports every unknown
// key, missing key and value of the wrong kind.
//
// A struct's keys are its fields' `yaml` tags; ",required" makes one necessary,
// and an embedded or ",inline" struct lends its keys. A field of type dag.Pos
// without a key gets the struct's position. An empty value leaves its field
// alone. A string takes any scalar as written. Besides Go's basic types, slices,
// maps, pointers and any, a target may be a Node, a dag.Value, a dag.Dict, an
// encoding.TextUnmarshaler or an [Unmarshaler].
//
// A struct that decoded well and has a method "Validate() error" is validated.
// The diagnostics of that error that have no position get the struct's or, if
// their Node field is one of the struct's keys, that value's.
func (n Node) Decode(target any) error {
	var d decoder
	d.decode(n, reflect.ValueOf(target).Elem())
	return d.problems.Err()
}

// An Unmarshaler decodes itself, for instance from one of several shapes.
type Unmarshaler interface {
	UnmarshalNode(Node) error
}

// Mismatch returns the error for a node that is not what is wanted, such as "a list".
func (n Node) Mismatch(want string) dag.Diagnostic {
	found := n.Kind.String()
	if n.text != "" {
		found = fmt.Sprintf("%.60q", n.text)
	}
	return dag.Errorf(n.pos, "wrong-type", "expected %s, but found %s", want, found).WithRemedy("Write %s here.", want)
}

// Unknown returns the error for an entry whose key is none of the known ones.
func (e Entry) Unknown(known []string) dag.Diagnostic {
	return dag.Errorf(e.Pos, "unknown-key", "unknown key %q", e.Key).WithRemedy("%s", suggest.Remedy(e.Key, known))
}

// A Field is a struct's field that has a key.
type Field struct {
	reflect.StructField // its Index leads through inlined structs
	Key                 string
	Required            bool
}

// Fields returns the keyed fields of a struct type, in order.
func Fields(t reflect.Type) (fields []Field) {
	for i := range t.NumField() {
		f := t.Field(i)
		key, options, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		switch {
		case key == "" && f.Type.Kind() == reflect.Struct && (f.Anonymous || options == "inline"):
			for _, inner := range Fields(f.Type) {
				inner.Index = append([]int{i}, inner.Index...)
				fields = append(fields, inner)
			}
		case key != "" && key != "-":
			fields = append(fields, Field{f, key, strings.Contains(options, "required")})
		}
	}
	return fields
}

type decoder struct {
	problems dag.Diagnostics
	fields   map[reflect.Type][]Field
}

func (d *decoder) expect(n Node, ok bool, want Kind) bool {
	if !ok {
		d.problems = append(d.problems, n.Mismatch(want.String()))
	}
	return ok
}

// adopt records the error of a target's own method, at n unless it has a position.
func (d *decoder) adopt(n Node, err error) {
	for _, problem := range dag.DiagnosticsOf(err) {
		if problem.Code == "failed" {
			problem.Code = "invalid-value"
		}
		if problem.Pos == (dag.Pos{}) {
			problem.Pos = cmp.Or(n.Get(problem.Node).pos, n.pos)
			problem.Node = ""
		}
		d.problems = append(d.problems, problem)
	}
}

func (d *decoder) decode(n Node, v reflect.Value) {
	switch target := v.Addr().Interface().(type) {
	case *Node:
		*target = n
	case *dag.Value:
		*target = n.Value()
	case *any:
		*target = n.plain()
	case *dag.Dict:
		if n.Kind > Null && d.expect(n, n.Kind == Mapping, Mapping) {
			*target = n.Value().(dag.Dict)
		}
	case Unmarshaler:
		d.adopt(n, target.UnmarshalNode(n))
	case encoding.TextUnmarshaler:
		if n.Kind > Null && d.expect(n, n.Kind < List, String) {
			d.adopt(n, target.UnmarshalText([]byte(n.text)))
		}
	default:
		if n.Kind > Null || v.Kind() == reflect.Struct {
			d.decodeKind(n, v)
		}
	}
}

func (d *decoder) decodeKind(n Node, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(n, v.Elem())
	case reflect.String:
		if d.expect(n, n.Kind < List, String) {
			v.SetString(n.text)
		}
	case reflect.Bool:
		i := slices.Index([]string{"false", "true", "no", "yes", "off", "on"}, strings.ToLower(n.text))
		if d.expect(n, i >= 0, Bool) {
			v.SetBool(i%2 == 1)
		}
	case reflect.Int, reflect.Int32, reflect.Int64:
		if i, ok := parseInt(n.text); d.expect(n, ok && !v.OverflowInt(i), Int) {
			v.SetInt(i)
		}
	case reflect.Float64:
		f, ok := parseFloat(n.text)
		if i, whole := parseInt(n.text); whole {
			f = float64(i)
			ok = true
		}
		if d.expect(n, ok, Float) {
			v.SetFloat(f)
		}
	case reflect.Slice:
		if d.expect(n, n.Kind == List, List) {
			v.Set(reflect.MakeSlice(v.Type(), len(n.items), len(n.items)))
			for i, item := range n.items {
				d.decode(item, v.Index(i))
			}
		}
	case reflect.Map:
		if d.expect(n, n.Kind == Mapping, Mapping) {
			v.Set(reflect.MakeMapWithSize(v.Type(), len(n.entries)))
			for _, e := range n.entries {
				value := reflect.New(v.Type().Elem()).Elem()
				d.decode(e.Value, value)
				v.SetMapIndex(reflect.ValueOf(e.Key).Convert(v.Type().Key()), value)
			}
		}
	case reflect.Struct:
		if d.expect(n, n.Kind == Mapping || n.Kind <= Null, Mapping) {
			d.decodeStruct(n, v)
		}
	default:
		panic("yamlfile: cannot decode into " + v.Type().String())
	}
}

func (d *decoder) fieldsOf(t reflect.Type) []Field {
	if d.fields == nil {
		d.fields = map[reflect.Type][]Field{}
	}
	if _, ok := d.fields[t]; !ok {
		d.fields[t] = Fields(t)
	}
	return d.fields[t]
}

func (d *decoder) decodeStruct(n Node, v reflect.Value) {
	fields, before := d.fieldsOf(v.Type()), len(d.problems)
	for i := range v.NumField() {
		if f := v.Field(i); f.Type() == reflect.TypeFor[dag.Pos]() && f.CanSet() {
			f.Set(reflect.ValueOf(n.pos))
		}
	}
	misspelt := map[string]bool{} // reported once, as unknown rather than as missing
	for _, e := range n.entries {
		if i := slices.IndexFunc(fields, func(f Field) bool { return f.Key == e.Key }); i >= 0 {
			d.decode(e.Value, v.FieldByIndex(fields[i].Index))
			continue
		}
		keys := make([]string, len(fields))
		for i, f := range fields {
			keys[i] = f.Key
		}
		meant, _ := suggest.Closest(e.Key, keys)
		misspelt[meant] = true
		d.problems = append(d.problems, e.Unknown(keys))
	}
	for _, f := range fields {
		if f.Required && n.Get(f.Key).Kind <= Null && !misspelt[f.Key] {
			d.problems = append(d.problems, dag.Errorf(n.pos, "missing-key", "%q is missing", f.Key).WithRemedy("Add it."))
		}
	}
	if validator, ok := v.Addr().Interface().(interface{ Validate() error }); ok && len(d.problems) == before {
		d.adopt(n, validator.Validate())
	}
}
