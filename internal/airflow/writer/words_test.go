package writer

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWordSearchFindsWhatWordsOfDoes(t *testing.T) {
	pieces := []string{`f(LAKE_2, "LAKE", éLAKE)  # STEPS`, `f"{BUCKET}/x"`, "aaa + aa", "", "step"}
	asked := []string{"LAKE", "LAKE_2", "éLAKE", "STEPS", "BUCKET", "a", "aa", "step", "tep"}
	for _, earlier := range []int{0, maxSearches} {
		for _, word := range asked {
			search := wordSearch{unread: append([]string(nil), pieces...)}
			for i := range earlier {
				assert.False(t, search.finds("absent"+strconv.Itoa(i)))
			}
			want := false
			for _, code := range pieces {
				want = want || wordsOf(code)[word]
			}
			assert.Equal(t, want, search.finds(word), word)
			assert.Equal(t, want, search.finds(word), "%s, again", word)
		}
	}
}
