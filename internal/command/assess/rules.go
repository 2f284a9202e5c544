package assess

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/message/caption"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// This file writes the rule file to start from. It holds names from the user's code and
// no value. What a wrapper does cannot be told from its calls, so each rule that is in
// force has a todo, which refuses its tasks.

const rulesHead = `# A start for your rules, from dagmorph assess. Use it with: dagmorph convert PATH --to THIS_FILE
# A rule turns a task of yours into its platform's own operators, and the target takes it from there.
# While a rule has todo, its tasks are refused. The replace in its comment is only a sketch,
# from what the code calls: check it against that code. See docs/wrappers.md.
`

func (a *Assessment) needsRules() bool {
	return slices.ContainsFunc(a.wrappers, func(w *wrapper) bool { return w.needsRule })
}

func (a *Assessment) ruleFile() []byte {
	var p printer
	p.WriteString(rulesHead)
	p.line("extends: %s # one of: %s", a.bestTarget(), strings.Join(a.targets, ", "))
	if flag := a.fromFlag(); flag != "" {
		p.line("# Convert with %s.", flag)
	}
	if a.needsRules() {
		p.section("operators:")
	} else {
		p.section("# No operator or callable of yours was found to need a rule.\noperators: []")
	}
	names := map[string]int{}
	for _, w := range a.wrappers {
		name := w.name[strings.LastIndexByte(w.name, '.')+1:]
		names[name]++
		if names[name] > 1 {
			name += "-" + strconv.Itoa(names[name])
		}
		w.printRule(&p, name, slices.Contains(a.sources, w.platform))
	}
	if unread := a.dags(func(s *subject) bool { return isUnread(s) && isOnSource(s) }); len(unread) > 0 {
		p.section("# These files cannot be read, and may need further rules:")
		p.wrap("#   ", strings.Join(namesOf(unread), ", "), len(unread))
	}
	return p.Bytes()
}

// bestTarget returns the one that refuses the fewest DAGs, or Dataproc if that is as good
// and the DAGs are not to leave it.
func (a *Assessment) bestTarget() string {
	best, moving := "dataproc", a.dags(isOnSource)
	if len(a.on(best)) > 0 && slices.Contains(a.sources, best) {
		best = "local"
	}
	for _, target := range a.targets {
		if tally(moving, target)[Refused] < tally(moving, best)[Refused] && !slices.Contains(a.sources, target) {
			best = target
		}
	}
	return best
}

func (w *wrapper) printRule(p *printer, name string, isOnSource bool) {
	const comment = "  # "
	about := fmt.Sprintf("%s, in %s, reaches %s", w.name, caption.Count(len(w.subjects), "DAG"), usage.Title(w.platform))
	if w.calls != nil {
		about += " by " + some(w.calls, width)
	}
	p.WriteByte('\n')
	p.wrap(comment, about+".", 4)
	if w.Pos.File != "" {
		p.line("%sIt is defined at %s.", comment, caption.Visible(w.Pos.String()))
	}
	if w.bystanders != nil {
		p.wrap(comment, "These tasks run it too, and were not found to reach a platform: "+some(w.bystanders, width)+". Check that the match leaves them out.", 4)
	}
	if w.Parameters != nil {
		p.wrap(comment, "${task.input.NAME}: "+strings.Join(w.Parameters, ", "), len(w.Parameters)+1)
	}
	if w.Fields != nil {
		p.wrap(comment, "${task.self.NAME}: "+strings.Join(w.Fields, ", "), len(w.Fields)+1)
	}

	margin := "  "
	switch {
	case !isOnSource:
		p.line("%sWithout --from %s, a conversion leaves its tasks as they are, so this rule is off.", comment, w.platform)
		margin = comment
	case !w.needsRule:
		p.line("%sIt converts without a rule, so this one is off. Use it if a warning says that something is lost.", comment)
		margin = comment
	case w.ids == nil:
		p.line("%sOnly files that cannot be read use it. Once they can, assess tells whether it needs a rule.", comment)
	}
	p.line("%s- name: %q", margin, name)
	p.line("%s  match: {%s}", margin, w.conditions())
	p.line("%s  todo: Say under replace what it does, and remove this line.", margin)
	if w.needsRule {
		for line := range strings.Lines(w.sketch()) {
			p.WriteString("    # " + line)
		}
	}
}

// conditions returns those that match its tasks and no others.
func (w *wrapper) conditions() string {
	text := fmt.Sprintf("class: %q", w.name)
	if w.isCallable {
		text = fmt.Sprintf("callable: %q", w.name)
	}
	if w.definedIn != "" {
		text += fmt.Sprintf(", defined_in: %q", w.definedIn)
	}
	if w.bystanders == nil || w.ids == nil {
		return text
	}
	var ids []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(w.ids))) {
		ids = append(ids, strconv.Quote(id))
	}
	return text + ", id: [" + strings.Join(ids, ", ") + "]"
}

