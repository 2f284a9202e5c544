package jobrun

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/source/step"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file reads what a job run runs.

// SparkSubmit is the [Driver] of a Spark application.
func SparkSubmit(run *Run, v dag.Value) (spark.Job, error) {
	fields, err := run.fields(v, "entryPoint", "entryPointArguments", "sparkSubmitParameters")
	if err != nil {
		return spark.Job{}, err
	}
	options, err := run.split("sparkSubmitParameters", fields.Get("sparkSubmitParameters"))
	if err != nil {
		return spark.Job{}, err
	}
	properties := run.clientProperties("spark.hadoop.")
	defaults, _ := run.Properties.Get(sparkDefaults).(dag.Dict)
	for _, e := range defaults {
		properties = properties.With(e.Key, e.Value)
	}
	job, err := run.command("spark-submit", append(options, text.Of(fields.Get("entryPoint"))), properties)
	if err != nil {
		return spark.Job{}, err
	}
	app := job.Spark
	if len(app.Args) > 0 { // a word before the entry point has been taken for it
		if !run.Params.Text(app.File).Complete() {
			return spark.Job{}, run.scope.NotKnown("an option in its sparkSubmitParameters is", app.File)
		}
		return spark.Job{}, unclear("its sparkSubmitParameters hold %s, which is no option", text.Show(app.File)).
			WithRemedy("Put a value that has blanks within quotes, and the application's arguments in entryPointArguments.")
	}
	app.File = onImage(app.File)
	for _, files := range []dag.List{app.Jars, app.PyFiles, app.Files, app.Archives} {
		for i, file := range files {
			files[i] = onImage(file)
		}
	}
	app.Conf = Portable(&run.Settings, app.Conf)
	app.Env = run.Env
	return job, run.arguments(app, fields.Get("entryPointArguments"))
}

// arguments gives an application those of its entry point.
func (run *Run) arguments(app *spark.Application, v dag.Value) error {
	items, isWritten := step.Items(v)
	if !isWritten {
		switch v.(type) {
		case dag.String, dag.Concat:
			if !run.native {
				return invalid("its entryPointArguments are text, and become a list only with render_template_as_native_obj")
			}
		case dag.Dict, dag.Int, dag.Float, dag.Bool:
			return invalid("its entryPointArguments are %v, and no list", v)
		}
		app.ArgList = v
	}
	for i, item := range items {
		switch item.(type) {
		case dag.List, dag.Dict, dag.Null, dag.Bool:
			return invalid("argument %d is %v, and not text", i+1, item)
		}
		app.Args = append(app.Args, text.Of(item).Value())
	}
	return nil
}

// Hive is the [Driver] of a Hive script.
func Hive(run *Run, v dag.Value) (spark.Job, error) {
	fields, err := run.fields(v, "query", "parameters", "initQueryFile")
	if err != nil {
		return spark.Job{}, err
	}
	if fields.Get("initQueryFile") != nil {
		return spark.Job{}, Unsupported("its job_driver has initQueryFile")
	}
	options, err := run.split("parameters", fields.Get("parameters"))
	if err != nil {
		return spark.Job{}, err
	}
	job, err := run.command("hive", append(options, text.Text{Known: "-f"}, text.Of(fields.Get("query"))), run.clientProperties(""))
	if err != nil {
		return spark.Job{}, err
	}
	job.Hive.Properties = run.Portable("its parameters", nil, job.Hive.Properties)
	return job, nil
}

// fields returns those of a driver, which must have the first of the keys.
func (run *Run) fields(v dag.Value, keys ...string) (dag.Dict, error) {
	fields, isDict := v.(dag.Dict)
	if !isDict {
		return nil, run.scope.NotKnown("its job_driver is", v)
	}
	for _, e := range fields {
		if !slices.Contains(keys, e.Key) {
			return nil, invalid("its job_driver has the key %q, where EMR takes only %s", e.Key, strings.Join(keys, ", "))
		}
		if dag.Equal(e.Value, dag.Null{}) {
			return nil, invalid("its %s is None", e.Key)
		}
	}
	if fields.Get(keys[0]) == nil {
		return nil, invalid("its job_driver has no %s", keys[0])
	}
	return fields, nil
}

func (run *Run) command(program string, args []text.Text, properties dag.Dict) (spark.Job, error) {
	job, findings := step.Command(slices.Insert(args, 0, text.Text{Known: program}), properties, run.scope)
	if findings.Has(dag.Error) {
		return job, findings
	}
	for _, d := range findings {
		run.task.Report(run.task.About(d))
	}
	return job, nil
}

// onImage returns a file that lies in the job's image as a plain path.
func onImage(file dag.Value) dag.Value {
	const scheme = "local://"
	if name := text.Of(file); strings.HasPrefix(name.Known, scheme+"/") {
		return name.From(len(scheme)).Value()
	}
	return file
}
