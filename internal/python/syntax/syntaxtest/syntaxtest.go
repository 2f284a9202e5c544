// Package syntaxtest holds small Python programs, and prints trees so that
// tests can compare them with each other and with CPython's.
package syntaxtest

import (
	_ "embed"
	"fmt"
	"reflect"
	"strings"

	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

var (
	//go:embed valid.txt
	valid string
	//go:embed invalid.txt
	invalid string
)

// A Case is a program, with its tree or its error if that is given.
type Case struct{ Source, Want string }

// Valid returns programs that CPython accepts.
func Valid() []Case { return cases(valid) }

// Invalid returns programs that CPython refuses.
func Invalid() []Case { return cases(invalid) }

// cases reads one case a line: its source, in which ⏎ is a line break and ⇥ a
// tab, and then perhaps ⟹ and what is wanted.
func cases(text string) []Case {
	var all []Case
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(line, "\n"); line != "" && !strings.HasPrefix(line, "## ") {
			source, want, _ := strings.Cut(line, " ⟹ ")
			all = append(all, Case{strings.NewReplacer("⏎", "\n", "⇥", "\t").Replace(source) + "\n", want})
		}
	}
	return all
}

// Print returns a tree as nested lists of each node's type and fields, less
// those that are empty. With spans, statements and expressions have their offsets.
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
		return
	case *syntax.Int:
		if n.Big != nil {
			fmt.Fprint(p, n.Big)
		} else {
			fmt.Fprint(p, n.Value)
		}
		return
	case *syntax.Float:
		fmt.Fprintf(p, "(Float %.17g %t)", n.Value, n.Imaginary)
		return
	case *syntax.String:
		if n.Bytes {
			p.WriteString("b")
		}
		p.text(n.Value)
		return
	case *syntax.FString: // CPython 3.11 has no true offsets within one
		defer func(spans bool) { p.spans = spans }(p.spans)
		p.spans = false
	}
	v := reflect.ValueOf(n).Elem()
	p.WriteString("(" + v.Type().Name())
	if p.spans && hasSameSpan(n) {
		fmt.Fprintf(p, "@%d:%d", n.Extent().Start, n.Extent().End)
	}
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

// hasSameSpan reports whether CPython means the same by the node's place.
func hasSameSpan(n syntax.Node) bool {
	switch n.(type) {
	case *syntax.Assign, *syntax.AugAssign, *syntax.ExprStmt, *syntax.Import, *syntax.ImportFrom, *syntax.Return,
		*syntax.Lambda, *syntax.IfExpr, *syntax.Compare, *syntax.BoolOp, *syntax.Subscript, *syntax.Comprehension:
		return true
	}
	return false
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
