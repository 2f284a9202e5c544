package spark

import (
	"reflect"

	"github.com/dagmorph/dagmorph/dag"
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

// The classes of the nodes. Each descends from taskClass.
const (
	taskClass   = "spark.Task"
	createClass = "spark.CreateCluster"
	deleteClass = "spark.DeleteCluster"
	jobClass    = "spark.Job"
	waitClass   = "spark.WaitForObjects"
)

// Node implements [Task].
func (t CreateCluster) Node(id string) dag.Node { return newNode(id, createClass, t) }

// Node implements [Task].
func (t DeleteCluster) Node(id string) dag.Node { return newNode(id, deleteClass, t) }

// Node implements [Task].
func (t Job) Node(id string) dag.Node { return newNode(id, jobClass, t) }

// Node implements [Task].
func (t WaitForObjects) Node(id string) dag.Node { return newNode(id, waitClass, t) }

func newNode(id, class string, t Task) dag.Node {
	return dag.Node{
		ID:    id,
		Class: dag.NewClass(class, taskClass),
		Attrs: dag.Dict{{Key: taskAttr, Value: encode(reflect.ValueOf(t))}},
	}
}

// TaskOf returns the task that n holds, or nil if n is not a neutral task.
func TaskOf(n dag.Node) Task {
	switch n.Class.Name() {
	case createClass:
		return decodeTask[CreateCluster](n)
	case deleteClass:
		return decodeTask[DeleteCluster](n)
	case jobClass:
		return decodeTask[Job](n)
	case waitClass:
		return decodeTask[WaitForObjects](n)
	}
	return nil
}

func decodeTask[T Task](n dag.Node) (t T) {
	decode(n.Attrs.Get(taskAttr), reflect.ValueOf(&t).Elem())
	return t
}

// encode returns a task, or a part of one, as a value. A struct becomes a dict
// of the fields that are set.
func encode(v reflect.Value) dag.Value {
	switch v.Kind() {
	case reflect.String:
		return dag.String(v.String())
	case reflect.Bool:
		return dag.Bool(v.Bool())
	case reflect.Int:
		return dag.Int(v.Int())
	case reflect.Pointer:
		return encode(v.Elem())
	case reflect.Struct:
		var fields dag.Dict
		for i := range v.NumField() {
			if field := v.Field(i); !field.IsZero() {
				fields = append(fields, dag.Entry{Key: v.Type().Field(i).Name, Value: encode(field)})
			}
		}
		return fields
	}
	if value, ok := v.Interface().(dag.Value); ok {
		return value
	}
	items := make(dag.List, v.Len())
	for i := range items {
		items[i] = encode(v.Index(i))
	}
	return items
}

// decode undoes encode. It leaves a field unset if the value has another type.
func decode(from dag.Value, to reflect.Value) {
	if from == nil {
		return
	}
	value := reflect.ValueOf(from)
	if value.Type().AssignableTo(to.Type()) {
		to.Set(value)
		return
	}
	if to.Kind() == reflect.Pointer {
		to.Set(reflect.New(to.Type().Elem()))
		to = to.Elem()
	}
	switch from := from.(type) {
	case dag.String, dag.Bool:
		if value.Kind() == to.Kind() {
			to.Set(value.Convert(to.Type()))
		}
	case dag.Int:
		if to.CanInt() {
			to.SetInt(int64(from))
		}
	case dag.Dict:
		if to.Kind() == reflect.Struct {
			for _, e := range from {
				if field := to.FieldByName(e.Key); field.IsValid() {
					decode(e.Value, field)
				}
			}
		}
	case dag.List:
		if to.Kind() == reflect.Slice {
			to.Set(reflect.MakeSlice(to.Type(), len(from), len(from)))
			for i, item := range from {
				decode(item, to.Index(i))
			}
		}
	}
}
