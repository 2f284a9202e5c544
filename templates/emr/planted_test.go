package emr

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/platform/passes"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
	"github.com/dagmorph/dagmorph/internal/verdict/sim"
	"github.com/dagmorph/dagmorph/internal/verdict/validate"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A bug converts a DAG wrongly. It returns the result, and the verdict on that.
type bug func(t *testing.T, source *dag.Graph) (*dag.Graph, flow.Verdict, dag.Diagnostics)

// TestPlantedBugs plants bugs that the checker of each pass cannot see. The
// validation must catch each on a DAG that is made for it, and on many random ones.
// It cannot on all whose result changes, since often that does not change what runs.
func TestPlantedBugs(t *testing.T) {
	const chain = `create() >> add("add", step("a", %s), step("b")) >> watch("watch", "add") >> user("publish") >> terminate(trigger_rule="all_done")`
	for _, c := range []struct {
		name   string
		bug    bug
		source string
		story  string
	}{
		{"steps reversed", inLift(reverseSteps), strings.Replace(chain, "%s", "CANCEL", 1),
			"add stands for step a here, and runs something else"},
		{"CONTINUE cancels", inLift(continueCancels), strings.Replace(chain, "%s", "CONTINUE", 1),
			"if step a fails, step b runs on EMR, and would not here"},
		{"sensor does not wait", inLift(sensorsPass), `add("add", step("a"), on="j-1") >> watch("watch", "add", on="j-1") >> user("publish")`,
			"if step a fails, publish does not run on EMR, and would here"},
		{"no queue order", inResult(withoutQueueOrder), `add("one", step("a"), on="j-1") >> add("two", step("b"), on="j-1")`,
			"if nothing fails, step b waits for step a on EMR, and would not here"},
		{"no clean-up", inResult(withoutCleanup), `create(keep=False) >> add("add", step("a"))`,
			"if nothing fails, the cluster of create ends on EMR, and would be left running here"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, verdict, found := c.bug(t, readCase(t, c.source))
			assert.Equal(t, flow.Broken, verdict)
			assert.Contains(t, found.Error(), "error: "+c.story+" [run-differs]")

			changed, caught := 0, 0
			eachPipeline(t, randomPipeline, *pipelines/5, func(_ *pipeline, source *dag.Graph) {
				right, err := transform.Apply(t.Context(), source, Template(Config{}))
				if err != nil {
					return
				}
				wrong, verdict, _ := c.bug(t, source)
				if wrong != nil && dagtest.Diff(right.Graph, wrong) == "" {
					return
				}
				changed++
				if verdict == flow.Broken {
					caught++
				}
			})
			t.Logf("caught in %d of the %d results that it changes", caught, changed)
			assert.Greater(t, changed, 20)
			assert.Greater(t, caught, changed/3)
		})
	}
}

// TestPlantedInJobRuns shows that the models of Serverless and EKS judge the lift.
func TestPlantedInJobRuns(t *testing.T) {
	for _, c := range []struct {
		bug           bug
		source, story string
	}{
		{inLift(sensorsPass), `pod("a", "virtual", wait_for_completion=False) >> watch_pod("watch", "a", "virtual") >> user("publish")`,
			"if step a fails, publish does not run on EMR on EKS, and would here"},
		{inLift(jobsReturn), `job("a", "00app") >> user("publish")`, "if step a fails, publish does not run on EMR Serverless, and would here"},
		{inResult(withoutCleanup), `application() >> job("a")`, "if nothing fails, the cluster of create ends on EMR, and would be left running here"},
	} {
		_, verdict, found := c.bug(t, readCase(t, c.source))
		assert.Equal(t, flow.Broken, verdict, c.source)
		assert.Contains(t, found.Error(), "error: "+c.story+" [run-differs]")
	}
}

func jobsReturn(task queue.Task) queue.Task {
	if submit, ok := task.(queue.Submit); ok {
		submit.Waits = false
		return submit
	}
	return task
}

// inLift returns a bug that changes the tasks between the lift and the schedule. A
// nil task is a no-op.
func inLift(change func(queue.Task) queue.Task) bug {
	wrong := transform.Transformer{Run: func(rw *transform.Rewriter, n dag.Node) error {
		if task := change(queue.TaskOf(n)); task != nil {
			rw.Add(queue.Node(n.ID, task))
		}
		return nil
	}}
	conversion := passes.New(source.Options{}, passes.Sources(passes.Config{}))
	conversion.Lift = conversion.Lift.Then(transform.Template{
		Name: emr.Name, Resolvers: []transform.Resolver{resolve.Ancestral{queue.Class: wrong}}, Settings: airflow.Settings(),
	})
	return func(t *testing.T, g *dag.Graph) (*dag.Graph, flow.Verdict, dag.Diagnostics) {
		result, _ := transform.Apply(t.Context(), g, conversion.Template())
		for _, pass := range result.Passes {
			require.NotEqual(t, flow.Broken, pass.Verdict, "the checker sees this bug")
		}
		return result.Graph, result.Verdict, result.Diagnostics
	}
}

