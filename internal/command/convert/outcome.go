package convert

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// This file tells the outcome of a conversion DAG by DAG, where the rest goes by files.

// A rewrite is what is kept of one DAG's way through the template, for a page or a trial.
type rewrite struct {
	source, target *dag.Graph // the target is nil if the template has failed
	diagnostics    dag.Diagnostics
	verdict        flow.Verdict
	isChanged      bool
	result         *transform.Result // only for a page, since it holds every pass
}

func (c *conversion) record(f *File, result *transform.Result) {
	if !c.isTrial && !c.hasPage {
		return
	}
	r := rewrite{source: result.Source, target: result.Graph, diagnostics: result.Diagnostics, verdict: result.Verdict, isChanged: c.changes(result)}
	if r.target == nil && !isBroken(result) {
		r.verdict = ""
	}
	if c.hasPage {
		r.result = result
	}
	f.rewrites = append(f.rewrites, r)
}

// An Outcome is what became of one DAG, or of a file in which none was read.
type Outcome struct {
	File   *File
	Source *dag.Graph // or nil
	// SubDAGs holds those that it runs, at any depth. They have no outcomes of their own.
	SubDAGs []*dag.Graph
	Status  Status
	// Diagnostics holds its own findings, and those about its file as a whole.
	Diagnostics dag.Diagnostics
	// Inherited holds the errors of the first other DAG of its file that has any, if it is refused only for such.
	Inherited dag.Diagnostics

	culprit *Outcome // that other DAG
	rewrite rewrite
}

func (o *Outcome) addSubDAG(r rewrite) {
	o.SubDAGs = append(o.SubDAGs, r.source)
	o.rewrite.isChanged = o.rewrite.isChanged || r.isChanged
	if o.rewrite.verdict != "" && r.verdict != "" {
		o.rewrite.verdict = o.rewrite.verdict.And(r.verdict)
	}
}

// Graphs returns its source and those of its SubDAGs, or nil if it was not read.
func (o Outcome) Graphs() []*dag.Graph {
	if o.Source == nil {
		return nil
	}
	return append([]*dag.Graph{o.Source}, o.SubDAGs...)
}

// IsSupport reports whether the file neither makes a DAG nor looks as if it did.
func (o Outcome) IsSupport() bool { return !o.File.isDAGFile }

// Warns reports whether there is an output, and a warning about it.
func (o Outcome) Warns() bool { return o.Status != Refused && o.Diagnostics.Has(dag.Warning) }

// outcomesOf lists the DAGs and the unread DAG files, and then each other file
// about which there is something to say.
func outcomesOf(files []*File) []Outcome {
	var dags, support []Outcome
	for _, f := range files {
		whole := Outcome{File: f, Status: f.Status, Diagnostics: f.Diagnostics}
		switch {
		case len(f.rewrites) > 0:
			dags = append(dags, f.outcomes()...)
		case f.isDAGFile:
			dags = append(dags, whole)
		case f.Status != Unchanged || len(f.Diagnostics) > 0:
			support = append(support, whole)
		}
	}
	return append(dags, support...)
}

// roots returns, for the place of each of a file's DAGs, that of the outermost one that runs it.
func (f *File) roots() []int {
	parents := map[string]int{}
	for i, r := range f.rewrites {
		for _, n := range r.source.Nodes() {
			if id, ok := model.SubDAGOf(n); ok {
				parents[id] = i
			}
		}
	}
	roots := make([]int, len(f.rewrites))
	for i := range roots {
		roots[i] = i
		for range len(parents) { // no chain is longer
			parent, isNested := parents[f.rewrites[roots[i]].source.Header().Name]
			if !isNested {
				break
			}
			roots[i] = parent
		}
	}
	return roots
}

// outcomes deals a file's findings to its DAGs.
func (f *File) outcomes() []Outcome {
	var outcomes []Outcome
	var everyone []int
	roots, places := f.roots(), map[int]int{}
	for at, r := range f.rewrites {
		if roots[at] == at {
			places[at] = len(outcomes)
			everyone = append(everyone, len(outcomes))
			outcomes = append(outcomes, Outcome{File: f, Source: r.source, Status: f.Status, rewrite: r})
		}
	}
	byFinding, byTask := map[dag.Diagnostic][]int{}, map[string][]int{}
	for at, r := range f.rewrites {
		i := places[roots[at]]
		if roots[at] != at {
			outcomes[i].addSubDAG(r)
		}
		for _, d := range r.diagnostics {
			d.Pos.File = cmp.Or(d.Pos.File, f.source.pos().File)
			byFinding[d] = append(byFinding[d], i)
		}
		for _, g := range []*dag.Graph{r.source, cmp.Or(r.target, r.source)} {
			for _, n := range g.Nodes() {
				byTask[n.ID] = append(byTask[n.ID], i)
			}
		}
	}
	for _, d := range f.Diagnostics {
		owners := byFinding[d]
		if owners == nil {
			owners = byTask[d.Node]
		}
		if owners == nil {
			owners = everyone
		}
		for _, i := range slices.Compact(slices.Sorted(slices.Values(owners))) {
			outcomes[i].Diagnostics = append(outcomes[i].Diagnostics, d)
		}
	}
	hasOwnChange := slices.ContainsFunc(f.rewrites, func(r rewrite) bool { return r.isChanged })
	culprit := slices.IndexFunc(outcomes, func(o Outcome) bool { return o.Diagnostics.Has(dag.Error) })
	var errors dag.Diagnostics
	if culprit >= 0 {
		errors = slices.DeleteFunc(slices.Clone(outcomes[culprit].Diagnostics), func(d dag.Diagnostic) bool { return d.Severity != dag.Error })
	}
	for i := range outcomes {
		switch o := &outcomes[i]; {
		case f.Status == Refused && !o.Diagnostics.Has(dag.Error):
			o.culprit, o.Inherited = &outcomes[culprit], errors
		case f.Status == Partial && !slices.ContainsFunc(o.Diagnostics, isPartial):
			o.Status = Converted
		case f.Status == Converted && hasOwnChange && !o.rewrite.isChanged && !refersToOtherDAGs(o.Source):
			o.Status = Unchanged
		}
	}
	return outcomes
}
