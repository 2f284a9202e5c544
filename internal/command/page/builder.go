package page

import (
	"encoding/json"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/command/excerpt"
)

// A builder collects the data of a page. Whatever several DAGs, passes or targets
// share is there once, and is named by its place in a list.
type builder struct {
	data    data
	trial   bool
	secrets excerpt.Secrets

	pictures, pairings, values map[string]int
	texts                      map[*excerpt.File]int
	listings                   map[[2]*excerpt.File]int
}

// data is what the page's script knows.
type data struct {
	Pictures []json.RawMessage `json:"pictures,omitempty"`
	Pairings []json.RawMessage `json:"pairings,omitempty"` // each a list of pieces
	Values   []string          `json:"values"`
	Texts    []text            `json:"texts"`
	Listings []listing         `json:"listings"`
}

// A text is a file without its secrets.
type text struct {
	Path  string `json:"path"`
	Lines []int  `json:"lines"` // among the values
}

// A listing sets a text beside what was written for it.
type listing struct {
	Texts   [2]int           `json:"texts"`
	Changes []excerpt.Change `json:"changes"`
}

func newBuilder() *builder {
	return &builder{
		pictures: map[string]int{}, pairings: map[string]int{}, values: map[string]int{},
		texts: map[*excerpt.File]int{}, listings: map[[2]*excerpt.File]int{},
	}
}

// gatherSecrets goes through all that is to be shown, before any of it is.
func (b *builder) gatherSecrets(views []View) {
	graphs, files := map[*dag.Graph]bool{}, map[*excerpt.File]bool{}
	for _, v := range views {
		for _, e := range v.Entries {
			if e.Result != nil {
				graphs[e.Result.Source] = true
			}
			for _, side := range []Side{e.Before, e.After} {
				graphs[side.Graph] = true
				for _, f := range side.Files {
					files[f] = true
				}
			}
		}
	}
	delete(graphs, nil)
	for g := range graphs {
		b.secrets.AddGraph(g)
	}
	for f := range files {
		b.secrets.AddFile(f)
	}
}

// intern returns the place in a list of the item for a key, which it makes if the key is new.
func intern[K comparable, V any](places map[K]int, list *[]V, key K, item func() V) int {
	place, known := places[key]
	if !known {
		place = len(*list)
		places[key] = place
		*list = append(*list, item())
	}
	return place
}

func (b *builder) value(s string) int {
	return intern(b.values, &b.data.Values, s, func() string { return s })
}

func (b *builder) picture(p picture) int {
	return internJSON(b.pictures, &b.data.Pictures, p)
}

func (b *builder) pairing(pieces []piece) int {
	return internJSON(b.pairings, &b.data.Pairings, pieces)
}

func internJSON(places map[string]int, list *[]json.RawMessage, item any) int {
	encoded, _ := json.Marshal(item) // it holds only text and finite numbers
	return intern(places, list, string(encoded), func() json.RawMessage { return encoded })
}

func (b *builder) text(f *excerpt.File) int {
	return intern(b.texts, &b.data.Texts, f, func() text {
		t := text{f.Path, []int{}}
		for _, line := range b.secrets.Lines(f) {
			t.Lines = append(t.Lines, b.value(line))
		}
		return t
	})
}

func (b *builder) listing(before, after *excerpt.File) int {
	return intern(b.listings, &b.data.Listings, [2]*excerpt.File{before, after}, func() listing {
		return listing{[2]int{b.text(before), b.text(after)}, excerpt.Changes(before, after)}
	})
}
