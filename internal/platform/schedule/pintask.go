package schedule

import (
	"iter"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/platform/record"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// usesOfTask yields what the templates in v ask of the task that renders them.
func usesOfTask(v dag.Value) iter.Seq[templating.Use] {
	return templating.Uses(v, "task", "ti", "task_instance", "task_instance_key_str")
}

func asksOfTask(v dag.Value) bool {
	for range usesOfTask(v) {
		return true
	}
	return false
}

// pinTask makes the templates of a job with that id render the id of the task
// that submitted its step. It warns of what else they ask of that task.
func (fr *fragment) pinTask(work spark.Job, id string) spark.Job {
	t, fields := fr.task, record.Encode(work)
	usesID := false
	for use := range usesOfTask(fields) {
		switch {
		case use.Path[0] == "task_instance_key_str", slices.Equal(use.Path[1:], []string{"task_id"}):
			usesID = true
		case !outlastsConversion(use.Path):
			fr.rw.Report(taskInTemplate(t, strings.Join(use.Path, ".")))
		}
	}
	if !usesID || id == t.ID {
		return work
	}
	// Airflow allows no quote or backslash in an id.
	quoted := "'" + t.ID + "'"
	pinned := templating.Rename(fields, map[string]string{
		"task.task_id":          quoted,
		"ti.task_id":            quoted,
		"task_instance.task_id": quoted,
		"task_instance_key_str": "(dag.dag_id ~ '__" + t.ID + "__' ~ ds_nodash)",
	})
	for use := range templating.Uses(pinned, "task", "ti", "task_instance") {
		if slices.Contains(use.Path, "task_id") { // in a spelling that is not replaced
			fr.rw.Report(taskInTemplate(t, strings.Join(use.Path, ".")))
		}
	}
	pinned = dag.Replace(pinned, func(v dag.Value) dag.Value {
		code, ok := v.(dag.Expr)
		if ok && code.Lang == model.Jinja && len(code.Holes) == 0 && strings.TrimSpace(code.Text[0]) == quoted {
			return dag.String(t.ID)
		}
		return nil
	})
	return record.Decode[spark.Job](pinned)
}

// outlastsConversion reports whether an attribute of the task or of its instance,
// as a template looks it up, is the same for a job.
func outlastsConversion(path []string) bool {
	if len(path) < 2 {
		return false
	}
	ofRun := []string{
		"dag", "dag_id", "dag_run", "run_id", "execution_date", "logical_date", "start_date", "end_date",
		"owner", "email", "params", "pool", "queue", "map_index", "try_number", "xcom_pull", "xcom_push",
	}
	return slices.Contains(ofRun, path[1])
}
