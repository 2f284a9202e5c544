package dataflow

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/lang/sqltext"
	"github.com/dagmorph/dagmorph/internal/pipeline/pycode"
)

// A result says where the rows of a part lie: in a table, or in files. A PySpark
// program without a transform function has neither.
type result struct {
	connection string
	table      string // as SQL names it
	files      *files
	// partitioned tells that the table has a column with each row's partition, and
	// bySpark that no task records how it was made.
	partitioned, bySpark bool
}

// files are rows in a folder, as runtime/spark_job.py reads and writes them.
type files struct {
	location, glob dag.Value
	Argument       string            `json:"argument"` // the one that gives the job the location
	GlobArgument   string            `json:"glob_argument,omitempty"`
	Format         string            `json:"format"`
	Options        map[string]string `json:"options,omitempty"`
	Columns        [][2]string       `json:"columns,omitempty"` // each a name, and a type or ""
}

// place finds the result of each part from those of its parents, and refuses the
// parts that no task can compute.
func (c *compiler) place(ctx context.Context) {
	written := map[[2]string]*part{}
	for _, p := range c.parts {
		p.refused = ctx.Err() != nil || slices.ContainsFunc(p.parents, func(parent *part) bool { return parent.refused })
		if p.refused {
			c.report(dag.DiagnosticsOf(refuseOperator(p))...)
			continue
		}
		var err error
		switch d := p.definition.(type) {
		case *pipeline.ReadConnector:
			p.result, err = c.placeRead(ctx, p, d)
		case *pipeline.Transform:
			p.result, err = c.placeTransform(ctx, p, d)
		case *pipeline.WriteConnector:
			if p.result, err = c.placeWrite(ctx, p, d); err == nil {
				err = refuseSecondWriter(written, p, d)
			}
		default:
			p.result, err = p.placeFeed()
		}
		if err == nil {
			err = c.placePartitions(p)
		}
		// A feed and another program only wait for such a program.
		waits := err == nil && p.result == result{}
		if i := slices.IndexFunc(p.parents, func(parent *part) bool { return parent.result == result{} }); i >= 0 && !waits {
			err = p.refusef("", "its input %q is a PySpark program without a result", p.parents[i].id).
				WithRemedy("Give that a function transform(spark_session, inputs) which returns a DataFrame.")
		}
		p.refused = err != nil
		c.report(dag.DiagnosticsOf(err)...)
	}
}

// placeFeed returns the result of a feed or a feed connector, which is its input's.
func (p *part) placeFeed() (result, error) {
	if len(p.parents) == 0 {
		return result{}, p.refusef("input_data_feed_id", "its feed is not among the definitions").WithRemedy("Add the file that defines it.")
	}
	return p.parents[0].result, nil
}

func (c *compiler) placeRead(ctx context.Context, p *part, r *pipeline.ReadConnector) (result, error) {
	c.ignore(p, "aggregation_limit", r.AggregationLimit != nil)
	c.ignore(p, "compute_configurations", len(r.ComputeConfigurations) > 0)
	if r.Container.Location == "" {
		if r.Pattern != nil {
			return result{}, p.refusef("pattern", "a pattern chooses among files, and it reads a database").WithRemedy("Remove the pattern.")
		}
		return result{connection: r.Container.Connection, table: p.workingTable("")}, p.requireDatabase(r.Container, r.Bytes != nil)
	}
	if byDuckDB(r.Container) {
		return p.placeDuckDBRead(r)
	}
	if r.Bytes == nil || r.Bytes.Format == "" || r.Bytes.Parser != "" {
		return result{}, p.refusef("bytes", "Spark needs one of its own formats to read a location").
			WithRemedy("Give bytes a format, and no parser. A PySpark transform can parse the format text.")
	}
	f, err := c.filesOf(ctx, p, r.Container, r.Bytes.Format, r.Bytes.Delimiter, r.Bytes.Header)
	if err != nil {
		return result{}, err
	}
	for _, column := range r.Bytes.Schema {
		f.Columns = append(f.Columns, [2]string{column.Name, column.Type})
	}
	if r.Pattern != nil {
		f.glob, err = c.sparkGlob(ctx, p, *r.Pattern)
	}
	return result{files: f}, err
}

func (c *compiler) filesOf(ctx context.Context, p *part, container pipeline.Container, format, delimiter string, header bool) (*files, error) {
	c.ignore(p, "container.connection", container.Connection != "")
	location, err := c.runText(ctx, p, "container.location", container.Location, nil)
	if err != nil {
		return nil, err
	}
	f := &files{location: location.template(), Format: format, Options: map[string]string{}}
	if format == "csv" || format == "xsv" {
		// Spark's own escape is a backslash, where other programs double the quote.
		f.Format, f.Options = "csv", map[string]string{"sep": cmp.Or(delimiter, ","), "escape": `"`, "header": dag.Bool(header).String()}
	}
	maps.Copy(f.Options, container.Options)
	return f, nil
}

