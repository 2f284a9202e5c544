// Package leftover finds what a conversion leaves behind: the tasks that still
// reach the source's platform, the AWS services and the locations on S3 that are
// still used, and the pulls that could not follow their tasks.
//
// Each check is the Validate of a template, so it sees the end of a whole chain.
package leftover

import (
	"iter"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/usage"
	"github.com/dagmorph/dagmorph/transform"
)

// A clue is a use, with the part of a task or a DAG in which it was found.
type clue struct {
	dag.Use
	in string // an argument's name, or "" for the class
}

// cluesOf yields the uses of the code in a task of g, or in the header's attributes.
// The source, whose header holds them, may be an earlier graph.
func cluesOf(source *dag.Graph, n dag.Node) iter.Seq[clue] {
	return func(yield func(clue) bool) {
		for _, use := range usage.OfClass(source, n.Class) {
			if !yield(clue{use, ""}) {
				return
			}
		}
		for _, e := range n.Attrs {
			for _, use := range usesOf(source, n, e) {
				if !yield(clue{use, e.Key}) {
					return
				}
			}
		}
	}
}

func usesOf(source *dag.Graph, n dag.Node, argument dag.Entry) []dag.Use {
	if usage.IsProse(argument.Key) || argument.Key == "default_args" { // the tasks have those
		return nil
	}
	uses := usage.Of(source, argument.Value)
	switch argument.Key {
	case "bash_command", "command", "cmds", "arguments":
		for _, use := range usage.InScript(script(argument.Value)) {
			use.Pos = n.Pos
			uses = append(uses[:len(uses):len(uses)], use)
		}
	}
	return uses
}

// script returns the text of a command, which may lie in a file or be a list of words.
func script(v dag.Value) string {
	if _, content, isFile := text.TemplateFile(v); isFile {
		v = content
	}
	words, isList := v.(dag.List)
	if !isList {
		return text.Of(v).Known
	}
	var line string
	for _, word := range words {
		line += text.Of(word).Known + " "
	}
	return line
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
