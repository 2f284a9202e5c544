package dataflow

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

// byDuckDB reports whether DuckDB reads or writes the container's files, and not Spark.
func byDuckDB(container pipeline.Container) bool { return container.Engine == "duckdb" }

// missingColumns is the one option that is ours, and not DuckDB's.
const missingColumns = "missing_columns"

// A fileFormat is what DuckDB may be told about one format.
type fileFormat struct {
	name                      string
	readOptions, writeOptions []string
	endings                   map[string]string // of a file's name, by compression
}

func duckDBFormat(name string) (fileFormat, bool) {
	switch name {
	case "csv", "xsv":
		return fileFormat{
			name:         "csv",
			readOptions:  []string{"dateformat", "decimal_separator", "encoding", "escape", missingColumns, "nullstr", "quote", "skip", "thousands", "timestampformat"},
			writeOptions: []string{"dateformat", "escape", "nullstr", "quote", "timestampformat"},
			endings:      map[string]string{"": ".csv", "gzip": ".csv.gz", "zstd": ".csv.zst"},
		}, true
	case "json":
		return fileFormat{
			name:         name,
			readOptions:  []string{"dateformat", missingColumns, "timestampformat"},
			writeOptions: []string{"array", "dateformat", "timestampformat"},
			endings:      map[string]string{"": ".json", "gzip": ".json.gz", "zstd": ".json.zst"},
		}, true
	case "parquet":
		return fileFormat{
			name:         name,
			readOptions:  []string{"hive_partitioning", missingColumns},
			writeOptions: []string{"row_group_size"},
			endings:      map[string]string{"": ".parquet", "gzip": ".parquet", "snappy": ".parquet", "zstd": ".parquet"},
		}, true
	}
	return fileFormat{}, false
}

func (p *part) placeDuckDBRead(r *pipeline.ReadConnector) (result, error) {
	if r.Container.Connection == "" {
		return result{}, p.refusef("container", "it names no connection").WithRemedy("Give the id of the Airflow connection to the DuckDB database that is to hold its rows.")
	}
	return result{connection: r.Container.Connection, table: p.workingTable("")}, nil
}

func (c *compiler) placeDuckDBWrite(p *part, w *pipeline.WriteConnector) (result, error) {
	for _, component := range p.flow.Components {
		r, ok := component.(*pipeline.ReadConnector)
		if !ok || !isWithin(w.Container.Location, r.Container.Location) {
			continue
		}
		if r.Pattern == nil {
			return result{}, p.refusef("container.location", "%q would read the files that it writes", r.ID).WithRemedy("Write to a folder of its own.")
		}
		c.report(dag.Warningf(p.origin.Of("container.location"), "writes-own-source", "%s writes below the location of %q, whose pattern may choose those files", p.address, r.ID).
			WithRemedy("Write to a folder of its own."))
	}
	connection := cmp.Or(w.Container.Connection, p.parents[0].result.connection)
	return result{connection: connection}, p.requireInputsOn(connection)
}

func isWithin(location, folder string) bool {
	return folder != "" && strings.HasPrefix(path.Clean(location)+"/", path.Clean(folder)+"/")
}

// readWithDuckDB returns the task in which runtime/file_reader.py loads the connector's files.
func (c *compiler) readWithDuckDB(ctx context.Context, p *part, r *pipeline.ReadConnector) (dag.Node, error) {
	from := cmp.Or(r.Bytes, &pipeline.FromBytes{})
	format, ok := duckDBFormat(from.Format)
	if !ok || from.Parser != "" {
		return dag.Node{}, p.refuseFormat()
	}
	if format.name == "csv" && !from.Header && len(from.Schema) == 0 {
		return dag.Node{}, p.refusef("bytes", "nothing names its columns").WithRemedy("Set header: true, or list them in a schema.")
	}
	fill, fills := r.Container.Options[missingColumns]
	if fills && (fill != "fill" || len(from.Schema) == 0) {
		return dag.Node{}, p.refusef("container.options."+missingColumns, "%s takes the value fill, and needs a schema", missingColumns).WithRemedy("List the columns under bytes.schema.")
	}
	if skip, skips := r.Container.Options["skip"]; skips {
		if _, err := strconv.ParseUint(skip, 10, 31); err != nil {
			return dag.Node{}, p.refusef("container.options.skip", "%q is no number of lines", skip).WithRemedy("Write how many lines stand above the header.")
		}
	}
	files, err := c.duckDBFiles(ctx, p, r.Container, format.name, format.readOptions, from.Delimiter, from.Header)
	if err != nil {
		return dag.Node{}, err
	}
	columns := dag.List{}
	for i, column := range from.Schema {
		if err := p.requireType("bytes", i, column); err != nil {
			return dag.Node{}, err
		}
		columns = append(columns, dag.List{dag.String(column.Name), dag.String(column.Type)})
	}
	files = files.With("columns", columns).With("fills_missing", flag(fills))
	if r.Pattern != nil {
		pattern, err := c.patternSpec(ctx, p, *r.Pattern)
		if err != nil {
			return dag.Node{}, err
		}
		files = files.With("pattern", pattern)
	}
	return c.readInto(p, r, nil, dag.Dict{{Key: "files", Value: files}})
}

