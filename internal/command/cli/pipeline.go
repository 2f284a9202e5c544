package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

func newPipeline() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pipeline",
		Short: "Validate, plan, apply, download and compile declarative pipelines",
		RunE:  action(requireSubcommand),
	}
	cmd.AddCommand(newValidate(), newPlan(), newApply(), newDelete(), newDownload(), newSchema(), newExpand(), newCompile(), newDraw())
	return cmd
}

// requireSubcommand is the body of a command that only holds others. Without one,
// cobra answers a mistyped subcommand with status 0.
func requireSubcommand(cmd *cobra.Command, args []string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	if len(args) == 0 {
		return usagef("name a command: %s", strings.Join(names, ", "))
	}
	return usagef("there is no command %q. %s", args[0], suggest.Remedy(args[0], names))
}

// A choice is the value of a flag that takes one of a few words.
type choice struct {
	word  string
	words []string
}

// addChoiceFlag adds a flag whose default is the first of its words.
func addChoiceFlag(cmd *cobra.Command, name, usage string, words ...string) *choice {
	c := &choice{words[0], words}
	cmd.Flags().Var(c, name, usage)
	cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
	return c
}

func (c *choice) String() string { return c.word }
func (c *choice) Type() string   { return strings.Join(c.words, "|") }

func (c *choice) Set(word string) error {
	c.word = strings.ToLower(word)
	if !slices.Contains(c.words, c.word) {
		return fmt.Errorf("use %s", strings.Join(c.words, " or "))
	}
	return nil
}

func printWarnings(cmd *cobra.Command, warnings dag.Diagnostics) {
	if len(warnings) > 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), warnings)
	}
}
