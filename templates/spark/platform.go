package spark

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/partial"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/internal/verdict/leftover"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

// A Platform says how the neutral tasks run in one place.
//
// Each of its functions replaces one node, and gets the task with its storage
// mapped. Airflow's common arguments, such as retries, are carried over for it.
// For work that the platform cannot do, it returns a dag.Diagnostic before it
// has added anything. A nil function makes the task a no-op if it concerns a
// cluster, and refuses it otherwise.
type Platform struct {
	Name string // in lower case; with "_" for "-", it starts the names of Airflow Variables

	// Traits must be given to the passes before it too, as by emr.Config.Target.
	Traits Traits

	// Bucket returns the default place of a bucket or a container, without a final
	// slash. If it is nil, that place is on S3. Data in the same cloud stays where it is.
	// The place must follow from the name alone: a name is not asked for at each use.
	Bucket func(bucket dag.Value) dag.Value
	// Keeps names further stores whose data stays where it is, as in [Config.Stores].
	Keeps []string

	// HDFS and Disk say whether the jobs of a cluster share a file system of its
	// own, and the master's disk. A job that needs what is missing is refused.
	HDFS, Disk bool
	// Clusters says that jobs are sent to a cluster by name, so that an existing
	// cluster needs one.
	Clusters bool
	// JobClusters says that it can also start a cluster for one job.
	JobClusters bool
	// ArgLists says that Job takes an [Application.ArgList]. Otherwise one is refused.
	ArgLists bool
	// Bootstrap says that it sees to [Cluster.Bootstrap]. Otherwise each script is lost, with a warning.
	Bootstrap bool
	// Packages says the same of [Cluster.Packages].
	Packages bool

	// Create must provide the cluster's name as the node's result.
	Create func(*transform.Rewriter, dag.Node, Cluster) error
	Delete func(*transform.Rewriter, dag.Node, Cluster) error
	Job    func(*transform.Rewriter, dag.Node, Job) error
	Wait   func(*transform.Rewriter, dag.Node, WaitForObjects) error
	// Steps gets the jobs that have [Job.Steps], and Job all others.
	Steps func(*transform.Rewriter, dag.Node, Job) error
}

// Template returns the template that maps the storage of the neutral tasks, and
// then replaces them with the platform's.
func (p Platform) Template(config Config) transform.Template {
	s := newStorage(config.Storage, p.Bucket, p.moving(config))
	l := &lowering{Platform: p, config: config, storage: s}
	l.paths.Run = pathUsers
	return s.template(p.Traits).Then(transform.Template{
		Name:      p.Name,
		Resolvers: []transform.Resolver{resolve.Ancestral{taskClass: {Name: p.Name, Run: l.replace}}},
		Illegal:   match.Subclass(taskClass),
		Settings:  airflow.Settings(),
		Validate: func(_ context.Context, r *transform.Result) transform.Validation {
			validation := leftover.Locations(r, s.stays)
			if folders := s.folders(); len(folders.rules) > 0 {
				validation.Diagnostics = append(validation.Diagnostics, leftover.Folders(r, folders.movedEntry)...)
			}
			return validation
		},
	})
}

// moving returns the stores whose locations get a default place.
func (p Platform) moving(config Config) (stores []store.Store) {
	schemes := config.Stores
	if schemes == nil {
		schemes = []string{string(store.S3)}
	}
	home := homeOf(p.Bucket)
	for _, s := range store.All() {
		stays := s.Owner() == home.Owner() || slices.Contains(p.Keeps, string(s))
		if s == store.S3 {
			stays = p.Bucket == nil // on S3 itself, a platform may want another of its schemes
		}
		if slices.Contains(schemes, string(s)) && !stays {
			stores = append(stores, s)
		}
	}
	return stores
}

// A lowering is a platform with its configuration.
type lowering struct {
	Platform
	config  Config
	storage *storage
	paths   transform.Analysis[map[clusterPath][]string]
}

func (l *lowering) replace(rw *transform.Rewriter, n dag.Node) error {
	err := l.dispatch(rw, n)
	if reason, refused := errors.AsType[dag.Diagnostic](err); refused && l.config.Partial {
		if job, _ := TaskOf(n).(Job); job.Steps != nil {
			rw.Provide(dag.Ref{Node: n.ID, Key: runner.Outcomes}, dag.String("None"))
		}
		return partial.Refuse(rw, n, reason, true)
	}
	return err
}

