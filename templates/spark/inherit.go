package spark

import (
	"github.com/dagmorph/dagmorph/internal/platform/inherit"
	"github.com/dagmorph/dagmorph/internal/platform/record"
)

// inherited returns a job's cluster for a platform that creates none, so that the job's task
// renders all its settings. One that creates clusters knows which settings it gives to the jobs.
func (f fitting) inherited(c Cluster) Cluster {
	if c.Existing {
		return c
	}
	described, found := inherit.Params(f.rw.Source(), f.node, c.ID, record.Encode(c))
	for _, d := range append(found, inherit.Check(f.node, c.ID, c.Properties, c.Env)...) {
		reportOnce(f.rw, d)
	}
	return record.Decode[Cluster](described)
}
