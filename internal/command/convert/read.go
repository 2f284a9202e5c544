package convert

import (
	"cmp"
	"context"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
)

// A Repository is the DAG files at some paths, read and not converted. Their code can be
// asked about until it is closed.
type Repository struct {
	Files []DAGFile
	// Unread says why each other file that may make DAGs cannot be read.
	Unread  dag.Diagnostics
	sources finder
}

// A DAGFile is the reading of a file that makes DAGs.
type DAGFile struct {
	*reader.Result
	Project Project // in which it lies
	// IsHidden says that Airflow by default does not look into it.
	IsHidden bool
}

// ReadAll reads the files that [Try] would. Unproved is the version of Airflow for those
// that prove none, or 0 to have it guessed.
func ReadAll(ctx context.Context, o Options, unproved int) (*Repository, error) {
	r := &Repository{sources: finder{dagFolder: o.DAGFolder, airflow: cmp.Or(o.Reading.SourceAirflow, unproved, 2)}}
	if err := r.sources.addAll(o.Paths); err != nil {
		r.Close()
		return nil, err
	}
	c := &conversion{Options: o}
	read := map[*File]*DAGFile{}
	for _, s := range r.sources.sources {
		s.ignored = s.ignored || s.isTest(c.fileSize())
		f := &File{source: s}
		f.report(s.problems...)
		c.files = append(c.files, f)
		read[f] = &DAGFile{}
	}
	c.each(ctx, func(f *File) { c.findSigns(ctx, f.source) })
	c.sumSigns()
	c.each(ctx, func(f *File) {
		f.guard(func() (err error) {
			*read[f], err = c.readOnly(ctx, f, unproved)
			return err
		})
	})
	for _, f := range c.files {
		if read[f].Result != nil {
			r.Files = append(r.Files, *read[f])
		}
		r.Unread = append(r.Unread, slices.DeleteFunc(f.Diagnostics, func(d dag.Diagnostic) bool { return d.Severity != dag.Error })...)
	}
	if err := ctx.Err(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// readOnly returns the zero DAGFile for a source that makes no DAG.
func (c *conversion) readOnly(ctx context.Context, f *File, unproved int) (DAGFile, error) {
	s := f.source
	if !s.mayBeDAGFile() {
		if inspectArchive(s) != nil {
			return DAGFile{}, dag.Errorf(s.pos(), "packaged-dag", "the archive may hold DAGs, and is not read").WithRemedy("Unpack it.")
		}
		return DAGFile{}, nil
	}
	data, err := s.read(c.fileSize())
	if err != nil {
		return DAGFile{}, err
	}
	project, name := s.project()
	o := c.Reading
	options := reader.Options{
		Vars: o.Vars, Variables: o.Variables, Environment: o.Environment, VarDefaults: o.VarDefaults,
		Assume: s.folder.respelled(o.Assume), Dir: project.Dir, Limits: reader.Limits(o.Limits),
		SourceAirflow: cmp.Or(c.sourceAirflow(f), unproved),
	}
	isHidden := !mentionsDAGs(string(data))
	isPassedOver := isHidden && !s.named
	if isPassedOver {
		options.Limits.Steps = cmp.Or(options.Limits.Steps, skippedFileSteps)
	}
	result, err := reader.Read(ctx, project.FS, name, options)
	switch {
	case err != nil && isPassedOver:
		return DAGFile{}, nil
	case err != nil:
		return DAGFile{}, err
	case len(result.DAGs) == 0:
		return DAGFile{}, nil
	}
	return DAGFile{result, project, isHidden}, nil
}

// Close lets go of the files.
func (r *Repository) Close() { r.sources.close() }
