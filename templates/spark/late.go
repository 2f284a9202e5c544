package spark

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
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
		entry := dag.List{r.from.Value(), dag.Null{}}
		if r.to != nil {
			entry[1] = dag.Join(r.to)
		}
		if r.onS3 {
			onS3 = append(onS3, entry)
		} else {
			others = append(others, entry)
		}
	}
	bucket := dag.Value(dag.Null{})
	coversAll := slices.ContainsFunc(s.rules, func(r storageRule) bool { return r.onS3 && r.from.Known == "" })
	if s.bucket != nil && !coversAll {
		// The name's dot shows whether the platform turns dots into hyphens.
		bucket = s.bucket(dag.String("<bucket.name>"))
	}
	return dag.Dict{{Key: "s3", Value: onS3}, {Key: "other", Value: others}, {Key: "bucket", Value: bucket}}
}