// patternSpec returns the kind of a pattern, and its text.
func (c *compiler) patternSpec(ctx context.Context, p *part, pattern pipeline.Pattern) (dag.Value, error) {
	kind, source := "glob", pattern.Glob
	switch {
	case pattern.Regex != "":
		kind, source = "regex", pattern.Regex
	case pattern.Prefix != "":
		kind, source = "prefix", pattern.Prefix
	case pattern.Exact != "":
		kind, source = "exact", pattern.Exact
	}
	text, err := c.runText(ctx, p, "pattern", source, nil)
	if err != nil {
		return nil, err
	}
	return dag.List{dag.String(kind), text.spec()}, nil
}

// writeWithDuckDB returns the task in which runtime/file_writer.py writes the connector's input.
func (c *compiler) writeWithDuckDB(ctx context.Context, p *part, w *pipeline.WriteConnector) (dag.Node, error) {
	to := cmp.Or(w.Bytes, &pipeline.ToBytes{})
	format, ok := duckDBFormat(to.Format)
	if !ok {
		return dag.Node{}, p.refuseFormat()
	}
	ending, ok := format.endings[to.Compression]
	if !ok {
		return dag.Node{}, p.refusef("bytes.compression", "DuckDB does not compress %s with %s", to.Format, to.Compression).WithRemedy("Use gzip or zstd.")
	}
	files, err := c.duckDBFiles(ctx, p, w.Container, format.name, format.writeOptions, to.Delimiter, to.Header)
	if err != nil {
		return dag.Node{}, err
	}
	options := files.Get("options").(dag.Dict).With("compression", optional(to.Compression))
	files = files.With("options", options).With("extension", dag.String(ending)).With("is_one_file", flag(dataFileName.MatchString(w.Container.Location)))
	return c.writeFrom(p, p.result.connection, dag.Dict{{Key: "files", Value: files}})
}

// dataFileName matches a location that names a file, and not a folder.
var dataFileName = regexp.MustCompile(`(?i)\.(csv|tsv|txt|json|jsonl|ndjson|parquet)(\.gz|\.zst)?$`)

func (p *part) refuseFormat() error {
	return p.refusef("bytes", "DuckDB takes the formats csv, xsv, json and parquet, and no parser").WithRemedy("Give bytes one of those, or remove engine to use Spark.")
}

// duckDBFiles returns what reading and writing both need to know of the files.
func (c *compiler) duckDBFiles(ctx context.Context, p *part, container pipeline.Container, format string, known []string, delimiter string, header bool) (dag.Dict, error) {
	local := strings.TrimPrefix(container.Location, "file://")
	if strings.Contains(local, "://") {
		return nil, p.refusef("container.location", "DuckDB's tasks reach only files on their own disk").WithRemedy("Mount the store and give its path, or remove engine to use Spark.")
	}
	location, err := c.runText(ctx, p, "container.location", local, nil)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(location); i += 2 {
		if strings.Contains(location[i], "*") {
			return nil, p.refusef("container.location", "a location is one file or folder, and takes no *").WithRemedy("Give the folder, and choose its files with a pattern.")
		}
	}
	options := dag.Dict{}
	for _, name := range slices.Sorted(maps.Keys(container.Options)) {
		if !slices.Contains(known, name) {
			return nil, p.refusef("container.options."+name, "DuckDB is given no option %q for %s", name, format).WithRemedy("%s", suggest.Remedy(name, known))
		}
		options = options.With(name, dag.String(container.Options[name]))
	}
	c.noteOnce(dag.Notef(p.origin.Pos, "compile-needs", "the connection %q must be of the type duckdb, to read and write files", p.result.connection).
		WithRemedy("Install apache-airflow-providers-duckdb, and set the connection's host to the database's file."))
	files := dag.Dict{{Key: "location", Value: location.spec()}, {Key: "format", Value: dag.String(format)}, {Key: "options", Value: options.Without(missingColumns)}}
	if format != "csv" {
		return files, nil
	}
	delimiter = strings.ReplaceAll(cmp.Or(delimiter, ","), `\t`, "\t") // YAML keeps the backslash outside double quotes
	if utf8.RuneCountInString(delimiter) != 1 {
		return nil, p.refusef("bytes.delimiter", "the delimiter %q is not one character", delimiter).WithRemedy(`Write one, or \t for a tab.`)
	}
	return files.With("delimiter", dag.String(delimiter)).With("header", dag.Bool(header)), nil
}
