// Package reader finds the DAGs of an Airflow file without running it.
package reader

import (
	"context"
	"errors"
	"io/fs"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// Options is airflow.ReadOptions.
type Options struct {
	Vars   map[string]string
	Dir    string
	Limits Limits
}

// Limits is airflow.ReadLimits.
type Limits struct{ FileSize, Nesting, Steps, ValueSize, Tasks int }

// A Result is what a file holds.
type Result struct {
	DAGs        []*dag.Graph
	Diagnostics dag.Diagnostics
	Supporting  []string
	Source      *model.Source
}

// Read reads the file at path in the DAG folder fsys.
func Read(ctx context.Context, fsys fs.FS, path string, opts Options) (*Result, error) {
	return nil, errors.ErrUnsupported
}
