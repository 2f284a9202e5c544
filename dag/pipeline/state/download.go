package state

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/pipeline/render"
)

// DownloadOptions are the options of [Download]. The zero value writes YAML.
type DownloadOptions struct {
	// Go writes main.go, a program that applies the definition, instead of YAML.
	Go bool
	// Templates, unless nil, holds the text/template to use instead of the
	// built-in one: yaml.tmpl or go.tmpl.
	Templates fs.FS
}

// Download writes the stored site, data service, dataflow or component at an
// address into a folder, and returns the paths that it wrote. Planning them
// shows no change. It replaces an earlier download of the same definition, and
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
	at, err := find(defs, address)
	if err != nil {
		return nil, err
	}
	language := "yaml"
	if options.Go {
		language = "go"
	}
	files, err := render.Files(subject(defs, at), language, options.Templates, os.DirFS(dir))
	if err != nil {
		return nil, err
	}
	if err := render.Write(ctx, dir, files); err != nil {
		return nil, err
	}
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = filepath.Join(dir, f.Path)
	}
	return paths, nil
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