func (l *lowering) dispatch(rw *transform.Rewriter, n dag.Node) error {
	fit := fitting{l, rw, n}
	switch task := TaskOf(n).(type) {
	case CreateCluster:
		task.Cluster = fit.cluster(task.Cluster)
		if l.Create != nil {
			return l.Create(rw, n, task.Cluster)
		}
		rw.Provide(dag.Ref{Node: n.ID}, dag.String(task.Cluster.ID))
		return nil
	case DeleteCluster:
		if l.Delete != nil {
			return l.Delete(rw, n, l.named(rw, task.Cluster))
		}
		return nil
	case Job:
		if l.Job != nil {
			return l.job(rw, n, fit.job(task))
		}
	case WaitForObjects:
		if l.Wait != nil {
			return l.Wait(rw, n, task)
		}
	}
	return dag.Errorf(n.Pos, "task-unsupported", "%s has nothing in place of task %q, a %s", l.Name, n.ID, n.Class.ShortName()).
		WithRemedy("Convert to another platform.")
}

func (l *lowering) job(rw *transform.Rewriter, n dag.Node, job Job) error {
	switch {
	case job.Steps != nil && l.Steps == nil:
		return dag.Errorf(n.Pos, "emr-steps-unknown", "the steps of task %q are known only when the DAG loads or runs, and %s must know each job before", n.ID, l.Name).
			WithRemedy("Write the steps out, give what they depend on with --var, or convert to dataproc, hdinsight or local.")
	case job.Spark != nil && job.Spark.ArgList != nil && !l.ArgLists:
		return dag.Errorf(n.Pos, "task-unsupported", "%s cannot run task %q, whose list of arguments is known only later", l.Name, n.ID).
			WithRemedy("Write the list out, or convert to another platform.")
	case job.isLate():
		job.Storage = l.storage.table()
		l.storage.reportLate(rw, n)
	}
	if err := l.checkFiles(rw, n, job); err != nil {
		return err
	}
	l.reportLeftBehind(rw, n, job)
	hadOwn := job.Cluster.PerJob
	job.Cluster = l.named(rw, job.Cluster)
	if hadOwn && job.Cluster.Existing && l.Bootstrap {
		for _, action := range job.Cluster.Bootstrap {
			reportOnce(rw, dag.Warningf(n.Pos, "source-not-carried", "%s ran on the machines of a job's own cluster, and on %s that job shares one", text.Of(action.Script), l.Name).
				WithRemedy("Run the script when that cluster is created."))
		}
	}
	if job.Steps != nil {
		return l.Steps(rw, n, job)
	}
	return l.Job(rw, n, job)
}

// named gives a cluster that the graph does not create its name on the platform.
func (l *lowering) named(rw *transform.Rewriter, c Cluster) Cluster {
	if _, isNamed := l.config.Clusters[c.ID]; l.Clusters && c.Existing && c.PerJob && !isNamed {
		c.ID, c.Existing = "", false
	}
	if !l.Clusters || !c.Existing && (c.ID != "" || c.PerJob && l.JobClusters) {
		return c
	}
	c.ID = cmp.Or(c.ID, "default")
	c.Existing = true
	if name, ok := l.config.Clusters[c.ID]; ok {
		c.Name, _ = templating.Split(dag.String(name), templating.Options{}) // Validate reports bad Jinja
		return c
	}
	variable := strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, l.Name+"_cluster_"+c.ID)
	c.Name = dag.Join(airflow.Jinja("var.value." + variable))
	reportOnce(rw, dag.Notef(dag.Pos{}, "cluster-variable", "the name on %s of the existing cluster %q comes from the Airflow Variable %s", l.Name, c.ID, variable).
		WithRemedy("Set that Variable, or name the cluster under clusters in the configuration."))
	return c
}

// reported holds the messages that a pass has given.
var reported = transform.Analysis[map[string]bool]{Run: func(*dag.Graph) map[string]bool { return map[string]bool{} }}

// reportOnce reports d unless the pass has said the same of another task.
func reportOnce(rw *transform.Rewriter, d dag.Diagnostic) {
	if seen := reported.Of(rw); !seen[d.Message] {
		seen[d.Message] = true
		rw.Report(d)
	}
}
