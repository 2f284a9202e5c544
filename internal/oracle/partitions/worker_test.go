//go:build unix

// Package partitions_test runs compiled dataflows many times on real SQLite, DuckDB
// and PostgreSQL.
package partitions_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/internal/oracle/postgres"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
	"github.com/dagmorph/dagmorph/templates/application"
	"github.com/dagmorph/dagmorph/templates/dataflow"
)

const runtimeFolder = "../../../templates/dataflow/runtime"

// A worker is a process of worker.py.
type worker struct {
	mutex   sync.Mutex
	in      io.WriteCloser
	answers *json.Decoder
	wait    func() error // until the process has ended
}

func startWorker(t *testing.T) *worker {
	cmd := oracle.Airflow3.Command(t, "-B", "worker.py", runtimeFolder)
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = os.Stderr
	require.NoError(t, cmd.Start())
	w := &worker{in: in, answers: json.NewDecoder(out), wait: sync.OnceValue(cmd.Wait)}
	t.Cleanup(func() { w.wait() }) // the test's context has ended it
	return w
}

type request struct {
	Kind  string `json:"kind"`
	Place string `json:"place"`
	Alone bool   `json:"alone"` // it leaves the database free for other processes
	SQL   string `json:"sql,omitempty"`

	Task      json.RawMessage `json:"task,omitempty"`
	Date      string          `json:"date"`
	RunID     string          `json:"run_id"`
	FailAfter int             `json:"fail_after"`
	Kill      bool            `json:"kill"`
}

type answer struct {
	Columns, Rows     []string
	Computed, Removed int
	Log, Error        string
}

func (w *worker) ask(r request) (a answer, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err := errors.Join(json.NewEncoder(w.in).Encode(r), w.answers.Decode(&a)); err != nil {
		return a, err
	}
	if a.Error != "" {
		return a, errors.New(a.Error)
	}
	return a, nil
}

// A database is an empty one, and the worker that reaches it.
type database struct {
	*worker
	request
}

// serial numbers runs and databases.
var serial atomic.Int64

// onEach runs a test on each kind of database.
func onEach(t *testing.T, test func(t *testing.T, kind string, create func() database)) {
	w := startWorker(t)
	for _, kind := range []string{"sqlite", "duckdb", "postgres"} {
		t.Run(kind, func(t *testing.T) {
			dir, url := t.TempDir(), ""
			if kind == "postgres" {
				url = postgres.Start(t)
			}
			test(t, kind, func() database {
				name := fmt.Sprint("d", serial.Add(1))
				if url == "" {
					return database{w, request{Kind: kind, Place: filepath.Join(dir, name+".db")}}
				}
				db := database{w, request{Kind: kind, Place: url + "&options=-csearch_path%3D" + name}}
				db.must(t, "CREATE SCHEMA "+name)
				return db
			})
		})
	}
}

// query returns the rows of a statement, sorted.
func (db database) query(sql string) ([]string, error) {
	db.SQL = sql
	a, err := db.ask(db.request)
	return a.Rows, err
}

func (db database) must(t *testing.T, statements ...string) {
	t.Helper()
	for _, sql := range statements {
		_, err := db.query(sql)
		require.NoError(t, err, sql)
	}
}

type task struct {
	id, table string
	spec      json.RawMessage
}

// compile returns the tasks of all dataflows, in an order in which they can run.
func compile(ctx context.Context, defs pipeline.Definitions) ([]task, dag.Diagnostics, error) {
	defs, _, err := application.Expander{}.Expand(ctx, defs)
	if err != nil {
		return nil, nil, err
	}
	dags, warnings, err := dataflow.Compile(ctx, defs, dataflow.Options{})
	var tasks []task
	for _, d := range dags {
		for _, n := range d.Graph.Nodes() {
			if arguments, ok := n.Attrs.Get("op_args").(dag.List); ok {
				spec := arguments[0].(dag.Dict)
				table, _ := spec.Get("table").(dag.String)
				tasks = append(tasks, task{n.ID, string(table), codec.AppendJSON(nil, spec)})
			}
		}
	}
	return tasks, warnings, err
}

// run runs tasks until one fails. It returns ID=COMPUTED or ID=COMPUTED-REMOVED for
// each that did something, sorted, and the log.
func (db database) run(tasks []task, date string) (did []string, log string, err error) {
	db.Date, db.RunID = date, fmt.Sprint("run'", serial.Add(1))
	for _, each := range tasks {
		db.Task = each.spec
		a, err := db.ask(db.request)
		log += a.Log
		if err != nil {
			return did, log, fmt.Errorf("%s: %w", each.id, err)
		}
		if a.Computed+a.Removed > 0 {
			did = append(did, strings.TrimSuffix(fmt.Sprintf("%s=%d-%d", each.id, a.Computed, a.Removed), "-0"))
		}
	}
	slices.Sort(did)
	return did, log, nil
}
