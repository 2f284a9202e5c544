package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/convert"
)

// readingFlags holds the flags of the commands that read DAG files.
type readingFlags struct {
	vars      []string
	dagFolder string
}

func (f *readingFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.vars, "var", nil, "supply a Variable or environment value on which a DAG's structure depends, as `NAME=VALUE`")
	cmd.Flags().StringVar(&f.dagFolder, "dag-folder", "", "look for imports and data files within this `FOLDER` (default: the nearest named dags, or the source's own)")
	cmd.MarkFlagDirname("dag-folder")
	cmd.RegisterFlagCompletionFunc("var", cobra.NoFileCompletions)
}

func (f *readingFlags) options(cmd *cobra.Command) (airflow.ReadOptions, error) {
	options := airflow.ReadOptions{Vars: map[string]string{}, Limits: limitsOf(cmd).reading()}
	for _, assignment := range f.vars {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok || name == "" {
			return options, usagef("--var needs NAME=VALUE")
		}
		options.Vars[name] = value
	}
	return options, nil
}

// read returns the DAGs of one file, and prints what the reading found.
func (f *readingFlags) read(cmd *cobra.Command, path string, verbatim bool) ([]*dag.Graph, error) {
	options, err := f.options(cmd)
	if err != nil {
		return nil, err
	}
	options.Verbatim = verbatim
	file, err := convert.Read(cmd.Context(), path, f.dagFolder, options)
	if err != nil {
		return nil, err
	}
	printWarnings(cmd, file.Diagnostics)
	return file.DAGs, nil
}
