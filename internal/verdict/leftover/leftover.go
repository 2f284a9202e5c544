// Package leftover finds what a conversion leaves behind: the tasks that still
// reach the source's platform, the AWS services and the locations on S3 that are
// still used, and the pulls that could not follow their tasks.
//
// Each check is the Validate of a template, so it sees the end of a whole chain.
package leftover

import (
	"iter"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform"
)

// A clue is a use, with the part of a task or a DAG in which it was found.
type clue struct {
	dag.Use
	in string // an argument's name, or "" for the class
}

// cluesOf collects uses, each with the name of the argument that holds it.
func cluesOf(uses iter.Seq2[dag.Use, string]) (clues []clue) {
	for use, in := range uses {
		clues = append(clues, clue{use, in})
	}
	return clues
}

// asNode returns the arguments of a DAG as those of a task without an id.
func asNode(g *dag.Graph) dag.Node { return dag.Node{Attrs: g.Header().Attrs, Pos: g.Header().Pos} }

// Kept is the code of the notes that tell which tasks stay on their platform on
// purpose. One without a task tells that of the whole DAG.
const Kept = "kept"

// keptTasks returns whether a note of r says that a task stays.
func keptTasks(r *transform.Result) func(id string) bool {
	kept := map[string]bool{}
	for _, d := range r.Diagnostics {
		if d.Code == Kept {
			kept[d.Node] = true
		}
	}
	return func(id string) bool { return kept[id] || kept[""] }
}

// replacedTasks returns, for each task of the source that a pass has rewritten,
// whether it has another class now.
func replacedTasks(r *transform.Result) map[string]bool {
	replaced := map[string]bool{}
	for _, pass := range r.Passes {
		for _, block := range pass.Certificate.Blocks {
			for _, m := range block.Source {
				if n, inSource := r.Source.Lookup(pass.Source.Node(m.Node).ID); inSource {
					now, _ := r.Graph.Lookup(n.ID)
					replaced[n.ID] = now.Class != n.Class
				}
			}
		}
	}
	return replaced
}

// loweredTasks returns the tasks that a platform has written in place of neutral ones.
func loweredTasks(r *transform.Result) map[string]bool {
	const neutral = "spark.Task"
	lowered := map[string]bool{}
	for _, pass := range r.Passes {
		for _, block := range pass.Certificate.Blocks {
			if !pass.Source.Node(block.Source[0].Node).Class.Is(neutral) {
				continue
			}
			for _, i := range block.Target {
				lowered[pass.Target.Node(i).ID] = true
			}
		}
	}
	return lowered
}
