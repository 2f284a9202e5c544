package reader

import (
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// This file settles the conditions that the user has given a truth.

// assumedAt returns the line of a condition for which the options hold a truth, if there is one.
func (r *reader) assumedAt(condition eval.Pos) (at dag.Pos, ok bool) {
	if len(r.Options.Assume) == 0 {
		return at, false
	}
	// The condition may open with a bracket on the line of its keyword.
	file := condition.Module.File
	start := len(strings.TrimRight(file.Source[:condition.Offset], " \t\n("))
	if !strings.Contains(file.Source[start:condition.Offset], "(") {
		start = condition.Offset
	}
	first, _ := file.Position(start)
	last, _ := file.Position(condition.End)
	at.File = r.fileName(condition.Module.Path)
	for at.Line = first; at.Line <= last; at.Line++ {
		if _, ok := r.Options.Assume[at]; ok {
			return at, true
		}
	}
	return at, false
}

// Settles returns the truth that the user has given a condition.
func (r *reader) Settles(condition eval.Pos) (truth, ok bool) {
	at, ok := r.assumedAt(condition)
	if ok {
		r.met[at] = true
	}
	return r.Options.Assume[at], ok
}

// noteSettled records that the condition being evaluated was taken as the user gave it.
func (r *reader) noteSettled() {
	at, _ := r.assumedAt(r.t.Pos())
	truth := r.Options.Assume[at]
	r.t.Consult()
	r.settled[fmt.Sprintf("--assume %s:%d=%t", r.t.Pos().Module.Path, at.Line, truth)] = true
}

// strayAssumptions returns a warning for each line of the DAG file that has a truth, but no condition that was evaluated.
func (r *reader) strayAssumptions() (found dag.Diagnostics) {
	for at := range r.Options.Assume {
		if at.File == r.fileName(r.path) && !r.met[at] {
			found = append(found, dag.Warningf(at, "unused-assumption", "--assume names this line, but loading the file tests no condition there").
				WithRemedy("Give the line of the condition, or leave this --assume out."))
		}
	}
	return found
}
