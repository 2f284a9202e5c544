package compare

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/airflow/writer"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/internal/verdict/sim"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file reads the code that dagmorph's own targets write where a provider has no
// operator or argument. It goes by that code and not by its name, so an edited copy is the user's.

// A purpose is that of a generated function.
type purpose uint8

const (
	preparesOperator purpose = iota + 1
	createsCluster
	deletesCluster
	findsObjects
	schedulesAsIn2
	schedulesAsIn3
)

// purposes returns that of each generated function, by the Sum of its digest.
var purposes = sync.OnceValue(func() map[string]purpose {
	all := map[string]purpose{}
	for p, functions := range map[purpose][]dag.Value{
		preparesOperator: {target.RunAnew(), target.UseCluster(), target.OutlastFaults(), runner.SpliceHook()},
		createsCluster:   {target.CreateApplication()},
		deletesCluster:   {target.DeleteApplication()},
		findsObjects:     {target.ObjectsExist()},
		schedulesAsIn2:   {airflow.Function(writer.TimetableFunction(2))},
		schedulesAsIn3:   {airflow.Function(writer.TimetableFunction(3))},
	} {
		for _, function := range functions {
			code := function.(dag.Expr).Text[0]
			name, _, _ := strings.Cut(strings.TrimPrefix(code, "def "), "(")
			read, err := reader.Read(context.Background(), fstest.MapFS{"f.py": {Data: []byte(code)}}, "f.py", reader.Options{})
			if err != nil {
				panic(err) // the code is embedded
			}
			digest, _ := read.DigestOf(dag.Symbol{Name: name})
			all[digest.Sum] = p
		}
	}
	return all
})

func (f *file) purposeOf(callable dag.Value) purpose {
	name, isName := callable.(dag.Symbol)
	if !isName || f.digestOf(name) == nil {
		return 0
	}
	return purposes()[f.digestOf(name).Sum]
}

// A managedCluster is one that tasks create and delete which are none of a platform's.
type managedCluster struct {
	name             dag.Value
	creates, deletes []string // the ids of those tasks
	hasJobs          bool
}

// withoutGenerated returns a DAG without generated hooks, and with empty tasks in place of
// those that only create or delete a cluster.
func (f *file) withoutGenerated(g *dag.Graph) (*dag.Graph, []*managedCluster) {
	var clusters []*managedCluster
	b := dag.Builder{Header: g.Header()}
	for _, n := range g.Nodes() {
		if hook := n.Attrs.Get("pre_execute"); hook != nil {
			n.Attrs = n.Attrs.Without("pre_execute").With("pre_execute", f.usersPart(hook))
		}
		if p, name := f.manages(n); name != nil {
			i := slices.IndexFunc(clusters, func(c *managedCluster) bool { return dag.Equal(c.name, name) })
			if i < 0 {
				i = len(clusters)
				clusters = append(clusters, &managedCluster{name: name})
			}
			if p == createsCluster {
				clusters[i].creates = append(clusters[i].creates, n.ID)
			} else {
				clusters[i].deletes = append(clusters[i].deletes, n.ID)
			}
			n.Class = dag.NewClass(dag.NoopClass)
			n.Code = nil
			n.Role |= dag.Noop
			n.Attrs = slices.DeleteFunc(slices.Clone(n.Attrs), func(e dag.Entry) bool { return !isSetting(e.Key) })
		}
		b.Add(n)
	}
	for e := range g.Edges() {
		b.Chain(e.From, e.To)
	}
	plain, err := b.Build()
	if err != nil {
		panic(err) // it has the ids and the edges of a graph
	}
	return plain, clusters
}

var chainOfHooks = regexp.MustCompile(`^lambda context: \[\s*hook\(context\)\s+for hook in \[[\s,]*\]\s*\]$`)

// usersPart returns a hook without the generated functions that it is or calls, or nil if nothing is left.
func (f *file) usersPart(hook dag.Value) dag.Value {
	hooks := []dag.Value{hook}
	if chain, ok := hook.(dag.Expr); ok && chain.Lang == model.Python && chainOfHooks.MatchString(strings.Join(chain.Text, "")) {
		hooks = slices.Clone(chain.Holes)
	}
	hooks = slices.DeleteFunc(hooks, func(v dag.Value) bool { return f.purposeOf(v) == preparesOperator })
	switch len(hooks) {
	case 0:
		return nil
	case 1:
		return hooks[0]
	}
	return hook
}

const (
	bashOperator   = "airflow.providers.standard.operators.bash.BashOperator"
	pythonOperator = "airflow.providers.standard.operators.python.PythonOperator"
	pythonSensor   = "airflow.providers.standard.sensors.python.PythonSensor"
)

