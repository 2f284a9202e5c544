package workload

import (
	"strconv"
	"strings"
)

// A Shape is a kind of EMR DAG file that can be made in any size.
type Shape struct {
	Name string
	// The file is head, then unit again and again, with "#" for its number and
	// "^" for the number before, then tail.
	head, unit, tail string
	tasks            int // the tasks or steps in one unit
}

// Shapes returns the kinds of file whose conversion must take linear time.
func Shapes() []Shape {
	const (
		cluster = "    create = t0 = EmrCreateJobFlowOperator(task_id='create', job_flow_overrides=CLUSTER)\n"
		remove  = "    remove = EmrTerminateJobFlowOperator(task_id='remove', job_flow_id=create.output, trigger_rule='all_done')\n"
	)
	return []Shape{
		{Name: "a long chain", tasks: 1, head: cluster, unit: `
    t# = EmrAddStepsOperator(task_id='t#', job_flow_id=create.output, steps=[step('#')], wait_for_completion=True)
    t^ >> t#`},
		{Name: "chained diamonds", tasks: 3, head: cluster, unit: `
    t# = EmrAddStepsOperator(task_id='t#', job_flow_id=create.output, steps=[step('#')], wait_for_completion=True)
    t^ >> [BashOperator(task_id='a#', bash_command='true'), BashOperator(task_id='b#', bash_command='true')] >> t#`},
		{Name: "a wide fan-out", tasks: 1, head: cluster + remove, unit: `
    create >> EmrAddStepsOperator(task_id='t#', job_flow_id=create.output, steps=[step('#')], wait_for_completion=True) >> remove`},
		{Name: "many clusters", tasks: 4, unit: `
    c# = EmrCreateJobFlowOperator(task_id='c#', job_flow_overrides=CLUSTER)
    a# = EmrAddStepsOperator(task_id='a#', job_flow_id=c#.output, steps=[step('#')])
    w# = EmrStepSensor(task_id='w#', job_flow_id=c#.output, step_id="{{ ti.xcom_pull('a#')[0] }}")
    a# >> w# >> EmrTerminateJobFlowOperator(task_id='r#', job_flow_id=c#.output)`},
		{Name: "steps in one task", tasks: 1, head: cluster + remove + "    steps = [", unit: `
        step('#', 'CANCEL_AND_WAIT'),`, tail: `
    ]
    EmrAddStepsOperator(task_id='add', job_flow_id=create.output, steps=steps, wait_for_completion=True) >> remove`},
		{Name: "many matches", tasks: 5, unit: `
    g# = PythonOperator(task_id='g#', python_callable=either, op_args=['c#'], trigger_rule='one_success')
    b# = BranchPythonOperator(task_id='b#', python_callable=choose, op_args=['c#', 'e#'])
    b# >> [EmrCreateJobFlowOperator(task_id='c#', job_flow_overrides={**CLUSTER, 'Name': 'c#'}), EmptyOperator(task_id='e#')] >> g#
    EmrAddStepsOperator(task_id='a#', job_flow_id=g#.output, steps=[step('#')], wait_for_completion=True)`},
	}
}

// File returns a DAG file of this shape with about so many tasks, each spelled out.
func (s Shape) File(tasks int) []byte {
	text := []byte(preamble + s.head)
	for i := range tasks / s.tasks {
		text = append(text, strings.ReplaceAll(strings.ReplaceAll(s.unit, "#", strconv.Itoa(i+1)), "^", strconv.Itoa(i))...)
	}
	return append(text, s.tail+"\n"...)
}

const preamble = `from airflow.providers.amazon.aws.hooks.emr import EmrHook
from airflow.providers.amazon.aws.operators.emr import EmrAddStepsOperator, EmrCreateJobFlowOperator, EmrTerminateJobFlowOperator
from airflow.providers.amazon.aws.sensors.emr import EmrStepSensor
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import BranchPythonOperator, PythonOperator
from airflow.sdk import DAG

CLUSTER = {"Name": "scale", "ReleaseLabel": "emr-6.11.0", "Instances": {"KeepJobFlowAliveWhenNoSteps": True}}


def step(name, on_failure="CONTINUE"):
    args = ["spark-submit", "s3://lake/job.py", name]
    return {"Name": "s" + name, "ActionOnFailure": on_failure, "HadoopJarStep": {"Jar": "command-runner.jar", "Args": args}}


def choose(create, exists):
    return exists if EmrHook().get_cluster_id_by_name(create, ["WAITING"]) else create


def either(create, ti):
    return ti.xcom_pull(task_ids=create) or EmrHook().get_cluster_id_by_name(create, ["WAITING"])


with DAG("scale", schedule=None):
`
