package assess

import (
	"regexp"
	"strings"

	"github.com/dagmorph/dagmorph/internal/python/syntax"
	"github.com/dagmorph/dagmorph/internal/usage"
)

// This file finds items in code that is not evaluated: callables, operators of the
// user's, and files that cannot be read.

// addCode adds the items of some definitions. One that is computed counts only if the
// file has no other of its kind, since it is likely to be one of those.
func (f *findings) addCode(reached []usage.Definition) {
	inCode := findings{runsSpark: f.runsSpark}
	for _, d := range reached {
		statements := []syntax.Node{d.Node}
		if class, ok := d.Node.(*syntax.ClassDef); ok {
			statements = fieldsOf(class)
		}
		for _, statement := range statements {
			syntax.Inspect(statement, inCode.visit)
		}
	}
	hasKind := map[kind]bool{}
	for it := range f.items {
		hasKind[it.kind] = true
	}
	for it := range inCode.items {
		hasKind[it.kind] = hasKind[it.kind] || !it.isComputed()
	}
	for it := range inCode.items {
		if !it.isComputed() || !hasKind[it.kind] {
			f.add(it.kind, it.name)
		}
	}
}

// fieldsOf returns the body of a class without its methods, which are reached one by one.
func fieldsOf(class *syntax.ClassDef) (fields []syntax.Node) {
	for _, statement := range class.Body {
		if _, isMethod := statement.(*syntax.FuncDef); !isMethod {
			fields = append(fields, statement)
		}
	}
	return fields
}

func (f *findings) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.ExprStmt:
		_, isDocstring := n.X.(*syntax.String)
		return !isDocstring
	case *syntax.Keyword:
		f.addArgument("", n.Name, n.Value)
		return !usage.IsProse(n.Name)
	case *syntax.Dict:
		f.addDict("", n)
	case *syntax.String, *syntax.FString:
		f.addText(spellCode(n.(syntax.Expr)))
		return false
	case *syntax.Binary:
		if _, isText := n.X.(*syntax.String); isText {
			f.addText(spellCode(n))
			syntax.Inspect(n.Y, f.visit)
			return false
		}
	case *syntax.Call:
		if formatOf(n) != nil {
			f.addText(spellCode(n))
		}
	}
	return true
}

func (f *findings) addDict(outer string, d *syntax.Dict) {
	for i, key := range d.Keys {
		name, ok := key.(*syntax.String)
		if !ok {
			continue
		}
		if inner, ok := d.Values[i].(*syntax.Dict); ok && outer == "" {
			f.addDict(name.Value, inner)
		}
		f.addArgument(outer, name.Value, d.Values[i])
	}
}

// addArgument passes over a variable that is no constant, and so only hands a value on.
func (f *findings) addArgument(outer, key string, value syntax.Expr) {
	if _, isKnown := kindOfKey(outer, key); !isKnown {
		return
	}
	if name := nameOf(value); name == strings.ToUpper(name) {
		f.addEntry(outer, key, spellCode(value))
	}
}

var (
	formatField  = regexp.MustCompile(`\{\w*\}`)
	percentField = regexp.MustCompile(`%s`)
)

// spellCode returns the text that an expression gives. Of a part that is computed it shows at most a name.
func spellCode(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.String:
		return e.Value
	case *syntax.FString:
		var whole strings.Builder
		for _, part := range e.Parts {
			whole.WriteString(spellCode(part))
		}
		return whole.String()
	case *syntax.Field:
		return spellCode(e.X)
	case *syntax.Name, *syntax.Attribute:
		return "{" + nameOf(e) + "}"
	case *syntax.Binary:
		return spellOperation(e)
	case *syntax.Call:
		if format := formatOf(e); format != nil {
			return fill(format.Value, formatField, e.Args)
		}
	}
	return unknown
}

func spellOperation(e *syntax.Binary) string {
	first, isText := e.X.(*syntax.String)
	switch {
	case !isText:
		return unknown
	case e.Op == "+":
		return first.Value + spellCode(e.Y)
	}
	if tuple, ok := e.Y.(*syntax.Tuple); ok {
		return fill(first.Value, percentField, tuple.Elts)
	}
	return fill(first.Value, percentField, []syntax.Expr{e.Y})
}

// formatOf returns the string whose method format is called, or nil.
func formatOf(c *syntax.Call) *syntax.String {
	method, ok := c.Func.(*syntax.Attribute)
	if !ok || method.Name != "format" {
		return nil
	}
	format, _ := method.X.(*syntax.String)
	return format
}

// fill puts the values in the fields of a format that have no name, in their order.
func fill(format string, field *regexp.Regexp, values []syntax.Expr) string {
	return field.ReplaceAllStringFunc(format, func(found string) string {
		switch {
		case len(found) > len("{}"):
			return found
		case len(values) == 0:
			return unknown
		}
		next := values[0]
		values = values[1:]
		return spellCode(next)
	})
}

// nameOf returns the last word of a dotted name, or "".
func nameOf(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Name:
		return e.ID
	case *syntax.Attribute:
		return e.Name
	}
	return ""
}
