package schedule

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/partial"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file writes the nodes of jobs.

func (fr *fragment) addJobs() {
	t := fr.task
	for _, l := range t.lanes {
		for _, j := range l.jobs {
			n := fr.nodeOfJob(j)
			if j.isInline() {
				fr.addToChain(n)
			} else {
				fr.addToBackground(n)
			}
			fr.follow(n.ID, j.awaits...)
			if !j.isInline() && !fr.observed[succeeded(j)] {
				fr.nodeFor(ended(j)) // so that its failure does not fail the run
			}
		}
	}
	switch name := t.pastSetting(); {
	case name == "" || len(t.jobs) == 0:
	case !t.blocks():
		fr.rw.Waive("with " + name + ", a job that failed in the last run now holds back this run's, where on " +
			t.cluster.Platform + " only the submitting had to succeed")
	case t.creates():
		fr.rw.Waive("with " + name + ", a job that failed in the last run holds back this run's job but no longer the creation " +
			"of its cluster, which then stands idle")
	}
}

func (fr *fragment) nodeOfJob(j *job) dag.Node {
	if j.isGate {
		n := fr.nodeOfGate(j)
		n.Trigger = j.trigger
		return n
	}
	t, id := fr.task, fr.idOfJob(j)
	n := t.onCluster(j.Job).Node(id)
	if asksOfTask(n.Attrs) {
		n = t.onCluster(fr.pinTask(j.Job, id)).Node(id)
	}
	if r := j.Refusal; r != nil {
		reason := dag.Diagnostic{Code: r.Code, Message: r.Message, Remedy: r.Remedy}
		failing, warning := partial.Task(id, reason.At(t.Node))
		fr.rw.Report(warning)
		n = failing
	}
	for _, setting := range j.settings {
		n.Attrs = n.Attrs.With(setting.Key, setting.Value)
	}
	n.Trigger = j.trigger
	return queue.WithOrigin(n, queue.Origin{Task: t.ID, Position: j.Position})
}

// onCluster gives a job the cluster of t, unless it has its own.
func (t *task) onCluster(work spark.Job) spark.Job {
	if work.Cluster.ID == "" {
		work.Cluster = t.op.On().Description
	}
	return work
}

// idOfJob returns the id of a job's node, which may be yet to be added.
func (fr *fragment) idOfJob(j *job) string {
	t := j.lane.task
	if j.isEntry() {
		return t.ID
	}
	if fr.ids[succeeded(j)] == "" {
		suffix := slug(text.Of(j.Job.Name).Known, j.Position)
		if j.isGate {
			suffix = gateSuffix(j)
		}
		fr.ids[succeeded(j)] = fr.newID(t.ID + suffix)
	}
	return fr.ids[succeeded(j)]
}

// slug returns the name of a step as the end of a task id.
func slug(name string, position int) string {
	const longest = 40
	separates := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	var id string
	for _, word := range strings.FieldsFunc(strings.ToLower(name), separates) {
		if len(id)+len(word) >= longest {
			break
		}
		id += "_" + word
	}
	return cmp.Or(id, "_step_"+strconv.Itoa(position+1))
}
