package reader

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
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

// tagsRelic is the Relic of a file that needs a DAG's tags to be the list that it gave. Airflow 3 makes a set of that.
const tagsRelic = "the list of a DAG's tags"

// noteTagsRead notes a use of a DAG's tags, unless the code around it shows that a set would do.
func (r *reader) noteTagsRead() {
	pos := r.t.Pos()
	if pos.Module == nil {
		return
	}
	source := pos.Module.File.Source
	before := source[strings.LastIndexByte(source[:pos.Offset], '\n')+1 : pos.Offset]
	after := strings.TrimLeft(source[pos.End:], " ")
	precedes := func(text string) bool { return strings.HasSuffix(before, text) }
	isSearched := precedes(" in ") && !strings.Contains(before, "for ")
	isConsumed := slices.ContainsFunc([]string{"assert ", "if ", "not ", "len(", "sorted(", "set(", "tags=", "tags = [*", "tags = list("}, precedes)
	standsAlone := after == "" || strings.ContainsRune("),]:\n", rune(after[0])) || strings.HasPrefix(after, "and ")
	if !standsAlone || !isSearched && !isConsumed {
		r.noteRelic(3, tagsRelic)
	}
}

// checkTags notes a change to the list of the DAG's tags since it was given.
func (w *workflow) checkTags() {
	if tags, ok := w.args.get("tags").(*eval.List); ok && tags.Changed() > w.tagged {
		pos := w.r.t.Pos()
		w.r.t.MoveTo(w.pos)
		w.r.noteRelic(3, tagsRelic)
		w.r.t.MoveTo(pos)
	}
}
