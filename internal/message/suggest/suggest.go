// Package suggest finds the word that a user probably meant.
package suggest

import "strings"

// Closest returns the candidate that is nearest to word, if one is near enough
// to be a slip of the hand. Letter case and "-" for "_" count for nothing.
func Closest(word string, candidates []string) (best string, ok bool) {
	want := fold(word)
	least := 1 + (len(want)+1)/3
	for _, candidate := range candidates {
		have := fold(candidate)
		if max(len(have)-len(want), len(want)-len(have)) >= least {
			continue
		}
		if d := distance(want, have); d < least {
			best = candidate
			ok = true
			least = d
		}
	}
	return best, ok
}

// Remedy returns a sentence that names the closest candidate, or else all of them.
func Remedy(word string, candidates []string) string {
	if best, ok := Closest(word, candidates); ok {
		return `Did you mean "` + best + `"?`
	}
	if len(candidates) == 0 {
		return "Remove it."
	}
	return "Use one of: " + strings.Join(candidates, ", ") + "."
}

func fold(word string) []rune { return []rune(strings.ToLower(strings.ReplaceAll(word, "-", "_"))) }

// distance counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b, in time len(a) * len(b).
func distance(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			cost := last[j]
			if a[i] != b[j] {
				cost++
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				cost = min(cost, older[j-1]+1)
			}
			row[j+1] = min(cost, last[j+1]+1, row[j]+1)
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
