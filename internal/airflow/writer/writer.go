// Package writer turns graphs into an Airflow DAG file.
package writer

import (
	"context"
	"errors"
	"io/fs"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
)

// Options is airflow.WriteOptions.
type Options struct {
	Airflow        int
	From, Template string
}

// An Origin is the reading that the graphs to be written descend from.
type Origin struct {
	reader.Result
	Folder  fs.FS
	Path    string
	Options reader.Options
}

// Write returns the source of a file that holds the graphs. The origin is nil
// for graphs that were not read from a file.
func Write(ctx context.Context, graphs []*dag.Graph, origin *Origin, opts Options) ([]byte, dag.Diagnostics, error) {
	return nil, nil, errors.ErrUnsupported
}