func (p *part) requireDatabase(container pipeline.Container, hasBytes bool) error {
	switch {
	case container.Python != "":
		return p.refusef("container.python", "no task runs a connector's Python code").WithRemedy("Use a table, a query or a location.")
	case container.Engine != "":
		return p.refusef("container.engine", "an engine reads and writes files, and its container is in a database").WithRemedy("Remove engine.")
	case container.Connection == "":
		return p.refusef("container", "it names no connection").WithRemedy("Give the id of the Airflow connection to its database.")
	case sqltext.HasDialectQuotes(container.Table):
		return p.refusef("container.table", "backticks or brackets would become part of the table's name").WithRemedy("Leave them out, or use double quotes.")
	case hasBytes:
		return p.refusef("bytes", "bytes describes files, and its container is in a database").WithRemedy("Use records instead.")
	case len(container.Options) > 0:
		return p.refusef("container.options", "options have no meaning for a database").WithRemedy("Set them on the Airflow connection.")
	}
	return nil
}

func (c *compiler) placeWrite(ctx context.Context, p *part, w *pipeline.WriteConnector) (result, error) {
	c.ignore(p, "compute_configurations", len(w.ComputeConfigurations) > 0)
	if w.Container.Location != "" && byDuckDB(w.Container) {
		return c.placeDuckDBWrite(p, w)
	}
	if w.Container.Location != "" {
		if w.Bytes == nil || w.Bytes.Format == "" {
			return result{}, p.refusef("bytes", "it does not say how to format the files").WithRemedy("Give bytes a format.")
		}
		if reader := p.flow.readers[strings.TrimRight(w.Container.Location, "/")]; reader != "" {
			return result{}, p.refusef("container.location", "it would delete the files that %q reads", reader).WithRemedy("Write to a folder of its own.")
		}
		f, err := c.filesOf(ctx, p, w.Container, w.Bytes.Format, w.Bytes.Delimiter, w.Bytes.Header)
		if err != nil {
			return result{}, err
		}
		if w.Bytes.Compression != "" {
			f.Options["compression"] = w.Bytes.Compression
		}
		return result{files: f}, nil
	}
	if err := p.requireDatabase(w.Container, w.Bytes != nil); err != nil {
		return result{}, err
	}
	if reader := p.flow.tableReaders[tableKey(w.Container)]; reader != "" {
		c.report(dag.Warningf(p.origin.Of("container.table"), "writes-own-source", "%s writes to the table that %q reads, so a run changes its own source", p.address, reader).
			WithRemedy("Write to another table. To read these rows afterwards, use the input of %q.", p.id))
	}
	return result{connection: w.Container.Connection, table: sqltext.Table(w.Container.Table)}, p.requireInputsOn(w.Container.Connection)
}

// tableKey is equal for containers that may well name one table.
func tableKey(container pipeline.Container) [2]string {
	table := strings.ToLower(sqltext.Table(container.Table))
	if schema, name, _ := strings.Cut(table, "."); schema == "main" || schema == "public" { // the usual defaults
		table = cmp.Or(name, table)
	}
	return [2]string{container.Connection, table}
}

// refuseSecondWriter keeps one connector from wiping out what another has written.
func refuseSecondWriter(written map[[2]string]*part, p *part, w *pipeline.WriteConnector) error {
	target := tableKey(w.Container)
	if w.Container.Location != "" {
		target = [2]string{"", path.Clean(w.Container.Location)}
	}
	first := written[target]
	if first == nil {
		written[target] = p
	} else if !appends(w) || !appends(first.definition.(*pipeline.WriteConnector)) {
		return p.refusef("container", "%s writes to %s too, and one would replace the other's rows", first.address, w.Container.Table+w.Container.Location).
			WithRemedy("Write to two places, or join the two inputs with union_all.")
	}
	return nil
}

func appends(w *pipeline.WriteConnector) bool { return w.Records != nil && w.Records.Mode == "append" }

func refuseOperator(p *part) error {
	switch t, _ := p.definition.(*pipeline.Transform); {
	case t == nil:
	case t.Operator.Scala != "":
		return p.refusef("operator.scala", "no task builds and runs Scala").WithRemedy("Write it in SQL or PySpark.")
	case t.Operator.Transformer != nil:
		return p.refusef("operator.transformer", "its template declares ports, and no program for a task to run").
			WithRemedy("Keep transformers in a dataflow of their own, and leave that out of the compilation.")
	}
	return nil
}