// manages returns the name of the cluster that a task only creates or deletes, or nil.
func (f *file) manages(n dag.Node) (_ purpose, name dag.Value) {
	switch p := f.purposeOf(n.Attrs.Get("python_callable")); {
	case model.IsMapped(n.Attrs):
	case n.Class.Name() == pythonOperator && p == createsCluster:
		return p, target.At(n.Attrs, "op_kwargs", "request", "name")
	case n.Class.Name() == pythonOperator && p == deletesCluster:
		return p, target.At(n.Attrs, "op_kwargs", "name")
	case n.Class.Name() == bashOperator:
		script := text.Of(n.Attrs.Get("bash_command")).Known
		if !strings.Contains(script, `--name "$CLUSTER_NAME"`) || !runsOnlyAz(script) {
			break
		}
		if strings.Contains(script, "az hdinsight create ") {
			return createsCluster, target.At(n.Attrs, "env", "CLUSTER_NAME")
		}
		if strings.HasPrefix(script, "az hdinsight delete ") {
			return deletesCluster, target.At(n.Attrs, "env", "CLUSTER_NAME")
		}
	}
	return 0, nil
}

var (
	// noCommand matches continued lines, quoted words that run nothing, and the patterns of a case.
	noCommand = regexp.MustCompile(`\\\n|\bcase \S+ in [^)\n]*\)|'[^']*'|"(?:[^"$\\` + "`" + `]|\$\w)*"|>&2`)
	separator = regexp.MustCompile(`[\n;&|(){}<>` + "`]")
	ownStep   = regexp.MustCompile(`^\s*((if|then|while|do)\b\s*)*($|\w+=\$$|(az hdinsight (create|delete|show|script-action)|set|settle|sleep|return|echo|exit|test|esac|fi|done|:|\[)(\s|$))`)
)

// runsOnlyAz reports whether each command of a script is one of az for a cluster of HDInsight, or one that steers those.
func runsOnlyAz(script string) bool {
	commands := separator.Split(noCommand.ReplaceAllString(script, " "), -1)
	return !slices.ContainsFunc(commands, func(command string) bool { return !ownStep.MatchString(command) })
}

// isNamedIn reports whether a task has the cluster's name, or the output of its creation.
func (c *managedCluster) isNamedIn(n dag.Node) bool {
	name := text.Of(c.name)
	for part := range dag.Walk(dag.List{n.Attrs.Get("application_id"), n.Attrs.Get("remote_host"), target.At(n.Attrs, "conf", "spark.hdinsight.cluster")}) {
		switch part := part.(type) {
		case dag.Ref:
			if slices.Contains(c.creates, part.Node) {
				return true
			}
		case dag.String, dag.Concat:
			if t := text.Of(part); strings.HasPrefix(t.Known, name.Known) && dag.Equal(t.Slice(0, len(name.Known)).Value(), name.Value()) {
				return true
			}
		}
	}
	return false
}

func indexesOf(g *dag.Graph, ids []string) (tasks []dag.Index) {
	for _, id := range ids {
		i, _ := g.Index(id)
		tasks = append(tasks, i)
	}
	return tasks
}

func (c *managedCluster) lifetimeIn(g *dag.Graph) *lifetime {
	return &lifetime{creates: indexesOf(g, c.creates), deletes: indexesOf(g, c.deletes), hasJobs: c.hasJobs}
}

// successes returns when those of some tasks ended that succeeded.
func successes(r *sim.Run, ids []string) (times []sim.Time) {
	for _, i := range indexesOf(r.Graph, ids) {
		if r.State(i) == sim.Success {
			times = append(times, r.Ended(i))
		}
	}
	return times
}

func (c *managedCluster) fate(r *sim.Run) fate {
	created, ended := successes(r, c.creates), successes(r, c.deletes)
	switch {
	case created != nil && (ended == nil || slices.Max(ended) < slices.Max(created)):
		return leftRunning
	case ended != nil:
		return deleted
	}
	return untouched
}

// misses reports whether a job has run before the cluster was there, or after its deletion began.
func (c *managedCluster) misses(r *sim.Run, step int) bool {
	start, end := r.StepStarted(step), r.StepEnded(step)
	isCreated := c.creates == nil || slices.ContainsFunc(successes(r, c.creates), func(t sim.Time) bool { return t < start })
	isDeleted := slices.ContainsFunc(successes(r, c.deletes), func(t sim.Time) bool { return t < end })
	return end != 0 && (!isCreated || isDeleted)
}

// generatedWait returns the objects for which a generated sensor waits, if the task is one.
func (f *file) generatedWait(n dag.Node) (wait spark.WaitForObjects, isWait bool) {
	urls, isList := target.At(n.Attrs, "op_kwargs", "urls").(dag.List)
	wildcard, isKnown := model.Truth(target.At(n.Attrs, "op_kwargs", "wildcard"))
	if n.Class.Name() != pythonSensor || f.purposeOf(n.Attrs.Get("python_callable")) != findsObjects || !isList || !isKnown {
		return wait, false
	}
	for _, url := range urls {
		wait.Objects = append(wait.Objects, spark.Object{Key: url})
	}
	wait.Wildcard, wait.Timing = wildcard, n.Attrs
	return wait, true
}
