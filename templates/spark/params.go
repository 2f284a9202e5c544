package spark

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/record"
)

// withCreatorsParams returns a job's cluster for a platform on which the job's task renders
// that cluster's settings. A parameter that meant something else to the task that created
// the cluster gives way to its default there.
func (f fitting) withCreatorsParams(c Cluster) Cluster {
	g := f.rw.Source()
	creator, isCreated := g.Lookup(c.ID)
	if !isCreated || c.Existing {
		return c
	}
	there, here := text.ParamsOf(g, creator), text.ParamsOf(g, f.node)
	if len(there.Task)+len(here.Task) == 0 {
		return c
	}
	described := record.Encode(c)
	var differing dag.Dict
	for name := range text.ParamsIn(described) {
		if !dag.Equal(there.Declared(name), here.Declared(name)) {
			differing = differing.With(name, there.Declared(name))
		}
	}
	described = text.Params{Task: differing}.Resolve(described)
	const remedy = "Declare it once, in the params of the DAG."
	for _, param := range differing {
		f.warn("source-not-carried", remedy, "the settings of the cluster %q move into its jobs, which lack its parameter %s; a run can no longer override that", c.ID, param.Key)
	}
	for name := range text.ParamsIn(described) {
		if differing.Get(name) != nil {
			f.rw.Report(dag.Errorf(f.node.Pos, "task-unsupported", "task %q cannot render the settings of the cluster %q, which compute with its parameter %s", f.node.ID, c.ID, name).
				WithRemedy(remedy))
			break
		}
	}
	return record.Decode[Cluster](described)
}
