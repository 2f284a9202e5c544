package spark

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/store"
)

// deferArgs returns the neutral task of n. Where an argument of its application
// holds a parameter that is a whole URL, and the new place is a template that no
// default can hold, the run maps the parameter's value.
func (r relocation) deferArgs(n dag.Node, task Task) dag.Value {
	job, isJob := task.(Job)
	if !isJob || job.Spark == nil || !slices.Contains(r.moving, store.S3) || len(r.rules) > 0 || len(r.old.Task)+len(r.old.DAG) == 0 {
		return n.Attrs.Get(taskAttr)
	}
	args := slices.Clone(job.Spark.Args)
	isDeferred := false
	for i, arg := range args {
		parts, isText := arg.(dag.Concat)
		if !isText {
			parts = dag.Concat{arg}
		}
		for at, part := range parts {
			if name, ok := text.Param(part); ok && r.isStuckURL(name) && startsWord(parts[:at]) {
				parts = slices.Clone(parts)
				parts[at] = r.mappedByRun(name)
				args[i] = dag.Join(parts...)
				isDeferred = true
			}
		}
	}
	if !isDeferred {
		return n.Attrs.Get(taskAttr)
	}
	job.Spark = new(*job.Spark)
	job.Spark.Args = args
	return job.Node(n.ID).Attrs.Get(taskAttr)
}

// isStuckURL reports whether a parameter's default is one URL on S3, with a whole
// bucket, that cannot be mapped in place.
func (r relocation) isStuckURL(name string) bool {
	declared := r.old.Declared(name)
	url, _ := text.Default(declared).(dag.String)
	in, _ := store.Of(string(url))
	return in == store.S3 && countURLs(url) == 1 && strings.Count(string(url), "/") > 2 && dag.Equal(r.mapParam(declared), declared)
}

// startsWord reports whether a location may start after the given parts.
func startsWord(before dag.Concat) bool {
	if len(before) == 0 {
		return true
	}
	last, _ := before[len(before)-1].(dag.String)
	return last != "" && strings.Contains(delimiters, string(last[len(last)-1:]))
}

// mappedByRun returns Jinja that gives a parameter's value at its default place
// if it is on S3, and otherwise as it is.
func (r relocation) mappedByRun(name string) dag.Value {
	expr := func(form string, holes ...dag.Value) dag.Expr {
		return dag.Expr{Lang: model.Jinja, Text: strings.Split(form, "$"), Holes: holes}
	}
	key := dag.String(name)
	bucket := expr("params[$].split('/')[2]", key)
	path := expr("params[$].partition('://')[2].partition('/')[1:] | join", key)
	return expr("$ if (params[$] | string).partition('://')[0] in ['s3', 's3a', 's3n'] else params[$]", dag.Join(r.bucket(bucket), path), key, key)
}
