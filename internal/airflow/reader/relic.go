package reader

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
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

// noteTagsRead notes a use of a DAG's tags, unless the statement shows that a set would do.
func (r *reader) noteTagsRead() {
	pos := r.t.Pos()
	isRead := func(e syntax.Expr) bool { return e.Extent() == syntax.Span{Start: pos.Offset, End: pos.End} }
	takesSet := false
	if stmt, _ := r.t.Statement(); stmt != nil {
		syntax.Inspect(stmt, func(n syntax.Node) bool {
			r.t.Spend(1)
			takesSet = takesSet || slices.ContainsFunc(unorderedOperands(n), isRead)
			return !takesSet && n.Extent().Start <= pos.Offset && pos.End <= n.Extent().End
		})
	}
	if !takesSet {
		r.noteRelic(3, tagsRelic)
	}
}

// unorderedOperands returns the operands of a node for which a set does as well as a list.
func unorderedOperands(n syntax.Node) []syntax.Expr {
	switch n := n.(type) {
	case *syntax.If:
		return tested(n.Cond)
	case *syntax.Assert:
		return tested(n.Cond)
	case *syntax.Unary:
		return tested(n.X)
	case *syntax.Compare:
		if strings.HasSuffix(n.Ops[0], "in") {
			return n.Rights[:1]
		}
	case *syntax.Call:
		if name, ok := n.Func.(*syntax.Name); ok && slices.Contains([]string{"len", "sorted", "set", "bool", "print"}, name.ID) {
			return n.Args
		}
	case *syntax.Keyword:
		if n.Name == "tags" {
			return collected(n.Value)
		}
	case *syntax.Assign:
		if target, ok := n.Targets[0].(*syntax.Attribute); ok && target.Name == "tags" {
			return collected(n.Value)
		}
	}
	return nil
}

// tested returns the expressions whose truth is all that a condition takes from them.
func tested(condition syntax.Expr) []syntax.Expr {
	if several, ok := condition.(*syntax.BoolOp); ok {
		return several.Values
	}
	return []syntax.Expr{condition}
}

// collected returns the collections whose items e takes, as in [*a, "b"] or list(a) + ["b"].
func collected(e syntax.Expr) (sources []syntax.Expr) {
	syntax.Inspect(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Starred:
			sources = append(sources, n.X)
		case *syntax.Call:
			if syntax.LastName(n.Func) == "list" {
				sources = append(sources, n.Args...)
			}
		}
		return true
	})
	return append(sources, e)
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
