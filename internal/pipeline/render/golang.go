package render

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

// A goWriter writes values as Go expressions. Code becomes code("PATH"), which
// the template defines.
type goWriter struct {
	*layout
	imports   map[string]bool
	out       strings.Builder
	component pipeline.Component // the one being written
}

func (w *goWriter) text(definition any) string {
	w.out.Reset()
	w.value(reflect.ValueOf(definition), false)
	return w.out.String()
}

// imported returns the packages that the expressions so far have named.
func (w *goWriter) imported() []string { return slices.Sorted(maps.Keys(w.imports)) }

func (w *goWriter) printf(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

func (w *goWriter) typeName(t reflect.Type) string {
	named := t
	if t.Name() == "" {
		named = t.Elem()
	}
	if path := named.PkgPath(); path != "" {
		w.imports[path] = true
	}
	return t.String()
}

// value writes v. If implied, v is an item whose type its container has named.
func (w *goWriter) value(v reflect.Value, implied bool) {
	switch x := v.Interface().(type) {
	case time.Time:
		w.typeName(v.Type())
		x = x.UTC()
		w.printf("time.Date(%d, time.%s, %d, %d, %d, %d, %d, time.UTC)", x.Year(), x.Month(), x.Day(), x.Hour(), x.Minute(), x.Second(), x.Nanosecond())
		return
	case time.Duration:
		w.typeName(v.Type())
		w.duration(x)
		return
	case dag.Float:
		w.printf("%s(%s)", w.typeName(v.Type()), codec.FormatFloat(float64(x)))
		return
	case dag.String, dag.Int, dag.Bool:
		w.printf("%s(%v)", w.typeName(v.Type()), x)
		return
	case dag.Entry:
		w.printf("{Key: %q, Value: ", x.Key)
		w.value(reflect.ValueOf(x.Value), false)
		w.printf("}")
		return
	case pipeline.Component:
		w.component = x
	}
	switch v.Kind() {
	case reflect.Pointer:
		w.pointer(v.Elem())
	case reflect.Struct, reflect.Slice, reflect.Map:
		if !implied {
			w.printf("%s", w.typeName(v.Type()))
		}
		w.composite(v)
	case reflect.String:
		w.printf("%s", strconv.Quote(v.String()))
	default:
		w.printf("%v", v)
	}
}

func (w *goWriter) duration(d time.Duration) {
	units := []struct {
		name string
		size time.Duration
	}{{"Hour", time.Hour}, {"Minute", time.Minute}, {"Second", time.Second}, {"Nanosecond", time.Nanosecond}}
	for _, unit := range units {
		if d%unit.size == 0 {
			w.printf("%d * time.%s", d/unit.size, unit.name)
			return
		}
	}
}

func (w *goWriter) pointer(to reflect.Value) {
	switch to.Kind() {
	case reflect.Struct:
		w.printf("&")
		w.value(to, false)
	case reflect.Int:
		w.printf("new(%v)", to)
	default:
		w.printf("new(%s(%v))", to.Type(), to)
	}
}

func (w *goWriter) composite(v reflect.Value) {
	if texts, ok := v.Interface().([]string); ok {
		w.printf("%s", strings.TrimPrefix(fmt.Sprintf("%#v", texts), "[]string"))
		return
	}
	w.printf("{\n")
	switch v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			w.item("", v.Index(i), true)
		}
	case reflect.Map:
		for _, key := range codec.SortedKeys(v) {
			w.item(strconv.Quote(key.String())+": ", v.MapIndex(key), true)
		}
	default:
		for f, field := range v.Fields() {
			switch name := f.Tag.Get("yaml"); {
			case name == "-" || codec.Empty(field):
			case f.Tag.Get("code") != "":
				w.printf("%s: code(%q),\n", f.Name, w.paths[slot{w.component, name}])
			default:
				w.item(f.Name+": ", field, false)
			}
		}
	}
	w.printf("}")
}

func (w *goWriter) item(key string, v reflect.Value, implied bool) {
	w.printf("%s", key)
	if v.Kind() == reflect.Interface {
		v = v.Elem()
		implied = false
	}
	w.value(v, implied)
	w.printf(",\n")
}
