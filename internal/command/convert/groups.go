package convert

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/transform"
)

// A group is a task group of a source DAG, as a sensor in another DAG sees it.
type group struct {
	tasks     []string // those of the source, in it and in the groups within it
	isChanged bool     // it now holds other tasks
	isMapped  bool     // it holds a task that may have several instances
}

// groupsOf returns the task groups of a rewrite's source, by id.
func groupsOf(result *transform.Result) map[string]group {
	groups := membersOf(result.Source)
	if len(groups) == 0 {
		return nil
	}
	now := membersOf(result.Graph)
	for id, g := range groups {
		before := slices.Sorted(slices.Values(g.tasks))
		after := slices.Sorted(slices.Values(now[id].tasks))
		g.isChanged = !slices.Equal(before, after)
		g.isMapped = g.isMapped || now[id].isMapped
		groups[id] = g
	}
	return groups
}

// membersOf returns the task groups of one graph, by id.
func membersOf(g *dag.Graph) map[string]group {
	declared := map[string]dag.Group{}
	for _, d := range g.Header().Groups {
		declared[d.ID] = d
	}
	groups := map[string]group{}
	for _, n := range g.Nodes() {
		if n.Group == "" {
			continue
		}
		var around []string
		isMapped := model.IsMapped(n.Attrs)
		for id := n.Group; id != ""; id = declared[id].Parent {
			around = append(around, id)
			isMapped = isMapped || model.IsMappedGroup(declared[id])
		}
		for _, id := range around {
			members := groups[id]
			members.tasks = append(members.tasks, n.ID)
			members.isMapped = members.isMapped || isMapped
			groups[id] = members
		}
	}
	return groups
}

// namedGroup returns the task group of another DAG that a sensor names, or nil.
func namedGroup(attrs dag.Dict) dag.Value {
	id := attrs.Get("external_task_group_id")
	if _, none := id.(dag.Null); none {
		return nil
	}
	return id
}

// followGroup keeps a sensor of a task group waiting for the work that the group had. The
// sensor needs every task of the group to succeed, and a task that a rewrite adds may fail
// where the group did not. So it is given the tasks of the source's group by name.
func followGroup(rw *transform.Rewriter, n dag.Node, attrs dag.Dict, other DAG) dag.Dict {
	named := namedGroup(attrs)
	id, isPlain := named.(dag.String)
	g := other.groups[string(id)]
	switch {
	case named == nil:
		return attrs
	case !isPlain && other.changesGroups(), g.isChanged && g.isMapped: // Airflow 2 takes a named task to have one instance
		rw.Report(dag.Warningf(n.Pos, "cross-dag", "task %q waits for the task group %v of the DAG %q, which may now hold a job that fails where the group used to succeed", n.ID, named, other.SourceID).
			WithRemedy("End the group with an empty task, and wait for that with external_task_id."))
		return attrs
	case g.isChanged:
		rw.Report(dag.Notef(n.Pos, "cross-dag", "task %q now names the tasks that the group %v had, since that gains tasks in the DAG %q", n.ID, id, other.SourceID))
		var tasks dag.List
		for _, task := range g.tasks {
			tasks = append(tasks, dag.String(task))
		}
		return attrs.Without("external_task_group_id").With("external_task_ids", tasks)
	case slices.ContainsFunc(g.tasks, func(task string) bool { return other.emptied[task] }):
		return watchUpstreamFailures(rw, n, attrs)
	}
	return attrs
}

func (d DAG) changesGroups() bool {
	for _, g := range d.groups {
		if g.isChanged {
			return true
		}
	}
	return false
}
