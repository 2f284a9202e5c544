package cli

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/templates"
)

func newTemplates() *cobra.Command {
	return &cobra.Command{
		Use:       "templates [NAME]",
		Short:     "List the built-in templates, or print a configuration to start from",
		Example:   "  dagmorph templates dataproc > dataproc.yaml",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: templateCompletions(),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
				for _, b := range templates.All() {
					fmt.Fprintf(table, "%s\t%s\n", b.Name, b.Summary)
				}
				return table.Flush()
			}
			b, err := templates.Lookup(args[0])
			if err != nil {
				return asUsage(err)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), b.Sample)
			return err
		}),
	}
}

func templateCompletions() (completions []cobra.Completion) {
	for _, b := range templates.All() {
		completions = append(completions, cobra.CompletionWithDesc(b.Name, b.Summary))
	}
	return completions
}

// asUsage turns a diagnostic about the command line into a usage error.
func asUsage(err error) error {
	d := dag.DiagnosticsOf(err)[0]
	return usagef("%s. %s", d.Message, d.Remedy)
}
