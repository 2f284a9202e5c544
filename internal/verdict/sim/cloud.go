package sim

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
)

// This file is the model of Dataproc, of Databricks and of Spark on Kubernetes. None has
// a queue: a job starts at once, and its failure touches no other.

// Dataproc returns the platform Dataproc.
func Dataproc() Platform { return readWith(nil, (*emrReader).dataprocAction) }

// Databricks returns the platform Databricks.
func Databricks() Platform { return readWith(nil, (*emrReader).databricksAction) }

// Kubernetes returns the platform of Kubeflow's Spark operator.
func Kubernetes() Platform { return readWith(nil, (*emrReader).kubernetesAction) }

func (r *emrReader) dataprocAction(i dag.Index, n dag.Node) action {
	const operator, sensor = providers + "google.cloud.operators.dataproc.Dataproc", providers + "google.cloud.sensors.dataproc.Dataproc"
	waits := !model.MayBeSet(n, "asynchronous") || model.MayBeSet(n, "deferrable")
	name, job := model.Argument(n, "cluster_name"), n.Attrs.Get("job")
	switch {
	case n.Class.Is(operator + "CreateClusterOperator"):
		c := len(r.Clusters)
		r.Clusters = append(r.Clusters, Cluster{Creator: n.ID, Slots: math.MaxInt})
		r.carried[i] = &handle{cluster: c}
		r.enter("cluster", name, i)
		return &createCluster{c}
	case n.Class.Is(operator + "DeleteClusterOperator"): // which succeeds if there is none
		return &terminateJobFlow{handle{cluster: r.clusterNamed(i, name).cluster}}
	case n.Class.Is(operator + "SubmitJobOperator"):
		r.enter("job", field(job, "reference", "job_id"), i)
		return r.start(i, n, r.clusterNamed(i, field(job, "placement", "cluster_name")), waits)
	case n.Class.Is(operator + "JobBaseOperator"):
		return r.start(i, n, r.clusterNamed(i, cmp.Or(name, dag.Value(dag.String("cluster-1")))), waits)
	case n.Class.Is(operator + "CreateBatchOperator"):
		r.enter("job", model.Argument(n, "batch_id"), i)
		return r.start(i, n, r.ownCluster(), !model.MayBeSet(n, "asynchronous"))
	case n.Class.Is(sensor + "JobSensor"):
		return r.sensorOfNamed(n.Attrs.Get("dataproc_job_id"))
	case n.Class.Is(sensor + "BatchSensor"):
		return r.sensorOfNamed(n.Attrs.Get("batch_id"))
	}
	return nil
}

func (r *emrReader) kubernetesAction(i dag.Index, n dag.Node) action {
	switch {
	case n.Class.Is(providers + "cncf.kubernetes.operators.spark_kubernetes.SparkKubernetesOperator"):
		resource := document(cmp.Or(model.Argument(n, "application_file"), model.Argument(n, "template_spec")))
		r.enter("job", cmp.Or(model.Argument(n, "name"), field(resource, "metadata", "name"), field(resource, "spark", "metadata", "name")), i)
		return r.start(i, n, r.ownCluster(), true, resource)
	case n.Class.Is(providers + "cncf.kubernetes.sensors.spark_kubernetes.SparkKubernetesSensor"):
		return r.sensorOfNamed(n.Attrs.Get("application_name"))
	}
	return nil
}

func (r *emrReader) databricksAction(i dag.Index, n dag.Node) action {
	if !n.Class.Is(providers + "databricks.operators.databricks.DatabricksSubmitRunOperator") {
		return nil
	}
	json, isLiteral := r.literal(n.Attrs.Get("json")).(dag.Dict)
	if !isLiteral || strings.Contains(text.Of(n.Attrs.Get("json")).Known, `\/`) { // which only JSON takes for a slash
		json, _ = document(n.Attrs.Get("json")).(dag.Dict)
	}
	run := slices.Concat(slices.DeleteFunc(slices.Clone(n.Attrs), func(e dag.Entry) bool { return dag.Equal(e.Value, dag.Null{}) }), json)
	clusterOf := func(task dag.Value) handle {
		if id := field(task, "existing_cluster_id"); id != nil {
			return r.standingCluster(i, id)
		}
		return r.ownCluster()
	}
	tasks, _ := model.Items(run.Get("tasks"))
	if len(tasks) < 2 {
		waits := n.Attrs.Get("wait_for_termination") == nil || model.MayBeSet(n, "wait_for_termination")
		return r.start(i, n, clusterOf(append(tasks, run)[0]), waits, json)
	}
	a := &submitRun{}
	byKey := map[string]int{}
	for position, task := range tasks {
		key := r.text(field(task, "task_key"))
		byKey[key] = len(r.Steps)
		a.steps = append(a.steps, len(r.Steps))
		r.Steps = append(r.Steps, Step{Task: i, Position: position, Name: key, Cluster: clusterOf(task).cluster, written: r.written(task)})
	}
	for _, task := range tasks {
		var after []int
		dependencies, _ := model.Items(field(task, "depends_on"))
		for _, dependency := range dependencies {
			after = append(after, byKey[r.text(field(dependency, "task_key"))])
		}
		a.after = append(a.after, after)
	}
	return a
}

// submitRun is DatabricksSubmitRunOperator with several tasks. Each starts when those on
// which it depends have succeeded, and the run ends when no other can.
type submitRun struct {
	steps []int
	after [][]int // by position
}

func (*submitRun) start(*Run, dag.Index) {}

