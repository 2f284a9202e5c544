package writer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/python/eval"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// This file writes a call in terms of its own variables, where those only hold plain
// words that the conversion passes on as they are.

var plainWord = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

// usualLength is that of the longest word which is taken unseen. Platforms cut longer names.
const usualLength = 24

// generalise returns one variant that serves all the runs of a call, and any other
// that passes the checks. It returns nil if there is none.
func (e *editor) generalise(c *callSite, n *naming, inputs []input) (*variant, []*statement) {
	var holes, fixed []input
	for _, in := range inputs {
		varies := slices.ContainsFunc(in.values, func(v dag.Value) bool { return !dag.Equal(v, in.values[0]) })
		switch {
		case !varies:
			fixed = append(fixed, in)
		case slices.ContainsFunc(in.values, isNoWord) || !e.passesThrough(c, in) || slices.ContainsFunc(holes, in.equals):
			return nil, nil
		default:
			holes = append(holes, in)
		}
	}
	if !e.options.Uniform || len(holes) == 0 {
		return nil, nil
	}
	var general *variant
	for i, r := range c.runs {
		v := e.variantOf(c, r, n, func(v dag.Value) dag.Value { return e.withHoles(v, holes, i) })
		if general != nil && v.String() != general.String() {
			return nil, nil
		}
		general = v
	}
	for _, r := range c.runs {
		for _, t := range append(slices.Clip(r.added), r.want) {
			e.general[t] = true
		}
	}
	var checks []*statement
	if len(fixed) > 0 {
		checks = append(checks, rejection(sequence(atom("if "), e.among(c, fixed, c.runs, true)), fixed))
	}
	for _, in := range holes {
		matches := call(e.symbol(dag.Symbol{Module: "re", Name: "fullmatch"}), text(in.pattern()), atom(in.text))
		checks = append(checks, rejection(sequence(atom("if not "), matches), []input{in}))
	}
	return general, checks
}

func (e *editor) passesThrough(c *callSite, in input) bool {
	m := e.module
	return !in.isIndirect && !m.mentions(c.call.Func, in.text) && m.areOnlyJoined(in.text, 0, argumentsOf(c.call)...)
}

func isNoWord(v dag.Value) bool {
	word, _ := v.(dag.String)
	return !plainWord.MatchString(string(word))
}

// equals reports whether no run shows which of two inputs a word came from.
func (in input) equals(other input) bool { return slices.EqualFunc(in.values, other.values, dag.Equal) }

// pattern matches the words that are like those which the input has had.
func (in input) pattern() string {
	longest, signs := usualLength, ""
	for _, sign := range []string{"_", "-"} {
		for _, v := range in.values {
			word := string(v.(dag.String))
			longest = max(longest, len(word))
			if strings.Contains(word, sign) && !strings.Contains(signs, sign) {
				signs += sign
			}
		}
	}
	return fmt.Sprintf("[a-z][a-z0-9%s]{0,%d}", signs, longest-1)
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
	name, ok := call.Func.(*syntax.Name)
	if !ok || depth > maxHelperDepth || m.index.bindings[name.ID] != 1 {
		return false
	}
	for _, s := range m.file.Body {
		f, ok := s.(*syntax.FuncDef)
		if !ok || f.Name.ID != name.ID || len(f.Decorators) > 0 {
			continue
		}
		body := f.Body
		if eval.Doc(body) != eval.None {
			body = body[1:]
		}
		if len(body) != 1 {
			return false
		}
		result, ok := body[0].(*syntax.Return)
		return ok && !slices.ContainsFunc(f.Params, func(p *syntax.Param) bool {
			return !m.isOnlyJoined(p.Name, depth, withoutSpread(result.Value, p))
		})
	}
	return false
}

// withoutSpread returns x without the items of its lists that spread a function's *args, which only joins those.
func withoutSpread(x syntax.Expr, p *syntax.Param) syntax.Expr {
	if p.Kind != syntax.VarPositional {
		return x
	}
	switch x := x.(type) {
	case *syntax.Dict:
		plain := &syntax.Dict{Span: x.Span, Keys: x.Keys}
		for _, value := range x.Values {
			plain.Values = append(plain.Values, withoutSpread(value, p))
		}
		return plain
	case *syntax.List:
		return &syntax.List{Span: x.Span, Elts: slices.DeleteFunc(slices.Clone(x.Elts), func(item syntax.Expr) bool {
			spread, ok := item.(*syntax.Starred)
			if !ok {
				return false
			}
			name, ok := spread.X.(*syntax.Name)
			return ok && name.ID == p.Name
		})}
	}
	return x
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

// withHoles returns v with the inputs in the place of the words that they hold in the i-th run.
func (e *editor) withHoles(v dag.Value, holes []input, i int) dag.Value {
	holes = slices.Clone(holes)
	word := func(in input) string { return string(in.values[i].(dag.String)) }
	slices.SortStableFunc(holes, func(a, b input) int { return len(word(b)) - len(word(a)) })
	return replaceText(v, func(v dag.Value) dag.Value {
		parts := partsOf(v)
		for _, in := range holes {
			var split []dag.Value
			for _, part := range parts {
				known, ok := part.(dag.String)
				if !ok {
					split = append(split, part)
					continue
				}
				for j, piece := range strings.Split(string(known), word(in)) {
					if j > 0 {
						split = append(split, e.verbatim(in.Expr))
					}
					split = append(split, dag.String(piece))
				}
			}
			parts = split
		}
		joined := dag.Join(parts...)
		if only := partsOf(joined); len(only) == 1 && isLoadTime(only[0]) && len(partsOf(v)) == 1 && !isLoadTime(partsOf(v)[0]) {
			return only[0] // it is text already
		}
		return joined
	})
}
