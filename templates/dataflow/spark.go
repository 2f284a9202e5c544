package dataflow

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// A jobSpec is what runtime/spark_job.py is to do. Locations and what is known only
// at run time reach it as arguments instead, where platforms can map and render them.
type jobSpec struct {
	Address     string            `json:"address"`
	Inputs      []inputSpec       `json:"inputs"`
	Output      *placeSpec        `json:"output"`
	Parameters  json.RawMessage   `json:"parameters"`
	Credentials map[string]string `json:"credentials"` // environment variables, by credential; "" for one that Hadoop has
}

type inputSpec struct {
	Alias   string            `json:"alias"`
	Sources []sourceSpec      `json:"sources"`
	Filters []json.RawMessage `json:"filters"` // each a column, an operator, a value and another column
}

type sourceSpec struct {
	placeSpec
	Metadata [][2]string `json:"metadata"` // each a column, and its value if that is known
}

type placeSpec struct {
	Connection string `json:"connection,omitempty"`
	Arguments  string `json:"arguments,omitempty"` // the prefix of those that describe the connection
	Table      string `json:"table,omitempty"`
	Files      *files `json:"files,omitempty"`
}

// A jobBuilder collects the Spark job of one part.
type jobBuilder struct {
	*compiler
	part        *part
	spec        jobSpec
	app         spark.Application
	connections []string
}

func (c *compiler) newJob(p *part, parameters dag.Dict, credentials []string) *jobBuilder {
	b := &jobBuilder{compiler: c, part: p, spec: jobSpec{
		Address: p.address, Inputs: []inputSpec{}, Parameters: codec.AppendJSON(nil, parameters), Credentials: map[string]string{},
	}}
	for _, name := range credentials {
		if c.options.HadoopCredentials {
			b.spec.Credentials[name] = ""
			c.noteOnce(dag.Notef(p.origin.Pos, "compile-needs", "the Spark jobs ask Hadoop's credential providers for %q", name).
				WithRemedy("Store it under that name, and set hadoop.security.credential.provider.path for the jobs."))
		} else if b.spec.Credentials[name] == "" {
			variable := "DAGMORPH_CREDENTIAL_" + strconv.Itoa(len(b.app.Secrets))
			b.spec.Credentials[name], b.app.Secrets = variable, b.app.Secrets.With(variable, dag.String(name))
		}
	}
	return b
}

func (c *compiler) sparkTransform(ctx context.Context, p *part, t *pipeline.Transform) (dag.Node, error) {
	b := c.newJob(p, t.Parameters, t.Credentials)
	if p.result != (result{}) {
		for _, id := range t.InputIDs {
			configuration, err := b.withDates(ctx, t, id)
			if err != nil {
				return dag.Node{}, err
			}
			b.addInput(id, configuration)
		}
	}
	return b.node(t.Operator.PySpark)
}

// withDates returns the configuration of an input with its filters rendered. A value
// that holds the run's date becomes the name of an argument.
func (b *jobBuilder) withDates(ctx context.Context, t *pipeline.Transform, id string) (pipeline.InputConfiguration, error) {
	configuration := t.InputConfiguration[id]
	configuration.PartitionFilters = slices.Clone(configuration.PartitionFilters)
	var faults dag.Diagnostics
	for i, filter := range configuration.PartitionFilters {
		if filter.Value == nil {
			continue
		}
		configuration.PartitionFilters[i].Value = dag.Replace(filter.Value, func(v dag.Value) dag.Value {
			source, isText := v.(dag.String)
			if !isText {
				return nil
			}
			text, err := b.runText(ctx, b.part, filterField(id, i), string(source), t.Parameters)
			if err != nil {
				faults = append(faults, dag.DiagnosticsOf(err)...)
				return v
			}
			if literal, ok := text.literal(); ok {
				return dag.String(literal)
			}
			name := "filter-" + strconv.Itoa(len(b.app.Args))
			b.addArgument(name, text.template())
			return dag.Dict{{Key: "argument", Value: dag.String(name)}}
		})
	}
	return configuration, faults.Err()
}

