// Package codec converts pipeline definitions to and from plain values, and
// checks their fields. It works from struct tags, so that a field is declared
// once for the reader, the graph, the store, plans and downloads:
//
//	yaml:"name"   the field's name; "-" hides it and ",inline" embeds a struct
//	is:"a,b"      its [Traits]
//	enum:"a,b"    the values that it, or each of its items, may have
//	code:"sql"    it holds source code, kept in files with this extension
//	under:"key"   it may also stand alone in a mapping under this key
package codec

import (
	"reflect"
	"strings"
	"time"

	"github.com/dagmorph/dagmorph/dag"
)

// Traits are what the "is" tag says about a field.
type Traits uint16

// The traits.
const (
	Required  Traits = 1 << iota // may not be empty
	Choice                       // exactly one such field of a struct is set
	Short                        // a lone scalar in place of the struct sets this field; of two, see Decoder.short
	Natural                      // may not be negative
	Set                          // a list whose order means nothing
	Data                         // affects the data, and so the fingerprint
	Reference                    // names something that is kept elsewhere
	Public                       // free text in which people are tempted to put a secret
	Nested                       // holds other definitions, which the caller handles
)

var traitNames = map[string]Traits{
	"required": Required, "choice": Choice, "short": Short, "natural": Natural, "set": Set,
	"data": Data, "reference": Reference, "public": Public, "nested": Nested,
}

// A Field is one field of a tagged struct.
type Field struct {
	Name      string
	Index     []int
	Type      reflect.Type
	Traits    Traits
	Enum      []string
	Extension string // set for source code
	Under     string
}

// Is reports whether the field has the trait.
func (f Field) Is(t Traits) bool { return f.Traits&t != 0 }

// A Codec remembers the fields of the types that it has met. The zero Codec is
// ready for use, by one goroutine at a time.
type Codec struct {
	fields map[reflect.Type][]Field
}

// Fields returns the fields of a struct type, with those of inline structs.
func (c *Codec) Fields(t reflect.Type) []Field {
	fields, ok := c.fields[t]
	if ok {
		return fields
	}
	for sf := range t.Fields() {
		switch name := sf.Tag.Get("yaml"); name {
		case "", "-":
		case ",inline":
			for _, f := range c.Fields(sf.Type) {
				f.Index = append([]int{sf.Index[0]}, f.Index...)
				fields = append(fields, f)
			}
		default:
			f := Field{Name: name, Index: sf.Index, Type: sf.Type, Extension: sf.Tag.Get("code"), Under: sf.Tag.Get("under")}
			for trait := range strings.SplitSeq(sf.Tag.Get("is"), ",") {
				f.Traits |= traitNames[trait]
			}
			if enum := sf.Tag.Get("enum"); enum != "" {
				f.Enum = strings.Split(enum, ",")
			}
			fields = append(fields, f)
		}
	}
	if c.fields == nil {
		c.fields = map[reflect.Type][]Field{}
	}
	c.fields[t] = fields
	return fields
}

// The types that are not handled by their reflect.Kind.
var (
	valueType    = reflect.TypeFor[dag.Value]()
	dictType     = reflect.TypeFor[dag.Dict]()
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
)

// Empty reports whether a field that holds v counts as not set.
func Empty(v reflect.Value) bool {
	switch {
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Map:
		return v.Len() == 0
	case v.Type() == timeType:
		return v.Interface().(time.Time).IsZero()
	}
	return v.IsZero()
}

// Join returns the path of a field or item within path.
func Join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
