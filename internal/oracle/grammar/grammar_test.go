// Package grammar compares our Python parser with CPython's.
package grammar

import (
	"crypto/sha256"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dagmorph/dagmorph/internal/files/textfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax/syntaxtest"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	newest  = flag.String("python", "", "CPython 3.14, to judge in place of the pinned 3.11")
	mutants = flag.Int("mutants", 50_000, "how many changed programs to compare")
	every   = flag.Int("every", 25, "compare one in so many of the installed files")
)

func sourcesOf(cases []syntaxtest.Case) (sources []string) {
	for _, c := range cases {
		sources = append(sources, c.Source)
	}
	return sources
}

// validSources returns the cases that the judge knows to be valid.
func validSources() []string {
	if *newest == "" {
		return sourcesOf(syntaxtest.Valid())
	}
	return sourcesOf(slices.Concat(syntaxtest.Valid(), syntaxtest.Recent()))
}

func TestCases(t *testing.T) {
	valid, invalid := validSources(), sourcesOf(syntaxtest.Invalid())
	assert.Equal(t, tally{valid: len(valid)}, compare(t, valid))
	assert.Equal(t, tally{invalid: len(invalid)}, compare(t, invalid))
}

// TestInstalledFiles takes the judge's standard library and, for the pinned
// judge, the packages of both environments.
func TestInstalledFiles(t *testing.T) {
	library := oracle.Output(t, python(t, "-c", "import sysconfig; print(sysconfig.get_path('stdlib'), end='')"))
	roots := []string{string(library)}
	if *newest == "" {
		roots = append(roots, filepath.Dir(oracle.Airflow3.Bin(t)), filepath.Dir(oracle.Airflow2.Bin(t)))
	}
	var paths []string
	found := 0
	for _, root := range roots {
		require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == ".py" {
				found++
				if found%*every == 0 {
					paths = append(paths, path)
				}
			}
			return err
		}))
	}
	var total tally
	seen := map[[sha256.Size]byte]bool{}
	for batch := range slices.Chunk(paths, 500) {
		var sources []string
		for _, path := range batch {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			if sum := sha256.Sum256(data); !seen[sum] {
				seen[sum] = true
				source, err := textfile.Decode(data)
				require.NoError(t, err)
				sources = append(sources, source)
			}
		}
		total.add(compare(t, sources))
	}
	t.Logf("%d files, %d of them different: %+v", len(paths), len(seen), total)
	assert.Greater(t, total.valid, len(seen)*99/100)
}

// TestMutants deletes, repeats and exchanges tokens, as a slip of the hand does.
func TestMutants(t *testing.T) {
	token := regexp.MustCompile(`\w+|\n *|\*\*|:=|->|>>|\S| `)
	var programs [][]string
	for _, source := range validSources() {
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
	total := compare(t, sources)
	t.Logf("%+v", total)
	assert.Greater(t, min(total.valid, total.invalid), len(sources)/10)
	assert.Less(t, total.unjudged, len(sources)/200)
}
