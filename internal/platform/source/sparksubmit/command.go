package sparksubmit

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/step"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file reads the tasks whose shell command is one plain spark-submit. Any other
// command stays, and the search for leftovers finds the spark-submit in it.

var (
	program    = regexp.MustCompile(`^(spark[23]?-submit|run-example)$`)
	assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)
)

// isSubmit returns whether the command in an argument of a task is such a one.
func isSubmit(argument string) func(dag.Node) bool {
	return func(n dag.Node) bool {
		_, _, isPlain := parse(model.Argument(n, argument), step.Scope{})
		return isPlain
	}
}

// parse returns the request that a command makes, with warnings about its words.
func parse(command dag.Value, scope step.Scope) (q Request, _ dag.Diagnostics, isPlain bool) {
	if _, content, isFile := text.TemplateFile(command); isFile {
		command = content
	}
	script := text.Of(command)
	if !strings.Contains(script.Known, "-submit") && !strings.Contains(script.Known, "run-example") {
		return q, nil, false
	}
	words, findings, _ := step.Words(script, scope)
	for i, word := range words {
		switch {
		case assignment.MatchString(word.Known):
			name, value, _ := word.Cut("=")
			q.Env = q.Env.With(name.Known, value.Value())
		case word.Known == "env", word.Known == "exec":
		default:
			q.Words, q.Example = words[i+1:], word.Base() == "run-example"
			return q, findings, program.MatchString(word.Base())
		}
	}
	return q, nil, false
}

func readBash(r *source.Reading, t *source.Task) {
	r.FindCluster(t, dag.String("default"), false)
	readCommand(r, t, "bash_command", "env", spark.WorkerDisk)
}

// sessionArguments returns those that only say how an SSHOperator reaches its host.
func sessionArguments() []string {
	return []string{"ssh_hook", "conn_timeout", "cmd_timeout", "banner_timeout", "get_pty"}
}

func readSSH(r *source.Reading, t *source.Task) {
	r.FindCluster(t, cmp.Or(model.Argument(t.Node, "remote_host"), model.Argument(t.Node, "ssh_conn_id"), dag.Value(dag.String("default"))), false)
	readCommand(r, t, "command", "environment", spark.OwnDisk)
	if !t.Refused() {
		t.Dropped(t.Given(sessionArguments()...)...)
	}
}

func readCommand(r *source.Reading, t *source.Task, command, environment string, disk spark.Disk) {
	q, findings, isPlain := parse(model.Argument(t.Node, command), step.Scope{Params: text.ParamsOf(r.Graph, t.Node)})
	if !isPlain {
		t.Unsupported("Put the parameter within quotes if it is one argument, or write the arguments out.", "with the default of a parameter, its command is more than one plain spark-submit")
	}
	report(t, findings)
	env := Entries(t, environment)
	for _, e := range q.Env {
		env = env.With(e.Key, e.Value)
	}
	q.Env = env
	job, ok := q.Job(r, t)
	if !ok {
		return
	}
	if isLeftToMaster(q.Words, job) {
		t.Lost("the cluster mode of a standalone master (the task now waits for its job, and fails with it)")
	}
	t.Cluster.Description.Disk = disk
	Submit(t, job, true)
}

// isLeftToMaster reports whether spark-submit ends once a standalone master has taken the job.
func isLeftToMaster(words []text.Text, job spark.Job) bool {
	has := func(part string) bool {
		return slices.ContainsFunc(words, func(word text.Text) bool { return strings.Contains(word.Known, part) })
	}
	inCluster := job.Spark.Conf.Get("spark.submit.deployMode") == dag.String("cluster")
	return inCluster && has("spark://") && !has("spark.standalone.submit.waitAppCompletion")
}