func (c *compiler) placeTransform(ctx context.Context, p *part, t *pipeline.Transform) (result, error) {
	if err := refuseOperator(p); err != nil {
		return result{}, err
	}
	r := result{connection: t.Connection, table: p.workingTable("")}
	for _, parent := range p.parents {
		r.connection = cmp.Or(r.connection, parent.result.connection)
	}
	if t.Operator.PySpark != "" {
		return c.placeSpark(ctx, p, t, r)
	}
	if t.Operator.Python != "" {
		if err := p.placePython(ctx, t); err != nil {
			return result{}, err
		}
	}
	c.ignore(p, "credentials", len(t.Credentials) > 0)
	if err := p.requireInputsOn(r.connection); err != nil || r.connection != "" {
		return r, err
	}
	return result{}, p.refusef("", "no input tells which database runs it").WithRemedy("Give it a connection.")
}

func (c *compiler) placeSpark(ctx context.Context, p *part, t *pipeline.Transform, inTable result) (result, error) {
	code, err := p.parse(ctx, "operator.pyspark", t.Operator.PySpark)
	switch {
	case err != nil:
		return result{}, err
	case code.Imports("ascend"):
		return result{}, p.refusef("operator.pyspark", "its code imports ascend, which Spark lacks").WithRemedy("Import the decorator and its functions from dagmorph.")
	case code.Decorator == "" && !code.Defines("transform"):
		if len(p.parents) > 0 {
			c.report(dag.Warningf(p.origin.Of("operator.pyspark"), "compile-ignored", "%s has no function transform, so it runs after its inputs and is not given them", p.address).
				WithRemedy("Define transform(spark_session, inputs), unless the program finds its data by itself."))
		}
		return result{}, nil
	case t.Connection == "" && slices.ContainsFunc(p.parents, func(parent *part) bool {
		return parent.result.connection != "" && parent.result.connection != inTable.connection
	}):
		return result{}, p.refusef("input_ids", "its inputs lie on several connections").WithRemedy("Give it the connection that is to hold its result.")
	case inTable.connection != "":
		return inTable, nil
	}
	work, err := c.location(p, c.options.WorkLocation, "dagmorph_work_location", "Set it to a folder in which Spark may keep results, or compile with --work-location.")
	return result{files: &files{location: dag.Join(work, dag.String("/"+p.address)), Format: "parquet"}}, err
}

func (p *part) parse(ctx context.Context, field string, code pipeline.Code) (*pycode.File, error) {
	file, err := pycode.Parse(ctx, pycode.Text{Text: string(code)})
	if d, ok := err.(dag.Diagnostic); ok {
		return nil, p.refusef(field, "on line %d of its code, %s", d.Pos.Line, d.Message).WithRemedy("Correct the code.")
	}
	return file, err
}

// requireInputsOn refuses a part whose SQL could not see one of its inputs.
func (p *part) requireInputsOn(connection string) error {
	for _, parent := range p.parents {
		if parent.result.files != nil {
			return p.refusef("", "its input %q lies in files, which a database cannot read", parent.id).
				WithRemedy("Give their read connector a connection and engine: duckdb, or load them with a PySpark transform that has a connection.")
		}
		if parent.result.connection != connection {
			return p.refusef("", "it runs on the connection %q, and its input %q lies on %q", connection, parent.id, parent.result.connection).
				WithRemedy("Use one connection, or move the rows with a PySpark transform that has the connection %q.", connection)
		}
	}
	return nil
}

// ignore warns of a setting that is given, and that no task acts on.
func (c *compiler) ignore(p *part, field string, given bool) {
	if given {
		c.report(dag.Warningf(p.origin.Of(field), "compile-ignored", "the task for %s makes no use of %s", p.address, field).WithRemedy("Remove it, unless another tool reads it."))
	}
}

// workingTable returns the name of the part's table or, with a suffix, of a view
// that belongs to it. No database needs it quoted. A hash keeps it unique wherever
// it does not spell out the address.
func (p *part) workingTable(suffix string) string {
	const longest, hashBytes = 63, 6 // PostgreSQL cuts longer names short
	ids := strings.Split(p.address, "/")
	exact := "dm_" + strings.Join(ids, "__") + suffix
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(exact))
	ambiguous := suffix != "" || strings.Contains("_"+ids[0]+"_ _"+ids[1]+"_", "__")
	if name == exact && !ambiguous && len(name) <= longest {
		return name
	}
	hash := sha256.Sum256([]byte(p.address + "/" + suffix))
	return name[:min(len(name), longest-2*hashBytes-1)] + "_" + hex.EncodeToString(hash[:hashBytes])
}
