package jobrun

import (
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// split returns the words of a driver's parameters. Blanks part them and quotes join
// them, and nothing is expanded. A part that is known only later is taken to stay
// within its word, unless it shows that it may not.
func (run *Run) split(name string, v dag.Value) ([]text.Text, error) {
	var (
		line    = text.Of(v)
		unknown = line.Holes()
		filler  = line.Filler()
		words   []text.Text
		word    strings.Builder
		inWord  bool
		quote   rune
	)
	for _, c := range line.Known + " " {
		switch {
		case c == quote && quote != 0:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
			inWord = true
		case quote == 0 && unicode.IsSpace(c):
			if inWord {
				words = append(words, text.Of(filler.Fill(word.String())))
			}
			word.Reset()
			inWord = false
		default:
			if string(c) == text.Hole {
				if quote == 0 && run.mayBeSeveral(unknown[0]) {
					return nil, run.scope.NotKnown("some of its "+name+" are", dag.Concat{unknown[0]})
				}
				unknown = unknown[1:]
			}
			word.WriteRune(c)
			inWord = true
		}
	}
	if quote != 0 {
		return nil, invalid("a quote in its %s is not closed", name)
	}
	for i, word := range words {
		if word.Known == text.Hole && (i == 0 || !awaitsValue(words[i-1])) {
			return nil, run.scope.NotKnown("some of its "+name+" are", text.Only(word.Value()))
		}
	}
	return words, nil
}

// awaitsValue reports whether a word is an option whose value is the next word.
func awaitsValue(word text.Text) bool {
	return strings.HasPrefix(word.Known, "-") && !strings.Contains(word.Known, "=")
}

// mayBeSeveral reports whether the code of a part spells an option, or its default
// has a blank.
func (run *Run) mayBeSeveral(part dag.Value) bool {
	byDefault := text.Of(run.Params.Resolve(dag.Concat{part})).Known
	return strings.Contains(part.String(), "--") || strings.ContainsFunc(byDefault, unicode.IsSpace)
}
