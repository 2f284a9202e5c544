package cli

import (
	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/internal/command/compare"
)

func newCompare() *cobra.Command {
	var (
		o       compare.Options
		reading readingFlags
		format  *choice
	)
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Tell whether two DAG files or folders run the same work in the same way",
		Long: `Tell whether two DAG files or folders run the same work in the same way, on whichever Spark platforms.

Jobs are paired by what they run, not by task id. The exit status is 0 if the two
are the same, and 1 if they differ or cannot be read. No file is run.`,
		Example: `  dagmorph compare emr/dags dataproc/dags
  dagmorph compare dags build/dags --config gcp.yaml --format json`,
		Args: cobra.ExactArgs(2),
		RunE: action(func(cmd *cobra.Command, args []string) (err error) {
			if cmd.Flags().Changed("airflow") {
				if err := checkAirflowFlag(o.NewAirflow); err != nil {
					return err
				}
			}
			if o.Reading, err = reading.options(cmd); err != nil {
				return err
			}
			o.Old = args[0]
			o.New = args[1]
			o.OldDAGFolder = reading.dagFolder
			return runCompare(cmd, o, format.word)
		}),
	}
	reading.addTo(cmd)
	format = addChoiceFlag(cmd, "format", "what to print", "text", "json")
	cmd.Flags().StringVar(&o.Config, "config", "", "take the new storage and DAG ids from a conversion's YAML `FILE`")
	cmd.Flags().IntVar(&o.NewAirflow, "airflow", 0, "the major `VERSION` of Airflow that NEW is written for: 2 or 3 (default: what it shows, or that of OLD)")
	cmd.RegisterFlagCompletionFunc("airflow", cobra.FixedCompletions([]string{"2", "3"}, cobra.ShellCompDirectiveNoFileComp))
	cmd.Flags().StringVar(&o.NewDAGFolder, "new-dag-folder", "", "the `FOLDER` that is to NEW what --dag-folder is to OLD")
	cmd.MarkFlagDirname("new-dag-folder")
	cmd.MarkFlagFilename("config", "yaml", "yml")
	return cmd
}

func runCompare(cmd *cobra.Command, o compare.Options, format string) error {
	report, err := compare.Run(cmd.Context(), o)
	if err != nil {
		return err
	}
	var output []byte
	if format == "text" {
		output = report.Text()
	} else if output, err = report.JSON(); err != nil {
		return err
	}
	if _, err := cmd.OutOrStdout().Write(output); err != nil {
		return err
	}
	if !report.Same() {
		return errReported
	}
	return nil
}
