package emr

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/emrsim"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/templates/emr"
	"github.com/dagmorph/dagmorph/templates/local"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

const cases = "../../../templates/emr/testdata"

// A request is one run for run.py, and a result what came of it.
type (
	request struct{ Path, Failing string }
	result  struct {
		Events []string // "step NAME" and "task ID", in order
		States map[string]emrsim.State
		Failed bool
	}
)

// A conversion is a case before and after.
type conversion struct {
	name           string
	source, target string // the paths of the files
	before, after  *dag.Graph
}

// TestQueue runs each case with the Amazon provider's operators against the
// stand-in, and its conversion to local Spark, with each step failing in turn.
func TestQueue(t *testing.T) {
	t.Parallel()
	oracle.Airflow3.Bin(t)
	archive, err := txtar.ParseFile(filepath.Join(cases, "queue.txtar"))
	must(t, err)
	var requests []request
	var conversions []conversion // one for each two requests
	for _, f := range archive.Files {
		if name, ok := strings.CutSuffix(f.Name, ".py"); ok {
			c := convert(t, name, string(f.Data))
			for _, failing := range append([]string{""}, jobNames(c.after)...) {
				requests, conversions = append(requests, request{c.source, failing}, request{c.target, failing}), append(conversions, c)
			}
		}
	}
	var results []result
	call(t, "run.py", requests, &results)

	failures := 0
	for i, c := range conversions {
		failing, was, is := requests[2*i].Failing, results[2*i], results[2*i+1]
		if was.Failed {
			failures++
		}
		t.Run(c.name+"/failing="+failing, func(t *testing.T) {
			if failing == "" && (was.Failed || len(was.steps(c)) == 0) {
				t.Fatalf("the source does not work: %+v", was)
			}
			if diff := cmp.Diff(was.contract(c), is.contract(c)); diff != "" {
				t.Errorf("(-EMR +converted):\n%s", diff)
			}
			// The model that judges random DAGs must agree with Airflow on every task.
			for graph, real := range map[*dag.Graph]result{c.before: was, c.after: is} {
				if c.name == "template_file" && graph == c.before {
					continue // it reads no files
				}
				model := emrsim.Run(graph, emrsim.Scenario{Failing: failing})
				if diff := cmp.Diff(result{nil, real.States, real.Failed}, result{nil, model.States, model.Failed}); diff != "" {
					t.Errorf("(-Airflow +model):\n%s", diff)
				}
			}
		})
	}
	t.Logf("%d pairs of runs, of which %d fail on EMR", len(conversions), failures)
}

// contract returns what must be the same in both runs.
func (r result) contract(c conversion) result {
	kept := result{r.steps(c), map[string]emrsim.State{}, r.Failed}
	for _, n := range c.before.Nodes() {
		if state := r.States[n.ID]; strings.Contains(n.Class.Name(), ".standard.") {
			if kept.States[n.ID] = state; state.Bad() {
				kept.States[n.ID] = emrsim.Failed
			}
		}
	}
	return kept
}

// steps returns the steps that ran, in order unless they may run at once.
func (r result) steps(c conversion) []string {
	steps := slices.DeleteFunc(slices.Clone(r.Events), func(event string) bool { return !strings.HasPrefix(event, "step ") })
	if c.name == "concurrent" {
		slices.Sort(steps)
	}
	return steps
}

func jobNames(g *dag.Graph) (names []string) {
	for _, n := range g.Nodes() {
		if job, ok := spark.TaskOf(n).(spark.Job); ok {
			names = append(names, strings.Trim(job.Name.String(), `"`))
		}
	}
	return names
}

func convert(t *testing.T, name, body string) conversion {
	source, target := t.TempDir(), t.TempDir()
	c := conversion{name: name, source: filepath.Join(source, "case.py"), target: filepath.Join(target, "case.py")}
	must(t, os.CopyFS(source, os.DirFS(cases)))
	body = "from cases import *\n# An Airflow DAG.\nwith DAG('" + name + "'):\n    " + strings.ReplaceAll(body, "\n", "\n    ")
	must(t, os.WriteFile(c.source, []byte(body), 0o666))

	file, err := airflow.Read(t.Context(), os.DirFS(source), "case.py", airflow.ReadOptions{})
	must(t, err)
	lowered, err := transform.Apply(t.Context(), file.DAGs[0], emr.Template(emr.Config{}))
	must(t, err)
	if lowered.Diagnostics.Has(dag.Warning) {
		t.Errorf("%s keeps the contract, so needs no warning:\n%v", name, lowered.Diagnostics)
	}
	converted, err := transform.Apply(t.Context(), lowered.Graph, local.Template(local.Config{}))
	must(t, err)
	c.before, c.after, file.DAGs[0] = file.DAGs[0], lowered.Graph, converted.Graph
	text, _, err := airflow.Write(t.Context(), file, airflow.WriteOptions{})
	must(t, err)
	must(t, os.WriteFile(c.target, text, 0o666))
	return c
}

// call runs a script of this folder, which reads one JSON file and writes another.
func call(t *testing.T, script string, in, out any) {
	t.Helper()
	inPath, outPath := filepath.Join(t.TempDir(), "in.json"), filepath.Join(t.TempDir(), "out.json")
	data, err := json.Marshal(in)
	must(t, err)
	must(t, os.WriteFile(inPath, data, 0o666))
	oracle.Output(t, oracle.Airflow3.Command(t, "-B", script, inPath, outPath))
	data, err = os.ReadFile(outPath)
	must(t, err)
	must(t, json.Unmarshal(data, out))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
