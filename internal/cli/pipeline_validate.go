package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag/pipeline"
)

func newValidate() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "validate PATH...",
		Short:   "Report every fault in definitions, without reading the state",
		Example: "  dagmorph pipeline validate pipelines/",
		Args:    cobra.MinimumNArgs(1),
		RunE: action(func(cmd *cobra.Command, paths []string) error {
			defs, err := readDefinitions(cmd, paths)
			if err != nil {
				return err
			}
			system, err := pipeline.Link(cmd.Context(), defs)
			if err != nil {
				return err
			}
			printWarnings(cmd, system.Warnings())
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "The definitions are valid.")
			return err
		}),
	}
	addDefinitionFlags(cmd)
	return cmd
}
