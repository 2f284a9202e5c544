// Package prefilter searches texts that seldom hold what is sought: one of many
// words, or a match of a regular expression.
package prefilter

import (
	"iter"
	"math/bits"
	"strings"
)

// Words finds any number of words in one pass over a text. At each offset it compares
// only the words that may start with the two bytes there.
type Words struct {
	words []string
	// For each byte, the words that may have it in the first place and in the second.
	// Bytes and the indexes of words are both taken modulo the width.
	firsts, seconds [width]uint32
}

const width = 32

// NewWords returns a search for some words. An empty word is never found.
func NewWords(words []string) Words {
	w := Words{words: words}
	for i, word := range words {
		bit := uint32(1) << (i % width)
		if len(word) > 0 {
			w.firsts[word[0]%width] |= bit
		}
		if len(word) > 1 {
			w.seconds[word[1]%width] |= bit
			continue
		}
		for b := range w.seconds {
			w.seconds[b] |= bit
		}
	}
	return w
}

// In yields the offset of each occurrence of a word in a text, and the index of that word.
// The last occurrence comes first.
func (w *Words) In(text string) iter.Seq2[int, int] {
	return func(yield func(at, word int) bool) {
		var next byte
		for at := len(text) - 1; at >= 0; at-- {
			candidates := w.firsts[text[at]%width] & w.seconds[next%width]
			if candidates != 0 && !w.yieldAt(text, at, candidates, yield) {
				return
			}
			next = text[at]
		}
	}
}

// yieldAt yields the candidates that stand at an offset. It reports false once yield has.
func (w *Words) yieldAt(text string, at int, candidates uint32, yield func(at, word int) bool) bool {
	for ; candidates != 0; candidates &= candidates - 1 {
		for i := bits.TrailingZeros32(candidates); i < len(w.words); i += width {
			word := w.words[i]
			if word != "" && strings.HasPrefix(text[at:], word) && !yield(at, i) {
				return false
			}
		}
	}
	return true
}

// AnyIn reports whether a text holds one of the words.
func (w *Words) AnyIn(text string) bool {
	for range w.In(text) {
		return true
	}
	return false
}
