package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/internal/command/assess"
	"github.com/dagmorph/dagmorph/internal/command/convert"
	"github.com/dagmorph/dagmorph/internal/platform/passes"
)

func newAssess() *cobra.Command {
	var (
		o       assess.Options
		reading readingFlags
		format  *choice
	)
	cmd := &cobra.Command{
		Use:   "assess PATH...",
		Short: "Tell what a repository runs where, and what would convert",
		Long: `Tell which DAGs use which Spark platform, what would convert to each target, and why the rest would not.

It tries each conversion, and writes none. No file is run.`,
		Example: `  dagmorph assess dags
  dagmorph assess dags --var-defaults --report assessment.html --rules rules.yaml`,
		Args: cobra.MinimumNArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) (err error) {
			if err := checkAirflowFlag(o.Airflow); err != nil {
				return err
			}
			if o.Report != "" && !convert.IsPage(o.Report) {
				return usagef("--report writes a page, whose name must end in .html; for JSON, use --format json")
			}
			if o.Report != "" && filepath.Clean(o.Report) == filepath.Clean(o.Rules) {
				return usagef("--report and --rules name the same file")
			}
			if o.Reading, err = reading.options(cmd); err != nil {
				return err
			}
			o.Paths, o.DAGFolder = args, reading.dagFolder
			return runAssess(cmd, o, format.word)
		}),
	}
	reading.addTo(cmd)
	format = addChoiceFlag(cmd, "format", "what to print", "text", "json")
	addAirflowFlag(cmd, &o.Airflow)
	cmd.Flags().StringSliceVar(&o.From, "from", nil, "try to convert the tasks of these `SOURCES`: "+strings.Join(passes.SourceNames(), ", "))
	cmd.RegisterFlagCompletionFunc("from", cobra.FixedCompletions(passes.SourceNames(), cobra.ShellCompDirectiveNoFileComp))
	addForceFlag(cmd, &o.Force)
	cmd.Flags().StringVar(&o.Report, "report", "", "write a page that shows each DAG on each target to `FILE.html`")
	cmd.Flags().StringVar(&o.Rules, "rules", "", "write a rule `FILE` to start from, for your own operators and callables")
	cmd.MarkFlagFilename("report", "html")
	cmd.MarkFlagFilename("rules", "yaml", "yml")
	return cmd
}

func runAssess(cmd *cobra.Command, o assess.Options, format string) error {
	bar := progress{w: cmd.ErrOrStderr(), activity: "assessing"}
	if bar.onTerminal() {
		o.Progress = bar.step
	}
	assessment, err := assess.Run(cmd.Context(), o)
	bar.clear()
	if err != nil {
		return err
	}
	if err := assessment.Save(cmd.Context()); err != nil {
		return err
	}
	var output []byte
	if format == "text" {
		output = assessment.Text()
	} else if output, err = assessment.JSON(); err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(output)
	return err
}
