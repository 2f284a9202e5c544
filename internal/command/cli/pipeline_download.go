package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag/pipeline/state"
)

func newDownload() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "download SERVICE[/DATAFLOW[/COMPONENT]] -o DIR",
		Short:   "Write stored definitions as YAML or as a Go program",
		Example: "  dagmorph pipeline download sales/orders -o pipelines/",
		Args:    cobra.ExactArgs(1),
	}
	addStateFlag(cmd)
	format := addChoiceFlag(cmd, "format", "the language to write", "yaml", "go")
	dir := cmd.Flags().StringP("output", "o", "", "the `DIR` to write to")
	templates := cmd.Flags().String("template-dir", "", "a `DIR` with your own yaml.tmpl or go.tmpl")
	var force bool
	addForceFlag(cmd, &force)
	cmd.MarkFlagDirname("output")
	cmd.MarkFlagDirname("template-dir")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		if *dir == "" {
			return usagef("name the folder to write to with -o DIR")
		}
		options := state.DownloadOptions{Go: format.word == "go", Force: force}
		if *templates != "" {
			options.Templates = os.DirFS(*templates)
		}
		store, err := openState(cmd)
		if err != nil {
			return err
		}
		defer store.Close()
		paths, err := state.Download(cmd.Context(), store, args[0], *dir, options)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(paths, "\n"))
		}
		return err
	})
	return cmd
}
