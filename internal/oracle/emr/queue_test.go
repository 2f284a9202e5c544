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
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/internal/verdict/sim"
	"github.com/dagmorph/dagmorph/templates/emr"
	"github.com/dagmorph/dagmorph/templates/local"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

const cases = "../../../templates/emr/testdata"

// A request is one run for run.py, and a result what came of it.
type (
	request struct{ Path, Failing string }
	result  struct {
		Events []string // "step NAME" and "task ID", in order
		States map[string]string
		Failed bool
	}
)

// A conversion is a case before and after.
type conversion struct {
	name           string
	source, target string // the paths of the files
	before, after  *dag.Graph
	models         [2]*sim.Program // of these
	verdict        flow.Verdict
}

// atRunTime reports whether a case has the steps of three_steps in cases.py. It is
// waived, since nothing shows what they are, and must run the same all the same.
func (c conversion) atRunTime() bool { return strings.HasSuffix(c.name, "_at_run_time") }

// TestQueue runs each case with the Amazon provider's operators against the
// stand-in, and its conversion to local Spark, with each step failing in turn.
func TestQueue(t *testing.T) { compare(t, "queue.txtar") }

// TestJobRuns does the same for EMR Serverless and EMR on EKS.
func TestJobRuns(t *testing.T) { compare(t, "jobruns.txtar") }

func compare(t *testing.T, archiveName string) {
	t.Parallel()
	oracle.Airflow3.Bin(t)
	archive, err := txtar.ParseFile(filepath.Join(cases, archiveName))
	must(t, err)
	var requests []request
	var conversions []conversion // one for each two requests
	for _, f := range archive.Files {
		if name, ok := strings.CutSuffix(f.Name, ".py"); ok {
			c := convert(t, name, string(f.Data))
			for _, failing := range append([]string{""}, jobNames(c.after)...) {
				requests = append(requests, request{c.source, failing}, request{c.target, failing})
				conversions = append(conversions, c)
			}
		}
	}
	var results []result
	call(t, "run.py", requests, &results)

	failures, differs := 0, map[string]bool{}
	for i, c := range conversions {
		failing, was, is := requests[2*i].Failing, results[2*i], results[2*i+1]
		if was.Failed {
			failures++
		}
		t.Run(c.name+"/failing="+failing, func(t *testing.T) {
			if failing == "" && (was.Failed && c.verdict != flow.Waived || len(was.steps(c)) == 0) {
				t.Fatalf("the source does not work: %+v", was)
			}
			// The model that judges each conversion must agree with Airflow on every task.
			// So where a warning excuses a difference, that is the one that Airflow shows.
			for model, real := range map[*sim.Program]result{c.models[0]: was, c.models[1]: is} {
				real.Events = nil
				if diff := cmp.Diff(real, simulate(model, failing)); diff != "" {
					t.Errorf("(-Airflow +model):\n%s", diff)
				}
			}
			diff := cmp.Diff(was.contract(c), is.contract(c))
			if diff != "" && (c.verdict != flow.Waived || c.atRunTime()) {
				t.Errorf("(-EMR +converted):\n%s", diff)
			}
			differs[c.name] = differs[c.name] || diff != ""
		})
	}
	for _, c := range conversions {
		if c.verdict == flow.Waived && !differs[c.name] && !c.atRunTime() {
			t.Errorf("%s is waived, and runs the same in Airflow", c.name)
		}
	}
	t.Logf("%d pairs of runs, of which %d fail on EMR", len(conversions), failures)
}

// simulate returns what the model makes of a run in which the step with that name fails.
func simulate(p *sim.Program, failing string) result {
	run := sim.NewRun(p)
	actions := map[string]string{"first": "CONTINUE", "middle": "TERMINATE_CLUSTER", "last": "CANCEL_AND_WAIT"}
	run.Play(sim.Scenario{Failing: slices.IndexFunc(p.Steps, func(s sim.Step) bool { return s.Name == failing }), Action: actions[failing]})
	r := result{States: map[string]string{}, Failed: run.Failed()}
	for i, n := range p.Graph.Nodes() {
		r.States[n.ID] = run.State(i).String()
	}
	return r
}

// contract returns what must be the same in both runs.
func (r result) contract(c conversion) result {
	kept := result{r.steps(c), map[string]string{}, r.Failed}
	for _, n := range c.before.Nodes() {
		if strings.Contains(n.Class.Name(), ".standard.") {
			kept.States[n.ID] = strings.TrimPrefix(r.States[n.ID], "upstream_")
		}
	}
	return kept
}

// steps returns the steps that ran, in order unless they may run at once.
func (r result) steps(c conversion) []string {
	steps := slices.DeleteFunc(slices.Clone(r.Events), func(event string) bool { return !strings.HasPrefix(event, "step ") })
	if strings.Contains(c.name, "concurrent") {
		slices.Sort(steps)
	}
	return steps
}

func jobNames(g *dag.Graph) (names []string) {
	for _, n := range g.Nodes() {
		if job, ok := spark.TaskOf(n).(spark.Job); job.Steps != nil {
			names = append(names, "first", "middle", "last")
		} else if ok {
			names = append(names, strings.Trim(job.Name.String(), `"`))
		}
	}
	return names
}

func convert(t *testing.T, name, body string) conversion {
	source, target := t.TempDir(), t.TempDir()
	c := conversion{name: name, source: filepath.Join(source, "case.py"), target: filepath.Join(target, "case.py")}
	must(t, os.CopyFS(source, os.DirFS(cases)))
	body = "from cases import *\n# An Airflow DAG.\nwith DAG('" + name + "') as dag:\n    " + strings.ReplaceAll(body, "\n", "\n    ")
	must(t, os.WriteFile(c.source, []byte(body), 0o666))

	file, err := airflow.Read(t.Context(), os.DirFS(source), "case.py", airflow.ReadOptions{})
	must(t, err)
	lowered, err := transform.Apply(t.Context(), file.DAGs[0], emr.Template(emr.Config{}))
	must(t, err)
	c.verdict = lowered.Verdict
	if lowered.Diagnostics.Has(dag.Warning) != strings.HasPrefix(name, "warned_") {
		t.Errorf("the name of %s does not tell whether it has a warning:\n%v", name, lowered.Diagnostics)
	}
	converted, err := transform.Apply(t.Context(), lowered.Graph, local.Template(local.Config{}))
	must(t, err)
	c.before = file.DAGs[0]
	c.after = lowered.Graph
	file.DAGs[0] = converted.Graph
	c.models[0] = sim.Source(c.before, func(dag.Index) bool { return true }, sim.EMR(nil), sim.Serverless(), sim.EKS())
	c.models[1], _ = c.models[0].Result(c.after, func(i dag.Index) (dag.Node, bool) { return c.after.Node(i), true })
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
