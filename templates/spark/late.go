package spark

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/transform"
)

// Steps is a list of EMR's steps that is known only when the DAG loads or runs. One
// task runs them in order, and keeps each one's ActionOnFailure. It fails before any
// starts if one cannot run. Its output "steps" tells how each has ended.
type Steps struct {
	// List gives the steps, or their text as Python prints it.
	List dag.Value
	// Mapped says that List is a list of such lists. With none, the task is skipped.
	Mapped bool
	// Concurrent says that the cluster ran several at once, so that none cancels another.
	Concurrent bool
	// Waits makes the task fail if a step does.
	Waits bool
	// Retries and Timeout, if set, hold for each of the mapped lists by itself: how often
	// it runs again after a failure, and the timedelta that one try may take.
	Retries, Timeout dag.Value
}

// withoutLate returns a job without the lists that its task maps by itself.
func (j Job) withoutLate() Job {
	if j.Steps != nil {
		j.Steps = new(*j.Steps)
		j.Steps.List = nil
	}
	if j.Spark != nil {
		j.Spark = new(*j.Spark)
		j.Spark.ArgList = nil
	}
	return j
}

// withLateOf undoes withoutLate.
func (j Job) withLateOf(whole Job) Job {
	if j.Steps != nil {
		j.Steps.List = whole.Steps.List
	}
	if j.Spark != nil {
		j.Spark.ArgList = whole.Spark.ArgList
	}
	return j
}

func (j Job) isLate() bool { return j.Steps != nil || j.Spark != nil && j.Spark.ArgList != nil }

// table returns the mapping as storage.py of package runner takes it.
func (s *storage) table() dag.Value {
	onS3, others := dag.List{}, dag.List{}
	for _, r := range s.rules {
		to := dag.Value(dag.Null{})
		if r.to != nil {
			to = dag.Join(r.to)
		}
		switch r.store {
		case store.S3:
			onS3 = append(onS3, dag.List{r.from.Value(), to})
		case "":
			others = append(others, dag.List{r.from.Value(), to})
		default:
			for _, prefix := range r.store.Prefixes() {
				if r.from.Known == "" {
					prefix = strings.TrimSuffix(prefix, "/")
				}
				others = append(others, dag.List{dag.Join(dag.String(prefix), r.from.Value()), to})
			}
		}
	}
	bucket := dag.Value(dag.Null{})
	if s.movesByDefault(store.S3) {
		// The name's dot shows whether the platform turns dots into hyphens.
		bucket = s.bucket(dag.String("<bucket.name>"))
	}
	return dag.Dict{{Key: "s3", Value: onS3}, {Key: "other", Value: others}, {Key: "bucket", Value: bucket}}
}

// movesByDefault reports whether a location in a store may get the default place.
func (s *storage) movesByDefault(in store.Store) bool {
	coversAll := slices.ContainsFunc(s.rules, func(r storageRule) bool { return r.store == in && r.from.Known == "" })
	return slices.Contains(s.moving, in) && !coversAll
}

// reportLate warns of the stores for which the table has no default place.
func (s *storage) reportLate(rw *transform.Rewriter, n dag.Node) {
	var unmapped []string
	for _, in := range s.moving {
		if in != store.S3 && s.movesByDefault(in) {
			unmapped = append(unmapped, in.Prefix())
		}
	}
	if unmapped != nil {
		rw.Report(dag.Warningf(n.Pos, "storage-unknown", "task %q maps its list when it runs, and moves a location on %s only if an entry names it", n.ID, strings.Join(unmapped, " or ")).
			WithRemedy("Give each such bucket that the list may hold an entry under storage in the configuration."))
	}
}
