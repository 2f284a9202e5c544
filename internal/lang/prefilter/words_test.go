package prefilter

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWordsFindsEveryOccurrence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int) string {
		const alphabet = "abA!c\x00\xff" // some are equal modulo the width
		text := make([]byte, random.IntN(most+1))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	}
	for range 1000 {
		list := make([]string, random.IntN(100))
		for i := range list {
			list[i] = some(4)
		}
		text := some(12)
		want, got := map[[2]int]int{}, map[[2]int]int{}
		for at := range len(text) {
			for i, word := range list {
				if word != "" && strings.HasPrefix(text[at:], word) {
					want[[2]int{at, i}]++
				}
			}
		}
		words := NewWords(list)
		for at, i := range words.In(text) {
			got[[2]int{at, i}]++
		}
		require.Equal(t, want, got, "%q in %q", list, text)
		require.Equal(t, len(want) > 0, words.AnyIn(text))
	}
}
