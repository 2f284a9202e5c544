package codec

import (
	"encoding/base64"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

// A Decoder fills tagged structs. It goes on after a fault, leaving that field
// unset, so that all faults are found in one go.
type Decoder struct {
	Codec
	// ReadCode returns the code in a file. Without it, code must be inline.
	ReadCode func(path string, verbatim bool, at dag.Pos) (string, error)
	// Places, unless nil, receives the position of each field, by its path.
	Places map[string]dag.Pos
	Faults dag.Diagnostics
	// Doubts receives the warnings about values that were read, but may be misread.
	Doubts []Fault
}

// DecodeValue fills a definition from what [Codec.Encode] returned.
func (d *Decoder) DecodeValue(fields dag.Dict, at dag.Pos, definition any) error {
	d.Faults = nil
	d.Decode(ValueInput(fields, &at), "the definition", definition, nil)
	return d.Faults.Err()
}

// Decode fills the struct that target points to, which messages call what. The
// fields named in others are passed to their function instead, unless empty.
func (d *Decoder) Decode(in Input, what string, target any, others map[string]func(Input)) {
	if d.Expect(in, what, Mapping) {
		d.fields(in, what, "", reflect.ValueOf(target).Elem(), others)
	}
}

// Expect reports whether the input has the given form. If not, that is a fault.
func (d *Decoder) Expect(in Input, what string, form Form) bool {
	if in.Form() != form {
		fault := dag.Errorf(in.Pos(), "wrong-type", "%s must be %s, and is %s", what, form, in.Form())
		if form == Scalar && in.Form() == Mapping {
			fault = fault.WithRemedy(`Text that starts with "{" or holds ": " needs quotes.`)
		}
		d.Faults = append(d.Faults, fault)
	}
	return in.Form() == form
}

func (d *Decoder) fields(in Input, what, path string, v reflect.Value, others map[string]func(Input)) {
	fields := d.Fields(v.Type())
	for _, e := range in.Entries() {
		e = unwrap(in, e, fields)
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == e.Key && !f.Is(Nested) })
		other, isOther := others[e.Key]
		switch {
		case i < 0 && !isOther:
			d.unknown(e, what, fields, others)
		case e.Value.Form() == Null:
		case isOther:
			other(e.Value)
		default:
			at := Join(path, e.Key)
			d.value(e.Value, fields[i], at, v.FieldByIndex(fields[i].Index))
			if e.Value.Form() != Scalar {
				d.place(at, e.Pos) // a block starts on the line after its key
			}
		}
	}
}

// unwrap returns the field that an entry of in holds under its Under key, or else
// the entry itself.
func unwrap(in Input, e Entry, fields []Field) Entry {
	for _, f := range fields {
		if f.Under != "" && f.Under == e.Key && Get(in, f.Name) == nil {
			if inner := e.Value.Entries(); len(inner) == 1 && inner[0].Key == f.Name {
				return inner[0]
			}
		}
	}
	return e
}

