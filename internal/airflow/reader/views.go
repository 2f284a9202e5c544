package reader

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// This file shows Python what Airflow records of a DAG.

// A taskViews holds the lists of a DAG's tasks and ids. Each is brought up to date
// when it is asked for, so a loop that makes tasks can look at it in every round.
type taskViews struct{ tasks, ids eval.Roster }

func (w *workflow) listed() *taskViews {
	v := &w.views
	for _, task := range w.tasks[v.tasks.Len():] {
		v.tasks.Add(task.value())
		v.ids.Add(eval.Str(task.id))
	}
	return v
}

// A record is a dict or a set that Airflow hands out itself, not a copy, such as task_dict.
// It grows with the DAG, and a change to it would change the DAG.
type record struct {
	dict   *eval.Dict
	name   string
	pos    eval.Pos   // where it was first asked for
	filled eval.Clock // when it last got an entry
}

func (r *reader) newRecord(name string, isSet bool) *record {
	c := &record{dict: r.t.NewDict(), name: name, pos: r.t.Pos()}
	c.dict.IsSet = isSet
	c.filled = c.dict.Changed()
	r.records = append(r.records, c)
	return c
}

// put adds an entry. It does nothing to a nil record, for which nothing has asked.
func (c *record) put(t *eval.Thread, key string, v eval.Value) {
	if c == nil {
		return
	}
	c.check(t)
	t.Put(c.dict, eval.Str(key), v)
	c.filled = c.dict.Changed()
}

// check refuses a change that the file has made to the record.
func (c *record) check(t *eval.Thread) {
	if c.dict.Changed() != c.filled {
		t.Act()
		t.MoveTo(c.pos)
		t.Unsupported("a change to %s", c.name)
	}
}

func (w *workflow) taskDict() *eval.Dict {
	if w.record == nil {
		w.record = w.r.newRecord("a DAG's task_dict", false)
		for _, task := range w.tasks {
			w.record.put(w.r.t, task.id, task.value())
		}
	}
	return w.record.dict
}

func (g *group) children() *eval.Dict {
	if g.record == nil {
		g.record = g.r.newRecord("the children of a group", false)
		for _, member := range g.members {
			g.recordMember(member)
		}
	}
	return g.record.dict
}

// add makes a task or a group a member of g.
func (g *group) add(member node) {
	g.members = append(g.members, member)
	g.recordMember(member)
}

func (g *group) recordMember(member node) {
	if inner, ok := member.(*group); ok {
		g.record.put(g.r.t, inner.id, inner)
	} else {
		g.record.put(g.r.t, member.(*task).id, member.(*task).value())
	}
}

// neighbourIDs returns upstream_task_ids or downstream_task_ids.
func (t *task) neighbourIDs(upstream bool) *eval.Dict {
	ids := &t.downstreamIDs
	if upstream {
		ids = &t.upstreamIDs
	}
	if *ids == nil {
		*ids = t.r.newRecord("the ids of a task's neighbours", true)
		for _, neighbour := range t.neighbours(upstream) {
			(*ids).put(t.r.t, neighbour.id, eval.None)
		}
	}
	return (*ids).dict
}

func (t *task) neighbours(upstream bool) []*task {
	if upstream {
		return t.upstream
	}
	return t.downstream
}

// relatives carries out get_direct_relative_ids, get_flat_relative_ids or get_flat_relatives.
func (t *task) relatives(method string, upstream bool) eval.Value {
	if method == "get_direct_relative_ids" {
		return t.neighbourIDs(upstream)
	}
	r := t.r
	ids := r.t.NewDict()
	ids.IsSet = true
	var found []*task
	for queue := slices.Clone(t.neighbours(upstream)); len(queue) > 0; queue = queue[1:] {
		r.t.Spend(1)
		if next := queue[0]; ids.Lookup(next.id) == nil {
			r.t.Put(ids, eval.Str(next.id), eval.None)
			found = append(found, next)
			queue = append(queue, next.neighbours(upstream)...)
		}
	}
	if method == "get_flat_relatives" {
		return r.listOf(found)
	}
	return ids
}
