package prefilter

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRequired(t *testing.T) {
	for expr, want := range map[string][]string{
		`^fs\.s3n?\.(.*)$`: {"fs.s3"},
		`[.-]dirs?$`:       {"dir"},
		`\w+(=|://)`:       {"://", "="},
		`[#;]|&&`:          {"#", "&&", ";"},
		`(?i)bucket`:       nil,
		`a|b*`:             nil,
		`[^a]`:             nil,
		`\x{FFFD}`:         nil,
	} {
		tree, err := syntax.Parse(expr, syntax.Perl)
		require.NoError(t, err)
		assert.Equal(t, want, required(tree), expr)
	}
}

func TestAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int, parts ...string) string {
		var text strings.Builder
		for range random.IntN(most + 1) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		return text.String()
	}
	for range 5000 {
		expr := some(8, "a", "b", "ab", "k", "é", `\x{FFFD}`, ".", "[ab]", "[^a]", "[Kk]", `\s`, "(", ")", "(?i)", "|", "*", "+", "?", "{0,2}", "^", "$")
		full, err := regexp.Compile(expr)
		if err != nil {
			continue
		}
		r := MustCompile(expr)
		for range 30 {
			text := some(5, "a", "b", "A", "k", "\u212a", "é", " ", "\xff")
			require.True(t, r.mayMatch(text) || !full.MatchString(text), "%q in %q", expr, text)
		}
	}
}