// sparkGlob returns a pattern in Hadoop's syntax.
func (c *compiler) sparkGlob(ctx context.Context, p *part, pattern pipeline.Pattern) (dag.Value, error) {
	if pattern.Regex != "" {
		return nil, p.refusef("pattern.regex", "Spark does not choose files by a regular expression").WithRemedy("Use a glob or a prefix.")
	}
	text, err := c.runText(ctx, p, "pattern", cmp.Or(pattern.Glob, pattern.Prefix, pattern.Exact), nil)
	if err != nil {
		return nil, err
	}
	if pattern.Glob == "" {
		escaper := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
		for i := 0; i < len(text); i += 2 {
			text[i] = escaper.Replace(text[i])
		}
	}
	if pattern.Prefix != "" {
		text[len(text)-1] += "*"
	}
	return text.template(), nil
}

// copyCode is the transform of a write connector.
const copyCode = "def transform(spark_session, inputs):\n    return inputs[0]\n"

func (c *compiler) writeFiles(p *part, w *pipeline.WriteConnector) (dag.Node, error) {
	var credentials []string
	if connection := p.parents[0].result.connection; connection != "" {
		credentials = []string{connection} // a connector has no list in which to ask for it
	}
	b := c.newJob(p, nil, credentials)
	b.addInput(w.InputID, pipeline.InputConfiguration{})
	return b.node(copyCode)
}

func (b *jobBuilder) addArgument(name string, value dag.Value) {
	b.app.Args = append(b.app.Args, dag.Join(dag.String("--"+name+"="), value))
}

func (b *jobBuilder) addInput(id string, configuration pipeline.InputConfiguration) {
	in := inputSpec{Alias: cmp.Or(configuration.Alias, id), Filters: []json.RawMessage{}}
	for _, member := range slices.Concat([]string{id}, configuration.UnionAll) {
		source := b.input(b.part, member)
		spec := sourceSpec{b.describe(source.result), [][2]string{}}
		for _, column := range configuration.Metadata {
			spec.Metadata = append(spec.Metadata, [2]string{column, b.metadata(source, column)})
		}
		in.Sources = append(in.Sources, spec)
	}
	for _, f := range configuration.PartitionFilters {
		in.Filters = append(in.Filters, codec.AppendJSON(nil, dag.List{
			dag.String(f.Column), dag.String(cmp.Or(f.Operator, "=")), cmp.Or(f.Value, dag.Value(dag.Null{})), dag.String(f.OtherColumn),
		}))
	}
	if slices.Contains(configuration.Metadata, runIDColumn) {
		b.addArgument("run-id", airflow.Jinja("run_id"))
	}
	b.spec.Inputs = append(b.spec.Inputs, in)
}

// describe adds the arguments through which the job finds a result.
func (b *jobBuilder) describe(r result) placeSpec {
	if r.files != nil {
		f := *r.files
		f.Argument = "location-" + strconv.Itoa(len(b.app.Args))
		b.addArgument(f.Argument, f.location)
		if f.glob != nil {
			f.GlobArgument = f.Argument + "-glob"
			b.addArgument(f.GlobArgument, f.glob)
		}
		return placeSpec{Files: &f}
	}
	known := slices.Contains(b.connections, r.connection)
	if !known {
		b.connections = append(b.connections, r.connection)
	}
	prefix := fmt.Sprintf("db%d-", slices.Index(b.connections, r.connection))
	if !known {
		for _, field := range []string{"conn_type", "host", "port", "schema", "login"} {
			b.addArgument(prefix+field, airflow.Jinja("conn.get($)."+field+" or ''", dag.String(r.connection)))
		}
		b.addArgument(prefix+"url", airflow.Jinja("conn.get($).extra_dejson.get('jdbc_url', '')", dag.String(r.connection)))
		b.noteOnce(dag.Notef(b.part.origin.Pos, "compile-needs", "Spark reaches the connection %q through JDBC", r.connection).
			WithRemedy("Put its driver on Spark's class path. If it has a password, list %q among the transform's credentials.", r.connection))
	}
	return placeSpec{Connection: r.connection, Arguments: prefix, Table: r.table}
}

