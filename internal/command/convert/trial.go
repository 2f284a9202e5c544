package convert

import (
	"cmp"
	"context"
)

// A Trial is a conversion to each of several templates, of which nothing is written.
// The sources can be read until it is closed.
type Trial struct {
	Reports []*Report // in the order of the templates
	Tests   int       // how many files of tests are left out
	sources finder
	first   *conversion
}

// Try converts the files as [Run] would with each template, and reads them only once.
// Of the options it does not take Template, or any that concerns the output. It passes
// over a repository's tests, as if Airflow ignored them.
func Try(ctx context.Context, o Options, templates []*Template) (*Trial, error) {
	t := &Trial{sources: finder{dagFolder: o.DAGFolder, airflow: o.Airflow}}
	if err := t.run(ctx, o, templates); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Trial) run(ctx context.Context, o Options, templates []*Template) error {
	if err := t.sources.addAll(o.Paths); err != nil {
		return err
	}
	for _, s := range t.sources.sources {
		if s.isTest(cmp.Or(o.Reading.Limits.FileSize, defaultFileSize)) {
			s.ignored = true
			t.Tests++
		}
	}
	var conversions []*conversion
	for _, template := range templates {
		c := &conversion{Options: o, isTrial: true, hasPage: o.Report != ""}
		c.Template = template
		if err := c.plan(&t.sources); err != nil {
			return err
		}
		conversions = append(conversions, c)
	}
	t.first = conversions[0]
	convertAll(ctx, conversions)
	if err := t.first.protectSupporting(); err != nil {
		return err
	}
	shown := newShownFiles()
	for _, c := range conversions {
		t.Reports = append(t.Reports, c.newReport(ctx, nil, shown))
	}
	return ctx.Err()
}

// Protect returns an error if a path leads to Python among the sources, or to a file that a DAG reads.
func (t *Trial) Protect(path string) error {
	read := t.first.supportingFiles()
	for _, f := range t.first.files {
		if f.source.isPython() {
			read.add(f.source.info)
		}
	}
	if read.has(path) {
		return overwrites(path)
	}
	return nil
}

// Close lets go of the sources.
func (t *Trial) Close() { t.sources.close() }
