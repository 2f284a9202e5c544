package writer

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/jinja/lexer"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// notAFile ends a string that Airflow would otherwise take for a file's name.
const notAFile = "{# text, not a file #}"

// isRunTime reports whether v is known only when its task runs.
func isRunTime(v dag.Value) bool {
	switch v := v.(type) {
	case dag.Ref:
		return true
	case dag.Concat:
		return slices.ContainsFunc(v, isRunTime)
	case dag.Expr:
		return v.Lang == model.Jinja || v.Lang == model.JinjaTemplate || v.Lang == model.Param
	}
	return false
}

// A template builds the string that Airflow must be given for it to render
// certain text. That string is known when the file loads: its parts are Strings
// and Python values.
type template struct {
	parts    []dag.Value
	text     strings.Builder // that follows the parts
	captures int             // the blocks that have been given names
}

// A textID identifies a Concat by its memory. Equal IDs mean the very same parts, since a value
// is never changed, and the pointer keeps its memory from being reused. [dag.Equal] would not
// do: it ignores the order of a dict's entries, which a template shows.
type textID struct {
	first *dag.Value
	parts int
}

// templates remembers the Jinja source of the texts whose expressions have operands. Those
// are costly to write, tasks share many, and the comparison needs them again.
type templates map[textID]dag.Value

// of returns the source of a template that renders to a String or a Concat.
func (ts templates) of(text dag.Value) dag.Value {
	parts, _ := text.(dag.Concat)
	if !slices.ContainsFunc(parts, hasOperands) {
		return templateOf(partsOf(text), true)
	}
	id := textID{&parts[0], len(parts)}
	source := ts[id]
	if source == nil {
		source = templateOf(parts, true)
		ts[id] = source
	}
	return source
}

func hasOperands(v dag.Value) bool {
	e, _ := v.(dag.Expr)
	return len(e.Holes) > 0
}

// templateOf returns the source of a template that renders to the parts. Unless
// escape is set, their plain text is taken to be Jinja source already.
func templateOf(parts []dag.Value, escape bool) dag.Value {
	if len(parts) == 1 {
		if known, ok := parts[0].(dag.String); ok && (!escape || rendersAsItIs(string(known))) {
			return parts[0]
		}
	}
	var t template
	t.text.Grow(128) // enough for most
	t.addParts(parts, escape)
	last := dag.String(t.text.String())
	if t.parts == nil {
		return last
	}
	return dag.Join(append(t.parts, last)...)
}

// rendersAsItIs reports whether text that stands alone needs no escape.
func rendersAsItIs(text string) bool {
	return lexer.TagStart(text) == len(text) && !strings.Contains(text, "\r")
}

func (t *template) add(source string) { t.text.WriteString(source) }

// addValue adds a value whose text Python puts in.
func (t *template) addValue(v dag.Value) {
	t.parts = append(t.parts, dag.String(t.text.String()), v)
	t.text.Reset()
}

func (t *template) addParts(parts []dag.Value, escape bool) {
	for i, part := range parts {
		switch part := part.(type) {
		case dag.String:
			if escape {
				t.addEscaped(string(part), i+1 < len(parts))
			} else {
				t.add(string(part))
			}
		case dag.Expr:
			switch part.Lang {
			case model.JinjaTemplate:
				t.addCode(t.withCaptures(parts[i]).(dag.Expr))
			case model.Jinja, model.Param:
				t.addOutput(parts[i])
			default:
				t.addValue(parts[i])
			}
		default:
			if holdsRunTime(part) {
				t.addOutput(part)
			} else {
				t.addValue(part)
			}
		}
	}
}

func holdsRunTime(v dag.Value) bool {
	switch v := v.(type) {
	case dag.List:
		return slices.ContainsFunc(v, holdsRunTime)
	case dag.Dict:
		return slices.ContainsFunc(v, func(e dag.Entry) bool { return holdsRunTime(e.Value) })
	}
	return isRunTime(v)
}

// nextEscape returns the index of the first byte of text that Jinja would not render as it is,
// or -1. followed tells that more comes after the text, which a final brace must not combine with.
func nextEscape(text string, followed bool) int {
	for i := range len(text) {
		switch text[i] {
		case '\r': // Jinja turns it into "\n"
			return i
		case '{':
			isLast := i+1 == len(text)
			mayOpenTag := isLast && followed || !isLast && strings.IndexByte("{%#\r", text[i+1]) >= 0
			if mayOpenTag {
				return i
			}
		}
	}
	return -1
}

// addEscaped adds the Jinja source that renders to text. For followed, see nextEscape.
func (t *template) addEscaped(text string, followed bool) {
	for i := nextEscape(text, followed); i >= 0; i = nextEscape(text, followed) {
		end := i + 1
		if text[i] == '{' && end < len(text) && text[end] != '\r' {
			end++ // the whole opening of a tag
		}
		t.add(text[:i])
		t.add("{{ " + quoteJinja(text[i:end]) + " }}")
		text = text[end:]
	}
	t.add(text)
}

func (t *template) addOutput(v dag.Value) {
	v = t.withCaptures(v)
	t.add("{{ ")
	if e, ok := v.(dag.Expr); ok && e.Lang == model.Jinja {
		t.addCode(e)
	} else {
		t.addOperand(v)
	}
	t.add(" }}")
}

