package compare

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/source/objects"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file makes the facets of the tasks that are none of a platform's.

// addTask adds a task that is compared as it is written.
func (w *workflow) addTask(i dag.Index, n dag.Node) {
	if n.Role.Has(dag.Noop) {
		w.addSignals(i, n)
		return
	}
	program := n.Class.Name()
	if _, isUsers := w.classes[n.ID]; isUsers {
		program = n.Class.ShortName()
	}
	w.addOwn(i, n, program, w.taskFacets(n))
}

// taskFacets returns those of a task's class, of its own arguments, and of the code and the files that it runs.
func (w *workflow) taskFacets(n dag.Node) (fs facets) {
	if _, isUsers := w.classes[n.ID]; isUsers {
		fs.add("program-differs", operatorFacet, dag.Expr{Lang: ownClass, Text: []string{n.Class.ShortName()}}, 0)
	} else {
		fs.add("program-differs", operatorFacet, dag.String(n.Class.Name()), 0)
	}
	operator, _ := catalog.Of(n.Class)
	defaults := operator.DefaultConnections()
	for _, e := range n.Attrs {
		switch {
		case isSetting(e.Key), dag.Equal(e.Value, defaults.Get(e.Key)):
		case e.Key == "python_callable":
			fs.add("program-differs", callableFacet, e.Value, 0)
		case e.Key == model.Constructor:
			given, _ := e.Value.(dag.Dict)
			fs.addArgument("the constructor's ", dag.Dict(slices.DeleteFunc(slices.Clone(given), func(e dag.Entry) bool {
				return isSetting(e.Key) || e.Key == "task_id" || e.Key == "trigger_rule"
			})))
		default:
			fs.addArgument("the argument ", dag.Dict{e})
		}
	}
	if n.Code != nil {
		var reads dag.List
		for _, ref := range n.Code.Reads {
			reads = append(reads, ref)
		}
		fs.add("argument-differs", "the outputs that its code pulls", reads, 0)
	}
	w.addFiles(&fs, n)
	return fs
}

// addArgument adds a facet for each entry, and for each within a dict.
func (fs *facets) addArgument(prefix string, arguments dag.Dict) {
	for _, e := range arguments {
		entries, isDict := e.Value.(dag.Dict)
		if isDict && len(entries) > 0 && dag.Equal(dag.Redact(dag.Dict{e}), dag.Dict{e}) { // a secret's name must stay with it
			for _, inner := range entries {
				fs.addArgument(prefix, dag.Dict{{Key: e.Key + "[" + strconv.Quote(inner.Key) + "]", Value: inner.Value}})
			}
			continue
		}
		fs.addAs("argument-differs", prefix+e.Key, e.Key, e.Value, 0)
	}
}

// addWait adds a sensor for objects, whichever store holds them.
func (w *workflow) addWait(i dag.Index, n dag.Node, wait spark.WaitForObjects) {
	var fs facets
	var urls dag.List
	isPattern := false
	for _, o := range wait.Objects {
		urls = append(urls, asText(o.URL()))
		key := text.Of(o.Key)
		isPattern = isPattern || wait.Wildcard && strings.ContainsAny(key.Known, "*?[")
	}
	fs.add("program-differs", operatorFacet, dag.String(waitProgram), 0)
	fs.add("argument-differs", "the objects", urls, 0)
	fs.add("argument-differs", "the use of wildcards", dag.Bool(isPattern), 0)
	for _, e := range wait.Timing {
		if slices.Contains([]string{"timeout", "soft_fail", "silent_fail", "never_fail"}, e.Key) && e.Value != dag.Bool(false) {
			fs.addAs("setting-differs", "the setting "+e.Key, e.Key, asDuration(e.Value), 0)
		}
	}
	w.addOwn(i, n, waitProgram, fs)
}

// waitOf returns the objects for which a task waits, if it is such a sensor.
func (w *workflow) waitOf(written, lifted dag.Node) (_ spark.WaitForObjects, isWait bool) {
	if wait, isLifted := spark.TaskOf(lifted).(spark.WaitForObjects); isLifted {
		return wait, true
	}
	if wait, isOnAzure := objects.BlobWait(written); isOnAzure {
		return wait, true
	}
	return w.generatedWait(written)
}

const (
	waitProgram   = "a sensor for objects"
	callableFacet = "the code of its callable"
)

// asDuration returns a number of seconds as a timedelta, and any other value as it is.
func asDuration(v dag.Value) dag.Value {
	if _, isNumber := v.(dag.Int); isNumber {
		return model.Seconds(v)
	}
	return v
}

// addOwn adds the work of a task, with the facets that any has.
func (w *workflow) addOwn(i dag.Index, n dag.Node, program string, fs facets) {
	fs = append(fs, w.settings(n.Attrs, func(string) bool { return true })...)
	var choices dag.List
	for _, name := range slices.Sorted(slices.Values(w.choiceNames(i))) {
		choices = append(choices, dag.String(name))
	}
	fs.add("program-differs", "the ways in which it steers the run", choices, 0)
	for group, depth := n.Group, 0; group != ""; {
		groups := w.graph.Header().Groups
		at := slices.IndexFunc(groups, func(g dag.Group) bool { return g.ID == group })
		if at < 0 {
			break
		}
		for _, key := range []string{model.GroupArguments, model.ExpandKwargs} {
			if over := groups[at].Attrs.Get(key); over != nil {
				depth++
				fs.add("argument-differs", "the values over which its group is mapped"+strings.Repeat(", and its group", depth-1), over, 0)
			}
		}
		group = groups[at].Parent
	}
	w.add(&work{Node: n, task: i, title: fmt.Sprintf("task %q", n.ID), program: program, facets: fs})
}

