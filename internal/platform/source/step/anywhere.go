package step

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file lends the parsers of steps to the sources that are not EMR.

// Submit reads the words that follow spark-submit, or run-example. Its findings have no
// position, and there is no application if one is an error.
func Submit(words []text.Text, example bool, scope Scope) (*spark.Application, dag.Diagnostics) {
	r := reader{Scope: scope, offEMR: true}
	err := r.submit(words, example)
	if err == nil {
		return r.Job.Spark, r.Findings
	}
	d := dag.DiagnosticsOf(err)[0]
	switch d.Code {
	case invalidCode:
		d.Remedy = "Correct the task: it cannot run where it is either."
	case unknownCode:
		d.Remedy = "Write that out in the DAG file. If it comes from a Variable or the environment, give it with --var NAME=VALUE."
	}
	d.Code = "source-unsupported"
	return nil, dag.Diagnostics{d}
}

// Words returns those of a script that is one command, in which the shell does nothing
// but remove quotes and find the program. The variables that it sets come first, as NAME=VALUE.
// The findings are warnings of the unknown parts that the shell would split at blanks.
func Words(script text.Text, scope Scope) (words []text.Text, findings dag.Diagnostics, isPlain bool) {
	r := reader{Scope: scope, offEMR: true}
	c, isPlain := r.plainCommand(script)
	if !isPlain {
		return nil, nil, false
	}
	r.reportSplitting(c)
	return c.words, r.Findings, true
}
