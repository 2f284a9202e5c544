package spark

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/record"
)

// A Task is a [CreateCluster], a [DeleteCluster], a [Job] or a [WaitForObjects].
type Task interface {
	// Node returns the task as a node of a graph. Airflow's common arguments,
	// such as retries, may be added to its attributes.
	Node(id string) dag.Node
}

// taskAttr is the one attribute in which a node holds its task. As a dag.Dict,
// the task shows its Refs to the engine and its fields to whoever prints it.
const taskAttr = "spark"

// taskClass is the ancestor of the classes of the nodes.
const taskClass = "spark.Task"

var (
	createClass = dag.NewClass("spark.CreateCluster", taskClass)
	deleteClass = dag.NewClass("spark.DeleteCluster", taskClass)
	jobClass    = dag.NewClass("spark.Job", taskClass)
	waitClass   = dag.NewClass("spark.WaitForObjects", taskClass)
)

// Node implements [Task].
func (t CreateCluster) Node(id string) dag.Node { return newNode(id, createClass, t) }

// Node implements [Task].
func (t DeleteCluster) Node(id string) dag.Node { return newNode(id, deleteClass, t) }

// Node implements [Task].
func (t Job) Node(id string) dag.Node { return newNode(id, jobClass, t) }

// Node implements [Task].
func (t WaitForObjects) Node(id string) dag.Node { return newNode(id, waitClass, t) }

func newNode(id string, class dag.Class, t Task) dag.Node {
	return dag.Node{
		ID:    id,
		Class: class,
		Attrs: dag.Dict{{Key: taskAttr, Value: record.Encode(t)}},
	}
}

// TaskOf returns the task that n holds, or nil if n is not a neutral task.
func TaskOf(n dag.Node) Task {
	switch n.Class.Name() {
	case createClass.Name():
		return record.Decode[CreateCluster](n.Attrs.Get(taskAttr))
	case deleteClass.Name():
		return record.Decode[DeleteCluster](n.Attrs.Get(taskAttr))
	case jobClass.Name():
		return record.Decode[Job](n.Attrs.Get(taskAttr))
	case waitClass.Name():
		return record.Decode[WaitForObjects](n.Attrs.Get(taskAttr))
	}
	return nil
}
