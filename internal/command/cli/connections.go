package cli

import (
	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/internal/files/jsonfile"
	"github.com/dagmorph/dagmorph/resolve/connection"
)

func newConnections() *cobra.Command {
	resolve := &cobra.Command{
		Use:     "resolve PIPELINE.json --templates DIR",
		Short:   "Print a pipeline with each DATASET connection resolved",
		Example: "  dagmorph connections resolve pipeline.json --templates transformers",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			resolver, err := resolverOf(cmd)
			if err != nil {
				return err
			}
			data, err := jsonfile.Load(args[0], limitsOf(cmd)["file-size"])
			if err != nil {
				return err
			}
			resolved, err := resolver.JSON(cmd.Context(), args[0], data)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(resolved.JSON)
			}
			return err
		}),
	}
	addTemplatesFlag(resolve)
	resolve.MarkFlagRequired("templates")
	cmd := &cobra.Command{Use: "connections", Short: "Resolve the DATASET connections of a pipeline", RunE: action(requireSubcommand)}
	cmd.AddCommand(resolve)
	return cmd
}

// addTemplatesFlag adds the flag that resolverOf reads.
func addTemplatesFlag(cmd *cobra.Command) {
	cmd.Flags().String("templates", "", "the `DIR` of the transformer templates, against which connections are resolved")
	cmd.MarkFlagDirname("templates")
}

func resolverOf(cmd *cobra.Command) (r connection.Resolver, err error) {
	if dir := cmd.Flag("templates").Value.String(); dir != "" {
		r.Templates, err = connection.ReadTemplates(cmd.Context(), dir, limitsOf(cmd)["file-size"])
	}
	return r, err
}
