package compare

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/target"
)

// This file finds what the lift takes from a request for Dataproc as it was meant, and Dataproc does not.

// reusedID returns a facet if a task gives its job the id of another job, or of another run.
// Dataproc then refuses the later job, and the operator takes the first batch for a later one.
func (r *jobReader) reusedID(n dag.Node) (fs facets) {
	written := cmp.Or(n.Attrs.Get("batch_id"), target.At(n.Attrs, "job", "reference", "job_id"))
	if written == nil || written == (dag.Null{}) || target.IsEmpty(written) || r.isDeleted(written) {
		return nil
	}
	id := dag.Join(text.ParamsOf(r.graph, n).Resolve(written))
	changes := changesOf(id)
	add := func(name string) {
		fs.add("setting-differs", name, dag.Join(id, dag.String(", which Dataproc runs once")), mayVanish|mayChange)
	}
	switch {
	case changes&byRun != 0:
	case changes&byDay == 0:
		add("one id for all runs")
	case r.runsWithinDay():
		add("one id for all runs of a day")
	}
	if r.ids[id.String()] && changes&byTask == 0 {
		add("the id of another job")
	}
	r.ids[id.String()] = true
	return fs
}

func (r *jobReader) isDeleted(id dag.Value) bool {
	for c, class := range r.graph.Classes() {
		deletes := func(i dag.Index) bool { return dag.Equal(r.graph.Node(i).Attrs.Get("batch_id"), id) }
		if class.Is(deleteBatch) && slices.ContainsFunc(r.graph.OfClass(c), deletes) {
			return true
		}
	}
	return false
}

// A change is a set of things with which an id may change.
type change uint8

const (
	byDay change = 1 << iota
	byRun
	byTask
)

func changesOf(id dag.Value) (changes change) {
	for _, part := range text.Of(id).Holes() {
		if code, _ := part.(dag.Expr); code.Lang != model.Jinja {
			return byRun | byTask
		}
	}
	for use := range templating.Uses(id) {
		switch name, last := use.Path[0], cmp.Or(use.Method, use.Path[len(use.Path)-1]); {
		case name == "task" || last == "task_id":
			changes |= byTask
		case name == "dag", name == "params", name == "var", last == "dag_id":
		case name == "ds", name == "ds_nodash", last == "ds_add", last == "ds_format":
			changes |= byDay
		case name == "macros", name == "ti", name == "task_instance", name == "task_instance_key_str":
			changes |= byRun | byTask
		default:
			changes |= byRun
		}
	}
	return changes
}

const deleteBatch = "airflow.providers.google.cloud.operators.dataproc.DataprocDeleteBatchOperator"

// nonText returns a facet if an argument or a property of a request is a number or a
// boolean, on which Google's client fails.
func (r *jobReader) nonText(n dag.Node) (fs facets) {
	native, _ := model.RendersNatively(r.graph.Header(), n)
	params := text.ParamsOf(r.graph, n)
	isNoText := func(v dag.Value) bool { return isNumberOrBool(v) || native && spellsNumberOrBool(params.Resolve(v)) }
	for part := range dag.Walk(dag.List{n.Attrs.Get("job"), n.Attrs.Get("batch")}) {
		fields, _ := part.(dag.Dict)
		values, _ := model.Items(fields.Get("args"))
		properties, _ := fields.Get("properties").(dag.Dict)
		for _, e := range properties {
			values = append(slices.Clip(values), e.Value)
		}
		if slices.ContainsFunc(values, isNoText) {
			fs.add("property-differs", "an argument or a property that is no text", dag.String("the operator fails on it"), mayVanish|quietly)
			break
		}
	}
	return fs
}

func isNumberOrBool(v dag.Value) bool {
	switch v.(type) {
	case dag.Int, dag.Float, dag.Bool:
		return true
	}
	return false
}

var dateInDigits = regexp.MustCompile(`^\{\{\s*\w*ds_nodash\s*\}\}$`)

// spellsNumberOrBool reports whether native rendering is known to make one of a text.
func spellsNumberOrBool(v dag.Value) bool {
	if known, isKnown := v.(dag.String); isKnown {
		rendered, _ := text.Literal(known)
		return isNumberOrBool(rendered)
	}
	return dateInDigits.MatchString(text.Show(v))
}

// twoPrograms returns a facet if a request has a main jar and a main class. They are one field to Google's client.
func twoPrograms(n dag.Node) (fs facets) {
	for part := range dag.Walk(dag.List{n.Attrs.Get("job"), n.Attrs.Get("batch")}) {
		fields, _ := part.(dag.Dict)
		given := dag.Node{Attrs: fields}
		if model.Argument(given, "main_jar_file_uri") != nil && model.Argument(given, "main_class") != nil {
			fs.add("program-differs", "both main_jar_file_uri and main_class", dag.String("Dataproc gets only one; name the jar in jar_file_uris"), mayVanish|quietly)
		}
	}
	return fs
}
