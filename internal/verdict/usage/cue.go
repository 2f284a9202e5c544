package usage

import (
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/internal/lang/prefilter"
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

// A cueTable holds the words of each search. A search finds nothing in a text that has none of its words.
type cueTable struct {
	words  []string
	cues   []cue // of each word
	filter prefilter.Words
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
	t.filter = prefilter.NewWords(t.words)
	return t
})

func (t *cueTable) add(c cue, words ...string) {
	for _, word := range words {
		t.words = append(t.words, word)
		t.cues = append(t.cues, c)
	}
}

// cuesIn returns the searches of which a text has a word.
func cuesIn(text string) (found cue) {
	t := cueWords()
	for _, word := range t.filter.In(text) {
		found |= t.cues[word]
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
