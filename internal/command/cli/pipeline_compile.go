package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/command/convert"
	"github.com/dagmorph/dagmorph/internal/files/outdir"
	"github.com/dagmorph/dagmorph/templates/dataflow"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// compilation is one run of compile, with its flags.
type compilation struct {
	dataflow.Options
	template templateFlags
	output   string
	force    bool
	prune    bool
	airflow  *choice

	deployment *deployment // nil if the definitions come from files
}

func newCompile() *cobra.Command {
	var c compilation
	cmd := &cobra.Command{
		Use:   "compile {PATH... | --state FILE|URL [SERVICE[/DATAFLOW]...]} -o DIR",
		Short: "Write an Airflow DAG for each dataflow",
		Long: `Write an Airflow DAG for each dataflow. PySpark transforms run on the platform
that --to names, which is local by default. If anything is refused, nothing is written.

With --state, it compiles what was applied: all of it, or the data services and
dataflows that you name.`,
		Example: `  dagmorph pipeline compile pipelines -o build/dags --to kubernetes
  dagmorph pipeline compile --state dagmorph.db -o build/dags --prune`,
		RunE: action(c.run),
	}
	addDefinitionFlags(cmd)
	c.template.addTo(cmd)
	c.airflow = addChoiceFlag(cmd, "airflow", "write for this major version of Airflow", "3", "2")
	cmd.Flags().StringVarP(&c.output, "output", "o", "", "write to this `DIR`")
	cmd.Flags().StringVar(&c.CodeLocation, "code-location", "", "the `URL` at which Spark finds a copy of the output")
	cmd.Flags().StringVar(&c.WorkLocation, "work-location", "", "the `URL` below which Spark keeps results that go to no database")
	cmd.Flags().String("state", "", "compile what was applied to this state, as `FILE|URL` (default $DAGMORPH_STATE, if no PATH is given)")
	cmd.Flags().BoolVar(&c.prune, "prune", false, "with --state, delete the DAGs of dataflows that it no longer has")
	addForceFlag(cmd, &c.force)
	cmd.MarkFlagRequired("output")
	cmd.MarkFlagDirname("output")
	return cmd
}

func (c *compilation) run(cmd *cobra.Command, args []string) error {
	c.template.to = cmp.Or(c.template.to, "local")
	if c.template.to == "local" {
		c.CodeLocation = cmp.Or(c.CodeLocation, "{{ dag.folder }}")
	}
	c.HadoopCredentials = strings.EqualFold(c.template.to, "dataproc") || strings.EqualFold(c.template.to, "hdinsight")
	template, err := c.template.load(cmd)
	if err != nil {
		return err
	}
	defs, err := c.read(cmd, args)
	if err != nil {
		return err
	}
	c.Limits = expanderOf(cmd).Limits
	dags, found, err := dataflow.Compile(cmd.Context(), defs, c.Options)
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	for _, d := range dags {
		if c.deployment != nil && !c.deployment.chosen[d.Address] {
			continue
		}
		source, diagnostics := c.source(cmd, template, d)
		files[d.Graph.Header().Name+".py"] = source
		found = append(found, diagnostics...)
		maps.Copy(files, d.Files)
	}
	if err := cmp.Or(cmd.Context().Err(), found.Err()); err != nil {
		return err
	}
	printWarnings(cmd, found)
	return c.write(cmd, files)
}

// read returns the definitions to compile, from files or from the state.
func (c *compilation) read(cmd *cobra.Command, args []string) (defs pipeline.Definitions, err error) {
	fromState := cmd.Flag("state").Changed || len(args) == 0 && os.Getenv("DAGMORPH_STATE") != ""
	switch {
	case fromState:
		if c.deployment, err = readDeployment(cmd, args); err != nil {
			return defs, err
		}
		return c.deployment.definitions(), nil
	case len(args) == 0:
		return defs, usagef("name the definitions' files, or the state with --state")
	case c.prune:
		return defs, usagef("--prune needs --state, since files may hold only some of the dataflows")
	}
	return readDefinitions(cmd, args)
}

// source returns the DAG file of a dataflow, unless the diagnostics hold an error.
func (c *compilation) source(cmd *cobra.Command, template *convert.Template, d dataflow.DAG) ([]byte, dag.Diagnostics) {
	result, err := transform.Apply(cmd.Context(), d.Graph, template.Transform())
	// Only the code and work locations are unknown, and those are the platform's already.
	found := slices.DeleteFunc(result.Diagnostics, func(d dag.Diagnostic) bool { return d.Code == "storage-unknown" })
	if err != nil {
		return nil, found
	}
	for _, n := range result.Graph.Nodes() {
		if spark.TaskOf(n) != nil {
			return nil, append(found, dag.Errorf(n.Pos, "not-compilable", "cannot compile %s/%s: it is a Spark job, and %s is no platform", d.Address, n.ID, c.template.to).
				WithRemedy("Name a platform with --to."))
		}
	}
	options := airflow.WriteOptions{Airflow: 3, From: dataflowSource + d.Address}
	if c.airflow.word == "2" {
		options.Airflow = 2
	}
	if len(d.Files) > 0 {
		options.Template = c.template.to
	}
	source, warnings, err := airflow.Write(cmd.Context(), &airflow.File{DAGs: []*dag.Graph{result.Graph}}, options)
	return source, slices.Concat(found, warnings, dag.DiagnosticsOf(err))
}

// write stores the files, once it knows that none takes the place of a user's own.
func (c *compilation) write(cmd *cobra.Command, files map[string][]byte) error {
	// A job's program goes first, so that no DAG is there without it.
	names := slices.SortedFunc(maps.Keys(files), func(a, b string) int {
		return cmp.Or(cmp.Compare(filepath.Dir(b), filepath.Dir(a)), cmp.Compare(a, b))
	})
	out := outdir.Open(cmd.Context(), c.output, outdir.Options{Force: c.force})
	defer out.Close()
	var updates []outdir.Update
	for _, name := range names {
		u, err := out.Compare(outdir.Holding(filepath.Join(c.output, name), files[name]))
		if err != nil {
			return err
		}
		if u.State == outdir.Foreign && !c.force {
			refusal := u.Refusal()
			refusal.Code = "not-compilable" // which scripts know for this
			return refusal
		}
		updates = append(updates, u)
	}
	if err := out.Write(cmd.Context(), updates); err != nil {
		return err
	}
	for _, u := range updates {
		fmt.Fprintln(cmd.OutOrStdout(), u.Path)
	}
	if c.deployment != nil {
		return c.deployment.retire(cmd, out, c.output, c.prune)
	}
	return nil
}
