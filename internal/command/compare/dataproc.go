package compare

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/target"
)

// This file finds what the lift takes from a request for Dataproc as it was meant, and Dataproc does not.

// fixedID returns a facet if a task gives its job the same id in each run. Dataproc then
// refuses a later job, and the operator takes the first batch for a later one.
func (r *jobReader) fixedID(n dag.Node) (fs facets) {
	id, isFixed := cmp.Or(n.Attrs.Get("batch_id"), target.At(n.Attrs, "job", "reference", "job_id")).(dag.String)
	if !isFixed || id == "" {
		return nil
	}
	for _, other := range r.graph.Nodes() {
		if other.Class.Is(deleteBatch) && other.Attrs.Get("batch_id") == id {
			return nil
		}
	}
	fs.add("setting-differs", "one id for all runs", id+", which Dataproc runs once", mayVanish|mayChange)
	return fs
}

const deleteBatch = "airflow.providers.google.cloud.operators.dataproc.DataprocDeleteBatchOperator"

// nonText returns a facet if an argument or a property of a request is a number or a
// boolean, on which Google's client fails.
func nonText(n dag.Node) (fs facets) {
	for part := range dag.Walk(dag.List{n.Attrs.Get("job"), n.Attrs.Get("batch")}) {
		fields, _ := part.(dag.Dict)
		values, _ := model.Items(fields.Get("args"))
		properties, _ := fields.Get("properties").(dag.Dict)
		for _, e := range properties {
			values = append(slices.Clip(values), e.Value)
		}
		if slices.ContainsFunc(values, isNumberOrBool) {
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
