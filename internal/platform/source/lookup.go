package source

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// findLookups finds the user's tasks that do nothing but ask the platform for the id
// of an existing cluster, and of whose results nothing else is left to use.
func (r *Reading) findLookups() {
	for id, p := range r.givers {
		if n, _ := r.Lookup(id); onlyLooksUp(n, p) && !r.Keep.Task(r.Graph, id) {
			r.lookups[id] = p
		}
	}
	if len(r.lookups) == 0 {
		return
	}
	for _, n := range r.Nodes() {
		if t := r.tasks[n.ID]; t != nil && !t.kept {
			n.Attrs = n.Attrs.Without(t.operator.ID)
		}
		for _, input := range model.Inputs(n) {
			delete(r.lookups, input.Node)
		}
	}
}

// onlyLooksUp reports whether a task calls one of a platform's lookups, and beside
// those only what has no effect outside the task.
func onlyLooksUp(n dag.Node, p *Platform) bool {
	if n.Code == nil || n.Role != 0 || model.IsMapped(n.Attrs) || n.Attrs.Get("python_callable") == nil {
		return false
	}
	// A short circuit decides what runs, and a class of the user's may do anything.
	if operator, known := catalog.Lookup(n.Class.Name()); !known || operator.Skips {
		return false
	}
	if slices.ContainsFunc(n.Attrs, func(e dag.Entry) bool { return followsWork(e.Key) && model.Argument(n, e.Key) != nil }) {
		return false
	}
	looksUp := false
	for _, call := range n.Code.Calls {
		name := call[strings.LastIndexByte(call, '.')+1:]
		isLookup := slices.Contains(p.Lookups, name)
		if !isLookup && !isHarmless(call) {
			return false
		}
		looksUp = looksUp || isLookup
	}
	return looksUp
}

// followsWork reports whether an argument is code that an empty task may not run.
func followsWork(argument string) bool {
	return argument == "pre_execute" || argument == "post_execute"
}

func isHarmless(call string) bool {
	switch call {
	case "boto3.client", "boto3.Session", "boto3.session.Session", ".client", ".get_paginator", ".paginate",
		".xcom_pull", ".xcom_push", ".get", ".items", ".lower", ".startswith", ".endswith", ".format",
		".debug", ".info", ".warning", ".error", "logging.info", "logging.getLogger",
		"print", "len", "str", "next", "iter", "list", "sorted", "Exception", "ValueError", "RuntimeError", "LookupError":
		return true
	}
	return strings.HasPrefix(call, "airflow.") && (strings.HasSuffix(call, ".AirflowException") || strings.HasSuffix(call, "Hook"))
}
