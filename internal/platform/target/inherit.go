package target

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/inherit"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Inherit returns a job's cluster for a platform that creates it, and yet has the job's task
// render its variables and the named files of its properties.
func (t Task) Inherit(c spark.Cluster, files ...string) spark.Cluster {
	if c.Existing || len(c.Properties)+len(c.Env) == 0 {
		return c
	}
	var moved dag.Dict
	for _, file := range files {
		moved = moved.With(file, c.Properties.Get(file))
	}
	settings, found := inherit.Params(t.r.Source(), t.Node, c.ID, dag.List{moved, c.Env})
	for _, d := range append(found, inherit.Check(t.Node, c.ID, moved, c.Env)...) {
		if t.first(d.Message) {
			t.Report(d)
		}
	}
	resolved := settings.(dag.List)
	for _, file := range resolved[0].(dag.Dict) {
		c.Properties = c.Properties.With(file.Key, file.Value)
	}
	c.Env = resolved[1].(dag.Dict)
	return c
}
