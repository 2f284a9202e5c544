package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/internal/message/suggest"
	"github.com/dagmorph/dagmorph/templates"
)

// explain is `convert --explain`: it prints how rules fare at a task, in each DAG that has it.
func explain(cmd *cobra.Command, paths []string, reading readingFlags, rules *templates.RuleFile, task string) error {
	if rules == nil || len(paths) != 1 {
		return usagef("--explain needs one DAG file, and a rule file after --to")
	}
	graphs, err := reading.read(cmd, paths[0], false)
	if err != nil {
		return err
	}
	var others []string
	explained := false
	for _, g := range graphs {
		if _, has := g.Index(task); !has {
			for _, n := range g.Nodes() {
				others = append(others, n.ID)
			}
			continue
		}
		explained = true
		if len(graphs) > 1 {
			fmt.Fprintf(cmd.OutOrStdout(), "DAG %s\n", g.Header().Name)
		}
		text, err := rules.Explain(cmd.Context(), g, task)
		fmt.Fprint(cmd.OutOrStdout(), text)
		if err != nil {
			return err
		}
	}
	if !explained {
		return usagef("%s has no task %q. %s", paths[0], task, suggest.Remedy(task, others))
	}
	return nil
}
