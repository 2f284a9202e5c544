package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newValidate() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "validate PATH...",
		Short:   "Report every fault in definitions, without reading the state",
		Example: "  dagmorph pipeline validate pipelines/",
		Args:    cobra.MinimumNArgs(1),
		RunE: action(func(cmd *cobra.Command, paths []string) error {
			_, err := linkDefinitions(cmd, paths)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "The definitions are valid.")
			return err
		}),
	}
	addDefinitionFlags(cmd)
	return cmd
}
