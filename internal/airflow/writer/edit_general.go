package writer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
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
		case in.isIndirect || slices.ContainsFunc(in.values, isNoWord) || !e.isOnlyJoined(c.call, in.text) || slices.ContainsFunc(holes, in.equals):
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

// isOnlyJoined reports whether a call does nothing with an input but put it in text, lists and dicts.
func (e *editor) isOnlyJoined(call *syntax.Call, input string) bool {
	f, only := e.module.file, true
	mentions := func(n syntax.Node) (found bool) {
		syntax.Inspect(n, func(n syntax.Node) bool {
			x, ok := n.(syntax.Expr)
			found = found || ok && rootOf(x) != "" && f.Text(x) == input
			return !found
		})
		return found
	}
	syntax.Inspect(call, func(n syntax.Node) bool {
		joins := n == syntax.Node(call)
		switch n := n.(type) {
		case *syntax.Keyword, *syntax.List, *syntax.Tuple, *syntax.FString:
			joins = true
		case *syntax.Dict:
			joins = !slices.ContainsFunc(n.Keys, func(key syntax.Expr) bool { return key != nil && mentions(key) })
		case *syntax.Field:
			joins = n.Conversion == 0 && n.Spec == nil
		case *syntax.Binary:
			joins = n.Op == "+"
		}
		if !joins && f.Text(n) != input && mentions(n) {
			only = false
		}
		return joins && only
	})
	return only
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
