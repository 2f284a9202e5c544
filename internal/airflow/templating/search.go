package templating

import (
	"iter"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/jinja/lexer"
	"github.com/dagmorph/dagmorph/internal/lang/prefilter"
)

// This file finds the Jinja in a value that has one of some words.

// Mentions reports whether the Jinja in a split value has one of some words, in any role.
func Mentions(v dag.Value, words ...string) bool {
	for range codeIn(v, words...) {
		return true
	}
	return false
}

// codeIn yields each Jinja expression and template in v. If there are words, it skips
// the code in which none occurs, without the cost of scanning it.
func codeIn(v dag.Value, words ...string) iter.Seq[dag.Expr] {
	return func(yield func(dag.Expr) bool) { yieldCode(v, words, yield) }
}

func yieldCode(v dag.Value, words []string, yield func(dag.Expr) bool) {
	filter := prefilter.NewWords(words)
	for part := range dag.Walk(v) {
		e, isExpr := part.(dag.Expr)
		if !isExpr || !isJinja(e.Lang) {
			continue
		}
		isWanted := words == nil || hasWord(e, words, &filter)
		if isWanted && !yield(e) {
			return
		}
	}
}

// hasWord reports whether e has one of the words of a filter, other than within a longer one.
func hasWord(e dag.Expr, words []string, filter *prefilter.Words) bool {
	for _, code := range e.Text {
		for at, i := range filter.In(code) {
			if !lexer.IsWithinWord(code, at) && !lexer.IsWithinWord(code, at+len(words[i])) {
				return true
			}
		}
	}
	return false
}
