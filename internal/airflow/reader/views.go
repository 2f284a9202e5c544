package reader

import "github.com/dagmorph/dagmorph/internal/lang/python/eval"

// A taskViews holds a DAG's tasks as Python sees them. Each view is brought up to
// date when it is asked for, so a loop that makes tasks can look at it in every round.
type taskViews struct {
	tasks, ids eval.Roster
	byID       *eval.Dict
	filled     eval.Clock // when byID last got a task
}

func (w *workflow) listed() *taskViews {
	v := &w.views
	for _, task := range w.tasks[v.tasks.Len():] {
		v.tasks.Add(task.value())
		v.ids.Add(eval.Str(task.id))
	}
	return v
}

func (w *workflow) taskDict(t *eval.Thread) *eval.Dict {
	v := &w.views
	if v.byID == nil {
		v.byID = t.NewDict()
	} else {
		w.checkTaskDict(t)
	}
	for _, task := range w.tasks[v.byID.Len():] {
		t.Put(v.byID, eval.Str(task.id), task.value())
	}
	v.filled = v.byID.Changed()
	return v.byID
}

// checkTaskDict refuses a change to the dict, which in Airflow is the DAG's own record of its tasks.
func (w *workflow) checkTaskDict(t *eval.Thread) {
	if v := &w.views; v.byID != nil && v.byID.Changed() != v.filled {
		t.Unsupported("a change to a DAG's task_dict")
	}
}
