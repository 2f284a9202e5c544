package spark

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// keepFinalNewlines shields the ends of a job's arguments and settings from Jinja. The
// writer does so only in a graph that no file has given. A query needs no such care.
func (j Job) keepFinalNewlines() {
	list := func(l dag.List) dag.List { return text.KeepFinalNewlines(l).(dag.List) }
	dict := func(d dag.Dict) dag.Dict { return text.KeepFinalNewlines(d).(dag.Dict) }
	switch {
	case j.Spark != nil:
		j.Spark.Args = list(j.Spark.Args)
		j.Spark.Conf = dict(j.Spark.Conf)
		j.Spark.Env = dict(j.Spark.Env)
	case j.Hadoop != nil:
		j.Hadoop.Args = list(j.Hadoop.Args)
		j.Hadoop.Properties = dict(j.Hadoop.Properties)
	case j.Hive != nil:
		j.Hive.Variables = dict(j.Hive.Variables)
		j.Hive.Properties = dict(j.Hive.Properties)
	case j.Shell != nil:
		j.Shell.Args = list(j.Shell.Args)
	case j.Steps != nil:
		j.Steps.List = text.KeepFinalNewlines(j.Steps.List)
	}
}
