package templating

import (
	"iter"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/jinja/lexer"
)

// This file finds the Jinja in a value that has one of some words.

// codeIn yields each Jinja expression and template in v. Given words, it skips those
// in which none occurs, without the cost of scanning them.
func codeIn(v dag.Value, words ...string) iter.Seq[dag.Expr] {
	return func(yield func(dag.Expr) bool) { yieldCode(v, words, yield) }
}

func yieldCode(v dag.Value, words []string, yield func(dag.Expr) bool) {
	s := search{words: words}
	s.visit(v, yield)
}

// A search looks for words or, without any, takes all code.
type search struct {
	words []string
	// seconds holds, for the first byte of each word, the set of the bytes that may follow,
	// both modulo 32. It is filled when the first code is met, since most values have none.
	seconds  [32]uint32
	isFilled bool
}

// visit yields the wanted code within v, outermost first. It reports false once yield has.
func (s *search) visit(v dag.Value, yield func(dag.Expr) bool) bool {
	var (
		items   []dag.Value
		entries dag.Dict
	)
	switch v := v.(type) {
	case dag.List:
		items = v
	case dag.Concat:
		items = v
	case dag.Dict:
		entries = v
	case dag.Call:
		items, entries = v.Args, v.Kwargs
	case dag.Expr:
		if s.wants(v) && !yield(v) {
			return false
		}
		items = v.Holes
	}
	for _, item := range items {
		if _, isText := item.(dag.String); !isText && !s.visit(item, yield) {
			return false
		}
	}
	for _, e := range entries {
		if _, isText := e.Value.(dag.String); !isText && !s.visit(e.Value, yield) {
			return false
		}
	}
	return true
}

func (s *search) wants(e dag.Expr) bool {
	if !isJinja(e.Lang) {
		return false
	}
	if s.words == nil {
		return true
	}
	for _, code := range e.Text {
		if s.hasWord(code) {
			return true
		}
	}
	return false
}

// hasWord reports whether one of the words occurs in code, other than within a longer one.
func (s *search) hasWord(code string) bool {
	if len(s.words) == 1 && !strings.Contains(code, s.words[0]) {
		return false
	}
	if !s.isFilled {
		s.fill()
	}
	var second byte
	for at := len(code) - 1; at >= 0; at-- {
		mayStart := s.seconds[code[at]%32]&(1<<(second%32)) != 0
		if mayStart && s.hasWordAt(code, at) {
			return true
		}
		second = code[at]
	}
	return false
}

func (s *search) fill() {
	for _, word := range s.words {
		switch {
		case len(word) == 1:
			s.seconds[word[0]%32] = ^uint32(0)
		case len(word) > 1:
			s.seconds[word[0]%32] |= 1 << (word[1] % 32)
		}
	}
	s.isFilled = true
}

func (s *search) hasWordAt(code string, at int) bool {
	if lexer.IsWithinWord(code, at) {
		return false
	}
	for _, word := range s.words {
		if word != "" && word[0] == code[at] && strings.HasPrefix(code[at:], word) && !lexer.IsWithinWord(code, at+len(word)) {
			return true
		}
	}
	return false
}
