package dataflow

import (
	"context"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/pipeline/pycode"
)

// runtimeModule is what transforms import their decorators from.
const runtimeModule = "dagmorph"

// placePython refuses code that the task could not run, and notes whether it uses Ibis.
func (p *part) placePython(ctx context.Context, t *pipeline.Transform) error {
	code, err := p.parse(ctx, "operator.python", t.Operator.Python)
	switch {
	case err != nil:
		return err
	case code.Imports("ascend"):
		return p.refusef("operator.python", "its code imports ascend, which Airflow lacks").
			WithRemedy("Import the same names from dagmorph, as in: from dagmorph import ComponentExecutionContext, log, transform.")
	case code.Decorator != pycode.Transform || !code.Imports(runtimeModule):
		return p.refusef("operator.python", "its Python code is not written for dagmorph's runtime").
			WithRemedy("Decorate a function that returns SQL or an Ibis table with dagmorph's transform, as docs/compile.md shows, or use PySpark.")
	}
	p.usesIbis = code.Imports("ibis")
	return nil
}

// pythonTransform returns a task in which the user's function looks at its inputs'
// columns and returns a query or an Ibis table, which the database then computes.
func (c *compiler) pythonTransform(ctx context.Context, p *part, t *pipeline.Transform) (dag.Node, error) {
	if p.usesIbis {
		c.noteOnce(dag.Notef(p.origin.Pos, "compile-needs", "the transforms on the connection %q need Ibis", p.result.connection).
			WithRemedy("Install ibis-framework where the tasks run; docs/ibis.md says which version. The database must be DuckDB or PostgreSQL."))
	}
	slots, distinct := dag.List{}, distinctInputs(t)
	for _, id := range t.InputIDs {
		slots = append(slots, dag.Int(slices.Index(distinct, id)))
	}
	return c.databaseTransform(ctx, p, t, dag.Dict{
		{Key: "slots", Value: slots},
		{Key: "parameters", Value: t.Parameters},
		{Key: "code", Value: dag.String(t.Operator.Python)},
	}.With("ibis", flag(p.usesIbis)))
}