// node writes the job's program, and returns its task.
func (b *jobBuilder) node(code pipeline.Code) (dag.Node, error) {
	p := b.part
	if p.flow.partial {
		return dag.Node{}, p.refusef("", "its data service, which may set its image and sizes, is not among the definitions").WithRemedy("Add the file that defines it.")
	}
	if p.result != (result{}) {
		b.spec.Output = new(b.describe(p.result))
	}
	spec, err := json.MarshalIndent(b.spec, "", "  ")
	if err != nil {
		return dag.Node{}, p.refusef("", "its parameters or filters hold a number that is not finite").WithRemedy("Write it as text.")
	}
	folder, err := b.location(p, b.options.CodeLocation, "dagmorph_code_location",
		"Copy the output's folder spark to where the platform can read it, and set the Variable to the folder above; or compile with --code-location.")
	if err != nil {
		return dag.Node{}, err
	}
	// Spark takes the path for a URI, and puts the script's folder on sys.path.
	path := "spark/" + p.workingTable("") + ".py"
	p.flow.files[path] = fmt.Appendf(nil, "# Generated by dagmorph from %s. Do not edit.\n%s\n\nSPEC = %s\n\nCODE = %s\n\nif __name__ == \"__main__\":\n    import json\n\n    main(json.loads(SPEC), CODE)\n",
		p.address, standalone("spark_job"), pythonLines(string(spec)), pythonLines(string(code)))

	runtime := b.system.Runtime(p.address)
	b.app.File, b.app.Language, b.app.Conf = dag.Join(folder, dag.String("/"+path)), spark.Python, sizes(runtime)
	job := spark.Job{Name: dag.String(p.address), Spark: &b.app, Cluster: spark.Cluster{
		PerJob: true, Master: machines(runtime.DriverSize), Workers: machines(runtime.ExecutorSize),
	}}
	if runtime.NumberOfExecutors > 0 {
		job.Cluster.Workers.Count = dag.Int(runtime.NumberOfExecutors)
	}
	if image := runtime.ContainerImage; image != nil {
		b.app.Image = optional(image.URL)
		job.Cluster.SparkVersion = image.Runtime
	}
	return job.Node(p.id), nil
}

// pythonLines returns a Python literal with a line of source for each line of text.
// For UTF-8, Go's escapes mean the same in Python.
func pythonLines(text string) string {
	var literal strings.Builder
	for line := range strings.Lines(text) {
		literal.WriteString("    " + strconv.Quote(line) + "\n")
	}
	return "(\n" + literal.String() + ")"
}

const gibPerCore = 4

// cores returns 0 for a size that is not set.
func cores(size pipeline.Size) int {
	return map[pipeline.Size]int{pipeline.Small: 1, pipeline.Medium: 2, pipeline.Large: 4, pipeline.XLarge: 8}[size]
}

// machines returns what holds one driver or executor, with room for what is not its heap.
func machines(size pipeline.Size) spark.Machines {
	return spark.Machines{CPUs: cores(size), MemoryGiB: 2 * gibPerCore * cores(size)}
}

func sizes(r pipeline.Runtime) (conf dag.Dict) {
	set := func(name string, n int, unit string) {
		if n > 0 {
			conf = conf.With("spark."+name, dag.String(strconv.Itoa(n)+unit))
		}
	}
	set("driver.cores", cores(r.DriverSize), "")
	set("driver.memory", gibPerCore*cores(r.DriverSize), "g")
	set("executor.cores", cores(r.ExecutorSize), "")
	set("executor.memory", gibPerCore*cores(r.ExecutorSize), "g")
	set("executor.instances", r.NumberOfExecutors, "")
	return conf
}
