package step

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// command reads the words that command-runner.jar runs, without a shell.
func (r *reader) command(words []text.Text) error {
	if len(words) == 0 {
		return invalid("it has no command in Args")
	}
	program, args := r.resolved(words[0]), words[1:]
	verb := ""
	if len(args) > 0 {
		verb = r.resolved(args[0]).Known
	}
	switch name := program.Base(); {
	case strings.Contains(name, text.Hole):
		return knownLater("its program is", words[0].Value())
	case strings.ContainsAny(program.Known, " \t\n") && !strings.HasPrefix(program.Known, "/"):
		return invalid("its program is %q, as command-runner.jar does not split words", program)
	case name == "state-pusher-script":
		r.Debugging = true
		return nil
	case name == "spark-submit":
		return r.submit(args, false)
	case name == "run-example", name == "spark-example":
		return r.submit(args, true)
	case name == "s3-dist-cp":
		return r.distCp(args)
	case name == "aws" && verb == "s3":
		return r.awsS3(args[1:])
	case name == "hive", name == "hive-script":
		return r.hive(args)
	case (name == "hadoop" || name == "hdfs") && (verb == "fs" || verb == "dfs") && len(args) > 1:
		r.Job.FS = values(args[1:])
		return nil
	case (name == "hadoop" || name == "yarn") && verb == "jar" && len(args) > 1:
		if r.resolved(args[1]).Base() == "command-runner.jar" {
			break
		}
		return r.jar(args[1].Value(), nil, args[2:])
	case name == "hadoop-streaming":
		words = slices.Concat([]text.Text{{Known: "mapred"}, {Known: "streaming"}}, args)
	case (name == "bash" || name == "sh") && len(args) == 2 && (verb == "-c" || verb == "-ec"):
		if inner, simple := r.simpleCommand(args[1]); simple {
			r.fromScript = true
			return r.command(inner)
		}
	}
	return r.shell(nil, words)
}

// script reads the words that script-runner.jar runs. It fetches the first if
// that is a URL.
func (r *reader) script(words []text.Text) error {
	if len(words) == 0 {
		return invalid("it has no script in Args")
	}
	switch script := r.resolved(words[0]); {
	case strings.Contains(script.Known, "/libs/state-pusher/"):
		r.Debugging = true
		return nil
	case strings.HasPrefix(script.Known, "/"), script.Base() == "hive-script":
		return r.command(words)
	}
	return r.shell(words[0].Value(), words[1:])
}

// shell makes the step a program on the master, unless it needs what only EMR has.
func (r *reader) shell(script dag.Value, words []text.Text) error {
	program := r.known(script)
	if script == nil {
		program = r.resolved(words[0])
		if name := r.emrProgram(words); name != "" {
			return unsupported("Make each spark-submit, s3-dist-cp and aws s3 command a step of its own, with nothing such as sudo before it. Move other work on AWS to a task of its own.",
				"it runs %s, which only EMR's machines have or can use", name)
		}
	}
	r.Job.Shell = &spark.Shell{Script: script, Args: values(words)}
	if !slices.Contains([]string{"hadoop", "hdfs", "yarn", "mapred", "spark-sql"}, program.Known) {
		r.report(dag.Warningf(dag.Pos{}, "emr-shell-step", "it runs %s as it is, on a machine that lacks EMR's programs, users and AWS role", program).
			WithRemedy("Check that it can run there."))
	}
	return nil
}

// hive reads the arguments of hive, or of EMR's hive-script.
func (r *reader) hive(words []text.Text) error {
	job := &spark.Hive{Properties: r.takeProperties()}
	for len(words) > 0 {
		flag, value, joined := r.option(words[0])
		words = words[1:]
		switch {
		case slices.Contains([]string{"--run-hive-script", "--args", "-S", "--silent", "-v", "--verbose"}, flag.Known):
			continue
		case !joined && len(words) == 0:
			return invalid("the option %s of hive lacks its value", flag)
		case !joined:
			value, words = words[0], words[1:]
		}
		var into *dag.Dict
		switch flag.Known {
		case "--base-path", "--hive-versions":
		case "-f":
			job.Script = value.Value()
		case "-e":
			job.Query = value.Value()
		case "-d", "--define", "-hivevar", "--hivevar":
			into = &job.Variables
		case "-hiveconf", "--hiveconf":
			into = &job.Properties
		default:
			return unsupported("Move what it does into the script.", "the option %s of hive has no counterpart on other platforms", flag)
		}
		if into != nil {
			name, value, err := r.assignment(value)
			if err != nil {
				return err
			}
			*into = into.With(name, value)
		}
	}
	if (job.Script == nil) == (job.Query == nil) {
		return invalid("hive needs either -f with a script or -e with a query")
	}
	r.Job.Hive = job
	return nil
}
