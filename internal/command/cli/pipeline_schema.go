package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag/pipeline"
)

func newSchema() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of definition files, for editors",
		Example: "  dagmorph pipeline schema > pipeline.schema.json",
		Args:    cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), pipeline.JSONSchema())
			return err
		}),
	}
}
