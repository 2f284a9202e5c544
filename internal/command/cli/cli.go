// Package cli is the dagmorph command. Each subcommand has a file of its own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/command/convert"
	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// The exit statuses.
const (
	statusDone   = 0
	statusFailed = 1 // the input could not be handled
	statusUsage  = 2
)

// Run runs the command line args and returns the exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(append([]string{}, args...))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return statusDone
	}
	failed, ok := errors.AsType[failure](err)
	if !ok {
		fmt.Fprintf(stderr, "dagmorph: %v\nRun '%s --help' for usage.\n", secret.Mask(err.Error()), cmd.CommandPath())
		return statusUsage
	}
	switch {
	case errors.Is(failed.error, errReported):
	case ctx.Err() != nil && (errors.Is(failed.error, ctx.Err()) || errors.Is(failed.error, context.Cause(ctx))):
		fmt.Fprintln(stderr, dag.Errorf(dag.Pos{}, "interrupted", "stopped before the end, with no file half written"))
	default:
		fmt.Fprintln(stderr, dag.DiagnosticsOf(failed.error))
	}
	return statusFailed
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "dagmorph",
		Short:         "Rewrite DAGs, and check that their flow is unchanged",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newAssess(), newConvert(), newCompare(), newInspect(), newConnections(), newTemplates(), newPipeline())
	addLimitFlag(root)
	return root
}

// release is the version of a wheel or an archive. Only the linker sets it.
var release string

// version returns that of the release, or what Go's build recorded: a tag, or else the commit.
func version() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func addForceFlag(cmd *cobra.Command, force *bool) {
	cmd.Flags().BoolVar(force, "force", false, "replace files that dagmorph did not write, or that were edited since")
}

func addAirflowFlag(cmd *cobra.Command, major *int) {
	cmd.Flags().IntVar(major, "airflow", 3, "write for this major `VERSION` of Airflow: 2 or 3")
	cmd.RegisterFlagCompletionFunc("airflow", cobra.FixedCompletions([]string{"2", "3"}, cobra.ShellCompDirectiveNoFileComp))
}

func checkAirflowFlag(major int) error {
	if major != 2 && major != 3 {
		return usagef("--airflow must be 2 or 3")
	}
	return nil
}

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("reported")

// A usageError is a mistake on the command line that only a command's body sees.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// A failure is an error in the input, as opposed to one on the command line.
type failure struct{ error }

// action adapts the body of a command to cobra. Cobra's own errors and a
// usageError give statusUsage; any other is printed as diagnostics.
func action(body func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := body(cmd, args)
		_, usage := errors.AsType[usageError](err)
		_, options := errors.AsType[convert.UsageError](err)
		if err == nil || usage || options {
			return err
		}
		return failure{err}
	}
}
