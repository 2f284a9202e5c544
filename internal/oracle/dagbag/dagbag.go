// Package dagbag loads DAG files in real Airflow, and says what Airflow made of them.
package dagbag

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/dagmorph/dagmorph/internal/oracle"
)

//go:embed load.py
var script string

// A Request names files for one process to load.
type Request struct {
	Files []Path
	// Foreign says that others wrote the files, so they run without a network.
	Foreign bool
	// Render asks for the templated fields as a run of 2024-03-05 would have them.
	Render bool
	// Variables holds Airflow Variables. Any other one reads as "var-NAME".
	Variables map[string]string
	// XComs holds outputs by task id and key. Any other reads as "xcom(TASK,KEY)",
	// and an item of it as "xcom(TASK,KEY)[0]".
	XComs map[string]map[string]any
}

// A Path is a file's name within its DAG folder, from which it may import.
type Path struct{ Folder, Name string }

// A File is what Airflow found in a file.
type File struct {
	Error string // why Airflow refused it, or ""
	DAGs  []DAG  // by id
}

// A DAG is a DAG that Airflow has parsed and serialized.
type DAG struct {
	ID        string
	Timetable string // its class, what it is set to and its zone, as in "CronTriggerTimetable 0 2 * * * UTC"
	Catchup   bool
	Settings  map[string]any // such as start_date and tags
	Params    map[string]any
	Tasks     []Task // by id
}

// A Task is an operator, which may be mapped.
//
// Its values are JSON. What JSON cannot hold is an object with the one key "$",
// whose text describes the value alike in each process.
type Task struct {
	ID, Class, TriggerRule, Group string
	Doc                           string
	Setup, Teardown, FailsRun     bool
	Upstream                      []string          // sorted
	Labels                        map[string]string // by upstream task
	// Args holds what the constructors received, default_args applied, without
	// task_id, dag, task_group, default_args and params.
	Args     map[string]any
	Params   map[string]any // the task's own and the DAG's
	Expand   any            // what a mapped task is mapped over
	Rendered map[string]any // nil for a mapped task
	// RenderError says why the fields could not be rendered.
	RenderError string
}

// Task returns the task with the id, or the zero Task.
func (d DAG) Task(id string) Task {
	for _, t := range d.Tasks {
		if t.ID == id {
			return t
		}
	}
	return Task{}
}

// Load returns a File for each of r.Files.
func Load(t testing.TB, env oracle.Env, r Request) []File {
	t.Helper()
	request, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	result := filepath.Join(t.TempDir(), "result.json")
	cmd := env.Command(t, "-c", script, result)
	cmd.Stdin = bytes.NewReader(request)
	if r.Foreign {
		isolate(t, cmd)
	}
	oracle.Output(t, cmd)

	var files []File
	data, err := os.ReadFile(result)
	if err == nil {
		err = json.Unmarshal(data, &files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// isolate gives cmd a network of its own, which leads nowhere.
func isolate(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	flags := "-n"
	if os.Geteuid() != 0 {
		flags = "-rn"
	}
	probe := exec.Command("unshare", flags, "true")
	if probe.Run() != nil {
		oracle.Unavailable(t, "unshare "+flags)
	}
	cmd.Path = probe.Path
	cmd.Args = append([]string{"unshare", flags}, cmd.Args...)
}
