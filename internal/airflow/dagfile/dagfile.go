// Package dagfile joins the reader and the writer: it holds a file's graphs together with
// the reading from which they descend. Package dag/airflow offers a part of it to programs.
package dagfile

import (
	"context"
	"io/fs"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/airflow/writer"
)

// A File is the content of a DAG file. Its first four fields are those of airflow.File.
type File struct {
	DAGs          []*dag.Graph
	Diagnostics   dag.Diagnostics
	Supporting    []string
	SourceAirflow int
	// VersionDoubt says why SourceAirflow is only a guess. It is "" if the options gave the
	// version, or the file shows on which side of Airflow 3 it is.
	VersionDoubt string

	origin *writer.Origin // nil in a File made by hand
}

// Read reads the DAG file at path in a DAG folder. If the file is refused, the error is a
// [dag.Diagnostics].
func Read(ctx context.Context, folder fs.FS, path string, options reader.Options) (*File, error) {
	r, err := reader.Read(ctx, folder, path, options)
	if err != nil {
		return nil, err
	}
	origin := &writer.Origin{Result: *r, Folder: folder, Path: path, Options: options}
	if err := origin.CheckGraphs(); err != nil {
		return nil, err
	}
	file := &File{
		Diagnostics:   r.Diagnostics,
		Supporting:    slices.Clone(r.Supporting),
		SourceAirflow: r.Source.Era,
		VersionDoubt:  r.Source.EraDoubt,
		origin:        origin,
	}
	for _, g := range r.DAGs {
		file.DAGs = append(file.DAGs, file.withDefinitions(g))
	}
	return file, nil
}

// Write returns the source that makes f's graphs: an edit of the file that was read, or a new one.
func (f *File) Write(ctx context.Context, options writer.Options) (writer.Output, error) {
	return writer.Write(ctx, f.DAGs, f.origin, options)
}
