package dataflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/jinja"
	"github.com/dagmorph/dagmorph/internal/sqltext"
	"github.com/dagmorph/dagmorph/internal/suggest"
)

const sqlOperator = "airflow.providers.common.sql.operators.sql.SQLExecuteQueryOperator"

// sqlTask returns a task that runs statements in one transaction. They are a list
// so that nothing has to split the user's SQL.
func sqlTask(p *part, statements dag.List) (dag.Node, error) {
	if holdsNUL(statements) {
		return dag.Node{}, p.refusef("", "its SQL would hold a NUL character").WithRemedy("Remove it.")
	}
	return operator(p.id, sqlOperator, dag.Dict{
		{Key: "conn_id", Value: dag.String(p.result.connection)},
		{Key: "sql", Value: statements},
		{Key: "do_xcom_push", Value: dag.Bool(false)},
	}), nil
}

func holdsNUL(values []dag.Value) bool {
	return slices.ContainsFunc(values, func(v dag.Value) bool {
		text, _ := v.(dag.String)
		parts, _ := v.(dag.Concat)
		return strings.Contains(string(text), "\x00") || holdsNUL(parts)
	})
}

func sqlf(format string, args ...any) dag.Value { return dag.String(fmt.Sprintf(format, args...)) }

// recreate returns the statements that make a table hold the rows of a query.
func recreate(table, query string) dag.List {
	return dag.List{sqlf("DROP TABLE IF EXISTS %s", table), sqlf("CREATE TABLE %s AS\n%s", table, query)}
}

func (c *compiler) readTable(ctx context.Context, p *part, r *pipeline.ReadConnector) (dag.Node, error) {
	var schema []pipeline.Column
	if r.Records != nil {
		schema = r.Records.Schema
	}
	columns, err := p.selection(schema)
	if err != nil {
		return dag.Node{}, err
	}
	query := fmt.Sprintf("SELECT %s FROM %s AS t", columns, sqltext.Table(r.Container.Table))
	if r.Container.Query != "" {
		if query, err = c.render(ctx, p, "container.query", r.Container.Query, nil, nil); err != nil {
			return dag.Node{}, err
		}
		if len(schema) > 0 {
			query = fmt.Sprintf("SELECT %s FROM (\n%s\n) AS t", columns, strings.TrimRight(query, "; \t\n"))
		}
	}
	return sqlTask(p, recreate(p.result.table, query))
}

// selection returns the columns of a schema as those of a table t. Unqualified, a
// quoted name that SQLite does not know would be taken for text.
func (p *part) selection(schema []pipeline.Column) (string, error) {
	columns := make([]string, len(schema))
	for i, column := range schema {
		name := sqltext.Name(column.Name)
		if columns[i] = "t." + name; column.Type == "" {
			continue
		}
		if !sqltext.IsType(column.Type) {
			return "", p.refusef("records.schema."+strconv.Itoa(i)+".type", "%q is no SQL type", column.Type).WithRemedy("Write it as CAST takes it, such as DECIMAL(10, 2).")
		}
		columns[i] = fmt.Sprintf("CAST(t.%s AS %s) AS %s", name, column.Type, name)
	}
	return cmp.Or(strings.Join(columns, ", "), "*"), nil
}

