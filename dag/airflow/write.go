package airflow

import (
	"context"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/writer"
)

// WriteOptions adjusts [Write]. The zero value is ready for use.
type WriteOptions struct {
	// Airflow is the major version that will load the file: 2, or 3 by default.
	Airflow int
	// From names the origin in the file's header. By default it is the name of
	// the file that was read.
	From string
	// Template names, in the header, the template that rewrote the DAGs.
	Template string
}

// Write returns the Python source of f, with warnings about what will behave
// differently on the chosen version of Airflow. The same input always gives the
// same bytes.
//
// For a File from [Read], that is its source with the edits that make f's graphs,
// and the same bytes if it needs none. If no edits do, Write makes a new file, and
// says why in a warning with the code "written-anew".
//
// Write reads its output again and compares it with f's graphs, so the DAG
// folder that f came from must still be readable. If they differ, or a graph
// cannot be expressed in Airflow, the error is a [dag.Diagnostics] that holds the
// warnings too.
func Write(ctx context.Context, f *File, opts WriteOptions) ([]byte, dag.Diagnostics, error) {
	source, _, found, err := Edit(ctx, f, EditOptions{WriteOptions: opts})
	return source, found, err
}

// EditOptions adjusts [Edit]. The zero value gives what [Write] does.
type EditOptions struct {
	WriteOptions
	// MayEdit reports whether a module that the file imports may change, by its path
	// in the DAG folder. If it is nil, none may.
	MayEdit func(path string) bool
	// Replaces, if not nil, reports whether the rewrite replaces the tasks of a class. A call
	// of one that made no task gets a warning.
	Replaces func(class string) bool
	// Bare leaves out the lines that say that the file is generated.
	Bare bool
	// Uniform promises that the rewrite treats all plain words alike, but for those that
	// occur in Particular. A call in a loop then also serves words that it has not seen.
	Uniform    bool
	Particular string
}

// Edit is [Write] for a file whose tasks are made in other modules too. It also returns,
// by its path, the content that each of those must have, whether or not that is new.
func Edit(ctx context.Context, f *File, opts EditOptions) (source []byte, modules map[string][]byte, found dag.Diagnostics, err error) {
	out, err := writer.Write(ctx, f.DAGs, f.origin, writer.Options{
		Airflow: opts.Airflow, From: opts.From, Template: opts.Template,
		MayEdit: opts.MayEdit, Replaces: opts.Replaces, Bare: opts.Bare, Uniform: opts.Uniform, Particular: opts.Particular,
	})
	return out.Source, out.Modules, out.Diagnostics, err
}