func reverseSteps(task queue.Task) queue.Task {
	submit, ok := task.(queue.Submit)
	if !ok {
		return task
	}
	slices.Reverse(submit.Steps)
	for i := range submit.Steps {
		submit.Steps[i].Position = i
	}
	return submit
}

func continueCancels(task queue.Task) queue.Task {
	submit, _ := task.(queue.Submit)
	for i, s := range submit.Steps {
		if s.OnFailure == queue.Continue {
			submit.Steps[i].OnFailure = queue.Cancel
		}
	}
	return task
}

func sensorsPass(task queue.Task) queue.Task {
	if _, ok := task.(queue.AwaitStep); ok {
		return nil
	}
	return task
}

// inResult returns a bug that changes what the schedule has made.
func inResult(change func(*transform.Result) *dag.Builder) bug {
	return func(t *testing.T, g *dag.Graph) (*dag.Graph, flow.Verdict, dag.Diagnostics) {
		result, err := transform.Apply(t.Context(), g, Template(Config{}))
		require.NoError(t, err)
		wrong, err := change(result).Build()
		require.NoError(t, err)
		v := validate.Validate(t.Context(), validate.Translation{
			Platform: "EMR", Source: sim.Source(g, func(dag.Index) bool { return true }, sim.EMR(nil), sim.Serverless()),
			Result: wrong, Neutral: func(i dag.Index) (dag.Node, bool) { return wrong.Node(i), true }, Findings: result.Diagnostics,
		})
		return wrong, v.Verdict, v.Diagnostics
	}
}

// withoutQueueOrder drops the edges by which jobs wait for the jobs of other tasks.
func withoutQueueOrder(r *transform.Result) *dag.Builder {
	b := dag.Builder{Header: r.Graph.Header()}
	for i, n := range r.Graph.Nodes() {
		b.Add(n)
		origin, isJob := queue.OriginOf(n)
		for _, parent := range r.Graph.Parents(i) {
			from := r.Graph.Node(parent)
			_, afterJob := queue.OriginOf(from)
			_, inSource := r.Source.Index(from.ID)
			ofOtherTask := !inSource && !strings.HasPrefix(from.ID, origin.Task+"_")
			if isJob && ofOtherTask && (afterJob || from.Trigger != dag.AllSuccess) {
				continue
			}
			b.Chain(from.ID, n.ID)
		}
	}
	return &b
}

func withoutCleanup(r *transform.Result) *dag.Builder {
	b := dag.Builder{Header: r.Graph.Header()}
	for _, n := range r.Graph.Nodes() {
		if _, deletes := spark.TaskOf(n).(spark.DeleteCluster); deletes && strings.HasSuffix(n.ID, "_cleanup") {
			n.Class = dag.NewClass(dag.NoopClass)
			n.Attrs = nil
		}
		b.Add(n)
	}
	for e := range r.Graph.Edges() {
		b.AddEdge(e)
	}
	return &b
}

// TestPlantedBugsOfATarget lowers jobs to operators that do not do their work.
func TestPlantedBugsOfATarget(t *testing.T) {
	source := readCase(t, `add("add", step("a"), on="j-1", wait_for_completion=True) >> user("publish")`)
	const unawaited = "if step a fails, publish does not run on EMR, and would here"
	for class, c := range map[string]struct {
		attrs dag.Dict
		story string
	}{
		"DataprocSubmitJobOperator":   {dag.Dict{{Key: "asynchronous", Value: dag.Bool(true)}}, unawaited},
		"DatabricksSubmitRunOperator": {dag.Dict{{Key: "wait_for_termination", Value: dag.Bool(false)}}, unawaited},
		"LivyOperator":                {nil, unawaited},
		"":                            {nil, "no task runs step a here"},
	} {
		target := spark.Platform{Name: "wrong", Job: func(rw *transform.Rewriter, n dag.Node, _ spark.Job) error {
			if class != "" {
				rw.Add(dag.Node{ID: n.ID, Class: dag.NewClass(class), Attrs: c.attrs})
			}
			return nil
		}}
		result, err := transform.Apply(t.Context(), source, Template(Config{}).Then(target.Template(spark.Config{})))
		assert.ErrorContains(t, err, c.story)
		assert.Equal(t, flow.Broken, result.Verdict)
	}
}

// TestRewritesOfTheUser chains and extends the template with rewrites that change
// what runs, and say so. The validation leaves those to the checker.
func TestRewritesOfTheUser(t *testing.T) {
	source := readCase(t, `create() >> add("add", step("a")) >> watch("watch", "add") >> user("publish") >> terminate()`)
	always := transform.Template{Resolvers: []transform.Resolver{resolve.Ancestral{userClass: {Name: "always", Run: func(rw *transform.Rewriter, n dag.Node) error {
		n.Trigger = dag.AllDone
		rw.Add(n)
		rw.Waive("it publishes whatever there is", flow.TriggerRules, flow.RunState)
		return nil
	}}}}}
	for _, template := range []transform.Template{always.Then(Template(Config{})), Template(Config{}).Extend(always), Template(Config{}).Then(always)} {
		result, err := transform.Apply(t.Context(), source, template)
		require.NoError(t, err)
		assert.Equal(t, flow.Waived, result.Verdict)
	}
}
