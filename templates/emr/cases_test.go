package emr

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/dev/golden"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// TestCases converts each NAME.py of the archives in testdata, and compares the
// result with the section NAME.
func TestCases(t *testing.T) {
	golden.Run(t, "testdata", func(t *testing.T, c golden.Case) {
		for _, f := range c.Files {
			if name, isCase := strings.CutSuffix(f.Name, ".py"); isCase {
				c.Expect(t, name, lowered(t, string(f.Data), Config{}))
			}
		}
	})
}

func TestConfig(t *testing.T) {
	const undescribed = `EmrCreateJobFlowOperator(task_id="create", emr_conn_id="batch") >> sense("ended")`
	const ownCheck = `
from somewhere import find_cluster
def check():
    return "exists" if find_cluster() else "create"
def get(ti):
    return ti.xcom_pull(task_ids="create")
(BranchPythonOperator(task_id="check", python_callable=check) >> [create(), EmptyOperator(task_id="exists")]
    >> PythonOperator(task_id="get", python_callable=get, trigger_rule="none_failed"))`
	const oneBadStep = `add("add", step("a"), step("b", CANCEL, ["aws", "glue"]), step("c"), on="j-1", wait_for_completion=True)`
	const unknownSteps = `user("plan") >> add("add", pull("plan"), step("b", CANCEL, ["aws", "glue"]), on="j-1") >> watch("watch", "add", on="j-1")`
	const logsStepIDs = `add("add", step("a"), on="j-1") >> PythonOperator(task_id="log", python_callable=print, op_args=[pull("add")])`
	extras := dag.Dict{{Key: "Instances", Value: dag.Dict{}}, {Key: "Steps", Value: dag.List{sparkStep("a", "CONTINUE")}}}
	for _, c := range []struct {
		source string
		config Config
		want   string // a line that only that configuration gives
	}{
		{undescribed, Config{Connections: map[string]dag.Dict{"batch": extras}}, "create_a: Job, after create\n"},
		{ownCheck, Config{ClusterChecks: []string{"find_cluster"}}, "[emr-check-merged]"},
		{oneBadStep, Config{Partial: true}, "add_b: BashOperator, after add\n"},
		{`application() >> job("a", config={"mode": "STREAMING"}) >> watch_job("watch", "a") >> delete()`, Config{Partial: true}, "a: BashOperator, after create\n"},
		{`job("a", "00app") >> job("b", "00other")`, Config{Keep: []string{"a"}}, "a: EmrServerlessStartJobOperator\nb: Job, after a\n"},
		{`create() >> terminate() >> add("add", step("a"))`, Config{Partial: true}, "verdict: waived"},
		{logsStepIDs, Config{Partial: true}, "log: BashOperator, after add\n"},
		{unknownSteps, Config{Partial: true}, "add: BashOperator, after plan\n"},
	} {
		if got := lowered(t, c.source, c.config); !strings.Contains(got, c.want) || strings.Contains(lowered(t, c.source, Config{}), c.want) {
			t.Errorf("%+v is not what makes %q of\n%s\nIt gives\n%s", c.config, c.want, c.source, got)
		}
	}
}

// readCase returns the DAG with a body.
func readCase(t *testing.T, body string) *dag.Graph {
	t.Helper()
	source := "from cases import *\nwith DAG('case') as dag:\n    " + strings.ReplaceAll(body, "\n", "\n    ")
	folder := fstest.MapFS{"case.py": {Data: []byte(source)}}
	for _, name := range []string{"cases.py", "steps.json"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		folder[name] = &fstest.MapFile{Data: data}
	}
	file, err := airflow.Read(t.Context(), folder, "case.py", airflow.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return file.DAGs[len(file.DAGs)-1]
}

// lowered returns what the body of a DAG becomes, and what is said of it.
func lowered(t *testing.T, body string, config Config) string {
	t.Helper()
	result, err := transform.Apply(t.Context(), readCase(t, body), Template(config))
	var text string
	if err == nil {
		text = shape(result.Graph, true)
	}
	for _, d := range result.Diagnostics {
		text += fmt.Sprintf("%s: %s [%s]\n", d.Severity, d.Message, d.Code)
	}
	if result.Verdict == flow.Waived {
		text += "verdict: waived\n"
	}
	return text
}

// ownFunction returns the argument in which a node holds code of ours, if it does.
func ownFunction(n dag.Node) []string {
	if _, isCheck := runner.CheckOf(n); isCheck {
		return []string{"python_callable"}
	}
	return nil
}

// shape describes each node of g on a line: its kind, its rule and its parents.
// The details stand below it.
func shape(g *dag.Graph, details bool) string {
	if g == nil {
		return "nothing"
	}
	var b strings.Builder
	for i, n := range g.Nodes() {
		fmt.Fprintf(&b, "%s: %s", n.ID, n.Class.ShortName())
		if n.Role.Has(dag.Teardown) {
			b.WriteString(", teardown")
		} else if n.Trigger != dag.AllSuccess {
			fmt.Fprintf(&b, ", %v", n.Trigger)
		}
		for at, parent := range g.Parents(i) {
			if at == 0 {
				b.WriteString(", after")
			}
			b.WriteString(" " + g.Node(parent).ID)
		}
		b.WriteString("\n")
		if details {
			for _, detail := range detailsOf(n).Without(ownFunction(n)...) {
				fmt.Fprintf(&b, "  %s: %v\n", detail.Key, detail.Value)
			}
		}
	}
	return b.String()
}

// detailsOf returns what a new node holds beyond what the functions of cases.py give all.
func detailsOf(n dag.Node) dag.Dict {
	held, _ := n.Attrs.Get("spark").(dag.Dict)
	settings := n.Attrs.Without("spark", model.Origin)
	switch task := spark.TaskOf(n).(type) {
	case spark.Job:
		held = held.Without("Name", "Cluster")
		if task.Spark != nil && task.Spark.Args == nil && task.Spark.Conf == nil {
			held = nil
		}
		if id := task.Cluster.ID; id != "create" && id != "j-1" && id != "j-EXISTING" {
			held = held.With("on", dag.String(id))
		}
	case spark.CreateCluster:
		held = held.Get("Cluster").(dag.Dict).Without("ID", "Name")
		if task.Cluster.Workers.Count == dag.Int(0) {
			held = held.Without("Workers")
		}
	case spark.DeleteCluster:
		held = nil
	case nil:
		if !n.Role.Has(dag.Noop) && !strings.Contains(n.Attrs.String(), ".output") {
			return nil
		}
	}
	return append(held, settings...)
}

func TestTemplateServesTwice(t *testing.T) {
	source, _ := randomPipeline(7, 8).Build()
	untouched, _ := randomPipeline(7, 8).Build()
	template := Template(Config{Partial: true})
	first, err := transform.Apply(t.Context(), source, template)
	if err != nil {
		t.Fatal(err)
	}
	second, _ := transform.Apply(t.Context(), source, template)
	if diff := dagtest.Diff(first.Graph, second.Graph) + dagtest.Diff(untouched, source); diff != "" {
		t.Error(diff)
	}
}
