package usage

import (
	"iter"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/store"
)

// Locations yields each location in a store that a text names, without its scheme.
func Locations(text string) iter.Seq2[store.Store, string] {
	const longest = 2048 // above the length of a bucket and a key together
	return func(yield func(store.Store, string) bool) {
		for _, m := range store.Find(text) {
			location := text[m.Path:min(len(text), m.Path+longest)]
			if end := strings.IndexAny(location, " \t\n,;'\"`)]|&?{"); end >= 0 {
				location = location[:end]
			}
			if m.Store == store.S3 { // its URLs may start with a password
				location = location[strings.LastIndexByte(location, '@')+1:]
			}
			if !yield(m.Store, location) {
				return
			}
		}
	}
}

// StoreOf returns the store of a use that is a location. Such a use has the store for
// its kind, and the URL without its scheme for its name.
func StoreOf(use dag.Use) (_ store.Store, isLocation bool) {
	s := store.Store(use.Kind)
	return s, slices.Contains(store.All(), s)
}
