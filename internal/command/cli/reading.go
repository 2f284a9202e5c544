package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/command/convert"
)

// readingFlags holds the flags of the commands that read DAG files.
type readingFlags struct {
	vars, varFiles, assumptions []string
	varDefaults                 bool
	dagFolder, sourceAirflow    string
}

func (f *readingFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.vars, "var", nil, "supply a Variable or environment value on which a DAG's structure depends, as `NAME=VALUE`")
	flags.StringArrayVar(&f.varFiles, "vars", nil, "take those that the structure needs from this `FILE`: Airflow's export of Variables, or a .env file")
	flags.BoolVar(&f.varDefaults, "var-defaults", false, "take the source's default where the structure needs a value that is not supplied")
	flags.StringArrayVar(&f.assumptions, "assume", nil, "settle a condition that cannot be known, as `FILE:LINE=true|false`")
	flags.StringVar(&f.dagFolder, "dag-folder", "", "look for imports and data files within this `FOLDER` (default: the nearest named dags, or the source's own)")
	flags.StringVar(&f.sourceAirflow, "source-airflow", "", "the `VERSION` of Airflow that the sources are written for: 1.10, 2 or 3 (default: what they show)")
	cmd.RegisterFlagCompletionFunc("source-airflow", cobra.FixedCompletions([]string{"1.10", "2", "3"}, cobra.ShellCompDirectiveNoFileComp))
	cmd.MarkFlagDirname("dag-folder")
	cmd.RegisterFlagCompletionFunc("var", cobra.NoFileCompletions)
}

func (f *readingFlags) options(cmd *cobra.Command) (reader.Options, error) {
	options := reader.Options{
		Vars: map[string]string{}, Variables: map[string]string{}, Environment: map[string]string{},
		VarDefaults: f.varDefaults, Assume: map[dag.Pos]bool{}, Limits: limitsOf(cmd).reading(),
	}
	if cmd.Flags().Changed("source-airflow") {
		major := releaseForm.FindStringSubmatch(f.sourceAirflow)
		if major == nil {
			return options, usagef("--source-airflow must be 1.10, 2 or 3, not %q", f.sourceAirflow)
		}
		options.SourceAirflow, _ = strconv.Atoi(major[1]) // the form allows nothing else
	}
	for _, assignment := range f.vars {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok || name == "" {
			return options, usagef("--var needs NAME=VALUE")
		}
		options.Vars[name] = value
	}
	for _, assumption := range f.assumptions {
		at, truth, err := parseAssumption(assumption)
		if err != nil {
			return options, err
		}
		if earlier, again := options.Assume[at]; again && earlier != truth {
			return options, usagef("--assume makes %s both true and false", at)
		}
		options.Assume[at] = truth
	}
	for _, path := range f.varFiles {
		if err := loadVars(path, &options); err != nil {
			return options, err
		}
	}
	return options, nil
}

// releaseForm allows a whole version, as `airflow version` prints it.
var releaseForm = regexp.MustCompile(`^([123])(\.[0-9]+){0,2}$`)

// assumptionForm allows a column, as in a place that is copied from a diagnostic.
var assumptionForm = regexp.MustCompile(`^(.+?):([1-9][0-9]{0,8})(?::[0-9]+)?=((?i)true|false)$`)

func parseAssumption(text string) (at dag.Pos, truth bool, err error) {
	parts := assumptionForm.FindStringSubmatch(text)
	if parts == nil {
		return at, false, usagef("--assume needs FILE:LINE=true or FILE:LINE=false, not %q", text)
	}
	if info, err := os.Stat(parts[1]); err != nil || info.IsDir() {
		return at, false, usagef("--assume names %s, which is not a file; give its path from the current folder", parts[1])
	}
	line, _ := strconv.Atoi(parts[2]) // the form allows nothing else
	return dag.Pos{File: filepath.Clean(parts[1]), Line: line}, strings.EqualFold(parts[3], "true"), nil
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