func (c *compiler) writeTable(p *part, w *pipeline.WriteConnector) (dag.Node, error) {
	var schema []pipeline.Column
	if w.Records != nil {
		schema = w.Records.Schema
	}
	columns, err := p.selection(schema)
	if err != nil {
		return dag.Node{}, err
	}
	table, query := p.result.table, fmt.Sprintf("SELECT %s FROM %s AS t", columns, p.parents[0].result.table)
	if len(schema) == 0 && !appends(w) {
		// Without names, inserting into an existing table would pair columns by position.
		return sqlTask(p, recreate(table, query))
	}
	statements := dag.List{sqlf("CREATE TABLE IF NOT EXISTS %s AS\n%s WHERE 1 = 0", table, query)}
	if !appends(w) {
		statements = append(statements, sqlf("DELETE FROM %s", table))
	}
	if len(schema) == 0 {
		c.report(dag.Warningf(p.origin.Of("records"), "append-by-position", "%s has no schema, so its columns go into %s by position", p.address, table).
			WithRemedy("List the columns under records.schema."))
		return sqlTask(p, append(statements, sqlf("INSERT INTO %s\n%s", table, query)))
	}
	names := make([]string, len(schema))
	for i, column := range schema {
		names[i] = sqltext.Name(column.Name)
	}
	return sqlTask(p, append(statements, sqlf("INSERT INTO %s (%s)\n%s", table, strings.Join(names, ", "), query)))
}

func (c *compiler) sqlTransform(ctx context.Context, p *part, t *pipeline.Transform) (dag.Node, error) {
	in, err := c.prepare(p, t)
	if err != nil {
		return dag.Node{}, err
	}
	tables := maps.Clone(in.tables)
	for id, configuration := range t.InputConfiguration {
		if _, taken := in.tables[configuration.Alias]; !taken && configuration.Alias != "" {
			tables[configuration.Alias] = in.tables[id]
		}
	}
	used := map[string]bool{}
	ref := jinja.Function{Params: []string{"name"}, Required: 1, Run: func(call jinja.Call) (string, error) {
		name, ok := call.Args[0].(dag.String)
		if !ok {
			name = dag.String(call.Args[0].String())
		}
		if table, ok := tables[string(name)]; ok {
			used[table] = true
			return table, nil
		}
		return "", dag.Errorf(call.Pos, "bad-ref", "the SQL reads %q, which is not in input_ids", string(name)).
			WithRemedy("Add it there. %s", suggest.Remedy(string(name), t.InputIDs))
	}}
	query, err := c.render(ctx, p, "operator.sql", t.Operator.SQL, t.Parameters, map[string]jinja.Function{"ref": ref})
	if err != nil {
		return dag.Node{}, err
	}
	for _, id := range t.InputIDs {
		if !used[in.tables[id]] {
			used[in.tables[id]] = true
			c.report(dag.Warningf(p.origin.Of("operator.sql"), "unread-input", "the SQL of %s has no ref to its input %q, so it does not see those rows", p.address, id).
				WithRemedy("Name the input as {{ ref(%s) }}. A bare name means a table of the database.", jinja.Literal(id)))
		}
	}
	return sqlTask(p, slices.Concat(in.before, recreate(p.result.table, query), in.after))
}

// render returns the text of SQL that stands in a field. Its faults are placed at
// that field, since YAML may have folded the lines or taken them from a file.
func (c *compiler) render(ctx context.Context, p *part, field string, sql pipeline.Code, vars dag.Dict, functions map[string]jinja.Function) (string, error) {
	environment := jinja.Environment{Functions: functions, Limits: jinja.Limits(c.options.Limits)}
	text, err := environment.Render(ctx, jinja.Source{Text: string(sql)}, vars)
	if d, ok := errors.AsType[dag.Diagnostic](err); ok {
		d.Pos, d.Message = p.origin.Of(field), fmt.Sprintf("%s, on line %d of the SQL of %s", d.Message, d.Pos.Line, p.address)
		return "", d
	}
	if text = strings.TrimSpace(text); text == "" && err == nil {
		return "", p.refusef(field, "its SQL is empty once it is rendered").WithRemedy("Write a query.")
	}
	return text, err
}

// prepared holds the inputs of a transform that runs in a database. Each that has
// a configuration is a view, which exists only while the task runs.
type prepared struct {
	tables        map[string]string // by the input's id
	before, after dag.List
}

