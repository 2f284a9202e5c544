package assess

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/command/convert"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// This file finds the platforms that a DAG reaches.

// A way is how a DAG reaches a platform.
type way string

const (
	byOperator way = "operator"
	byCode     way = "code"
	byImport   way = "import" // in a file that cannot be read
)

// A task is one that reaches a platform.
type task struct {
	ID       string `json:"id"`
	Platform string `json:"platform"`
	By       way    `json:"by"`
	// Probable says that only a name shows it.
	Probable bool `json:"probable,omitempty"`
	// Wrapper is the user's operator or callable through which it goes.
	Wrapper string `json:"wrapper,omitempty"`

	node          string            // its id within its own DAG or SubDAG
	isCallable    bool              // the wrapper is
	definition    reader.Definition // of the wrapper, unless that is a library's
	calls         []string          // by which its code reaches the platform
	staysOnSource bool
}

func (s *subject) reach(platform string, by way) {
	if platform != "" && !slices.Contains(s.ways[platform], by) {
		s.ways[platform] = append(s.ways[platform], by)
	}
}

// platforms returns the names of those that it reaches, in the order of the table.
func (s *subject) platforms() []string {
	names := []string{}
	for _, p := range usage.Platforms() {
		if s.ways[p.Name] != nil {
			names = append(names, p.Name)
		}
	}
	return names
}

// isSource reports whether the trials take tasks off a platform.
func (s *subject) isSource(platform string) bool { return slices.Contains(s.sources, platform) }

func isOnSource(s *subject) bool { return slices.ContainsFunc(s.platforms(), s.isSource) }

// findTasks goes through a DAG that has been read, or one of its SubDAGs.
func (s *subject) findTasks(g *dag.Graph) {
	isLeft, isRefused := map[string]bool{}, map[string]bool{}
	for _, d := range s.Diagnostics {
		isLeft[d.Node] = isLeft[d.Node] || convert.IsLeftover(d)
		isRefused[d.Node] = isRefused[d.Node] || d.Severity == dag.Error
	}
	for _, n := range g.Nodes() {
		t := taskOf(g, n)
		byCallback := s.reachByCallbacks(g, n)
		if t.Platform == "" && isLeft[n.ID] && !byCallback {
			t = task{ID: n.ID, Platform: "emr", By: byOperator, Probable: true}
		}
		if t.Platform != "" {
			t.staysOnSource = (isLeft[n.ID] || isRefused[n.ID]) && s.isSource(t.Platform)
			t.ID, t.node = s.idOf(g, n), n.ID
			t.findDefinition(n)
			s.tasks = append(s.tasks, t)
			s.reach(t.Platform, t.By)
		}
	}
	s.reachByCallbacks(g, dag.Node{Attrs: g.Header().Attrs})
	for _, use := range g.Header().Uses[usage.Whole] {
		if use.Sure && use.Kind == usage.EMR { // the others' libraries also serve to describe a cluster
			s.reach(usage.PlatformOf(use), byCode)
		}
	}
}

func (t *task) findDefinition(n dag.Node) {
	own := reader.DefinitionsOf(n)
	i := slices.IndexFunc(own, func(d reader.Definition) bool { return d.IsClass != t.isCallable })
	if t.Wrapper != "" && i >= 0 {
		t.Wrapper, t.definition = own[i].Name, own[i]
	}
}

// isCallback reports whether an argument holds code that is not the task's own work.
func isCallback(argument string) bool { return strings.HasSuffix(argument, "_callback") }

// reachByCallbacks reports whether a callback of n names a platform.
func (s *subject) reachByCallbacks(g *dag.Graph, n dag.Node) (found bool) {
	for use, in := range usage.OfTask(g, n) {
		platform := usage.PlatformOf(use)
		if platform == "" || !isCallback(in) {
			continue
		}
		found = true
		if use.Sure {
			s.reach(platform, byCode)
		}
	}
	return found
}

// taskOf returns a task without a Platform if n reaches none.
func taskOf(g *dag.Graph, n dag.Node) task {
	if platform := usage.PlatformOfClass(n.Class); platform != "" {
		t := task{ID: n.ID, Platform: platform, By: byOperator}
		if isInHouse(n.Class) {
			t.Wrapper = n.Class.Name()
		}
		return t
	}
	if t := throughCode(g, n, true); t.Platform != "" {
		return t
	}
	if t := throughCode(g, n, false); t.Platform != "" {
		return t
	}
	platform := usage.GuessPlatform(n.Class.Name())
	if usage.RunsSparkInPod(n) {
		platform = "kubernetes"
	}
	if _, named := usage.PlatformByHTTP(n); named != "" {
		platform = named
	}
	if !isInHouse(n.Class) {
		return task{ID: n.ID, Platform: platform, By: byOperator, Probable: true}
	}
	return task{ID: n.ID, Platform: platform, By: byCode, Probable: true, Wrapper: n.Class.Name()}
}

// isInHouse reports whether a class is neither Airflow's nor a provider's. Airflow 1.10
// offers the classes of plugins under its own name.
func isInHouse(class dag.Class) bool {
	name := class.Name()
	return !catalog.Known(name) && !strings.HasPrefix(name, "airflow.providers.") && !strings.HasPrefix(name, "airflow.contrib.")
}

// throughCode looks at the uses of a task's code that are sure, or at those that are not.
func throughCode(g *dag.Graph, n dag.Node, sure bool) task {
	t := task{ID: n.ID, By: byCode, Probable: !sure}
	_, commandArgument := usage.Command(n)
	for use, in := range usage.OfTask(g, n) {
		platform := usage.PlatformOf(use)
		if platform == "" || use.Sure != sure || isCallback(in) {
			continue
		}
		t.calls = append(t.calls, use.Name)
		if t.Platform != "" {
			continue
		}
		t.Platform = platform
		switch {
		case in == "python_callable" && n.Code != nil:
			t.Wrapper, t.isCallable = n.Code.Name, true
		case isInHouse(n.Class):
			t.Wrapper = n.Class.Name()
		case in == commandArgument && platform == "spark-submit":
			t.By = byOperator
		}
	}
	return t
}
