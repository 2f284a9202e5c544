package grammar

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax/syntaxtest"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A tally counts the sources on which the parsers agree, and those that the judge cannot judge.
type tally struct{ valid, invalid, unjudged int }

func (t *tally) add(more tally) {
	t.valid += more.valid
	t.invalid += more.invalid
	t.unjudged += more.unjudged
}

func python(t *testing.T, args ...string) *exec.Cmd {
	if *newest != "" {
		return exec.CommandContext(t.Context(), *newest, args...)
	}
	return oracle.Airflow3.Command(t, args...)
}

// compare requires that CPython parses what we accept, to the same tree with the
// same offsets, and cannot compile what we refuse.
func compare(t *testing.T, sources []string) (total tally) {
	type question struct {
		Source  string
		Compile bool
	}
	questions := make([]question, len(sources))
	ours, errs := make([]string, len(sources)), make([]error, len(sources))
	for i, source := range sources {
		file, err := syntax.Parse(t.Context(), []byte(source), syntax.Limits{})
		questions[i], errs[i] = question{source, err != nil}, err
		if err == nil {
			ours[i] = syntaxtest.Print(file.Body, true)
			assert.NoError(t, syntaxtest.CheckSpans(file), "%.300q", source)
		}
	}
	input, err := json.Marshal(questions)
	require.NoError(t, err)
	cmd := python(t, "tree.py")
	cmd.Stdin = bytes.NewReader(input)
	var theirs []string
	require.NoError(t, json.Unmarshal(oracle.Output(t, cmd), &theirs))
	require.Len(t, theirs, len(sources))

	for i, source := range sources {
		refusal, _ := errors.AsType[*syntax.Error](errs[i])
		switch invalid := strings.HasPrefix(theirs[i], "!"); {
		case refusal != nil && invalid:
			total.invalid++
		case theirs[i] == "?", refusal != nil && refusal.Encoding, invalid && mayBeOfOtherVersion(source):
			total.unjudged++
		case refusal != nil:
			t.Errorf("refused %.300q: %v", source, refusal)
		case invalid:
			t.Errorf("accepted %.300q: %s", source, theirs[i])
		default:
			total.valid++
			if got, want, differ := difference(ours[i], theirs[i]); differ {
				t.Errorf("misread %.300q:\n got %.200s\nwant %.200s", source, got, want)
			}
		}
	}
	return total
}

var (
	// newer finds what has grown since Python 3.11: f-strings and t-strings, type
	// parameters, and lists of exceptions.
	newer = regexp.MustCompile(`\b[rR]?[fFtT][rR]?["']|\b(def|class) +\w+ *\[|\btype +\w|\bexcept\b.*,`)
	// older finds what has gone since then: a generator without parentheses in an f-string.
	older = regexp.MustCompile(`(?s)[fFtT][rR]?["'].*\{[^}]*\bfor\b`)
)

// mayBeOfOtherVersion reports whether a Python other than the judge may accept the source.
func mayBeOfOtherVersion(source string) bool {
	if *newest == "" {
		return newer.MatchString(source)
	}
	return older.MatchString(source)
}

// difference returns both trees from shortly before they first differ. In theirs,
// "¿" stands for any offset.
func difference(ours, theirs string) (got, want string, differ bool) {
	const unknown, context = "¿", 60
	i, j := 0, 0
	for {
		switch {
		case strings.HasPrefix(theirs[j:], unknown):
			i = len(ours) - len(strings.TrimLeft(ours[i:], "0123456789"))
			j += len(unknown)
		case i < len(ours) && j < len(theirs) && ours[i] == theirs[j]:
			i++
			j++
		default:
			return ours[max(0, i-context):], theirs[max(0, j-context):], i < len(ours) || j < len(theirs)
		}
	}
}
