package codec

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// maxDepth bounds the nesting of a free-form value.
const maxDepth = 100

// A Fault is a finding about the field at Path. Its position is not yet known.
type Fault struct {
	Path string
	dag.Diagnostic
}

// Check returns the ways in which a definition departs from its tags. One that
// has none survives encoding, storing and decoding unchanged.
func (c *Codec) Check(definition any) []Fault {
	k := checker{Codec: c}
	k.fields("", reflect.ValueOf(definition).Elem())
	return k.faults
}

type checker struct {
	*Codec
	faults []Fault
}

var nowhere dag.Pos

func (k *checker) report(path string, d dag.Diagnostic) { k.faults = append(k.faults, Fault{path, d}) }

func (k *checker) fields(path string, v reflect.Value) {
	choices, chosen := 0, 0
	for _, f := range k.Fields(v.Type()) {
		field := v.FieldByIndex(f.Index)
		if f.Is(Choice) {
			choices++
		}
		switch {
		case f.Is(Nested):
		case !Empty(field):
			k.value(Join(path, f.Name), f, field)
			if f.Is(Choice) {
				chosen++
			}
		case f.Is(Required) && f.Type.Kind() == reflect.Struct:
			k.fields(Join(path, f.Name), field) // which says what it needs
		case f.Is(Required):
			k.report(Join(path, f.Name), dag.Errorf(nowhere, "missing-key", "%s is missing or empty", Join(path, f.Name)))
		}
	}
	if choices > 0 && chosen != 1 {
		k.choice(path, v)
	}
}

func (k *checker) choice(path string, v reflect.Value) {
	var all, chosen []string
	for _, f := range k.Fields(v.Type()) {
		if f.Is(Choice) {
			all = append(all, f.Name)
			if !Empty(v.FieldByIndex(f.Index)) {
				chosen = append(chosen, f.Name)
			}
		}
	}
	if len(chosen) == 0 {
		k.report(path, dag.Errorf(nowhere, "missing-key", "%s needs one of: %s", path, strings.Join(all, ", ")))
		return
	}
	k.report(Join(path, chosen[1]),
		dag.Errorf(nowhere, "conflicting-keys", "%s has %s", path, strings.Join(chosen, " and ")).WithRemedy("Keep one of them."))
}

func (k *checker) value(path string, f Field, v reflect.Value) {
	switch t := v.Type(); {
	case f.Extension != "":
	case t == valueType || t == dictType:
		k.literal(path, f, v.Interface().(dag.Value), 0)
	case t == timeType:
		if year := v.Interface().(time.Time).UTC().Year(); year < 1 || year > 9999 {
			k.report(path, dag.Errorf(nowhere, "invalid-value", "%s lies in the year %d", path, year))
		}
	case t.Kind() == reflect.Struct:
		k.fields(path, v)
	case t.Kind() == reflect.Pointer:
		k.value(path, f, v.Elem())
	case t.Kind() == reflect.Slice:
		for i := range v.Len() {
			k.value(Join(path, strconv.Itoa(i)), f, v.Index(i))
		}
	case t.Kind() == reflect.Map:
		for _, key := range SortedKeys(v) {
			item := v.MapIndex(key)
			k.text(path, Field{}, key.String())
			k.value(Join(path, key.String()), f, item)
			if item.Kind() == reflect.String {
				k.setting(Join(path, key.String()), f, key.String(), item.String())
			}
		}
	case t.Kind() == reflect.String:
		k.text(path, f, v.String())
	case v.CanInt() && f.Is(Natural) && v.Int() < 0:
		k.report(path, dag.Errorf(nowhere, "invalid-value", "%s may not be negative", path))
	}
}

func (k *checker) text(path string, f Field, text string) {
	switch {
	case !utf8.ValidString(text):
		k.report(path, dag.Errorf(nowhere, "invalid-value", "%s is not UTF-8 text", path))
	case f.Enum != nil && !slices.Contains(f.Enum, text):
		k.report(path, dag.Errorf(nowhere, "invalid-value", "%s cannot be %q", path, text).WithRemedy("%s", Advise(text, f.Enum)))
	case f.Is(Reference) && !isReference(text):
		// The text may well be a secret, so the message leaves it out.
		k.report(path, dag.Errorf(nowhere, "inline-secret", "%s must be a name, made of letters, digits and _ - . /", path).
			WithRemedy("Keep the secret or URL in an Airflow connection, and give that connection's id here."))
	case f.Is(Public) && secret.AnyCertain(secret.InText(text)):
		k.secret(path)
	}
}

func isReference(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("_-./", r)
	})
}

// setting checks a text of a Public field that stands under a name.
func (k *checker) setting(path string, f Field, name, text string) {
	if f.Is(Public) && secret.Named(name) && secret.AnyCertain(secret.InSetting(name, text)) {
		k.secret(path)
	}
}

func (k *checker) secret(path string) {
	k.report(path, dag.Errorf(nowhere, "inline-secret", "%s holds a secret, which plans and the store would show", path).
		WithRemedy("Keep it in an Airflow connection, and name that under connection or credentials."))
}

// literal checks that JSON can hold a free-form value.
func (k *checker) literal(path string, f Field, v dag.Value, depth int) {
	if depth > maxDepth {
		k.report(path, dag.Errorf(nowhere, "invalid-value", "%s is nested more than %d deep", f.Name, maxDepth))
		return
	}
	switch v := v.(type) {
	case dag.Null, dag.Bool, dag.Int:
	case dag.String:
		k.text(path, f, string(v))
	case dag.Float:
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			k.report(path, dag.Errorf(nowhere, "invalid-value", "%s must be a finite number", path))
		}
	case dag.List:
		for i, item := range v {
			k.literal(Join(path, strconv.Itoa(i)), f, item, depth+1)
			if i > 0 && f.Is(Public) && secret.AnyCertain(secret.InArgument(textOf(v[i-1]), textOf(item))) {
				k.secret(Join(path, strconv.Itoa(i)))
			}
		}
	case dag.Dict:
		seen := make(map[string]bool, len(v))
		for _, e := range v {
			if seen[e.Key] {
				k.report(path, dag.Errorf(nowhere, "invalid-value", "%s has the key %q twice", path, e.Key))
			}
			seen[e.Key] = true
			k.text(path, Field{}, e.Key)
			k.literal(Join(path, e.Key), f, e.Value, depth+1)
			name := secret.NameOfValue(e.Key, func(key string) string { return textOf(v.Get(key)) })
			k.setting(Join(path, e.Key), f, name, textOf(e.Value))
		}
	default:
		k.report(path, dag.Errorf(nowhere, "invalid-value", "%s must be a literal value, and is %v", path, v))
	}
}

// textOf returns the text of a string or, since a password may be all digits, of a whole number.
func textOf(v dag.Value) string {
	switch v := v.(type) {
	case dag.String:
		return string(v)
	case dag.Int:
		return v.String()
	}
	return ""
}
