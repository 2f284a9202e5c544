package cli

import (
	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/draw"
)

func newDraw() *cobra.Command {
	var (
		format *choice
		open   bool
	)
	cmd := &cobra.Command{
		Use:     "draw PATH...",
		Short:   "Draw dataflows and the feeds between them",
		Example: "  dagmorph pipeline draw pipelines --format svg --open > pipelines.svg",
		Args:    cobra.MinimumNArgs(1),
		RunE: action(func(cmd *cobra.Command, paths []string) error {
			system, err := linkDefinitions(cmd, paths)
			if err != nil {
				return err
			}
			options := draw.Options{Closed: func(g dag.Group) bool { return !open && g.Attrs.Get("application_id") != nil }}
			var picture []byte
			switch format.word {
			case "dot":
				picture = []byte(draw.DOT(system.Graph(), options))
			case "mermaid":
				picture = []byte(draw.Mermaid(system.Graph(), options))
			default:
				picture, err = draw.SVG(cmd.Context(), system.Graph(), options)
			}
			if err == nil {
				_, err = cmd.OutOrStdout().Write(picture)
			}
			return err
		}),
	}
	addDefinitionFlags(cmd)
	format = addChoiceFlag(cmd, "format", "what to print", "dot", "mermaid", "svg")
	cmd.Flags().BoolVar(&open, "open", false, "show the members of each application, in place of one box")
	return cmd
}
