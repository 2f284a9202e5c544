package state

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/files/outdir"
	"github.com/dagmorph/dagmorph/internal/pipeline/render"
)

// DownloadOptions are the options of [Download]. The zero value writes YAML.
type DownloadOptions struct {
	// Go writes main.go, a program that applies the definition, instead of YAML.
	Go bool
	// Templates, unless nil, holds the text/template to use instead of the
	// built-in one: yaml.tmpl or go.tmpl.
	Templates fs.FS
	// Force replaces files that no download wrote, or that were edited since.
	Force bool
}

// Download writes the stored site, data service, dataflow or component at an
// address into a folder, and returns the paths that it wrote. Planning them
// shows no change. It replaces an earlier download of the same definition that
// nobody has edited, which it knows by the record .dagmorph.sum in the folder. It
// writes nothing outside the folder.
//
// The definition goes into ID.yaml. Code goes into files that are named by their
// component: in DATAFLOW/components for a data service, in components for a
// dataflow, and beside the definition for a component.
func Download(ctx context.Context, store Store, address, dir string, options DownloadOptions) ([]string, error) {
	_, defs, err := load(ctx, store)
	if err != nil {
		return nil, err
	}
	d := download{address: address, dir: dir, DownloadOptions: options}
	files, err := d.render(defs)
	if err != nil {
		return nil, err
	}
	return d.write(ctx, files)
}

// A download is one call of Download.
type download struct {
	DownloadOptions
	address, dir string
}

// render returns the files for the address, with the definition's own last.
func (d download) render(defs pipeline.Definitions) ([]render.File, error) {
	at, err := find(defs, d.address)
	if err != nil {
		return nil, err
	}
	options := render.Options{Language: "yaml", Templates: d.Templates, Folder: os.DirFS(d.dir), Force: d.Force}
	if d.Go {
		options.Language = "go"
	}
	return render.Files(subject(defs, at), options)
}

func (d download) write(ctx context.Context, files []render.File) (paths []string, err error) {
	out := outdir.Open(ctx, d.dir, outdir.Options{Force: d.Force, Confined: true})
	defer out.Close()
	updates := make([]outdir.Update, len(files))
	for i, f := range files {
		paths = append(paths, filepath.Join(d.dir, f.Path))
		if updates[i], err = out.Compare(outdir.Holding(paths[i], []byte(f.Content))); err != nil {
			return nil, err
		}
	}
	if main := paths[len(paths)-1]; !out.Lists(main) && d.isEarlierDownload(ctx, main) {
		for i, u := range updates {
			if u.State == outdir.Foreign { // no code file takes a path that main does not name
				updates[i].State = outdir.Outdated
			}
		}
	}
	if err := out.Write(ctx, updates); err != nil {
		return nil, err
	}
	return paths, nil
}

// isEarlierDownload knows a download that was written before there were records:
// a program by its first line, and YAML by being just what its own definitions
// give, and so without a comment or an application to lose.
func (d download) isEarlierDownload(ctx context.Context, path string) bool {
	text, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	if d.Go {
		return bytes.HasPrefix(text, []byte("// This program applies a pipeline definition. Run it with -h"))
	}
	defs, err := pipeline.Read(ctx, []string{path}, pipeline.ReadOptions{Root: d.dir})
	if err != nil {
		return false
	}
	files, err := d.render(defs)
	return err == nil && files[len(files)-1].Content == string(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
}

func subject(defs pipeline.Definitions, at place) render.Subject {
	switch {
	case at.component != nil:
		return render.Subject{Key: "component", ID: componentID(at.component), DataServiceID: at.service.ID, DataflowID: at.flow.ID, Definition: at.component}
	case at.flow != nil:
		putInputsFirst(*at.flow)
		return render.Subject{Key: "dataflow", ID: at.flow.ID, DataServiceID: at.service.ID, Definition: at.flow}
	case at.service != nil:
		for _, f := range at.service.Dataflows {
			putInputsFirst(f)
		}
		return render.Subject{Key: "data_service", ID: at.service.ID, Definition: at.service}
	}
	return render.Subject{Key: "site", ID: "site", Definition: defs.Site}
}

// putInputsFirst orders the components as people read them. A dataflow with
// faults keeps its order: downloading it is the way to mend it.
func putInputsFirst(f pipeline.Dataflow) {
	g, err := f.Graph()
	if err != nil {
		return
	}
	slices.SortFunc(f.Components, func(a, b pipeline.Component) int {
		i, _ := g.Index(componentID(a))
		k, _ := g.Index(componentID(b))
		return cmp.Compare(i, k)
	})
}
