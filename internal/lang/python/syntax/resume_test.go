package syntax_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

func TestReparseSharesWhatStandsAboveTheEdit(t *testing.T) {
	earlier := parse(t, "a = 1\nb = 2\nc = 3\n")
	edited, err := syntax.Reparse(t.Context(), "a = 1\nb = 2\nc = 4\n", syntax.Limits{}, earlier)
	require.NoError(t, err)
	assert.Same(t, earlier.Body[0], edited.Body[0])
	assert.Equal(t, "c = 3", earlier.Text(earlier.Body[2]))
	assert.Equal(t, "c = 4", edited.Text(edited.Body[2]))

	earlier = parse(t, "with d:\n    a = 1\n    b = 2\n    c = 3\n")
	edited, err = syntax.Reparse(t.Context(), "with d:\n    a = 1\n    b = 2\n    c = 4\n", syntax.Limits{}, earlier)
	require.NoError(t, err)
	assert.Same(t, earlier.Body[0].(*syntax.With).Body[0], edited.Body[0].(*syntax.With).Body[0])
}

func TestReparseEqualsParse(t *testing.T) {
	statements := []string{
		"a = 1\n", "a = 1; b = 2\n", "a = 1; \\\nb = 2\n", "# note\n", "\n", "\fa = 1\n", "b = (\n1)  # why\n", "s = '''\nc = 1\n'''\n",
		"if a:\n    b\n", "if a: b\n", "try:\n    a\nexcept E:\n    b\n", "@d\n@e\ndef f():\n    # inner\n    return\n", "class C:\n    x = 1\n",
		"with a:\n    (b)\n    # why\n    c; d\n    e = 1\n", "for a in b:\n\tif c:\n\t\td\n\t\tbreak\n\telif e:\n\t\tf\n\t\tg\n\th\nelse:\n\t'i'\n\tj\n",
		"elsewhere = 1\n", "match = 1\n", "match a:\n    case 1: b\n", "with a as b:\n    c\n", "é = 1\n", "(a)\n", "(a).b = 1\n",
	}
	insertions := append([]string{"else:\n    c\n", "finally:\n    c\n", "    c\n", "\t\tc\n", "\telse:\n\t\tc\n", "@d\n", "\\\n", "'''", "(", ":", " ", "#", "\r\n", ""}, statements...)
	random := rand.New(rand.NewPCG(1, 2))
	shared := 0
	for range 20_000 {
		var source strings.Builder
		for range 1 + random.IntN(6) {
			source.WriteString(statements[random.IntN(len(statements))])
		}
		earlier := parse(t, source.String())
		start := random.IntN(source.Len() + 1)
		if random.IntN(2) == 0 {
			start = strings.LastIndexByte(earlier.Source[:start], '\n') + 1
		}
		end := min(start+random.IntN(2)*random.IntN(12), source.Len())
		edited := earlier.Source[:start] + insertions[random.IntN(len(insertions))] + earlier.Source[end:]

		want, wantErr := syntax.Parse(t.Context(), edited, syntax.Limits{})
		got, err := syntax.Reparse(t.Context(), edited, syntax.Limits{}, earlier)
		require.Equal(t, wantErr, err, "%q to %q", earlier.Source, edited)
		if err != nil {
			continue
		}
		require.Equal(t, want.Body, got.Body, "%q to %q", earlier.Source, edited)
		require.True(t, slices.Equal(want.Comments, got.Comments), "%q to %q", earlier.Source, edited)
		if len(got.Body) > 0 && slices.Contains(earlier.Body, got.Body[0]) {
			shared++
		}
	}
	assert.Greater(t, shared, 2000)
}
