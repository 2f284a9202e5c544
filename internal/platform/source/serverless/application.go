package serverless

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
	"github.com/dagmorph/dagmorph/internal/platform/source/jobrun"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file reads the tasks that concern an application as a whole.

func readCreate(r *source.Reading, t *source.Task) {
	s := &emr.Settings{Target: r.Target}
	s.ID = t.ID
	s.SetRelease(model.Argument(t.Node, "release_label"))
	if kind := text.Of(model.Argument(t.Node, "job_type")); kind.Complete() {
		s.Applications = []string{strings.ToLower(kind.Known)}
	}
	for _, e := range s.Entries("config", model.Argument(t.Node, "config")) {
		switch e.Key {
		case "name":
			s.Name = e.Value
		case "tags":
			s.Labels = s.Entries(e.Key, e.Value)
		case "initialCapacity":
			readCapacity(s, e)
		case "runtimeConfiguration":
			s.Configurations(e)
		case "maximumCapacity":
			s.Lost = append(s.Lost, "its scaling up to maximumCapacity")
		case "networkConfiguration", "monitoringConfiguration", "autoStartConfiguration", "autoStopConfiguration", "jobLevelCostAllocationConfiguration":
			s.Dropped = append(s.Dropped, e.Key)
		default:
			s.Lost = append(s.Lost, e.Key)
		}
	}
	if defaults, isSet := s.Properties.Get("spark-defaults").(dag.Dict); isSet {
		s.Properties = s.Properties.With("spark-defaults", jobrun.Portable(s, defaults))
	}
	if token := model.Argument(t.Node, "client_request_token"); token != nil && token != dag.String("") {
		s.Lost = append(s.Lost, "client_request_token")
	}
	s.Report(t, "the application of task")
	size := "the platform's default size"
	if s.Workers.Count != nil {
		size = "the size of its initialCapacity"
	}
	t.Report(dag.Notef(t.Pos, "emr-size-default", "the application of task %q grew with its jobs; its cluster has %s", t.ID, size).
		WithRemedy("If the jobs need more, set the size in the configuration."))
	t.Cluster = r.Create(t, jobrun.Place(title, s.Cluster))
	t.Op = queue.Create{Cluster: t.Cluster.Cluster}
}

// readCapacity takes the workers that an application keeps ready for the machines of
// its cluster.
func readCapacity(s *emr.Settings, capacity dag.Entry) {
	for _, e := range s.Entries(capacity.Key, capacity.Value) {
		workers := s.Entries(capacity.Key, e.Value)
		each := s.Entries(capacity.Key, workers.Get("workerConfiguration"))
		m := spark.Machines{Count: workers.Get("workerCount"), CPUs: amount(each.Get("cpu")), MemoryGiB: amount(each.Get("memory")), DiskGiB: amount(each.Get("disk"))}
		if len(each) > 0 && (m.CPUs == 0 || m.MemoryGiB == 0) {
			s.Lost = append(s.Lost, "a size of "+e.Key+" that is known only later")
		}
		switch strings.ToUpper(e.Key) {
		case "DRIVER", "HIVEDRIVER":
			m.Count = dag.Int(1)
			s.Master = m
		case "EXECUTOR", "TEZ_TASK", "TEZTASK":
			s.Workers = m
		default:
			s.Lost = append(s.Lost, e.Key+" of "+capacity.Key)
		}
	}
}

// amount returns the number in a size such as "4 vCPU" or "16GB", or 0.
func amount(size dag.Value) int {
	n, _ := strconv.Atoi(strings.TrimRight(strings.ToLower(text.Of(size).Known), " vcpugb"))
	return n
}

func readApplicationSensor(_ *source.Reading, t *source.Task) {
	t.CheckSensor()
	targets := targetStates(t, "CREATED", "STARTED")
	if !slices.Contains(targets, "STARTED") {
		t.SensorDiffers("its target_states are %s; it now goes on as soon as the cluster is there", strings.Join(targets, ", "))
	}
	t.Op = queue.AwaitCluster{Cluster: t.Cluster.Cluster, Until: queue.Ready, Ended: queue.Fail, Failed: queue.Fail}
}

func readStop(_ *source.Reading, t *source.Task) {
	t.Report(dag.Notef(t.Pos, "emr-stop-dropped", "task %q stops an application that the next job starts again; a cluster cannot do that, so it becomes an empty task", t.ID))
	t.Op = queue.Delete{Cluster: t.Cluster.Cluster, FailsIfBusy: !model.MayBeSet(t.Node, "force_stop"), Resumes: true}
}

func readDelete(_ *source.Reading, t *source.Task) {
	if t.Cluster.Description.Existing {
		t.Refuse(dag.Errorf(t.Pos, "emr-cluster-foreign", "task %q deletes an application that this DAG does not create; it would now delete a cluster that other jobs share", t.ID).
			WithRemedy("Create the application with EmrServerlessCreateApplicationOperator in this DAG and pull its id from there, or remove this task."))
	}
	t.Op = queue.Delete{Cluster: t.Cluster.Cluster, FailsIfBusy: !model.MayBeSet(t.Node, "force_stop")}
}
