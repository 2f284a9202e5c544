package jobrun

import (
	"strings"
	"unicode"
	"unicode/utf8"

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
	if err := run.checkBackslashes(name, line.Known); err != nil {
		return nil, err
	}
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
		return nil, unclear("a quote in its %s is not closed", name).WithRemedy("Close it.")
	}
	for i, word := range words {
		if word.Known == text.Hole && (i == 0 || !awaitsValue(words[i-1])) {
			return nil, run.scope.NotKnown("some of its "+name+" are", text.Only(word.Value()))
		}
	}
	return words, nil
}

// checkBackslashes refuses a backslash that would change the words if it were an
// escape, and warns of any other. Whether EMR takes it for one is not known.
func (run *Run) checkBackslashes(name, line string) error {
	pieces := strings.Split(line, `\`)[1:]
	for _, after := range pieces {
		switch next, _ := utf8.DecodeRuneInString(after); {
		case next == '"' || next == '\'':
			return unclear("its %s have a backslash before a quote", name).
				WithRemedy("Put the value within quotes of the other kind, or set the property under spark-defaults in configuration_overrides.")
		case unicode.IsSpace(next):
			return unclear("its %s have a backslash before a blank or a line break", name).
				WithRemedy("Remove the backslash. Put a value that has blanks within quotes.")
		}
	}
	if len(pieces) > 0 {
		run.task.Report(run.task.About(dag.Warningf(dag.Pos{}, "emr-shell-words", "each backslash in its %s is kept; dagmorph does not know whether EMR takes it for an escape", name).
			WithRemedy("Check the value in the output. To leave no doubt, set the property in configuration_overrides.")))
	}
	return nil
}

// unclear returns the error for parameters of which the words are in doubt.
func unclear(format string, args ...any) dag.Diagnostic {
	return dag.Errorf(dag.Pos{}, "emr-step-unsupported", format+", and dagmorph does not know how EMR reads that", args...)
}

// awaitsValue reports whether a word is an option whose value is the next word.
func awaitsValue(word text.Text) bool {
	return strings.HasPrefix(word.Known, "-") && !strings.Contains(word.Known, "=")
}

// mayBeSeveral reports whether the code of a part spells an option, or its default
// has a blank.
func (run *Run) mayBeSeveral(part dag.Value) bool {
	byDefault := run.Params.Text(dag.Concat{part}).Known
	return strings.Contains(part.String(), "--") || strings.ContainsFunc(byDefault, unicode.IsSpace)
}
