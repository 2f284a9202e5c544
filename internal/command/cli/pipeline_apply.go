package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline/state"
)

func newPlan() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "plan PATH...",
		Short:   "Show what applying definitions would do",
		Example: "  dagmorph pipeline plan pipelines/ --format json",
		Args:    cobra.MinimumNArgs(1),
	}
	c := newStateChange(cmd)
	c.applier.DryRun = true
	c.takeDefinitions()
	return cmd
}

func newApply() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "apply PATH...",
		Short:   "Make the state match definitions, in one transaction",
		Example: "  dagmorph pipeline apply pipelines/ --state postgres://deploy@localhost/pipelines",
		Args:    cobra.MinimumNArgs(1),
	}
	c := newStateChange(cmd)
	c.addCommitFlags()
	c.takeDefinitions()
	return cmd
}

func newDelete() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete SERVICE[/DATAFLOW]",
		Short:   "Remove a data service or a dataflow from the state",
		Example: "  dagmorph pipeline delete sales/reports --dry-run",
		Args:    cobra.ExactArgs(1),
	}
	c := newStateChange(cmd)
	c.addCommitFlags()
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		return c.run(func() (*state.Plan, error) { return c.applier.Delete(cmd.Context(), args[0]) })
	})
	return cmd
}

func addStateFlag(cmd *cobra.Command) {
	cmd.Flags().String("state", "", "the state: an SQLite file or a PostgreSQL URL, as `FILE|URL` (default $DAGMORPH_STATE, or dagmorph.db)")
}

func openState(cmd *cobra.Command) (state.Store, error) {
	flag := cmd.Flag("state")
	if flag.Changed && flag.Value.String() == "" { // as an unset shell variable makes it
		return nil, usagef("--state is empty")
	}
	return state.Open(flag.Value.String())
}

// A stateChange is one run of a command that makes a plan, and may commit it.
type stateChange struct {
	cmd     *cobra.Command
	format  *choice
	applier state.Applier
	yes     bool
	shown   bool // the plan is on standard output already
}

func newStateChange(cmd *cobra.Command) *stateChange {
	addStateFlag(cmd)
	return &stateChange{cmd: cmd, format: addChoiceFlag(cmd, "format", "how to print the plan", "text", "json")}
}

func (c *stateChange) addCommitFlags() {
	c.cmd.Flags().BoolVar(&c.applier.DryRun, "dry-run", false, "show the plan, and store nothing")
	c.cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "delete without asking")
}

// takeDefinitions makes the command apply the definitions that its arguments name.
func (c *stateChange) takeDefinitions() {
	addDefinitionFlags(c.cmd)
	c.cmd.Flags().BoolVar(&c.applier.NoDelete, "no-delete", false, "keep what the definitions no longer list")
	c.cmd.RunE = action(func(cmd *cobra.Command, paths []string) error {
		defs, err := readDefinitions(cmd, paths)
		if err != nil {
			return err
		}
		err = c.run(func() (*state.Plan, error) { return c.applier.Apply(cmd.Context(), defs) })
		faults, _ := errors.AsType[dag.Diagnostics](err)
		for i, d := range faults {
			if d.Node != "" && d.Pos == (dag.Pos{}) {
				faults[i].Remedy = strings.TrimSpace("It is kept in the state, though these files do not list it. " + d.Remedy)
			}
		}
		return err
	})
}

func (c *stateChange) run(apply func() (*state.Plan, error)) (err error) {
	if c.applier.Store, err = openState(c.cmd); err != nil {
		return err
	}
	defer c.applier.Store.Close()
	if !c.yes {
		c.applier.Approve = c.confirm
	}
	plan, err := apply()
	if errors.Is(err, state.ErrStale) {
		return dag.Errorf(dag.Pos{}, "stale-plan", "%v", err).WithRemedy("Nothing was applied. Run the command again for a new plan.")
	} else if err != nil {
		return err
	}
	printWarnings(c.cmd, plan.Warnings)
	return c.print(plan)
}

func (c *stateChange) print(plan *state.Plan) error {
	if c.format.word == "json" {
		encoder := json.NewEncoder(c.cmd.OutOrStdout())
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(plan)
	}
	var text string
	if !c.shown {
		text = plan.String() + "\n"
	}
	if !c.applier.DryRun && len(plan.Changes) > 0 {
		text += "Applied.\n"
	}
	_, err := fmt.Fprint(c.cmd.OutOrStdout(), text)
	return err
}

// confirm shows a plan that deletes, and asks whether to go on.
func (c *stateChange) confirm(plan *state.Plan) error {
	out := c.cmd.ErrOrStderr() // which leaves standard output to the JSON
	c.shown = c.format.word == "text"
	if c.shown {
		out = c.cmd.OutOrStdout()
	}
	fmt.Fprintln(out, plan)
	fmt.Fprintf(c.cmd.ErrOrStderr(), "Apply this plan, with %d to delete? [yes/no] ", plan.Count(state.Delete))

	answers := make(chan string, 1)
	go func() { // a read cannot be interrupted
		line, _ := bufio.NewReader(c.cmd.InOrStdin()).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		if answer == "yes" || answer == "y" {
			return nil
		}
	case <-c.cmd.Context().Done():
	}
	fmt.Fprintln(c.cmd.ErrOrStderr())
	remedy := "Answer yes, or give --yes."
	if c.cmd.Flag("no-delete") != nil {
		remedy += " To apply the rest, give --no-delete."
	}
	return dag.Errorf(dag.Pos{}, "not-confirmed", "the deletions were not confirmed, so nothing was applied").WithRemedy("%s", remedy)
}
