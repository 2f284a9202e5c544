package source

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
)

// This file checks who else has a hand on a cluster.

// findUsers finds the user's tasks that are given an id of a platform's for more than
// passing it on. A cluster's id has a counterpart, and those of steps have none.
func (r *Reading) findUsers() {
	for _, n := range r.Nodes() {
		if r.tasks[n.ID] != nil || r.passers[n.ID] {
			continue
		}
		for _, input := range model.Inputs(n) {
			r.noteUse(n, input)
		}
	}
}

// completeCreations tells each creation what later tasks have shown of its cluster.
func (r *Reading) completeCreations() {
	for _, c := range r.created {
		op, _ := c.creator.Op.(queue.Create)
		op.Cluster.Description = c.Description
		op.Users = c.users
		c.creator.Op = op
	}
}

func (r *Reading) noteUse(user dag.Node, input dag.Ref) {
	ref := r.passedOn(input)
	from := r.tasks[ref.Node]
	if from == nil || from.kept {
		return
	}
	// The engine warns of code that pulls from a replaced task by itself.
	pulledInCode := ref.Node == input.Node && user.Code != nil &&
		slices.ContainsFunc(user.Code.Reads, func(read dag.Ref) bool { return dag.Equal(read, input) })
	// A task that is given the name of its cluster returns the platform's whole record of it.
	returnsRecord := from.is(Creates) && from.operator.Name != ""
	if (from.is(Submits) || returnsRecord) && ref.Key == "" && !pulledInCode {
		r.stepUsers[user.ID] = from
		return
	}
	c := r.clusterIn(ref)
	if c == nil || c.creator == nil || len(c.users) > 0 && c.users[len(c.users)-1] == user.ID {
		return
	}
	place := c.platform.Title + " " + c.platform.Place
	c.users = append(c.users, user.ID)
	c.creator.findings = append(c.creator.findings,
		dag.Warningf(user.Pos, "emr-cluster-id-used", "task %q uses the id of the %s of %q, and there is no %[2]s any more", user.ID, place, c.creator.ID).
			At(user).WithRemedy("If it calls %s, change or remove it. A template now gets the platform's name for the cluster.", c.platform.Title))
}

// checkKept refuses each task that would leave a cluster on which another is kept.
// The two share a queue, and the ids of the cluster and its steps.
func (r *Reading) checkKept(tasks []*Task) {
	keptOn := map[*Cluster]*Task{}
	for _, t := range slices.Backward(tasks) {
		if t.kept && t.Cluster != nil {
			keptOn[t.Cluster] = t
		}
	}
	for _, t := range tasks {
		if kept := keptOn[t.Cluster]; kept != nil && !t.kept {
			t.Refuse(dag.Errorf(t.Pos, "emr-keep-splits", "task %q would leave the cluster on which task %q is kept", t.ID, kept.ID).
				WithRemedy("List all the tasks of that cluster under keep, or none."))
		}
	}
}

// checkDeletions refuses each task that may end a cluster which was made for the
// run, where the result would delete one that stands for it in the configuration.
func (r *Reading) checkDeletions(tasks []*Task) {
	// A task that is given a new cluster's id may store it, as in a Variable.
	shared := slices.IndexFunc(r.created, func(c *Cluster) bool { return len(c.users) > 0 })
	for _, t := range tasks {
		c := t.Cluster
		if !t.is(Deletes) || c == nil || c.creator != nil {
			continue
		}
		_, literal := c.Description.Name.(dag.String)
		if c.perRun || !literal && shared >= 0 {
			t.Refuse(dag.Errorf(t.Pos, "emr-cluster-foreign",
				"task %q ends a cluster that it learns from %s, and that may be made for the run; it would now delete a fixed cluster, which nothing creates",
				t.ID, c.Description.ID).
				WithRemedy("Create the %s with %s in this DAG and pull its id from there, or remove this task.", t.Platform.Place, t.Platform.class(Creates).ShortName()))
		}
	}
}
