// Package grammar compares our Python parser with CPython's.
package grammar

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
	"github.com/dagmorph/dagmorph/internal/python/syntax/syntaxtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var mutants = flag.Int("mutants", 5000, "how many changed programs to compare")

func cpython(t *testing.T, sources []string) (trees []string) {
	input, err := json.Marshal(sources)
	require.NoError(t, err)
	cmd := oracle.Airflow3.Command(t, "tree.py")
	cmd.Stdin = bytes.NewReader(input)
	require.NoError(t, json.Unmarshal(oracle.Output(t, cmd), &trees))
	return trees
}

// compare requires CPython's tree for each source that CPython runs, and an
// error for each that it cannot parse. It returns how many were valid.
func compare(t *testing.T, sources []string) (valid int) {
	// Python 3.12 allows more in f-strings, and has type parameters.
	newer := regexp.MustCompile(`[fF][rR]?["']|\b(def|class) \w+ *\[|\btype \w`)
	// We refuse a line that starts with a backslash, and stars that could only fail.
	pointless := regexp.MustCompile(`(?m)^\s*\\$|(^|[,={]|in|return|yield) *\* *([-+~.\d]|None|True|False|\w+["'])|with *\(.*\*`)
	for i, want := range cpython(t, sources) {
		file, err := syntax.Parse(t.Context(), []byte(sources[i]), syntax.Limits{})
		switch {
		case want[0] == '!':
			if err == nil && !newer.MatchString(sources[i]) {
				t.Errorf("accepted %q: %s", sources[i], want)
			}
		case err != nil && want[0] != '?' && !pointless.MatchString(sources[i]):
			t.Errorf("refused %.300q: %v", sources[i], err)
		case err == nil:
			valid++
			got, want := syntaxtest.Print(file.Body, true), strings.TrimPrefix(want, "?")
			same := 0
			for same < min(len(got), len(want)) && got[same] == want[same] {
				same++
			}
			if from := max(0, same-60); got != want {
				t.Errorf("misread %.300q:\n got %.200s\nwant %.200s", sources[i], got[from:], want[from:])
			}
		}
	}
	return valid
}

func sourcesOf(cases []syntaxtest.Case) (sources []string) {
	for _, c := range cases {
		sources = append(sources, c.Source)
	}
	return sources
}

func TestCases(t *testing.T) {
	valid, invalid := sourcesOf(syntaxtest.Valid()), sourcesOf(syntaxtest.Invalid())
	assert.Equal(t, len(valid), compare(t, valid))
	for i, tree := range cpython(t, invalid) {
		assert.Contains(t, "!?", tree[:1], invalid[i])
	}
}

func TestAirflowsExamples(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(oracle.Airflow3.Bin(t), "../lib/*/site-packages/airflow/example_dags/*.py"))
	require.NoError(t, err)
	require.Greater(t, len(paths), 30)
	var sources []string
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		sources = append(sources, string(data))
	}
	assert.Equal(t, len(sources), compare(t, sources))
}

// TestMutants deletes, repeats and exchanges tokens, as a slip of the hand does.
func TestMutants(t *testing.T) {
	token := regexp.MustCompile(`\w+|\n *|\*\*|:=|->|>>|\S| `)
	var programs [][]string
	for _, source := range sourcesOf(syntaxtest.Valid()) {
		programs = append(programs, token.FindAllString(strings.TrimSpace(source), -1))
	}
	random := rand.New(rand.NewPCG(1, 2))
	var sources []string
	for range *mutants {
		tokens, donor := slices.Clone(programs[random.IntN(len(programs))]), programs[random.IntN(len(programs))]
		at, from := random.IntN(len(tokens)), random.IntN(len(donor))
		graft := donor[from:min(len(donor), from+random.IntN(6))]
		tokens = slices.Replace(tokens, at, min(len(tokens), at+random.IntN(3)), graft...)
		sources = append(sources, strings.Join(tokens, "")+"\n")
	}
	assert.Greater(t, compare(t, sources), len(sources)/10)
}
