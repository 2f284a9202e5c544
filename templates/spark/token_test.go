package spark

import (
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

func TestTokensFollowTheirGrammar(t *testing.T) {
	grammar := regexp.MustCompile(`[\w` + text.Hole + `]+://[^\s,;'"]*|[^\s=:,;&'"\\(){}\[\]/]*/[^\s,;'"\\)}\]]*|[^\s=:,;&'"\\(){}\[\]]+`)
	parts := []string{"s3", "A_", "://", "://", "é", "\xff", text.Hole}
	for _, c := range " \t\r\n\f\v=:,;&'\"\\(){}[]/-." {
		parts = append(parts, string(c))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		known := ""
		for range random.IntN(9) {
			known += parts[random.IntN(len(parts))]
		}
		var want []token
		for _, at := range grammar.FindAllStringIndex(known, -1) {
			want = append(want, token{at[0], at[1]})
		}
		require.Equal(t, want, tokensOf(known), "%q", known)
	}
}
