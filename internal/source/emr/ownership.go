package emr

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/queue"
)

// This file checks who else has a hand on a cluster.

// findUsers finds the user's tasks that are given an id of EMR's for more than
// passing it on. A cluster's id has a counterpart, and those of steps have none.
func (r *reading) findUsers() {
	for _, n := range r.Nodes() {
		if r.tasks[n.ID] != nil || r.passers[n.ID] {
			continue
		}
		for _, input := range model.Inputs(n) {
			r.noteUse(n, input)
		}
	}
	for _, c := range r.created {
		op := c.creator.op.(queue.Create)
		op.Users = c.users
		c.creator.op = op
	}
}

func (r *reading) noteUse(user dag.Node, input dag.Ref) {
	ref := r.passedOn(input)
	from := r.tasks[ref.Node]
	if from == nil || from.kept {
		return
	}
	// The engine warns of code that pulls from a replaced task by itself.
	pulledInCode := ref.Node == input.Node && user.Code != nil &&
		slices.ContainsFunc(user.Code.Reads, func(read dag.Ref) bool { return dag.Equal(read, input) })
	if from.kind == addClass && ref.Key == "" && !pulledInCode {
		r.stepUsers[user.ID] = from.ID
	}
	c := r.clusterIn(ref)
	if c == nil || c.creator == nil || len(c.users) > 0 && c.users[len(c.users)-1] == user.ID {
		return
	}
	c.users = append(c.users, user.ID)
	c.creator.findings = append(c.creator.findings,
		dag.Warningf(user.Pos, "emr-cluster-id-used", "task %q uses the id of the EMR cluster of %q, and there is no EMR cluster any more", user.ID, c.creator.ID).
			At(user).WithRemedy("If it calls EMR, change or remove it. A template now gets the platform's name for the cluster."))
}

// checkKept refuses each task that would leave a cluster on which another is kept.
// The two share a queue, and the ids of the cluster and its steps.
func (r *reading) checkKept(tasks []*task) {
	keptOn := map[*cluster]*task{}
	for _, t := range slices.Backward(tasks) {
		if t.kept && t.cluster != nil {
			keptOn[t.cluster] = t
		}
	}
	for _, t := range tasks {
		if kept := keptOn[t.cluster]; kept != nil && !t.kept {
			t.refuse(dag.Errorf(t.Pos, "emr-keep-splits", "task %q would leave the cluster on which task %q is kept", t.ID, kept.ID).
				WithRemedy("List all the tasks of that cluster under keep, or none."))
		}
	}
}

// checkDeletions refuses each task that may end a cluster which was made for the
// run, where the result would delete one that stands for it in the configuration.
func (r *reading) checkDeletions(tasks []*task) {
	// A task that is given a new cluster's id may store it, as in a Variable.
	shared := slices.IndexFunc(r.created, func(c *cluster) bool { return len(c.users) > 0 })
	for _, t := range tasks {
		c := t.cluster
		if t.kind != terminateClass || c == nil || c.creator != nil {
			continue
		}
		_, literal := c.Description.Name.(dag.String)
		if c.perRun || !literal && shared >= 0 {
			t.refuse(dag.Errorf(t.Pos, "emr-cluster-foreign",
				"task %q ends a cluster that it learns from %s, and that may be made for the run; it would now delete a fixed cluster, which nothing creates",
				t.ID, c.Description.ID).
				WithRemedy("Create the cluster with EmrCreateJobFlowOperator in this DAG and pull its id from there, or remove this task."))
		}
	}
}
