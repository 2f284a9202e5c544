package dataflow

import (
	"cmp"
	"context"
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/lang/jinja"
	"github.com/dagmorph/dagmorph/internal/lang/sqltext"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

func (c *compiler) readTable(ctx context.Context, p *part, r *pipeline.ReadConnector) (dag.Node, error) {
	var schema []pipeline.Column
	if r.Records != nil {
		schema = r.Records.Schema
	}
	if r.Container.Query == "" {
		return c.readInto(p, r, schema, dag.Dict{{Key: "source", Value: dag.String(sqltext.Table(r.Container.Table))}})
	}
	query, err := c.renderSQL(ctx, p, "container.query", string(r.Container.Query), nil, nil)
	if err != nil {
		return dag.Node{}, err
	}
	return c.readInto(p, r, schema, dag.Dict{{Key: "query", Value: query.spec()}})
}

// readInto returns the task that copies a source into the connector's working table.
func (c *compiler) readInto(p *part, r *pipeline.ReadConnector, schema []pipeline.Column, source dag.Dict) (dag.Node, error) {
	columns, err := p.schemaSpec(schema)
	if err != nil {
		return dag.Node{}, err
	}
	spec := source.With("schema", columns)
	switch by := r.PartitionBy; {
	case by == nil:
	case by.File:
		spec = spec.With("partition_by_file", dag.Bool(true))
	default:
		spec = spec.With("partition_by_column", dag.String(sqltext.Name(by.Column)))
	}
	return c.componentTask(p, p.result.connection, spec)
}

// schemaSpec returns the name of each column as SQL has it, with its type or "".
func (p *part) schemaSpec(schema []pipeline.Column) (dag.List, error) {
	columns := dag.List{}
	for i, column := range schema {
		if err := p.requireType("records", i, column); err != nil {
			return nil, err
		}
		columns = append(columns, dag.List{dag.String(sqltext.Name(column.Name)), dag.String(column.Type)})
	}
	return columns, nil
}

// requireType checks column i of the schema in a field.
func (p *part) requireType(field string, i int, column pipeline.Column) error {
	if column.Type != "" && !sqltext.IsType(column.Type) {
		return p.refusef(field+".schema."+strconv.Itoa(i)+".type", "%q is no SQL type", column.Type).WithRemedy("Write it as CAST takes it, such as DECIMAL(10, 2).")
	}
	return nil
}

func (c *compiler) writeTable(p *part, w *pipeline.WriteConnector) (dag.Node, error) {
	records := cmp.Or(w.Records, &pipeline.ToRecords{})
	columns, err := p.schemaSpec(records.Schema)
	if err != nil {
		return dag.Node{}, err
	}
	if appends(w) && len(columns) == 0 {
		c.report(dag.Warningf(p.origin.Of("records"), "append-by-position", "%s has no schema, so its columns go into %s by position", p.address, p.result.table).
			WithRemedy("List the columns under records.schema."))
	}
	if appends(w) && p.parents[0].result.partitioned {
		c.report(dag.Warningf(p.origin.Of("records.mode"), "append-of-partitions", "%s appends a partition again when it changes, and its old rows stay", p.address).
			WithRemedy("Use the mode replace_partitions, unless %s is to keep every version.", p.result.table))
	}
	return c.writeFrom(p, p.result.connection, dag.Dict{
		{Key: "mode", Value: dag.String(cmp.Or(records.Mode, "replace"))},
		{Key: "schema", Value: columns},
	})
}

// writeFrom returns the task that delivers a connector's input to a target.
func (c *compiler) writeFrom(p *part, connection string, target dag.Dict) (dag.Node, error) {
	input := p.parents[0]
	return c.componentTask(p, connection, target.With("input", c.sourceSpec(input, input.id, nil)))
}

func (c *compiler) sqlTransform(ctx context.Context, p *part, t *pipeline.Transform) (dag.Node, error) {
	ids := map[string]string{} // by the names that ref takes
	for id, configuration := range t.InputConfiguration {
		if configuration.Alias != "" {
			ids[configuration.Alias] = id
		}
	}
	for _, id := range t.InputIDs {
		ids[id] = id
	}
	used := map[string]bool{}
	ref := jinja.Function{Params: []string{"name"}, Required: 1, Run: func(call jinja.Call) (string, error) {
		name, ok := call.Args[0].(dag.String)
		if !ok {
			name = dag.String(call.Args[0].String())
		}
		if id, ok := ids[string(name)]; ok {
			used[id] = true
			return cmp.Or(c.view(p, t, id), c.input(p, id).result.table), nil
		}
		return "", dag.Errorf(call.Pos, "bad-ref", "the SQL reads %q, which is not in input_ids", string(name)).
			WithRemedy("Add it there. %s", suggest.Remedy(string(name), t.InputIDs))
	}}
	query, err := c.renderSQL(ctx, p, "operator.sql", string(t.Operator.SQL), t.Parameters, map[string]jinja.Function{"ref": ref})
	if err != nil {
		return dag.Node{}, err
	}
	for _, id := range distinctInputs(t) {
		if !used[id] {
			c.report(dag.Warningf(p.origin.Of("operator.sql"), "unread-input", "the SQL of %s has no ref to its input %q, so it does not see those rows", p.address, id).
				WithRemedy("Name the input as {{ ref(%s) }}. A bare name means a table of the database.", jinja.Literal(id)))
		}
	}
	return c.databaseTransform(ctx, p, t, dag.Dict{{Key: "sql", Value: query.spec()}})
}

// databaseTransform returns the task that runs code on a transform's inputs.
func (c *compiler) databaseTransform(ctx context.Context, p *part, t *pipeline.Transform, code dag.Dict) (dag.Node, error) {
	inputs := dag.List{}
	for _, id := range distinctInputs(t) {
		input, err := c.inputSpec(ctx, p, t, id)
		if err != nil {
			return dag.Node{}, err
		}
		inputs = append(inputs, input)
	}
	spec := dag.Dict{{Key: "inputs", Value: inputs}}.With("override", flag(t.FingerprintOverride != ""))
	return c.componentTask(p, p.result.connection, append(spec, code...))
}
