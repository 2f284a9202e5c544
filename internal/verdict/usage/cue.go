package usage

import (
	"math/bits"
	"strings"
	"sync"
)

// This file tells in one pass which of the searches of a text can find anything.

// A cue is a set of those searches.
type cue uint8

const (
	awsCue cue = 1 << iota
	sparkCue
	hadoopCue
	markCue
	programCue
)

// A cueTable holds up to 64 words of three bytes or more. A search finds nothing in a
// text that has none of its words.
type cueTable struct {
	words []string
	cues  []cue // of each word
	// having holds, for each of the first three places and each byte, the set of the words with that byte there.
	having [3][256]uint64
}

var cueWords = sync.OnceValue(func() *cueTable {
	t := new(cueTable)
	t.add(awsCue, "aws", "emr")
	t.add(hadoopCue, programsOf(hadoopClients)...)
	t.add(programCue, scriptSuffixes...)
	for _, p := range platforms {
		t.add(sparkCue, programsOf(p.commands)...)
		t.add(markCue, p.marks...)
	}
	return t
})

func (t *cueTable) add(c cue, words ...string) {
	for _, word := range words {
		if len(t.words) == 64 {
			panic("usage: the table of cues is full")
		}
		for place := range t.having {
			t.having[place][word[place]] |= 1 << len(t.words)
		}
		t.words = append(t.words, word)
		t.cues = append(t.cues, c)
	}
}

// cuesIn returns the searches of which a text has a word.
func cuesIn(text string) (found cue) {
	t := cueWords()
	for at := 0; at+2 < len(text); at++ {
		candidates := t.having[0][text[at]] & t.having[1][text[at+1]] & t.having[2][text[at+2]]
		for ; candidates != 0; candidates &= candidates - 1 {
			if i := bits.TrailingZeros64(candidates); strings.HasPrefix(text[at:], t.words[i]) {
				found |= t.cues[i]
			}
		}
	}
	return found
}

// programsOf returns the first word of each command.
func programsOf(commands []string) []string {
	programs := make([]string, len(commands))
	for i, command := range commands {
		programs[i], _, _ = strings.Cut(command, " ")
	}
	return programs
}
