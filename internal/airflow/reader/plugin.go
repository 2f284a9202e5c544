package reader

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// Airflow 1.10 offered what a plugin lists under Airflow's own packages: an operator X
// of the plugin p as airflow.operators.p.X, and earlier as airflow.operators.X.

// pluginMember returns the class or the function that a plugin offers under a name, or nil.
func (r *reader) pluginMember(name string) eval.Value {
	list, rest, _ := strings.Cut(strings.TrimPrefix(name, "airflow."), ".")
	isAirflows := list != "macros" && catalog.Known(name) // the catalogue takes any name for a macro's
	if !usage.IsPluginList(list) || strings.Count(rest, ".") > 1 || isAirflows {
		return nil
	}
	offer := symbolOf(rest)
	plugin, member := offer.Module, offer.Name
	if plugin == "" && !catalog.IsClassName(member) {
		return nil
	}
	for _, file := range r.pluginFiles() {
		if !bytes.Contains(file.code, []byte(member)) || !bytes.Contains(file.code, []byte(plugin)) {
			continue
		}
		if v := r.offered(r.t.Import(file.module), plugin, list, member); v != nil {
			r.notePluginImport(name, symbolOf(qualifiedName(v)))
			return v
		}
	}
	return nil
}

// offered returns a member of a list of a plugin that m defines, or nil. The module may
// be nil, and the plugin's name "" for any.
func (r *reader) offered(m *eval.Module, plugin, list, member string) eval.Value {
	if m == nil {
		return nil
	}
	for _, v := range m.Variables() {
		c, ok := v.Value.(*eval.Class)
		if !ok || shortName(qualifiedName(c.Foreign())) != "AirflowPlugin" || plugin != "" && c.Member("name") != eval.Str(plugin) {
			continue
		}
		items, _ := eval.Sequence(c.Member(list))
		if i := slices.IndexFunc(items, func(item eval.Value) bool { return shortName(qualifiedName(item)) == member }); i >= 0 {
			return items[i]
		}
	}
	return nil
}

// notePluginImport records such an import for the writer, which mends those of the DAG file.
// It warns of one in a supporting module, which is copied with it.
func (r *reader) notePluginImport(name string, home dag.Symbol) {
	if r.fromPlugins == nil {
		r.fromPlugins = map[string]dag.Symbol{}
	}
	r.fromPlugins[name] = home
	isShadowed := strings.TrimPrefix(r.path, "dags/") == home.Module+".py"
	if isShadowed || !syntax.IsIdentifier(strings.ReplaceAll(home.Module, ".", "_")) {
		r.t.Fail(dag.Errorf(r.here(), "plugin-import", "only Airflow 1.10 offers a plugin's %s as %s, and this file cannot import it from %s", home.Name, name, home.Module).
			WithRemedy("Rename the plugin's file or folder, so that it has a name of its own that Python can import."))
	}
	if stmt, _ := r.t.Statement(); !isImport(stmt) {
		r.noteRelic(2, name)
	}
	if m := r.t.Pos().Module; m != nil && m.Path != r.path {
		r.report(dag.Warningf(r.here(), "plugin-import", "only Airflow 1.10 offers a plugin's %s as %s", home.Name, name).
			WithRemedy("Write: from %s import %s", home.Module, home.Name))
	}
}

// A pluginFile is a module that may define a plugin.
type pluginFile struct {
	module string
	code   []byte
}

// pluginFiles returns those in the folders of plugins, which it searches once.
func (r *reader) pluginFiles() []pluginFile {
	if r.plugins != nil {
		return r.plugins
	}
	r.plugins = []pluginFile{}
	for _, root := range importRoots(r.path) {
		if path.Base(root) != "plugins" {
			continue
		}
		// What cannot be read offers nothing, and the import then counts as a library's.
		_ = fs.WalkDir(r.fsys, root, func(name string, entry fs.DirEntry, err error) error {
			r.t.Spend(64)
			if err != nil || path.Ext(name) != ".py" {
				return nil
			}
			if info, err := entry.Info(); err != nil || info.Size() > int64(r.Limits.FileSize) {
				return nil
			}
			if code, _ := fs.ReadFile(r.fsys, name); bytes.Contains(code, []byte("AirflowPlugin")) {
				module := strings.TrimSuffix(strings.TrimSuffix(name[len(root)+1:], ".py"), "/__init__")
				r.plugins = append(r.plugins, pluginFile{strings.ReplaceAll(module, "/", "."), code})
			}
			return nil
		})
	}
	return r.plugins
}
