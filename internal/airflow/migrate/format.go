package migrate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file deals with the text that the user's code fills from the context.

// The fields of format strings. Each also matches the escape of its opening sign, so as to pass over it.
var (
	formatField    = regexp.MustCompile(`\{\{|\{(\w+)`)
	percentField   = regexp.MustCompile(`%%|%\((\w+)\)`)
	dollarField    = regexp.MustCompile(`\$\$|\$\{?(\w+)`)
	attributeField = regexp.MustCompile(`\{\{|\{(\w*(?:\.\w+)+)`)
)

// fieldsOf returns the names, each once, that a format string asks of what h holds.
// It warns if that is the context, and the string is not known.
func (c *contextCheck) fieldsOf(format syntax.Expr, field *regexp.Regexp, h holding) (names []string) {
	if h.kind != catalog.Context {
		return nil
	}
	c.checkKnown(format, h)
	text, _ := c.textOf(format)
	for _, match := range field.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// textOf returns the text of a literal, or of the literals that a variable is given,
// and whether the expression can be nothing else.
func (c *contextCheck) textOf(x syntax.Expr) (text string, known bool) {
	values := []syntax.Expr{x}
	if name, ok := x.(*syntax.Name); ok {
		if constant, ok := c.Constants.Get(name.ID).(dag.String); ok && c.isFree(name) {
			return string(constant), true
		}
		values = nil
		for f := c.in(); f != nil && values == nil && f.param(name.ID) == nil; f = f.parent {
			values = f.assigned[name.ID]
		}
	}
	known = values != nil
	for _, value := range values {
		literal, ok := value.(*syntax.String)
		if ok {
			text += literal.Value
		}
		known = known && ok
	}
	return text, known
}

// checkKnown warns if a text that is not in the source is filled from the context.
func (c *contextCheck) checkKnown(text syntax.Expr, h holding) {
	if _, known := c.textOf(text); !known && h.kind == catalog.Context && h.sure {
		c.report(dag.Warningf(c.posOf(text), "context-unchecked", "this text is filled from the task's context, and may ask for a name that Airflow 3 removed").
			WithRemedy("Check that it has none, such as execution_date or next_ds."))
	}
}

// contextAmong returns the context that a call is given, with the keys that the call adds, or nothing.
func (c *contextCheck) contextAmong(call *syntax.Call) holding {
	for _, arg := range append([]syntax.Expr{keywordOf(call, ""), keywordOf(call, "context")}, call.Args...) {
		if h := c.holding(arg); h.kind == catalog.Context {
			return h.with(callOfTask(call).keywords)
		}
	}
	return holding{}
}

// templateOf returns the text of which an object such as Template(text) is made, or else x.
func (c *contextCheck) templateOf(x syntax.Expr) syntax.Expr {
	values := c.valuesOf(x)
	if len(values) != 1 {
		return x
	}
	call, ok := values[0].(*syntax.Call)
	if ok && len(call.Args) > 0 && (syntax.LastName(call.Func) == "Template" || syntax.LastName(call.Func) == "from_string") {
		return call.Args[0]
	}
	return x
}

// checkFieldAttributes warns of the fields of a format string that read removed attributes, as {ti.execution_date} does.
func (c *contextCheck) checkFieldAttributes(call *syntax.Call, format syntax.Expr) {
	text, _ := c.textOf(format)
	for _, match := range attributeField.FindAllStringSubmatch(text, -1) {
		path := strings.Split(match[1], ".")
		owner := kindOfKey(path[0])
		if given := keywordOf(call, path[0]); given != nil && path[0] != "" {
			owner = c.holding(given).kind
		} else if keywordOf(call, "") != nil && c.contextAmong(call).kind == "" {
			owner = ""
		}
		if kind, name := removedOnPath(owner, path[1:]); name != "" {
			c.report(removedInCode(c.posOf(call), kind, name))
		} else if i := slices.IndexFunc(path[1:], isTellingAttribute); owner == "" && i >= 0 && !c.functions().defined[path[1+i]] {
			c.report(perhapsRemoved(c.posOf(call), path[1+i]))
		}
	}
}
