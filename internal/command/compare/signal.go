package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/verdict/sim"
)

// A signal is something that the world sees of a task which is no work itself, such as
// an outlet or a callback. A migration moves these from task to task: what a sensor
// did on EMR, the job's own task does elsewhere. So they are compared by when they fire.
type signal struct {
	name     string
	value    dag.Value // or nil
	occasion occasion
	task     dag.Index
}

// An occasion is when a signal fires, given all the tasks that have it.
type occasion uint8

const (
	onEachSuccess occasion = iota
	onAnySuccess
	onAllSuccess
	onStart
	onFailure
	never   // it is only there, or not
	asFault // the same, and the new side may be rid of it
)

var occasions = map[string]occasion{
	"outlets": onEachSuccess, "on_success_callback": onAnySuccess, "post_execute": onAnySuccess,
	"pre_execute": onStart, "on_execute_callback": onStart, "on_failure_callback": onFailure, "sla": never,
}

func (w *workflow) addSignal(i dag.Index, name string, value dag.Value, o occasion) {
	w.signals = append(w.signals, &signal{name, value, o, i})
}

// addSignals adds those of an empty task, or of one of a platform's.
func (w *workflow) addSignals(i dag.Index, n dag.Node) {
	defaults, _ := w.graph.Header().Attrs.Get("default_args").(dag.Dict)
	written, _ := w.written.Lookup(n.ID) // a generated task for a cluster is empty only in the model
	for _, e := range n.Attrs {
		o, isSignal := occasions[e.Key]
		switch {
		case isIdle(n, e), o == onFailure && written.Role.Has(dag.Noop):
		case isSignal:
			items, isList := model.Items(e.Value)
			if !isList {
				items = dag.List{e.Value}
			}
			for _, item := range items {
				w.addSignal(i, "the "+strings.TrimSuffix(e.Key, "s"), item, o)
			}
		case e.Key == "depends_on_past" || e.Key == "wait_for_downstream":
			if len(w.byTask[i]) == 0 && !dag.Equal(e.Value, defaults.Get(e.Key)) {
				w.addSignal(i, "the setting "+e.Key+" on a task that runs no job", nil, never)
			}
		}
	}
}

// A sharedSignal is the signals of both sides that are the same thing.
type sharedSignal both[[]*signal]

// shareSignals groups the signals, and reports those that one side lacks.
func (m *match) shareSignals() (shared []*sharedSignal) {
	byKey := map[string]*sharedSignal{}
	for side, w := range m.sides {
		for _, s := range w.signals {
			key := s.name
			if s.value != nil {
				key += speller{workflow: w}.exactly(s.value)
			}
			if byKey[key] == nil {
				byKey[key] = &sharedSignal{}
				shared = append(shared, byKey[key])
			}
			byKey[key][side] = append(byKey[key][side], s)
		}
	}
	return slices.DeleteFunc(shared, func(s *sharedSignal) bool {
		if len(s[before]) > 0 && s[before][0].occasion == asFault {
			return true
		}
		for side := range s {
			if len(s[1-side]) == 0 {
				m.add(dag.Errorf(dag.Pos{}, "setting-differs", "%s is only in %s", m.titleOf(s), sideNames[side]), m.placesOfSignal(s))
				return true
			}
		}
		return s[before][0].occasion == never
	})
}

func (m *match) titleOf(s *sharedSignal) string {
	side := before
	if len(s[before]) == 0 {
		side = after
	}
	first := s[side][0]
	if first.value == nil {
		return first.name
	}
	return first.name + " " + speller{workflow: m.sides[side]}.shown(&facet{value: first.value})
}

func (m *match) placesOfSignal(s *sharedSignal) (places both[*Place]) {
	for side, w := range m.sides {
		places[side] = &Place{Pos: w.graph.Header().Pos}
		if signals := s[side]; len(signals) > 0 {
			places[side] = placeOf(w.graph.Node(signals[len(signals)-1].task))
		}
	}
	return places
}

