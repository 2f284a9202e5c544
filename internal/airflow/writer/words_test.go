package writer

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
)

func TestWordSearchFindsWhatWordsOfDoes(t *testing.T) {
	pieces := []string{`f(LAKE_2, "LAKE", éLAKE)  # STEPS`, `f"{BUCKET}/x"`, "aaa + aa", "", "step"}
	var edits []splice.Edit
	for _, code := range pieces {
		edits = append(edits, splice.Insert(0, code))
	}
	asked := []string{"LAKE", "LAKE_2", "éLAKE", "STEPS", "BUCKET", "a", "aa", "step", "tep", "", "aaa + aa"}
	for _, earlier := range []int{0, maxSearches} {
		for _, word := range asked {
			search := newWordSearch(edits)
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

func TestWordsOfPassesOverText(t *testing.T) {
	for code, want := range map[string][]string{
		`a"b"c`:                  {"a", "c"},
		`a("b\"c", d) # e`:       {"a", "d"},
		`a("b\\", c, "d")`:       {"a", "c"},
		`a("""b\"""c""", d)`:     {"a", "d"},
		`a(rf'{b}', "c", "d\" e`: {"a", "rf", "b", "d", "e"},
	} {
		assert.ElementsMatch(t, want, slices.Collect(maps.Keys(wordsOf(code))), code)
	}
}
