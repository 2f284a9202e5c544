package reader

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// A Relic is something that the file does while it loads, and that fails or has no effect in a later Airflow.
type Relic struct {
	What  string
	Pos   dag.Pos
	Since int // the major version
}

// Relic returns the first that concerns a major version of Airflow, or nil.
func (r *Result) Relic(major int) *Relic {
	for i := range r.relics {
		if r.relics[i].Since <= major {
			return &r.relics[i]
		}
	}
	return nil
}

// noteRelic records one at the place being evaluated, unless an earlier one concerns the same versions.
func (r *reader) noteRelic(since int, what string) {
	if !slices.ContainsFunc(r.relics, func(earlier Relic) bool { return earlier.Since <= since }) {
		r.relics = append(r.relics, Relic{what, r.here(), since})
	}
}

// noteTagsRead notes a use of a DAG's tags that may need a list, since Airflow 3 has a set.
func (r *reader) noteTagsRead() {
	pos := r.t.Pos()
	isSearched := pos.Module != nil && strings.HasSuffix(pos.Module.File.Source[:pos.Offset], " in ")
	if !isSearched {
		r.noteRelic(3, "the list of a DAG's tags")
	}
}
