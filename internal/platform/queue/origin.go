package queue

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/record"
)

// An Origin names the step of the source for which a job stands. It is the
// conversion's claim, which package validate checks.
type Origin struct {
	Task     string
	Position int
}

// WithOrigin returns the node of a job with its origin.
func WithOrigin(n dag.Node, o Origin) dag.Node {
	n.Attrs = n.Attrs.With(model.Origin, record.Encode(o))
	return n
}

// OriginOf returns the origin of a job's node, if it has one.
func OriginOf(n dag.Node) (Origin, bool) {
	o := record.Decode[Origin](n.Attrs.Get(model.Origin))
	return o, o.Task != ""
}
