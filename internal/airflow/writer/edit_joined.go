package writer

import (
	"regexp"
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file tells whether a call hands an input on as it is, whatever that holds.

func (e *editor) passesThrough(c *callSite, in input) bool {
	m := e.module
	return !m.mentions(c.call.Func, in.text) && m.areOnlyJoined(in.text, 0, argumentsOf(c.call)...)
}

// maxHelperDepth bounds the helpers through which an input is followed.
const maxHelperDepth = 4

// areOnlyJoined reports whether some expressions do nothing with an input but put it in text, lists and dicts.
func (m *module) areOnlyJoined(input string, depth int, expressions ...syntax.Expr) bool {
	return !slices.ContainsFunc(expressions, func(x syntax.Expr) bool { return !m.isOnlyJoined(input, depth, x) })
}

func (m *module) isOnlyJoined(input string, depth int, x syntax.Expr) bool {
	if !m.mentions(x, input) || m.file.Text(x) == input {
		return true
	}
	switch x := x.(type) {
	case *syntax.List:
		return m.areOnlyJoined(input, depth, x.Elts...)
	case *syntax.Tuple:
		return m.areOnlyJoined(input, depth, x.Elts...)
	case *syntax.Starred:
		return m.isOnlyJoined(input, depth, x.X)
	case *syntax.FString:
		return m.areOnlyJoined(input, depth, x.Parts...)
	case *syntax.Field:
		return x.Conversion == 0 && x.Spec == nil && m.isOnlyJoined(input, depth, x.X)
	case *syntax.Binary:
		return (x.Op == "+" || x.Op == "%" && isFormat(x.X, percentFormat)) && m.areOnlyJoined(input, depth, x.X, x.Y)
	case *syntax.Dict:
		inKey := slices.ContainsFunc(x.Keys, func(key syntax.Expr) bool { return m.mentions(key, input) })
		return !inKey && m.areOnlyJoined(input, depth, x.Values...)
	case *syntax.Call:
		method, _ := x.Func.(*syntax.Attribute)
		formats := method != nil && method.Name == "format" && isFormat(method.X, braceFormat)
		return m.areOnlyJoined(input, depth, argumentsOf(x)...) && (formats || m.helperOnlyJoins(x, depth+1))
	}
	return false
}

// The format strings that put their values in as they are.
var (
	percentFormat = regexp.MustCompile(`^([^%]|%s|%%)*$`)
	braceFormat   = regexp.MustCompile(`^([^{]|\{\{|\{\w*\})*$`)
)

func isFormat(x syntax.Expr, form *regexp.Regexp) bool {
	literal, ok := x.(*syntax.String)
	return ok && form.MatchString(literal.Value)
}

// helperOnlyJoins reports whether a call is of a function of the module that
// only returns its arguments, put in text, lists and dicts.
func (m *module) helperOnlyJoins(call *syntax.Call, depth int) bool {
	name, _ := call.Func.(*syntax.Name)
	def, result := formulaNamed(m.file, name)
	if def == nil || depth > maxHelperDepth || m.index().bindings(name.ID) != 1 {
		return false
	}
	return !slices.ContainsFunc(def.Params, func(p *syntax.Param) bool { return !m.isOnlyJoined(p.Name, depth, result) })
}

// formulaNamed returns the top-level function with a name, which may be nil, if all
// that it does is to return an expression. It also returns that.
func formulaNamed(file *syntax.File, name *syntax.Name) (*syntax.FuncDef, syntax.Expr) {
	for _, s := range file.Body {
		def, ok := s.(*syntax.FuncDef)
		if !ok || name == nil || def.Name.ID != name.ID || len(def.Decorators) > 0 {
			continue
		}
		body := def.Body
		if eval.Doc(body) != eval.None {
			body = body[1:]
		}
		if len(body) != 1 {
			break
		}
		if result, ok := body[0].(*syntax.Return); ok {
			return def, result.Value
		}
	}
	return nil, nil
}

func argumentsOf(call *syntax.Call) []syntax.Expr {
	arguments := slices.Clone(call.Args)
	for _, k := range call.Keywords {
		arguments = append(arguments, k.Value)
	}
	return arguments
}

// mentions reports whether an input occurs in x, which may be nil.
func (m *module) mentions(x syntax.Expr, input string) (found bool) {
	syntax.Inspect(x, func(n syntax.Node) bool {
		part, ok := n.(syntax.Expr)
		found = found || ok && rootOf(part) != "" && m.file.Text(part) == input
		return !found
	})
	return found
}
