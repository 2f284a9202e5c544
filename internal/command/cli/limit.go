package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

// limits is the value of --limit. A limit that is not given is 0, which every
// package takes for its default.
type limits map[string]int

func limitNames() []string {
	return []string{
		"file-size", "nesting", "steps", "value-size", "tasks", "search-steps",
		"template-output", "template-steps", "template-depth", "definition-size",
	}
}

// maxDepth bounds the limits on depth, beyond which Go's stack would give out
// before the limit does.
const maxDepth = 10_000

func addLimitFlag(root *cobra.Command) {
	root.PersistentFlags().Var(limits{}, "limit", "change a limit, as `NAME=VALUE`: "+strings.Join(limitNames(), ", "))
	root.RegisterFlagCompletionFunc("limit", cobra.FixedCompletions(
		strings.Fields(strings.Join(limitNames(), "= ")+"="), cobra.ShellCompDirectiveNoSpace|cobra.ShellCompDirectiveNoFileComp))
}

func limitsOf(cmd *cobra.Command) limits { return cmd.Flag("limit").Value.(limits) }

func (l limits) String() string { return "" }
func (l limits) Type() string   { return "limit" }

func (l limits) Set(assignment string) error {
	name, text, _ := strings.Cut(assignment, "=")
	if !slices.Contains(limitNames(), name) {
		return fmt.Errorf("there is no such limit. %s", suggest.Remedy(name, limitNames()))
	}
	unit := 1
	for i, suffix := range []string{"kib", "mib", "gib"} {
		if digits, ok := strings.CutSuffix(strings.ToLower(text), suffix); ok {
			text, unit = digits, 1<<(10*(i+1))
		}
	}
	n, err := strconv.Atoi(strings.NewReplacer("_", "", ",", "", " ", "").Replace(text))
	if err != nil || n < 1 || n > math.MaxInt/unit {
		return errors.New("write NAME=VALUE, with a whole number above 0 such as 500000 or 128MiB")
	}
	if (name == "nesting" || name == "template-depth") && n*unit > maxDepth {
		return fmt.Errorf("%s can be at most %d", name, maxDepth)
	}
	l[name] = n * unit
	return nil
}

func (l limits) reading() reader.Limits {
	return reader.Limits{
		FileSize: l["file-size"], Nesting: l["nesting"], Steps: l["steps"], ValueSize: l["value-size"], Tasks: l["tasks"],
	}
}
