// Package syntaxtest holds small Python programs, and prints trees so that
// tests can compare them with each other and with CPython's.
package syntaxtest

import (
	_ "embed"
	"fmt"
	"reflect"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

var (
	//go:embed valid.txt
	valid string
	//go:embed invalid.txt
	invalid string
	//go:embed recent.txt
	recent string
)

// A Case is a program, with its tree or its error if that is given.
type Case struct{ Source, Want string }

// Valid returns programs that CPython accepts.
func Valid() []Case { return cases(valid) }

// Recent returns programs that CPython 3.14 accepts, and 3.11 refuses or reads otherwise.
func Recent() []Case { return cases(recent) }

// Invalid returns programs that CPython refuses.
func Invalid() []Case { return cases(invalid) }

// cases reads one case a line: its source, in which ⏎ is a line break and ⇥ a
// tab, and then perhaps ⟹ and what is wanted.
func cases(text string) []Case {
	var all []Case
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if line != "" && !strings.HasPrefix(line, "## ") {
			source, want, _ := strings.Cut(line, " ⟹ ")
			all = append(all, Case{strings.NewReplacer("⏎", "\n", "⇥", "\t").Replace(source) + "\n", want})
		}
	}
	return all
}

// Print returns a tree as nested lists of each node's type and fields, less
// those that are empty. With spans, "@start:end" follows each node.
func Print(body []syntax.Stmt, spans bool) string {
	p := printer{spans: spans}
	p.print(reflect.ValueOf(body))
	return p.String()
}

type printer struct {
	strings.Builder
	spans bool
}

func (p *printer) print(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if v.IsNil() {
			p.WriteString("_")
		} else {
			p.node(v.Interface().(syntax.Node))
		}
	case reflect.Slice:
		p.WriteString("[")
		for i := range v.Len() {
			if i > 0 {
				p.WriteString(" ")
			}
			p.print(v.Index(i))
		}
		p.WriteString("]")
	default:
		fmt.Fprint(p, v)
	}
}

func (p *printer) node(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Name:
		p.WriteString(n.ID)
	case *syntax.Int:
		if n.Big != nil {
			fmt.Fprint(p, n.Big)
		} else {
			fmt.Fprint(p, n.Value)
		}
	case *syntax.Float:
		fmt.Fprintf(p, "(Float %.17g %t)", n.Value, n.Imaginary)
	case *syntax.String:
		if n.Bytes {
			p.WriteString("b")
		}
		p.text(n.Value)
	default:
		p.fields(reflect.ValueOf(n).Elem())
	}
	if p.spans {
		fmt.Fprintf(p, "@%d:%d", n.Extent().Start, n.Extent().End)
	}
}

func (p *printer) fields(v reflect.Value) {
	p.WriteString("(" + v.Type().Name())
	for i := 1; i < v.NumField(); i++ {
		switch field := v.Field(i); {
		case field.IsZero() || field.Kind() == reflect.Slice && field.Len() == 0:
		case field.Kind() == reflect.Bool:
			p.WriteString(" " + v.Type().Field(i).Name)
		default:
			p.WriteString(" " + v.Type().Field(i).Name + "=")
			p.print(field)
		}
	}
	p.WriteString(")")
}

// text quotes bytes, with an escape for each that is not printable ASCII.
func (p *printer) text(s string) {
	p.WriteString(`"`)
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(p, `\x%02x`, c)
		} else {
			p.WriteByte(c)
		}
	}
	p.WriteString(`"`)
}
