package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/internal/command/convert"
	"github.com/dagmorph/dagmorph/internal/platform/passes"
	"github.com/dagmorph/dagmorph/templates"
)

func newConvert() *cobra.Command {
	var (
		o         convert.Options
		template  templateFlags
		reading   readingFlags
		explained string
	)
	cmd := &cobra.Command{
		Use:   "convert PATH... --to TEMPLATE",
		Short: "Convert DAG files or folders to another platform",
		Long: `Convert DAG files or folders to another platform, and check that the flow is unchanged.

One file without -o goes to standard output. A folder is mirrored in the folder
that -o names. The source is never run and never overwritten.`,
		Example: `  dagmorph convert dags/sales.py --to dataproc
  dagmorph convert dags --to hdinsight --config azure.yaml -o build/dags --report build/report.html`,
		Args: cobra.MinimumNArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) (err error) {
			if err := checkAirflowFlag(o.Airflow); err != nil {
				return err
			}
			if o.Reading, err = reading.options(cmd); err != nil {
				return err
			}
			if o.Template, err = template.load(cmd); err != nil {
				return err
			}
			if cmd.Flags().Changed("explain") {
				return explain(cmd, args, reading, o.Template.Rules, explained)
			}
			if o.Output == "-" {
				o.Output = ""
			}
			o.Paths, o.DAGFolder, o.Stdout = args, reading.dagFolder, cmd.OutOrStdout()
			return runConvert(cmd, o)
		}),
	}
	template.addTo(cmd)
	reading.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&o.Output, "output", "o", "", "write to this file or folder `PATH`")
	addAirflowFlag(cmd, &o.Airflow)
	flags.BoolVar(&o.Strict, "strict", false, "refuse a file that has a warning or a waiver")
	flags.StringSliceVar(&o.Allow, "allow", nil, "let --strict pass warnings with these `CODES`")
	flags.BoolVar(&template.partial, "partial", false, "turn work that cannot be converted into a task that fails with the reason")
	flags.BoolVar(&o.Check, "check", false, "write no output, and fail if the one at -o is stale")
	flags.BoolVar(&o.Diff, "diff", false, "write nothing, and print a patch of the sources that git apply takes")
	addForceFlag(cmd, &o.Force)
	flags.StringVar(&o.Report, "report", "", "write a report to `FILE`: JSON, or a page if it ends in .html")
	flags.StringVar(&explained, "explain", "", "convert nothing, and say why each rule of the rule file does or does not match this `TASK`")
	cmd.MarkFlagRequired("to")
	for _, flag := range []string{"output", "check", "report"} {
		cmd.MarkFlagsMutuallyExclusive("explain", flag)
	}
	for _, flag := range []string{"output", "check", "explain"} {
		cmd.MarkFlagsMutuallyExclusive("diff", flag)
	}
	cmd.MarkFlagFilename("report", "json", "html")
	return cmd
}

func runConvert(cmd *cobra.Command, o convert.Options) error {
	bar := progress{w: cmd.ErrOrStderr(), activity: "converting"}
	if bar.onTerminal() {
		o.Progress = bar.step
	}
	report, err := convert.Run(cmd.Context(), o)
	bar.clear()
	if err != nil {
		return err
	}
	report.Print(cmd.ErrOrStderr())
	if o.Report != "" {
		if err := report.Save(cmd.Context(), o.Report); err != nil {
			return err
		}
	}
	if report.Failed() {
		return errReported
	}
	return nil
}

// templateFlags holds --to, --from and --config.
type templateFlags struct {
	to, config string
	from       []string
	partial    bool
}

func (f *templateFlags) addTo(cmd *cobra.Command) {
	var names []string
	for _, b := range templates.All() {
		names = append(names, b.Name)
	}
	cmd.Flags().StringVar(&f.to, "to", "", "the `TEMPLATE`: "+strings.Join(names, ", ")+", or the path of a rule file")
	cmd.Flags().StringVar(&f.config, "config", "", "configure the template from this YAML `FILE`")
	cmd.Flags().StringSliceVar(&f.from, "from", nil, "convert only the tasks of these `SOURCES`: "+strings.Join(passes.SourceNames(), ", "))
	cmd.RegisterFlagCompletionFunc("from", cobra.FixedCompletions(passes.SourceNames(), cobra.ShellCompDirectiveNoFileComp))
	cmd.MarkFlagFilename("config", "yaml", "yml")
	cmd.RegisterFlagCompletionFunc("to", func(_ *cobra.Command, _ []string, start string) ([]cobra.Completion, cobra.ShellCompDirective) {
		for _, name := range names {
			if strings.HasPrefix(name, start) {
				return templateCompletions(), cobra.ShellCompDirectiveNoFileComp
			}
		}
		return []string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
	})
}

func (f *templateFlags) load(cmd *cobra.Command) (*convert.Template, error) {
	if _, err := templates.Lookup(f.to); err != nil && !convert.IsRuleFile(f.to) {
		return nil, asUsage(err)
	}
	if _, err := passes.From(passes.Config{}, f.from, f.to); err != nil {
		return nil, asUsage(err)
	}
	limits := limitsOf(cmd)
	return convert.LoadTemplate(f.to, f.config, convert.TemplateOptions{
		Partial: f.partial, From: f.from, FileSize: limits["file-size"], SearchSteps: limits["search-steps"],
	})
}
