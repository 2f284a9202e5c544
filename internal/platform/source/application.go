package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/capacity"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file completes the applications of the platforms whose requests have a field
// for each part, where others take a command line.

// Configure gives an application its Spark properties. Those that list files join its own
// lists. Those that start with one of the platform's prefixes are lost.
func (f *Fields) Configure(app *spark.Application, properties dag.Dict, prefixes ...string) {
	lists := map[string]*dag.List{"spark.jars": &app.Jars, "spark.submit.pyFiles": &app.PyFiles, "spark.files": &app.Files, "spark.archives": &app.Archives}
	for _, e := range properties {
		isOfPlatform := slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(e.Key, prefix) })
		switch files := lists[e.Key]; {
		case files != nil:
			*files = slices.Concat(*files, target.Split(e.Value))
		case e.Key == "spark.master": // the platform chooses
			f.dropped = append(f.dropped, e.Key)
		case isOfPlatform && !f.task.KeepsOwn():
			f.Lose(e.Key)
		default:
			app.Conf = app.Conf.With(e.Key, target.Text(e.Value))
		}
	}
	isExample := strings.HasPrefix(text.Of(app.Class).Known, "org.apache.spark.examples.")
	if isExample && strings.Contains(text.Show(app.File), "examples") {
		app.File = nil
	}
}

// MapFiles replaces each file of an application with what f makes of it.
func MapFiles(app *spark.Application, f func(dag.Value) dag.Value) {
	if app.File != nil {
		app.File = f(app.File)
	}
	for _, files := range []*dag.List{&app.Jars, &app.PyFiles, &app.Files, &app.Archives} {
		var mapped dag.List
		for _, file := range *files {
			mapped = append(mapped, f(file))
		}
		*files = mapped
	}
}

// ShareEnv returns the properties less those that give the executors what the application's Env does.
func (t *Task) ShareEnv(app *spark.Application, properties dag.Dict) dag.Dict {
	if t.KeepsOwn() { // a comparison tells the executors' variables from the driver's
		return properties
	}
	return slices.DeleteFunc(slices.Clone(properties), func(e dag.Entry) bool {
		name, isVariable := strings.CutPrefix(e.Key, "spark.executorEnv.")
		return isVariable && dag.Equal(app.Env.Get(name), target.Text(e.Value))
	})
}

var requirement = regexp.MustCompile(`^[A-Za-z0-9][\w.\[\],<>=!~*+-]*$`)

// IsRequirement reports whether a word names a package on PyPI, perhaps with its version,
// and is no option of pip's, no path and no URL.
func IsRequirement(word string) bool { return requirement.MatchString(word) }

// LoseImage warns that an application's container image, if it has one, stays behind. Each
// platform needs its own program in an image.
func (t *Task) LoseImage(app *spark.Application, image dag.Value) {
	switch {
	case app == nil || image == nil:
	case t.KeepsOwn():
		app.Image = image
	default:
		t.Report(dag.Warningf(t.Pos, "source-image", "task %q loses its image %s, which only %s can run", t.ID, text.Show(image), t.Platform.Title).
			WithRemedy("Install what the job needs of it on the new platform, or build an image for that and name it in the configuration."))
	}
}

// Machines returns a group of machines of a type, and notes if the size of that is not known.
func (t *Task) Machines(machineType, count dag.Value) spark.Machines {
	m := spark.Machines{Count: count}
	if n, isNumber := Number(count); isNumber {
		m.Count = dag.Int(n)
	}
	m.CPUs, m.MemoryGiB = capacity.Machine(text.Of(t.Usual(machineType)).Base())
	if m.CPUs == 0 && machineType != nil {
		t.Report(dag.Notef(t.Pos, "emr-size-default", "the size of the machine type %s of task %q is not known, so it gets the platform's default", text.Show(machineType), t.ID).
			WithRemedy("Name a machine type in the configuration."))
	}
	return m
}

// Submit returns the submission of one job to the task's cluster, if it has one.
func (t *Task) Submit(job spark.Job) queue.Submit {
	op := queue.Submit{Steps: []queue.Step{{Job: job, OnFailure: queue.Continue}}, Listed: 1}
	if t.Cluster != nil {
		op.Cluster = t.Cluster.Cluster
	}
	if c := op.Cluster.Description; c.Existing && !c.PerJob {
		t.NoteDefaults()
	}
	return op
}

// NoteDefaults tells, once for the task's cluster, that its own settings are out of sight.
func (t *Task) NoteDefaults() {
	c := t.Cluster
	if len(c.Submitters) == 0 {
		t.Report(dag.Notef(t.Pos, "source-defaults-unseen", "the jobs on %q keep only the settings that the DAG gives them, and none of that cluster's own or of its connection", c.Description.ID).
			WithRemedy("Put what they need of its spark-defaults.conf, such as the metastore, under spark_conf in the configuration."))
	}
	c.Submitters = append(c.Submitters, t)
}

// LimitTo returns a setting that counts seconds as the limit of the task's job, or nil if
// it is none or the task's execution_timeout ends sooner.
func (t *Task) LimitTo(name string, v dag.Value) dag.Value {
	seconds, isKnown := Number(v)
	if v == nil || isKnown && seconds == 0 {
		return nil
	}
	limit, isCompared := Sooner(t.Argument("execution_timeout"), seconds)
	if !isKnown || !isCompared {
		t.Lost(name)
		return nil
	}
	return limit
}
