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
	out, err := f.content().Write(ctx, writer.Options{Airflow: opts.Airflow, From: opts.From, Template: opts.Template})
	return out.Source, out.Diagnostics, err
}
