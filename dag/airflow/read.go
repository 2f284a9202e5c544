package airflow

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/dagfile"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
)

// A File is the content of a DAG file. To write other graphs with the user's
// functions and comments, replace the DAGs of the File that [Read] returned. A
// File made by hand with only DAGs can be written too.
type File struct {
	// DAGs holds the DAGs that Airflow finds in the file, in order of creation.
	// It is empty for a module that only supports other files.
	DAGs []*dag.Graph
	// Diagnostics holds the warnings and notes of the reading.
	Diagnostics dag.Diagnostics
	// Supporting holds the other files that were read, as paths in the DAG
	// folder: modules, templates, JSON and YAML.
	Supporting []string
	// SourceAirflow is the major version that the file is taken to be written for: 1, 2 or 3.
	SourceAirflow int

	read *dagfile.File // nil in a File made by hand
}

// ReadOptions adjusts [Read]. The zero value is ready for use.
type ReadOptions struct {
	// Vars supplies the Airflow Variables and environment variables on which
	// the structure of a DAG or a condition depends, or which are parsed or split.
	// One that only ends up in text stays symbolic.
	Vars map[string]string
	// Variables and Environment hold what a deployment has of each. Unlike one of
	// Vars, a value is used only if the file cannot be read without it.
	Variables, Environment map[string]string
	// VarDefaults takes a value that is needed and not supplied to be unset,
	// where the source has a default for it.
	VarDefaults bool
	// Assume gives the truth of conditions that cannot be known, by the File and
	// the Line with which a diagnostic would name them.
	Assume map[dag.Pos]bool
	// Airflow is the major version, 2 or 3, for which to read a file that tests
	// Airflow's version. Give that for which it will be written. By default it is
	// SourceAirflow, or else 2 unless the file proves to need 3.
	Airflow int
	// SourceAirflow is the major version, 1, 2 or 3, that the file was written for. It
	// decides what a schedule means. By default the file and its imports tell.
	SourceAirflow int
	// Dir is the name of the DAG folder in positions: it is joined to each path.
	Dir string
	// Verbatim leaves templated strings as they are written, rather than splitting
	// them into text, references and expressions. Such graphs are for showing:
	// they cannot be rewritten or written correctly.
	Verbatim bool
	Limits   ReadLimits
}

// ReadLimits bounds the work of reading one file. A zero field has the default
// that its comment gives.
type ReadLimits struct {
	FileSize  int // bytes in one file; 64 MiB
	Nesting   int // depth of syntax, of calls and of values; 200
	Steps     int // steps of evaluation; 10,000,000, plus 10 for each byte read and 2,000 for each task
	ValueSize int // bytes in a string, or items in a collection; 16,777,216
	Tasks     int // tasks in a file; 240,000
}

// Read reads the DAG file at path. The DAG folder is fsys: imports, templates
// and data files are looked for there and nowhere else.
//
// If the file is refused, the error is a [dag.Diagnostics].
func Read(ctx context.Context, fsys fs.FS, path string, opts ReadOptions) (*File, error) {
	if opts.SourceAirflow < 0 || opts.SourceAirflow > 3 {
		return nil, fmt.Errorf("airflow: there is no Airflow %d to read for, only 1, 2 and 3", opts.SourceAirflow)
	}
	options := reader.Options{
		Vars: opts.Vars, Variables: opts.Variables, Environment: opts.Environment, VarDefaults: opts.VarDefaults,
		Assume: opts.Assume, Airflow: opts.Airflow, Dir: opts.Dir, Verbatim: opts.Verbatim, Limits: reader.Limits(opts.Limits),
		SourceAirflow: opts.SourceAirflow,
	}
	read, err := dagfile.Read(ctx, fsys, path, options)
	if err != nil {
		return nil, err
	}
	return &File{DAGs: read.DAGs, Diagnostics: read.Diagnostics, Supporting: read.Supporting, SourceAirflow: read.SourceAirflow, read: read}, nil
}

// Definition returns what the file computes for a [dag.Symbol] without a module,
// and where. The value is nil if that is not known.
func (f *File) Definition(name string) (dag.Value, dag.Pos) { return f.content().Definition(name) }

// content returns f's graphs together with the reading from which they descend, if any.
func (f *File) content() *dagfile.File {
	var content dagfile.File
	if f.read != nil {
		content = *f.read
	}
	content.DAGs = f.DAGs
	return &content
}