func (c *compiler) prepare(p *part, t *pipeline.Transform) (prepared, error) {
	in := prepared{tables: map[string]string{}}
	for slot, id := range t.InputIDs {
		if _, repeated := in.tables[id]; repeated {
			continue
		}
		configuration := t.InputConfiguration[id]
		if len(configuration.Metadata)+len(configuration.PartitionFilters)+len(configuration.UnionAll) == 0 {
			in.tables[id] = c.input(p, id).result.table
			continue
		}
		query, err := c.viewQuery(p, id, configuration)
		if err != nil {
			return in, err
		}
		view := p.workingTable("_in" + strconv.Itoa(slot))
		drop := sqlf("DROP VIEW IF EXISTS %s", view)
		in.tables[id] = view
		in.before, in.after = append(in.before, drop, dag.Join(sqlf("CREATE VIEW %s AS\n", view), query)), append(in.after, drop)
	}
	return in, nil
}

func (c *compiler) viewQuery(p *part, id string, configuration pipeline.InputConfiguration) (dag.Value, error) {
	var query []dag.Value
	for i, member := range slices.Concat([]string{id}, configuration.UnionAll) {
		if i > 0 {
			query = append(query, sqlf("\nUNION ALL\n"))
		}
		query = append(query, c.withMetadata(c.input(p, member), configuration.Metadata))
	}
	if len(configuration.PartitionFilters) == 0 {
		return dag.Join(query...), nil
	}
	conditions := make([]string, len(configuration.PartitionFilters))
	for i, filter := range configuration.PartitionFilters {
		operand, ok := "t."+sqltext.Name(filter.OtherColumn), true
		if filter.OtherColumn == "" {
			operand, ok = sqltext.Literal(filter.Value)
		}
		if !ok {
			return nil, p.refusef(fmt.Sprintf("input_configuration.%s.partition_filters.%d.value", id, i), "SQL cannot spell the value %s", filter.Value).
				WithRemedy("Use a finite number, or text without NUL.")
		}
		conditions[i] = fmt.Sprintf("t.%s %s %s", sqltext.Name(filter.Column), strings.ToUpper(cmp.Or(filter.Operator, "=")), operand)
	}
	return dag.Join(sqlf("SELECT * FROM (\n"), dag.Join(query...), sqlf("\n) AS t\nWHERE %s", strings.Join(conditions, " AND "))), nil
}

// withMetadata returns a query for the rows of a source, with those columns added.
// They come from a join and stay unqualified, so that every database refuses a name
// that the source has too. SQLite would otherwise rename the new column unnoticed.
func (c *compiler) withMetadata(source *part, columns []string) dag.Value {
	if len(columns) == 0 {
		return sqlf("SELECT t.* FROM %s AS t", source.result.table)
	}
	query := []dag.Value{sqlf("SELECT t.*, %s FROM %s AS t CROSS JOIN (SELECT ", strings.Join(columns, ", "), source.result.table)}
	for i, column := range columns {
		if i > 0 {
			query = append(query, sqlf(", "))
		}
		query = append(query, c.metadataSQL(source, column), sqlf(" AS %s", column))
	}
	return dag.Join(append(query, sqlf(") AS m"))...)
}

// The metadata columns whose values are known only when the task runs.
const (
	runIDColumn = "run_id"
	timeColumn  = "processed_at"
)

// metadata returns the value of any other column, for the rows of a source.
func (c *compiler) metadata(source *part, column string) string {
	return map[string]string{
		"data_service_id": source.flow.service, "dataflow_id": source.flow.ID, "component_id": source.id,
		"fingerprint": c.system.Fingerprint(source.address),
	}[column]
}

func (c *compiler) metadataSQL(source *part, column string) dag.Value {
	switch column {
	case runIDColumn: // whoever starts a run may choose its id
		return dag.Join(sqlf("'"), airflow.Jinja(`run_id | replace("'", "''")`), sqlf("'"))
	case timeColumn:
		return sqlf("CURRENT_TIMESTAMP")
	}
	return dag.String(sqltext.String(c.metadata(source, column)))
}
