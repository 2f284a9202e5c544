package leftover

import (
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/transform"
)

// A Cutover is what the jobs of a converted DAG leave to do outside its file.
type Cutover struct {
	Moves    []Move
	Programs []Program
	// NewPlace returns where the jobs now have the location in a store that starts a text, or
	// false if they still know it by that name.
	NewPlace func(url dag.Value) (Move, bool)
	// OnAWS and HasGlue say what the jobs' code can still count on.
	OnAWS, HasGlue bool
}

// CutoverOf returns that of a result, or nil if no platform has taken its jobs.
func CutoverOf(r *transform.Result) *Cutover {
	for _, record := range r.Records {
		if cutover, ok := record.(*Cutover); ok {
			return cutover
		}
	}
	return nil
}

// A Program is a file of code or settings that a task runs or reads.
type Program struct {
	Task string
	Path string // as much of its end as is known
}

// A Move is an object or a folder in a store, with its new place. Neither has a final slash.
type Move struct{ From, To string }

// NeedsCopy reports whether more than the scheme's spelling changes, as it does from s3 to s3a.
func (m Move) NeedsCopy() bool {
	from, oldScheme := store.Of(m.From)
	to, newScheme := store.Of(m.To)
	return from != to || m.From[oldScheme:] != m.To[newScheme:]
}

// A Copy is a move, with the DAGs that need it.
type Copy struct {
	From string   `json:"from"`
	To   string   `json:"to"`
	DAGs []string `json:"dags"`
}

// Copies returns the moves of some DAGs, given by id, in order. It leaves out each
// that the copy of a folder above it takes care of.
func Copies(movesByDAG map[string][]Move) []Copy {
	listed := map[Move]bool{}
	for _, moves := range movesByDAG {
		for _, m := range moves {
			listed[m] = m.NeedsCopy()
		}
	}
	users := map[Move][]string{}
	for _, id := range slices.Sorted(maps.Keys(movesByDAG)) {
		for _, m := range movesByDAG[id] {
			if listed[m] {
				top := m.outermost(listed)
				users[top] = append(users[top], id)
			}
		}
	}
	copies := []Copy{}
	for m, ids := range users {
		copies = append(copies, Copy{m.From, m.To, slices.Compact(ids)})
	}
	slices.SortFunc(copies, func(a, b Copy) int { return strings.Compare(a.From+"\x00"+a.To, b.From+"\x00"+b.To) })
	return copies
}

// outermost returns the highest of the listed moves that does m's work, which may be m.
func (m Move) outermost(listed map[Move]bool) Move {
	for i := range len(m.From) {
		if m.From[i] != '/' {
			continue
		}
		folder, isBelow := strings.CutSuffix(m.To, m.From[i:])
		if above := (Move{m.From[:i], folder}); isBelow && listed[above] {
			return above
		}
	}
	return m
}
