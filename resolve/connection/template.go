package connection

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/jsonfile"
)

// A Template declares what a transformer reads, writes and must be told.
type Template struct {
	Name            string
	Inputs, Outputs map[string]Port
	// Required lists the configuration that a pipeline must give.
	Required []string
}

// A Port is one input or output of a transformer.
type Port struct {
	ConnType string
	// Optional lets a pipeline leave an input out. It always may an output.
	Optional bool
}

// ReadTemplates reads the .json and .jsonc files below a folder, each of which
// holds a template or a list of them, and returns the templates by uid. No file
// may exceed maxSize bytes; 0 means 64 MiB. The error is that of the context, or
// else a [dag.Diagnostics] with every fault.
func ReadTemplates(ctx context.Context, dir string, maxSize int) (map[string]Template, error) {
	r := templateReader{templates: map[string]Template{}, places: map[string]dag.Pos{}}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path, extension := filepath.Join(dir, name), strings.ToLower(filepath.Ext(name))
		switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
		case err != nil:
			r.add(jsonfile.Unreadable(path, err))
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && (extension == ".json" || extension == ".jsonc"):
			r.file(path, maxSize)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return r.templates, r.Err()
}

type templateReader struct {
	faults
	templates map[string]Template
	places    map[string]dag.Pos
}

func (r *templateReader) file(path string, maxSize int) {
	root, err := jsonfile.Read(path, maxSize)
	switch {
	case err != nil:
		r.add(dag.DiagnosticsOf(err)...)
	case root.Kind() == jsonfile.Array:
		for _, item := range root.Items() {
			r.template(item)
		}
	case root.Get(transformersKey).Kind() != jsonfile.Array: // a pipeline may lie among its templates
		r.template(root)
	}
}

func (r *templateReader) template(n jsonfile.Node) {
	if !r.expect(n, "a template", jsonfile.Object) {
		return
	}
	uid := r.text(n, "uid")
	if first, taken := r.places[uid]; taken && uid != "" {
		r.add(dag.Errorf(n.Get("uid").Pos(), "duplicate-template", "the uid %q is already that of the template at %s", uid, first).
			WithRemedy("Give each template its own uid."))
		return
	}
	r.places[uid] = n.Get("uid").Pos()
	r.templates[uid] = Template{n.Get("name").Text(), r.ports(n, "inputs"), r.ports(n, "outputs"), r.required(n)}
}

func (r *templateReader) ports(template jsonfile.Node, side string) map[string]Port {
	ports := map[string]Port{}
	for _, m := range r.members(template, side) {
		if !r.expect(m.Value, "the port "+m.Key, jsonfile.Object) {
			continue
		}
		port := Port{r.text(m.Value, "conn_type"), !r.flag(m.Value, "required", true) || r.flag(m.Value, "optional", false)}
		ports[m.Key] = port
		if sameType(port.ConnType, Dataset) {
			r.add(dag.Errorf(m.Value.Get("conn_type").Pos(), "bad-connection", "the port %q of a template has the type DATASET", m.Key).
				WithRemedy("Declare the type that the transformer really uses, such as %s.", Kafka))
		}
	}
	return ports
}

// required returns the settings that are marked required and have no default.
// They stand in an object by name, or in a list with a "name" each.
func (r *templateReader) required(template jsonfile.Node) (names []string) {
	var settings []jsonfile.Member
	if list := template.Get("configuration"); list.Kind() == jsonfile.Array {
		for _, item := range list.Items() {
			if r.expect(item, "a setting", jsonfile.Object) {
				settings = append(settings, jsonfile.Member{Key: r.text(item, "name"), Value: item})
			}
		}
	} else {
		settings = r.members(template, "configuration")
	}
	for _, s := range settings {
		required := r.flag(s.Value, "required", !r.flag(s.Value, "optional", true))
		if required && s.Value.Get("default").Kind() == jsonfile.Null && s.Value.Get("default_value").Kind() == jsonfile.Null {
			names = append(names, s.Key)
		}
	}
	return names
}