func (a *submitRun) poll(r *Run, i dag.Index) State {
	hasNotSucceeded := func(s int) bool { return r.steps[s].phase != stepCompleted }
	state := Success
	for position, s := range a.steps {
		if r.steps[s].phase == stepUnsubmitted && !slices.ContainsFunc(a.after[position], hasNotSucceeded) {
			r.submit(i, r.Steps[s].Cluster, []int{s})
		}
		switch step := &r.steps[s]; {
		case step.phase == stepPending || step.phase == stepRunning:
			step.watchers = append(step.watchers, i)
			state = Running
		case step.phase != stepCompleted && state != Running:
			state = Failed
		}
	}
	return state
}

// field returns the value at a path of dicts or of messages, or nil.
func field(v dag.Value, path ...string) dag.Value {
	for _, key := range path {
		fields, _ := v.(dag.Dict)
		if message, isMessage := v.(dag.Call); isMessage {
			fields = message.Kwargs
		}
		v = fields.Get(key)
	}
	if dag.Equal(v, dag.Null{}) {
		return nil
	}
	return v
}

// document returns what an argument holds as YAML or JSON, if it is text or names a file.
func document(v dag.Value) dag.Value {
	if _, content, isFile := text.TemplateFile(v); isFile {
		v = content
	}
	if _, isDict := v.(dag.Dict); isDict || v == nil {
		return v
	}
	const firstMark = '\U000F0000' // of a plane for private use
	whole := text.Of(v)
	mark := firstMark - 1
	marked := strings.Map(func(c rune) rune {
		if string(c) != text.Hole {
			return c
		}
		mark++
		return mark
	}, whole.Known)
	root, err := yamlfile.Parse("", []byte(marked))
	if err != nil {
		return v
	}
	return dag.Replace(root.Value(), func(part dag.Value) dag.Value {
		known, isText := part.(dag.String)
		if !isText {
			return nil
		}
		var parts []dag.Value
		for _, c := range known {
			if firstMark <= c && c <= mark {
				parts = append(parts, whole.Holes()[c-firstMark])
			} else {
				parts = append(parts, dag.String(c))
			}
		}
		return dag.Join(parts...)
	})
}

func (r *emrReader) spelling(kind string, name dag.Value) string {
	return kind + " " + strings.ReplaceAll(text.Only(r.params.Resolve(name)).String(), " ", "")
}

// enter notes the name that a task gives a cluster or a job, if that is not nil.
func (r *emrReader) enter(kind string, name dag.Value, task dag.Index) {
	if name != nil {
		key := r.spelling(kind, name)
		r.namers[key] = append(r.namers[key], task)
	}
}

// clusterNamed returns the cluster with a name: that of the last task before i which creates
// one, or else one that stands.
func (r *emrReader) clusterNamed(i dag.Index, name dag.Value) handle {
	creators := r.namers[r.spelling("cluster", name)]
	if ref, isPulled := firstRef(name); isPulled && len(creators) == 0 {
		if from, _ := r.Graph.Index(ref.Node); r.carried[from] != nil {
			creators = []dag.Index{from}
		}
	}
	for at, creator := range slices.Backward(creators) {
		if at == 0 || r.follows(i, creator) {
			return handle{r.carried[creator].cluster, []dag.Index{creator}}
		}
	}
	return r.standingCluster(i, name)
}

// follows reports whether a path leads from an earlier task to a later one.
func (r *emrReader) follows(later, earlier dag.Index) bool {
	seen := map[dag.Index]bool{}
	for todo := []dag.Index{later}; len(todo) > 0; todo = todo[1:] {
		for _, parent := range r.Graph.Parents(todo[0]) {
			if parent >= earlier && !seen[parent] {
				seen[parent] = true
				todo = append(todo, parent)
			}
		}
	}
	return seen[earlier]
}

func (r *emrReader) standingCluster(i dag.Index, id dag.Value) handle {
	h := r.clusterWithID(i, id)
	r.Clusters[h.cluster].Slots = math.MaxInt
	return h
}

// ownCluster returns one that comes and goes with a job.
func (r *emrReader) ownCluster() handle {
	r.Clusters = append(r.Clusters, Cluster{Slots: math.MaxInt})
	return handle{cluster: len(r.Clusters) - 1}
}

// written returns all that a request may put into a job, with the schemes that the platforms imply.
func (r *emrReader) written(request dag.Value) dag.Value {
	return dag.List{request, r.params.Resolve(request), dag.String("hdfs dbfs")}
}

// start returns the action of a task that starts one job, which its arguments and the documents describe.
func (r *emrReader) start(i dag.Index, n dag.Node, h handle, waits bool, documents ...dag.Value) *addSteps {
	a := &addSteps{handle: h, steps: []int{len(r.Steps)}}
	r.lists[i] = stepList{steps: a.steps}
	r.Steps = append(r.Steps, Step{Task: i, Name: n.ID, Cluster: h.cluster, written: r.written(append(dag.List{n.Attrs}, documents...))})
	if waits {
		a.each = new(jobWatch(nil))
	}
	return a
}

// sensorOfNamed returns the action of a sensor that is given the name of a job, or something
// of the result of the task that starts it. It fails if that task has not succeeded.
func (r *emrReader) sensorOfNamed(id dag.Value) action {
	if namers := r.namers[r.spelling("job", id)]; len(namers) > 0 {
		id = dag.Ref{Node: r.Graph.Node(namers[0]).ID}
	}
	ref, _ := firstRef(id)
	ref.Path = nil
	return r.jobSensor(handle{}, ref, jobWatch(nil))
}