// firings returns when some signals fire in a run.
func firings(signals []*signal, r *sim.Run, withoutDeletions bool) (times []sim.Time) {
	for _, s := range signals {
		switch state := r.State(s.task); {
		case withoutDeletions && r.Deletes(s.task):
		case s.occasion == onStart && r.Started(s.task) != 0:
			times = append(times, r.Started(s.task))
		case s.occasion == onFailure && state == sim.Failed, s.occasion < onStart && state == sim.Success:
			times = append(times, r.Ended(s.task))
		case s.occasion == onAllSuccess:
			return nil
		}
	}
	if len(times) > 1 && signals[0].occasion != onEachSuccess {
		return []sim.Time{slices.Max(times)}
	}
	return times
}

// The arguments by which a task names another DAG, and tasks in that.
const (
	externalDAG   = "external_dag_id"
	triggeredDAG  = "trigger_dag_id"
	externalTask  = "external_task_id"
	externalTasks = "external_task_ids"
	externalGroup = "external_task_group_id"
)

// linkDAGs adapts the facets by which tasks name the DAGs that are compared: to the
// new ids of those, and to leave the tasks in them to [match.markAwaited].
func linkDAGs(matches []*match) {
	for side := range sideNames {
		newIDs := map[string]dag.Value{}
		for _, m := range matches {
			newIDs[m.sides[side].id()] = dag.String(m.sides[after].id())
		}
		for _, m := range matches {
			for _, k := range m.sides[side].works {
				k.link(newIDs)
			}
		}
	}
}

func (k *work) link(newIDs map[string]dag.Value) {
	for i, f := range k.facets {
		if id, isKnown := f.value.(dag.String); isKnown && (f.key == externalDAG || f.key == triggeredDAG) {
			k.facets[i].value = cmp.Or(newIDs[string(id)], f.value)
		}
	}
	if id, _, _ := k.awaited(); newIDs[id] != nil {
		k.facets = slices.DeleteFunc(k.facets, func(f facet) bool {
			return f.key == externalTask || f.key == externalTasks || f.key == externalGroup
		})
		k.facets = append(k.facets, facet{code: "argument-differs", name: "whether it waits for tasks or for the whole run", value: dag.String("tasks")})
	}
}

// awaited returns the DAG, and the tasks or the group in it, for whose success a sensor
// waits. The DAG is "" unless all that is written out.
func (k *work) awaited() (dagID string, tasks []string, group string) {
	const sensor = "airflow.providers.standard.sensors.external_task.ExternalTaskSensor"
	id, _ := k.Attrs.Get(externalDAG).(dag.String)
	for part := range dag.Walk(dag.List{k.Attrs.Get(externalTask), k.Attrs.Get(externalTasks)}) {
		switch part := part.(type) {
		case nil, dag.Null, dag.List:
		case dag.String:
			tasks = append(tasks, string(part))
		default:
			return "", nil, ""
		}
	}
	named, _ := k.Attrs.Get(externalGroup).(dag.String)
	if !k.Class.Is(sensor) || tasks == nil && named == "" {
		return "", nil, ""
	}
	return string(id), tasks, string(named)
}

// markAwaited gives a signal to each task for which a sensor of this DAG waits.
func (m *match) markAwaited(matches []*match) {
	for side, w := range m.sides {
		for _, k := range w.works {
			id, tasks, group := k.awaited()
			if id == "" || k.twin == nil {
				continue
			}
			at := slices.IndexFunc(matches, func(other *match) bool { return other.sides[side].id() == id })
			if at < 0 {
				continue
			}
			name := fmt.Sprintf("what task %q of the DAG %q waits for", pairOf(k, side)[before].ID, m.sides[before].id())
			other := matches[at].sides[side]
			for i, n := range other.graph.Nodes() {
				if slices.Contains(tasks, n.ID) || group != "" && (n.Group == group || strings.HasPrefix(n.Group, group+".")) {
					other.addSignal(i, name, nil, onAllSuccess)
				}
			}
			for _, task := range tasks {
				if _, exists := other.graph.Index(task); !exists {
					other.addSignal(0, fmt.Sprintf("a wait of the DAG %q for the missing task %q", m.sides[before].id(), task), nil, never)
				}
			}
		}
	}
}
