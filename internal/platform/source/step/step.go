// Package step reads EMR's steps as neutral jobs.
package step

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// A Step is one entry of a list of steps.
type Step struct {
	Name   string       // for messages
	Action queue.Action // "" if it has none
	Job    spark.Job    // without its cluster
	// Debugging marks the step that only turns on EMR's console. It has no job.
	Debugging bool
	// Findings have no position. If one is an error, there is no job.
	Findings dag.Diagnostics
}

// A Scope gives meaning to the names in steps.
type Scope struct {
	Params text.Params
	// Definition returns how the file computes one of its variables, and where. It
	// may be nil.
	Definition func(dag.Symbol) (dag.Use, bool)
}

// List reads the steps of an operator or of a cluster's description. If only the
// run tells what one of them is, it returns a single step whose job runs them all.
// Its error is for a list that is none; a step has findings of its own.
func List(v dag.Value, scope Scope) ([]Step, error) {
	steps, err := written(v, scope)
	findings := dag.DiagnosticsOf(err)
	for _, s := range steps {
		findings = append(findings, s.Findings...)
	}
	if slices.ContainsFunc(findings, isUnknown) {
		return []Step{late(v, findings)}, nil
	}
	return steps, err
}

// written reads a list of which each step is written out.
func written(v dag.Value, scope Scope) ([]Step, error) {
	if e, _ := v.(dag.Expr); e.Lang == model.Expand {
		return nil, dag.Errorf(dag.Pos{}, unknownCode, "it is mapped over lists of steps").WithRemedy("Make the tasks in a loop.")
	}
	v, err := Literal(v, scope.Params)
	if err != nil {
		return nil, err
	}
	entries, ok := Items(v)
	if !ok {
		return nil, scope.notKnown("its steps are", v)
	}
	steps := make([]Step, len(entries))
	for i, entry := range entries {
		steps[i] = read(entry, i, scope)
	}
	return steps, nil
}

// A reader reads one step.
type reader struct {
	Step
	Scope
	properties dag.Dict
	offEMR     bool // whether it reads for another source
	fromScript bool // whether the job is the one command of a shell's script
}

func read(entry dag.Value, index int, scope Scope) Step {
	r := reader{Step: Step{Name: "step " + strconv.Itoa(index+1)}, Scope: scope}
	if err := r.step(entry); err != nil {
		r.Findings = dag.DiagnosticsOf(err)
	}
	for i := range r.Findings {
		r.Findings[i].Message = r.Name + ": " + r.Findings[i].Message
	}
	return r.Step
}

func (r *reader) step(entry dag.Value) error {
	fields, ok := entry.(dag.Dict)
	if !ok {
		return r.notKnown("it is", entry)
	}
	r.Job.Name = fields.Get("Name")
	if r.Job.Name != nil {
		r.Name += " (" + r.known(r.Job.Name).String() + ")"
	}
	if err := r.action(fields.Get("ActionOnFailure")); err != nil {
		return err
	}
	jarStep, ok := fields.Get("HadoopJarStep").(dag.Dict)
	if !ok {
		return r.notKnown("its HadoopJarStep is", fields.Get("HadoopJarStep"))
	}
	if err := errors.Join(onlyKeys(fields, "Name", "ActionOnFailure", "HadoopJarStep", "StepMonitoringConfiguration"),
		onlyKeys(jarStep, "Jar", "MainClass", "Args", "Properties")); err != nil {
		return dag.DiagnosticsOf(err)[0]
	}
	items, later := splitArgs(jarStep.Get("Args"))
	args := make([]text.Text, len(items))
	for i, item := range items {
		switch item.(type) {
		case dag.List, dag.Dict, dag.Null, dag.Bool:
			return invalid("argument %d is %v, and not text", i+1, item)
		}
		args[i] = text.Of(unfile(item))
	}
	if r.properties, ok = Pairs(jarStep.Get("Properties")); !ok {
		return r.notKnown("its Properties are", jarStep.Get("Properties"))
	}
	if jarStep.Get("Jar") == nil {
		return invalid("it has no Jar")
	}
	err := r.jar(jarStep.Get("Jar"), jarStep.Get("MainClass"), args)
	if later != nil {
		// Only an application's own arguments have no bearing on what the step is.
		endsInApplication := err == nil && r.Job.Spark != nil && !r.fromScript
		if unknown := r.notKnown("its Args are", firstList(later)); !endsInApplication || !isUnknown(unknown) {
			r.Findings = nil // they are of a command that is not whole
			return unknown
		}
		r.Job.Spark.ArgList = later
	}
	if err != nil {
		return err
	}
	if len(r.properties) > 0 && !r.Debugging {
		r.report(dag.Warningf(dag.Pos{}, "emr-step-option-dropped", "its Properties %v are not carried over", r.properties).
			WithRemedy("Pass them as arguments of the command."))
	}
	return nil
}

func (r *reader) action(v dag.Value) error {
	name := r.known(v)
	switch name.Known {
	case "":
	case "CONTINUE":
		r.Action = queue.Continue
	case "CANCEL_AND_WAIT":
		r.Action = queue.Cancel
	case "TERMINATE_CLUSTER", "TERMINATE_JOB_FLOW":
		r.Action = queue.Terminate
	default:
		if !name.Complete() {
			return r.notKnown("its ActionOnFailure is", v)
		}
		return invalid("its ActionOnFailure is %q, which is none of CONTINUE, CANCEL_AND_WAIT and TERMINATE_CLUSTER", name.Known)
	}
	return nil
}

// jar reads what a step runs. A few jars of EMR's own only start other programs.
func (r *reader) jar(jar, class dag.Value, args []text.Text) error {
	switch name := r.known(jar).Base(); {
	case name == "command-runner.jar":
		return r.command(args)
	case name == "script-runner.jar":
		return r.script(args)
	case strings.HasPrefix(name, "s3-dist-cp"), strings.HasPrefix(name, "s3distcp"), strings.HasPrefix(name, "emr-s3distcp"):
		return r.distCp(args)
	case strings.HasPrefix(r.known(class).Known, "org.apache.spark."):
		r.Job.Spark = &spark.Application{File: jar, Language: spark.JVM, Class: class, Args: values(args), Conf: r.takeProperties()}
	default:
		r.Job.Hadoop = &spark.Hadoop{Jar: jar, Class: class, Args: values(args), Properties: r.takeProperties()}
	}
	return nil
}

// takeProperties returns the step's Properties, and marks them as carried over.
func (r *reader) takeProperties() (properties dag.Dict) {
	properties, r.properties = r.properties, nil
	return properties
}

// known returns the text of v with the defaults of its parameters, for decisions.
func (r *reader) known(v dag.Value) text.Text {
	return r.Params.Text(v)
}

// resolved is known for a word.
func (r *reader) resolved(word text.Text) text.Text {
	if word.Complete() {
		return word
	}
	return r.known(word.Value())
}

func (r *reader) report(d dag.Diagnostic) { r.Findings = append(r.Findings, d) }

func values(words []text.Text) dag.List {
	if len(words) == 0 {
		return nil
	}
	list := make(dag.List, len(words))
	for i, word := range words {
		list[i] = word.Value()
	}
	return list
}
