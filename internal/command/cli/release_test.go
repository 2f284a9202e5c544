package cli

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
)

var isRelease = flag.Bool("release", false, "rewrite the list of released flags")

// promises returns a line for each thing that a script may rely on, in cmd and below it.
func promises(cmd *cobra.Command) []string {
	lines := []string{cmd.CommandPath()}
	add := func(f *pflag.Flag) {
		name := cmd.CommandPath() + " --" + f.Name
		need := fmt.Sprintf("defaults to %q", f.DefValue)
		if f.Annotations[cobra.BashCompOneRequiredFlag] != nil {
			need = "is required"
		}
		lines = append(lines, name+" "+need)
		for kind := range strings.SplitSeq(f.Value.Type(), "|") { // or each word of a choice
			lines = append(lines, name+" takes "+kind)
		}
		if f.Shorthand != "" {
			lines = append(lines, name+" is also -"+f.Shorthand)
		}
	}
	cmd.LocalFlags().VisitAll(add)
	for _, sub := range cmd.Commands() {
		lines = append(lines, promises(sub)...)
	}
	return lines
}

func TestTheReleasedFlagsAreKept(t *testing.T) {
	const path = "testdata/released_flags.txt"
	kept := promises(newRoot())
	if *isRelease {
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(kept, "\n")+"\n"), 0o666))
	}
	released, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range strings.Lines(string(released)) {
		line = strings.TrimSpace(line)
		mayBeDropped := strings.HasSuffix(line, " is required")
		if !mayBeDropped && !slices.Contains(kept, line) {
			t.Errorf("no longer true: %s", line)
		}
	}
}
