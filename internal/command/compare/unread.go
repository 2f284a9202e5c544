package compare

import (
	"context"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
)

// This file decides what follows if a task cannot be read in full. That is a difference,
// unless the task is written alike on both sides.

// unread returns the difference for something that cannot be read.
func unread(side int, cause dag.Diagnostic) Finding {
	f := Finding{Diagnostic: cause}
	f.Severity = dag.Error
	f.Message = "this cannot be compared: " + cause.Message
	f.Places[side] = &Place{Pos: cause.Pos, Task: cause.Node}
	return f
}

// sortFindings keeps those of the lift which say that it has not seen all that a task does.
func (w *workflow) sortFindings(found dag.Diagnostics, lifted *dag.Graph) {
	for _, d := range found {
		task, _ := lifted.Lookup(d.Node)
		_, createsCluster := queue.TaskOf(task).(queue.Create)
		isAboutMachines := d.Code == "emr-not-carried" || d.Code == "source-not-carried" && createsCluster
		mayHoldProperties := strings.Contains(d.Message, "known only later")
		switch {
		case d.Severity == dag.Note, slices.Contains(ofConversionOnly, d.Code):
		case isAboutMachines && !mayHoldProperties:
			w.ofMachines = append(w.ofMachines, d)
		case slices.Contains(smallDoubts, d.Code):
			w.uncompared = append(w.uncompared, d)
		default:
			w.unread = append(w.unread, d)
		}
	}
}

var (
	// These are about a new place for the work, or about a task that is compared as it is written.
	ofConversionOnly = []string{
		"files-left-behind", "emr-cluster-fixed", "emr-shell-step", "emr-action-assumed", "s3-key-assumed",
		"s3-sensor-kept", "emr-cluster-id-used", "emr-callback-lost",
	}
	// The remedies of these would help only a conversion.
	withoutRemedy = []string{"source-not-carried", "emr-operator-unsupported"}
	// These leave no doubt about what runs, or when.
	smallDoubts = []string{"source-deletion-dropped", "emr-shell-words", "emr-timeout-lost"}
)

// reportUnread reports what is not compared, and returns whether all work is known.
func (m *match) reportUnread() (isRead bool) {
	isRead = true
	for side, w := range m.sides {
		uncompared, unknown := slices.Concat(w.ofMachines, w.uncompared), w.unread
		if !m.changesPlatform() { // then they mean the same on both sides, and a change of them counts
			changed := slices.DeleteFunc(slices.Clone(w.ofMachines), func(d dag.Diagnostic) bool { return m.hasCopy(side, d.Node) })
			uncompared = w.uncompared
			unknown = slices.Concat(changed, w.unread)
		}
		for _, d := range slices.DeleteFunc(slices.Clone(uncompared), m.isAboutUnchangedTask) {
			var places both[*Place]
			places[side] = &Place{Pos: d.Pos, Task: d.Node}
			m.add(dag.Notef(dag.Pos{}, "not-compared", "check this yourself, since a conversion would say: %s", d.Message), places)
		}
		for _, d := range slices.DeleteFunc(slices.Clone(unknown), m.isAboutUnchangedTask) {
			if slices.Contains(withoutRemedy, d.Code) {
				d.Remedy = "Check this task yourself."
			}
			f := unread(side, d)
			m.add(f.Diagnostic, f.Places)
			isRead = false
		}
	}
	return isRead
}

// isAboutUnchangedTask reports whether a finding concerns a task that both sides write alike,
// that has its part in the runs, and that cannot have lost its cluster.
func (m *match) isAboutUnchangedTask(d dag.Diagnostic) bool {
	var fs both[[]facet]
	var spell both[speller]
	for side, w := range m.sides {
		i, exists := w.graph.Index(d.Node)
		if !exists || len(w.byTask[i]) == 0 {
			return false
		}
		n := w.graph.Node(i)
		if w.byTask[i][0].job == nil && w.createsClusterFor(n) {
			return false
		}
		fs[side] = w.taskFacets(n)
		spell[side] = speller{workflow: w, node: n}
	}
	found, moves := m.mismatches(fs, spell)
	return len(found) == 0 && !slices.ContainsFunc(moves, move.goesElsewhere)
}

// hasCopy reports whether the other side has a task that is written like one of a side, under any id.
func (m *match) hasCopy(side int, id string) bool {
	n, exists := m.sides[side].graph.Lookup(id)
	if !exists {
		return false
	}
	all := func(facet) bool { return true }
	signature := func(w *workflow, n dag.Node) string {
		return m.signature(w, &work{Node: n, facets: w.taskFacets(n)}, all)
	}
	own, other := signature(m.sides[side], n), m.sides[1-side]
	for _, candidate := range other.graph.Nodes() {
		if candidate.Class.Name() == n.Class.Name() && signature(other, candidate) == own {
			return true
		}
	}
	return false
}

// createsClusterFor reports whether a lifted task creates a cluster on the platform of n.
func (w *workflow) createsClusterFor(n dag.Node) bool {
	for _, s := range w.sources {
		if s.OwnsTask(n) && w.createsOn[s.Title] {
			return true
		}
	}
	return false
}

// asWritten returns the comparison of the two with no task taken for a platform's, if
// that finds them the same. So a DAG that has not changed passes, even if its jobs cannot be read.
func (m *match) asWritten(ctx context.Context) *match {
	old, now := m.sides[before], m.sides[after]
	if old.written.Len() != now.written.Len() || m.config.newID(old.id()) != now.id() || m.changesPlatform() {
		return nil
	}
	for _, n := range old.written.Nodes() {
		if _, kept := now.written.Index(n.ID); !kept { // other DAGs know a task by its id
			return nil
		}
	}
	plain := newMatch(both[*workflow]{unlifted(before, old.file, old.written), unlifted(after, now.file, now.written)}, config{}, newStorage(nil))
	plain.pair()
	plain.compare(ctx)
	if plain.differs() {
		return nil
	}
	return plain
}