func (d *Decoder) unknown(e Entry, what string, fields []Field, others map[string]func(Input)) {
	var names []string
	for _, f := range fields {
		names = append(names, f.Name)
	}
	for name := range others {
		names = append(names, name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	fault := dag.Errorf(e.Pos, "unknown-key", "%s has no key %q", what, e.Key)
	d.Faults = append(d.Faults, fault.WithRemedy("%s", Advise(e.Key, names)))
}

// Advise returns the remedy for a word that is none of the choices.
func Advise(word string, choices []string) string {
	if spelt, ok := Choose(word, choices); ok {
		word = spelt
	}
	return suggest.Remedy(word, choices)
}

func (d *Decoder) place(path string, pos dag.Pos) {
	if d.Places != nil {
		d.Places[path] = pos
	}
}

// survey records where the parts of a free-form value stand, and its doubts.
func (d *Decoder) survey(in Input, path string) {
	if d.Places == nil {
		return
	}
	// YAML 1.1 took these words for booleans, and here no field's type can decide.
	if node, ok := in.(yamlInput); ok && node.Kind == yamlfile.String && node.Bare() {
		if meant, ok := parseBool(in.Text()); ok {
			d.Doubts = append(d.Doubts, Fault{path, dag.Warningf(nowhere, "ambiguous-value", "%s is the text %q, and no boolean", path, in.Text()).
				WithRemedy("Write %t, or put the text in quotes.", meant)})
		}
	}
	for i, item := range in.Items() {
		d.survey(item, Join(path, strconv.Itoa(i)))
	}
	for _, e := range in.Entries() {
		d.place(Join(path, e.Key), e.Pos)
		d.survey(e.Value, Join(path, e.Key))
	}
}

// value fills v, which is the field f or a part of it.
func (d *Decoder) value(in Input, f Field, path string, v reflect.Value) {
	d.place(path, in.Pos())
	switch t := v.Type(); {
	case f.Extension != "":
		v.SetString(d.code(in, path))
	case t == valueType || t == dictType:
		if t == valueType || d.Expect(in, path, Mapping) {
			v.Set(reflect.ValueOf(in.Value()))
			d.survey(in, path)
		}
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		d.value(in, f, path, v.Elem())
	case t.Kind() == reflect.Slice:
		d.list(in, f, path, v)
	case t.Kind() == reflect.Map:
		d.mapping(in, f, path, v)
	case t.Kind() == reflect.Struct && t != timeType:
		d.structure(in, path, v)
	case d.Expect(in, path, Scalar):
		d.scalar(in, f, path, v)
	}
}

func (d *Decoder) structure(in Input, path string, v reflect.Value) {
	if in.Form() == Scalar {
		if f, ok := d.short(in.Text(), v.Type()); ok {
			d.scalar(in, f, path, v.FieldByIndex(f.Index))
			return
		}
	}
	if d.Expect(in, path, Mapping) {
		d.fields(in, path, path, v, nil)
	}
}

// short returns the field that a lone scalar sets. A duration leaves a cron
// expression to a later Short field.
func (d *Decoder) short(text string, t reflect.Type) (short Field, ok bool) {
	isCron := strings.HasPrefix(text, "@") || len(strings.Fields(text)) >= 5
	for _, f := range d.Fields(t) {
		if f.Is(Short) && (!ok || short.Type == durationType && isCron) {
			short, ok = f, true
		}
	}
	return short, ok
}

func (d *Decoder) list(in Input, f Field, path string, v reflect.Value) {
	items := []Input{in} // a lone scalar is a list of one
	if in.Form() != Scalar {
		if !d.Expect(in, path, List) {
			return
		}
		items = in.Items()
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		d.value(item, f, Join(path, strconv.Itoa(i)), v.Index(i))
	}
}

func (d *Decoder) mapping(in Input, f Field, path string, v reflect.Value) {
	if !d.Expect(in, path, Mapping) {
		return
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, e := range in.Entries() {
		item := reflect.New(v.Type().Elem()).Elem()
		if e.Value.Form() != Null {
			d.value(e.Value, f, Join(path, e.Key), item)
		}
		d.place(Join(path, e.Key), e.Pos)
		v.SetMapIndex(reflect.ValueOf(e.Key), item)
	}
}

func (d *Decoder) scalar(in Input, f Field, path string, v reflect.Value) {
	text, wanted := in.Text(), ""
	switch {
	case v.Type() == timeType:
		if t, ok := parseTime(text); ok {
			v.Set(reflect.ValueOf(t))
		} else {
			wanted = "a time with the year first, such as 2025-03-01T12:00:00Z"
		}
	case v.Type() == durationType:
		if duration, ok := parseDuration(text); ok {
			v.SetInt(int64(duration))
		} else {
			wanted = "a duration with its unit, such as 15m, 6h or 1d"
		}
	case v.Kind() == reflect.Bool:
		if b, ok := parseBool(text); ok {
			v.SetBool(b)
		} else {
			wanted = "true or false"
		}
	case v.CanInt():
		if n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, v.Type().Bits()); err == nil {
			v.SetInt(n)
		} else {
			wanted = "a whole number"
		}
	case f.Enum != nil:
		text, _ = Choose(text, f.Enum) // Check reports what is no choice
		fallthrough
	default:
		v.SetString(text)
	}
	if wanted != "" {
		d.Faults = append(d.Faults, dag.Errorf(in.Pos(), "wrong-type", "%s must be %s, and is %q", path, wanted, text))
	}
}

// code returns source code that is given as text, in base64 or in a file.
func (d *Decoder) code(in Input, path string) string {
	if in.Form() == Scalar {
		return in.Text()
	}
	var source struct {
		File     string `yaml:"file"`
		Verbatim bool   `yaml:"verbatim"`
		Base64   string `yaml:"base64"`
	}
	before := len(d.Faults)
	d.structure(in, path, reflect.ValueOf(&source).Elem())
	switch {
	case len(d.Faults) > before:
	case source.File != "" && source.Base64 == "" && d.ReadCode != nil:
		code, err := d.ReadCode(source.File, source.Verbatim, in.Pos())
		d.Faults = append(d.Faults, dag.DiagnosticsOf(err)...)
		return code
	case source.Base64 != "" && source.File == "":
		bare := strings.TrimRight(strings.Join(strings.Fields(source.Base64), ""), "=")
		code, err := base64.RawStdEncoding.DecodeString(bare)
		if err == nil {
			return string(code)
		}
		d.Faults = append(d.Faults, dag.Errorf(in.Pos(), "wrong-type", "%s is not base64: %v", path, err))
	default:
		d.Faults = append(d.Faults, dag.Errorf(in.Pos(), "wrong-type", "%s must be code, {file: PATH} or {base64: TEXT}", path))
	}
	return ""
}
