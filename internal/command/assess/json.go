package assess

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/command/convert"
)

type (
	document struct {
		Version   int                       `json:"version"`
		DAGs      []jsonDAG                 `json:"dags"`
		Unread    []jsonUnread              `json:"unread"`
		Platforms []jsonPlatform            `json:"platforms"`
		Targets   map[string]map[Result]int `json:"targets"`
		Causes    []jsonCause               `json:"causes"`
		Warnings  []jsonCause               `json:"warnings"`
		Wrappers  []jsonWrapper             `json:"wrappers"`

		Locations        []string `json:"locations"`
		Variables        []string `json:"variables"`
		Connections      []string `json:"connections"`
		Machines         []string `json:"machines"`
		Releases         []string `json:"releases"`
		SparkVersions    []string `json:"spark_versions"`
		BootstrapActions []string `json:"bootstrap_actions"`
		// Computed holds, under the same keys, the names that are not wholly known.
		Computed map[string][]string `json:"computed"`
	}
	jsonDAG struct {
		ID        string            `json:"id"`
		Path      string            `json:"path"`
		Platforms []string          `json:"platforms"`
		Tasks     []task            `json:"tasks"`
		Targets   map[string]Result `json:"targets"`
		Causes    []string          `json:"causes"`
	}
	jsonUnread struct {
		Path        string                   `json:"path"`
		IsDAGFile   bool                     `json:"dag_file"`
		Platforms   []string                 `json:"platforms"`
		Targets     map[string]Result        `json:"targets"`
		Diagnostics []convert.JSONDiagnostic `json:"diagnostics"`
	}
	jsonPlatform struct {
		Name       string `json:"name"`
		IsSource   bool   `json:"source"`
		DAGs       int    `json:"dags"`
		ByOperator int    `json:"by_operator"`
		ByCode     int    `json:"by_code"`
		Unread     int    `json:"unread"`
	}
	jsonCause struct {
		Code    string                 `json:"code"`
		Wrapper string                 `json:"wrapper,omitempty"`
		Count   int                    `json:"count"`
		DAGs    []string               `json:"dags"`
		Files   []string               `json:"files"`
		Targets []string               `json:"targets"`
		Example convert.JSONDiagnostic `json:"example"`
	}
	jsonWrapper struct {
		Name     string   `json:"name"`
		Kind     string   `json:"kind"`
		Platform string   `json:"platform"`
		File     string   `json:"file"`
		Line     int      `json:"line"`
		Tasks    int      `json:"tasks"`
		DAGs     []string `json:"dags"`
		Files    []string `json:"files"`
	}
)

// JSON returns the whole assessment for programs.
func (a *Assessment) JSON() ([]byte, error) {
	d := document{
		Version: 1, DAGs: []jsonDAG{}, Unread: []jsonUnread{}, Platforms: []jsonPlatform{}, Wrappers: []jsonWrapper{},
		Targets: map[string]map[Result]int{}, Computed: map[string][]string{},
		Causes: jsonCauses(a.causesOf(dag.Error)), Warnings: jsonCauses(a.causesOf(dag.Warning)),
	}
	for _, s := range a.subjects {
		if isUnread(s) {
			d.Unread = append(d.Unread, jsonUnread{s.File.Path, !s.IsSupport(), s.platforms(), s.results, convert.ToJSON(s.Diagnostics)})
		} else {
			d.DAGs = append(d.DAGs, jsonDAG{s.name(), s.File.Path, s.platforms(), s.tasks, s.results, s.blocks})
		}
	}
	for _, p := range a.platforms() {
		d.Platforms = append(d.Platforms, jsonPlatform{
			p.Name, slices.Contains(a.sources, p.Name), len(a.on(p.Name)), a.countBy(p.Name, byOperator), a.countBy(p.Name, byCode), a.countBy(p.Name, byImport),
		})
	}
	for _, target := range a.targets {
		counts := tally(a.dags(isOnSource), target)
		d.Targets[target] = map[Result]int{Converts: counts[Converts], Warns: counts[Warns], Refused: counts[Refused]}
	}
	for _, w := range a.wrappers {
		dags, files := idsAndPaths(w.subjects)
		d.Wrappers = append(d.Wrappers, jsonWrapper{w.name, w.kind(), w.platform, filepath.ToSlash(w.Pos.File), w.Pos.Line, len(w.ids), dags, files})
	}
	d.addInventory(a.inventory)

	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(d)
	return text.Bytes(), err
}

func jsonCauses(causes []*cause) []jsonCause {
	list := []jsonCause{}
	for _, c := range causes {
		dags, files := idsAndPaths(c.subjects)
		example := convert.ToJSON(dag.Diagnostics{c.example})[0]
		list = append(list, jsonCause{c.Code, c.Wrapper, len(c.subjects), dags, append(files, c.others...), c.targets, example})
	}
	return list
}

// idsAndPaths parts the DAGs from the files that cannot be read.
func idsAndPaths(subjects []*subject) (ids, paths []string) {
	ids, paths = []string{}, []string{}
	for _, s := range subjects {
		if isUnread(s) {
			paths = append(paths, s.name())
		} else {
			ids = append(ids, s.name())
		}
	}
	return ids, paths
}

func (d *document) addInventory(inv inventory) {
	list := func(k kind, key string) []string {
		known := []string{}
		for _, it := range inv.of(k) {
			if it.isComputed() {
				d.Computed[key] = append(d.Computed[key], it.name)
			} else {
				known = append(known, it.name)
			}
		}
		slices.Sort(d.Computed[key])
		slices.Sort(known)
		return known
	}
	d.Locations = list(location, "locations")
	d.Variables = list(variable, "variables")
	d.Connections = list(connection, "connections")
	d.Machines = list(machine, "machines")
	d.Releases = list(release, "releases")
	d.BootstrapActions = list(bootstrap, "bootstrap_actions")
	d.SparkVersions = []string{}
	for _, it := range inv.of(release) {
		if version := sparkOf(it); version != "" && !slices.Contains(d.SparkVersions, version) {
			d.SparkVersions = append(d.SparkVersions, version)
		}
	}
	slices.Sort(d.SparkVersions)
}