// picksOf returns the ids that a branch may return, in the order of its code, or nil
// unless all are written out and are those of tasks.
func picksOf(g *dag.Graph, n dag.Node) (ids []string) {
	if !n.Role.Has(dag.Branch) || n.Code == nil {
		return nil
	}
	for part := range dag.Walk(dag.List(n.Code.Returns)) {
		switch part := part.(type) {
		case dag.List, dag.Null:
		case dag.String:
			if _, isTask := g.Index(string(part)); !isTask {
				return nil
			}
			ids = append(ids, string(part))
		default:
			return nil
		}
	}
	return ids
}

// choiceNames returns a name for each choice of a task. The same code makes the choice
// with the same name, even if the tasks that it spells out have other ids.
func (w *workflow) choiceNames(i dag.Index) (names []string) {
	isWrittenOut := picksOf(w.graph, w.graph.Node(i)) != nil
	for number, choice := range w.program.Choices(i) {
		if isWrittenOut {
			names = append(names, fmt.Sprint("takes way ", number+1))
		} else {
			names = append(names, choice.String())
		}
	}
	return names
}

var baseSettings = airflow.Settings()

// isSetting reports whether an argument is one that every operator takes.
func isSetting(key string) bool { return baseSettings[key] != 0 || usage.IsProse(key) }

// settings returns the facets of those of Airflow's own arguments that matter to a
// run, and for which include is true.
func (w *workflow) settings(attrs dag.Dict, include func(key string) bool) (fs facets) {
	n := dag.Node{Attrs: attrs}
	for _, e := range attrs {
		if !isSetting(e.Key) || !include(e.Key) || isIdle(n, e) {
			continue
		}
		switch e.Key {
		case "owner", "task_display_name", "map_index_template", "logger_name":
		case "params": // see parameters
		case "start_date", "end_date":
			if !dag.Equal(e.Value, w.dateSetting(e.Key)) {
				fs.addAs("setting-differs", "the setting "+e.Key, e.Key, e.Value, 0)
			}
		case "outlets", "inlets":
			fs.addAs("setting-differs", "the setting "+e.Key, e.Key, e.Value, staysPut)
		default:
			if list, _ := e.Value.(dag.List); len(list) == 1 { // Airflow takes one address or callback as a list of it
				e.Value = list[0]
			}
			if !usage.IsProse(e.Key) {
				fs.addAs("setting-differs", "the setting "+e.Key, e.Key, e.Value, 0)
			}
		}
	}
	return fs
}

// isIdle reports whether a setting of a task has its default, or no occasion to matter.
func isIdle(n dag.Node, setting dag.Entry) bool {
	if list, isList := setting.Value.(dag.List); isList && len(list) == 0 || setting.Value == (dag.Null{}) {
		return true
	}
	switch setting.Key {
	case "retry_delay":
		const usual = 5 * 60
		seconds, _ := model.SecondsOf(asDuration(setting.Value))
		return seconds == usual || !model.MayBeSet(n, "retries")
	case "priority_weight":
		return setting.Value == dag.Int(1)
	case "retries", "retry_exponential_backoff", "max_retry_delay", "on_retry_callback":
		return !model.MayBeSet(n, "retries")
	case "email_on_failure", "email_on_retry":
		isOn, _ := model.Truth(setting.Value)
		return isOn || model.Argument(n, "email") == nil || setting.Key == "email_on_retry" && !model.MayBeSet(n, "retries")
	case "depends_on_past", "wait_for_downstream":
		return !model.MayBeSet(n, setting.Key)
	case "pool":
		return setting.Value == dag.String("default_pool")
	}
	return false
}

// parameters returns a facet with the default of each parameter that some work may use.
func (w *workflow) parameters(k *work) (fs facets) {
	params := text.ParamsOf(w.graph, k.Node)
	var names []string
	mayUseAny := k.job == nil && k.program != waitProgram // by its code, or in a file that it includes
	for _, f := range k.facets {
		if f.leeway&quietly != 0 {
			continue
		}
		names = slices.AppendSeq(names, text.ParamsIn(f.value))
		for use := range templating.Uses(f.value, "params") {
			mayUseAny = mayUseAny || len(use.Path) == 1
		}
	}
	for _, e := range params.Task {
		if mayUseAny {
			names = append(names, e.Key)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		fs.addAs("argument-differs", "the parameter "+name, name, text.Default(params.Declared(name)), 0)
	}
	if k.job == nil || k.job.Cluster.Existing {
		return fs
	}
	creator, isCreated := w.graph.Lookup(k.job.Cluster.ID)
	for _, name := range slices.Compact(slices.Sorted(text.ParamsIn(dag.List{k.job.Cluster.Properties, k.job.Cluster.Env}))) {
		declared := text.ParamsOf(w.graph, creator).Declared(name)
		if isCreated && !dag.Equal(declared, params.Declared(name)) {
			fs.addAs("argument-differs", "the cluster's parameter "+name, name, text.Default(declared), 0)
		}
	}
	return fs
}