// withCaptures gives a name to each stretch of template that v uses as an
// operand, since tags cannot stand within a tag.
func (t *template) withCaptures(v dag.Value) dag.Value {
	if e, ok := v.(dag.Expr); ok && len(e.Holes) == 0 {
		return v
	}
	outermost := true
	return dag.Replace(v, func(v dag.Value) dag.Value {
		e, ok := v.(dag.Expr)
		if outermost || !ok || e.Lang != model.JinjaTemplate {
			outermost = false
			return nil
		}
		t.captures++
		name := "text" + strconv.Itoa(t.captures) + "_"
		t.add("{% set " + name + " %}")
		t.addParts([]dag.Value{e}, true)
		t.add("{% endset %}")
		return dag.Expr{Lang: model.Jinja, Text: []string{name}}
	})
}

func (t *template) addCode(e dag.Expr) {
	for i, hole := range e.Holes {
		t.add(e.Text[i])
		t.addOperand(hole)
	}
	t.add(e.Text[len(e.Holes)])
}

// addOperand adds v as Jinja code that no operator beside it can tear apart.
func (t *template) addOperand(v dag.Value) {
	switch v := v.(type) {
	case dag.Null:
		t.add("none")
	case dag.Bool:
		t.add(strconv.FormatBool(bool(v)))
	case dag.Int:
		t.addNumber(v.String())
	case dag.Float:
		if f := float64(v); math.IsNaN(f) || math.IsInf(f, 0) {
			t.add(fmt.Sprintf("('%v' | float)", f))
		} else {
			t.addNumber(floatText(f))
		}
	case dag.String:
		t.add(quoteJinja(string(v)))
	case dag.List:
		t.addJoined("[", len(v), ", ", "]", func(i int) { t.addOperand(v[i]) })
	case dag.Dict:
		t.addJoined("{", len(v), ", ", "}", func(i int) {
			t.add(quoteJinja(v[i].Key) + ": ")
			t.addOperand(v[i].Value)
		})
	case dag.Concat:
		t.addText(v)
	case dag.Ref:
		t.addPull(v)
	case dag.Expr:
		t.addExpr(v)
	default:
		t.addLoadTime(v)
	}
}

func (t *template) addNumber(digits string) {
	if digits[0] == '-' {
		digits = "(" + digits + ")"
	}
	t.add(digits)
}

func (t *template) addJoined(open string, n int, separator, close string, add func(i int)) {
	t.add(open)
	for i := range n {
		if i > 0 {
			t.add(separator)
		}
		add(i)
	}
	t.add(close)
}

func (t *template) addText(parts dag.Concat) {
	close := ")"
	if len(parts) == 1 {
		close = " | string)"
	}
	t.addJoined("(", len(parts), " ~ ", close, func(i int) {
		if isLoadTime(parts[i]) { // Python's repr of a string is a Jinja literal too
			t.addValue(builtinCall("repr", builtinCall("str", parts[i])))
		} else {
			t.addOperand(parts[i])
		}
	})
}

// addLoadTime adds a Python value as a literal that is made when the file loads.
func (t *template) addLoadTime(v dag.Value) {
	t.addValue(dag.Call{
		Func:   dag.Symbol{Module: "json", Name: "dumps"},
		Args:   []dag.Value{v},
		Kwargs: dag.Dict{{Key: "default", Value: dag.Symbol{Name: "str"}}, {Key: "ensure_ascii", Value: dag.Bool(false)}},
	})
}

func builtinCall(name string, arg dag.Value) dag.Value {
	return dag.Call{Func: dag.Symbol{Name: name}, Args: []dag.Value{arg}}
}

func (t *template) addPull(r dag.Ref) {
	t.add("ti.xcom_pull(task_ids=" + quoteJinja(r.Node))
	if r.Key != "" {
		t.add(", key=" + quoteJinja(r.Key))
	}
	t.add(")")
	for _, index := range r.Path {
		if key, ok := index.(dag.String); ok {
			t.add("[" + quoteJinja(string(key)) + "]")
		} else {
			t.add("[" + index.String() + "]")
		}
	}
}

func (t *template) addExpr(e dag.Expr) {
	switch e.Lang {
	case model.Splice:
		t.addValue(e.Holes[0])
	case model.Param:
		// Jinja looks for an attribute first, and params is a mapping with methods.
		name, _ := e.Holes[0].(dag.String)
		methods := []string{"items", "keys", "values", "get", "pop", "update", "clear", "copy", "dump", "validate"}
		if syntax.IsIdentifier(string(name)) && !slices.Contains(methods, string(name)) {
			t.add("params." + string(name))
		} else {
			t.add("params[" + quoteJinja(string(name)) + "]")
		}
	case model.Jinja:
		if isLoose(e.Text) {
			t.add("(")
			defer t.add(")")
		}
		t.addCode(e)
	default:
		t.addLoadTime(e)
	}
}

// isLoadTime reports whether v is something that Python computes when the file loads.
func isLoadTime(v dag.Value) bool {
	switch v := v.(type) {
	case dag.Symbol, dag.Call:
		return true
	case dag.Expr:
		return v.Lang == model.Python || v.Lang == model.Function
	}
	return false
}

// isLoose reports whether the pieces of a Python or a Jinja expression hold an
// operator, or a line break, outside brackets and strings.
func isLoose(pieces []string) bool {
	source := strings.Join(pieces, "_")
	depth, quote := 0, byte(0)
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == '#' || depth == 0 && strings.IndexByte(" \t\n+-*/%@&|^~<>=!,:", c) >= 0:
			return true
		}
	}
	return false
}
