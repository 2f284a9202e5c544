package emr

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dagmorph/dagmorph/internal/oracle"
)

// TestMapped runs mapped tasks in Airflow, before and after the conversion.
func TestMapped(t *testing.T) {
	t.Parallel()
	oracle.Airflow3.Bin(t)
	const lists = `EmrAddStepsOperator.partial(task_id="add", job_flow_id=pull("create"), wait_for_completion=True, `
	cases := []struct {
		name, body, failing string
		onlyAfter           bool     // the stand-in for EMR cannot play it
		events              []string // sorted
	}{
		{
			name: "rendered",
			body: `from airflow.sdk import task
def say(text): return f"echo 'task {text}' >> $EVENTS"
@task
def made(text): return [say(text)]
BashOperator.partial(task_id="a").expand(bash_command=[say("a {{ 1 + 1 }}"), say("a {{ '{{' }}")])
BashOperator.partial(task_id="b").expand_kwargs([{"bash_command": say("b {{ 1 + 1 }}")}])
BashOperator.partial(task_id="c").expand(bash_command=made("c {{ '{{ 1 + 1 }}' }}"))
@task.bash
def d(text): return say(text.replace("{", "("))
d.expand(text=["d {{ 1 + 1 }}"])
create() >> add("add", step("s"), wait_for_completion=True) >> terminate(trigger_rule="all_done")`,
			events: []string{"step s", "task a 2", "task a {{", "task b 2", "task c {{ 1 + 1 }}", "task d 2"},
		},
		{
			name: "warned_retried",
			body: `create() >> ` + lists + `retries=1, retry_delay=0).expand(
    steps=[[step("a{{ ti.map_index }}", CONTINUE)], [step("b{{ ti.map_index }}", CONTINUE), step("c{{ 1 + 1 }}", CONTINUE)]])`,
			failing: "c2",
			events:  []string{"step a0", "step b1", "step b1", "step c2", "step c2"},
		},
		{
			name: "warned_limited",
			body: `from datetime import timedelta
create() >> ` + lists + `execution_timeout=timedelta(hours=1)).expand(
    steps=[[step("endless", TERMINATE), step("a")], [step("b")]])`,
			failing:   "endless",
			onlyAfter: true,
			events:    []string{"step b", "step endless"},
		},
	}
	var requests []request
	var played []int // the case of each request
	var sides []string
	for i, c := range cases {
		converted := convert(t, c.name, c.body)
		if !c.onlyAfter {
			requests = append(requests, request{converted.source, c.failing})
			played = append(played, i)
			sides = append(sides, "source")
		}
		requests = append(requests, request{converted.target, c.failing})
		played = append(played, i)
		sides = append(sides, "converted")
	}
	var results []result
	call(t, "run.py", requests, &results)
	for i, got := range results {
		c := cases[played[i]]
		slices.Sort(got.Events)
		if diff := cmp.Diff(c.events, got.Events); diff != "" || got.Failed != (c.failing != "") {
			t.Errorf("%s, %s: the tasks end as %v (-want +got):\n%s", c.name, sides[i], got.States, diff)
		}
	}
}