// sketch returns a replacement by the operator that does what the wrapper's code seems to.
func (w *wrapper) sketch() string {
	calls := func(words ...string) bool {
		all := strings.Join(w.calls, " ")
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(all, word) })
	}
	class, arguments := "EmrAddStepsOperator", submitSketch
	switch {
	case w.platform == "spark-submit":
		class = "SparkSubmitOperator"
		arguments = cmp.Or(w.namesakes(sparkSubmitClass, "application"), sparkSubmitSketch)
	case w.platform == "livy":
		class, arguments = "LivyOperator", livySketch
	case w.platform == "databricks":
		class, arguments = "DatabricksSubmitRunOperator", databricksSketch
	case w.platform == "kubernetes":
		class, arguments = "SparkKubernetesOperator", kubernetesSketch
	case w.platform == "dataproc" && calls("CreateCluster", "ClusterCreate"):
		class, arguments = "DataprocCreateClusterOperator", "region: ...\ncluster_name: ...\ncluster_config: {...}\n"
	case w.platform == "dataproc" && calls("DeleteCluster", "ClusterDelete"):
		class, arguments = "DataprocDeleteClusterOperator", "region: ...\ncluster_name: ...\n"
	case w.platform == "dataproc":
		class, arguments = "DataprocSubmitJobOperator", dataprocSketch
	case w.isCallable && w.platform != "emr": // it may as well look for an application
		class, arguments = otherClass, "...\n"
	case w.platform == "emr-serverless":
		class, arguments = "EmrServerlessStartJobOperator", serverlessSketch
	case w.platform == "emr-eks":
		class, arguments = "EmrContainerOperator", eksSketch
	case calls("run_job_flow", "create_job_flow", "run_jobflow", "EmrCreateJobFlowOperator"):
		class, arguments = "EmrCreateJobFlowOperator", createSketch
	case calls("add_job", "EmrAddStepsOperator"):
	case calls("terminate_job", "EmrTerminateJobFlowOperator"):
		class, arguments = "EmrTerminateJobFlowOperator", "job_flow_id: ...\n"
	case calls("describe_step", "EmrStepSensor"):
		class, arguments = "EmrStepSensor", "job_flow_id: ...\nstep_id: ...\n"
	case w.isCallable:
		class, arguments = otherClass, "...\n"
	}
	sketch := "replace:\n  - id: ${task.id}\n    class: " + class + "\n    args:\n"
	for line := range strings.Lines(arguments) {
		sketch += "      " + line
	}
	return sketch + `outputs: {task: "${task.id}"} # if it returns what that operator does` + "\n"
}

// namesakes returns the arguments of an operator for which the wrapper has an attribute of
// the same name, as one does that began as a copy of it. It returns "" without the main one.
func (w *wrapper) namesakes(class, main string) (arguments string) {
	operator, _ := catalog.Lookup(class)
	hasMain := false
	for _, field := range w.Fields {
		name := strings.TrimPrefix(field, "_")
		if _, isTaken := operator.Arg(name); isTaken && !usage.EveryOperatorHas(name) {
			arguments += fmt.Sprintf("%s: ${task.self.%s?}\n", name, field)
			hasMain = hasMain || name == main
		}
	}
	if !hasMain {
		return ""
	}
	return arguments
}

const (
	sparkSubmitClass = "airflow.providers.apache.spark.operators.spark_submit.SparkSubmitOperator"

	otherClass = "... # the operator that does what it does"

	submitSketch = `job_flow_id: ...
wait_for_completion: ... # true if it waits for the steps
steps:
  - Name: ${task.name}
    ActionOnFailure: ...
    HadoopJarStep: {Jar: command-runner.jar, Args: [spark-submit, ...]}
`
	createSketch = `wait_for_completion: ... # true if it waits for the cluster
job_flow_overrides:
  Name: ...
  ReleaseLabel: ...
  Instances: {MasterInstanceType: ..., SlaveInstanceType: ..., InstanceCount: ..., KeepJobFlowAliveWhenNoSteps: ...}
  Steps: [...] # if it runs any
`
	sparkSubmitSketch = `application: ...
application_args: [...]
conf: {...}
`
	livySketch = `file: ...
args: [...]
polling_interval: ... # above 0 if it waits for the batch
`
	dataprocSketch = `region: ...
job: {placement: {cluster_name: ...}, pyspark_job: {main_python_file_uri: ..., args: [...]}}
`
	databricksSketch = `new_cluster: {spark_version: ..., node_type_id: ..., num_workers: ...}
spark_python_task: {python_file: ..., parameters: [...]}
`
	kubernetesSketch = `template_spec:
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  spec: {type: ..., image: ..., mainApplicationFile: ..., arguments: [...]}
`
	serverlessSketch = `application_id: ...
execution_role_arn: ...
job_driver: {sparkSubmit: {entryPoint: ..., entryPointArguments: [...], sparkSubmitParameters: ...}}
`
	eksSketch = `name: ${task.name}
virtual_cluster_id: ...
execution_role_arn: ...
release_label: ...
job_driver: {sparkSubmitJobDriver: {entryPoint: ..., entryPointArguments: [...], sparkSubmitParameters: ...}}
`
)
