package convert

import (
	"iter"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// Requirements lists what the Airflow that runs an output must have.
type Requirements struct {
	Providers   []string `json:"providers"`
	Connections []string `json:"connections"`
	Variables   []string `json:"variables"`
	// OptionalVariables holds those that are only read with a default.
	OptionalVariables []string `json:"optional_variables"`
	// ProviderVersions holds, for each provider of which it is known, the lowest version that is sure to serve.
	ProviderVersions map[string]string `json:"provider_versions"`
}

// raise notes a version that a provider must reach, unless it is "".
func (r *Requirements) raise(provider, version string) {
	if version == "" {
		return
	}
	if r.ProviderVersions == nil {
		r.ProviderVersions = map[string]string{}
	}
	r.ProviderVersions[provider] = catalog.Later(r.ProviderVersions[provider], version)
}

// providersWithVersions returns the providers as pip takes them.
func (r *Requirements) providersWithVersions() []string {
	list := slices.Clone(r.Providers)
	for i, name := range list {
		if version := r.ProviderVersions[name]; version != "" {
			list[i] += ">=" + version
		}
	}
	return list
}

func (r *Requirements) add(other Requirements) {
	r.Providers = append(r.Providers, other.Providers...)
	r.Connections = append(r.Connections, other.Connections...)
	r.Variables = append(r.Variables, other.Variables...)
	r.OptionalVariables = append(r.OptionalVariables, other.OptionalVariables...)
	for provider, version := range other.ProviderVersions {
		r.raise(provider, version)
	}
}

// settle sorts each list and removes its repeats. An empty list is not nil.
// No provider's version stays below what a major version of Airflow asks for.
func (r *Requirements) settle(major int) {
	if r.ProviderVersions == nil {
		r.ProviderVersions = map[string]string{}
	}
	for _, list := range []*[]string{&r.Providers, &r.Connections, &r.Variables, &r.OptionalVariables} {
		slices.Sort(*list)
		*list = append([]string{}, slices.Compact(*list)...)
	}
	for _, provider := range r.Providers {
		r.raise(provider, catalog.Floor(provider, major))
	}
	r.OptionalVariables = slices.DeleteFunc(r.OptionalVariables, func(name string) bool {
		_, needed := slices.BinarySearch(r.Variables, name)
		return needed
	})
}

func (r *Requirements) addVariable(name string, optional bool) {
	if optional {
		r.OptionalVariables = append(r.OptionalVariables, name)
	} else {
		r.Variables = append(r.Variables, name)
	}
}

func (r *Requirements) addNames(names usage.Names) {
	r.add(Requirements{Connections: names.Connections, Variables: names.Variables, OptionalVariables: names.OptionalVariables})
}

// addFile adds a file's share of what the whole needs. The connections and Variables of a
// module count through the DAG files that run its code.
func (r *Requirements) addFile(f *File) {
	if f.isDAGFile {
		r.add(f.Requires)
	} else {
		r.add(Requirements{Providers: f.Requires.Providers, ProviderVersions: f.Requires.ProviderVersions})
	}
}

// Named returns the connections and Variables that the tasks of some sources name, and
// the text of some code.
func Named(graphs []*dag.Graph, code string, major int) Requirements {
	var r Requirements
	for _, g := range graphs {
		r.addGraph(g, major)
		r.addArguments(g.Header().Attrs)
	}
	r.addCode(code)
	r.settle(major)
	return r
}

// addGraph adds what a DAG's operators and templates need on a major version of
// Airflow, and what its target has declared.
func (r *Requirements) addGraph(g *dag.Graph, major int) {
	for _, use := range g.Header().Uses[usage.Whole] {
		switch use.Kind {
		case usage.Provider:
			r.Providers = append(r.Providers, use.Name)
		case usage.Connection:
			r.Connections = append(r.Connections, use.Name)
		}
	}
	for c, class := range g.Classes() {
		operator, _ := catalog.Of(class)
		home, _ := catalog.Import(operator.Name, major)
		provider := catalog.Provider(home.Module)
		comesWithAirflow := operator.Decorator != "" && provider == "apache-airflow-providers-standard"
		needsProvider := provider != "" && !comesWithAirflow
		defaults := operator.DefaultConnections()
		arguments := make([]string, 0, 32) // of all its tasks
		for _, i := range g.OfClass(c) {
			attrs := g.Node(i).Attrs
			for _, e := range defaults {
				if attrs.Get(e.Key) == nil {
					r.Connections = append(r.Connections, string(e.Value.(dag.String)))
				}
			}
			r.addArguments(attrs)
			for _, e := range attrs {
				arguments = append(arguments, e.Key)
			}
		}
		if needsProvider {
			r.Providers = append(r.Providers, provider)
			r.raise(provider, catalog.Since(home.String(), arguments...))
		}
	}
}

func (r *Requirements) addArguments(attrs dag.Dict) {
	for v := range dag.Walk(attrs) {
		switch v := v.(type) {
		case dag.Dict:
			for _, e := range v {
				if id, _ := e.Value.(dag.String); id != "" && strings.HasSuffix(e.Key, "conn_id") {
					r.Connections = append(r.Connections, string(id))
				}
			}
		case dag.Call:
			if len(v.Args) > 0 && strings.HasSuffix(v.Func.Name, ".get") && catalog.Canonical(v.Func.String()) == "airflow.sdk.Variable.get" {
				if name, ok := v.Args[0].(dag.String); ok { // the output may spell it as a constant
					r.addVariable(string(name), len(v.Args) > 1 || len(v.Kwargs.Without("deserialize_json")) > 0)
				}
			}
		}
	}
	for use := range templating.Uses(attrs, "var", "conn") {
		switch path := use.Path; {
		case path[0] == "var" && len(path) > 2:
			r.addVariable(path[2], use.Optional)
		case path[0] == "conn" && len(path) > 1:
			r.Connections = append(r.Connections, path[1])
		}
	}
}

// addCode adds what Python code imports and asks for by a literal name. It goes
// by the text, so as to see into the user's functions too.
func (r *Requirements) addCode(code string) {
	offset := 0
	for line := range strings.Lines(code) {
		statement := strings.TrimLeft(line, " \t")
		if strings.HasPrefix(statement, "from airflow.providers.") || strings.HasPrefix(statement, "import airflow.providers.") {
			module := strings.Fields(statement)[1]
			provider := catalog.Provider(module)
			r.Providers = append(r.Providers, provider)
			r.raise(provider, latestImported(module, line, code[offset:]))
		}
		offset += len(line)
	}
	for name, rest := range literalsAfter(code, "Variable.get(") {
		more, _ := strings.CutPrefix(strings.TrimSpace(rest), ",")
		arguments, _, _ := strings.Cut(strings.TrimSpace(more), ")")
		r.addVariable(name, strings.Contains(arguments, "default") || arguments != "" && !strings.HasPrefix(arguments, "deserialize_json"))
	}
	for _, opening := range []string{"get_connection(", "Connection.get(", "Hook(", "conn_id="} {
		for id := range literalsAfter(code, opening) {
			r.Connections = append(r.Connections, id)
		}
	}
}

// latestImported returns the release since which a module has all the classes that an
// import names. The import starts with line, and rest is the code from there on.
func latestImported(module, line, rest string) (since string) {
	if strings.Contains(line, "(") {
		line, _, _ = strings.Cut(rest, ")")
	}
	_, names, _ := strings.Cut(line, module)
	for name := range strings.FieldsFuncSeq(names, partsNames) {
		if name != "import" {
			since = catalog.Later(since, catalog.Since(module+"."+name))
		}
	}
	return since
}

func partsNames(r rune) bool {
	return r == ' ' || r == '\t' || r == '\r' || r == '\n' || r == ',' || r == '('
}

// literalsAfter yields each plain string that follows opening, outside comment
// lines, as a whole argument. The second value is the code after it.
func literalsAfter(code, opening string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for {
			before, after, found := strings.Cut(code, opening)
			if !found {
				return
			}
			code = after
			line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
			after = strings.TrimPrefix(strings.TrimSpace(after), "key=")
			if strings.HasPrefix(line, "#") || after == "" || after[0] != '"' && after[0] != '\'' {
				continue
			}
			literal, rest, _ := strings.Cut(after[1:], after[:1])
			next := strings.TrimSpace(rest)
			whole := strings.HasPrefix(next, ",") || strings.HasPrefix(next, ")")
			if whole && literal != "" && !strings.ContainsAny(literal, "\\\n{") && !yield(literal, rest) {
				return
			}
		}
	}
}
