package step

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file reads what is known only when the DAG loads or runs.

// unknownCode is that of the errors which only say that the run knows more.
const unknownCode = "emr-steps-unknown"

func isUnknown(d dag.Diagnostic) bool { return d.Code == unknownCode }

// late returns the one step that stands for a whole list, which its task reads by
// itself. The findings are those of the list, and one of them says what is unknown.
func late(list dag.Value, findings dag.Diagnostics) Step {
	steps := &spark.Steps{}
	if e, _ := list.(dag.Expr); e.Lang == model.Expand {
		list = withMapIndexes(e.Holes[0])
		steps.Mapped = true
	}
	steps.List = dag.Replace(list, func(v dag.Value) dag.Value {
		if e, _ := v.(dag.Expr); e.Lang == model.TemplateFile {
			return unfile(v)
		}
		return nil
	})
	cause := findings[slices.IndexFunc(findings, isUnknown)]
	warning := dag.Warningf(dag.Pos{}, "emr-steps-at-run-time",
		"%s; so one task reads and runs all its steps, and whatever waits for one of them, or ends their cluster, waits for all", cause.Message).
		WithRemedy("Check in a first run that each step can run, and read the warnings in that task's log. Or have a task for each step. %s", cause.Remedy)
	findings = append(slices.DeleteFunc(findings, isUnknown), warning)
	if steps.Mapped && usesMapIndex(steps.List) {
		findings = append(findings, dag.Errorf(dag.Pos{}, unknownCode, "its steps use map_index, and one task now runs all their lists").
			WithRemedy("Write the number into each list, or make the tasks in a loop."))
	}
	return Step{Name: "its steps", Job: spark.Job{Name: dag.String("steps"), Steps: steps}, Findings: findings}
}

var (
	ownMapIndex = regexp.MustCompile(`(^|[^\w.])(?:ti|task_instance)\.map_index\b`)
	anyMapIndex = regexp.MustCompile(`\bmap_index\b`)
)

// withMapIndexes gives each list that is written out its number, where its Jinja asks for it.
func withMapIndexes(lists dag.Value) dag.Value {
	written, isList := lists.(dag.List)
	if !isList {
		return lists
	}
	numbered := make(dag.List, len(written))
	for i, list := range written {
		numbered[i] = dag.Replace(list, func(v dag.Value) dag.Value {
			e, _ := v.(dag.Expr)
			if e.Lang != model.Jinja && e.Lang != model.JinjaTemplate {
				return nil
			}
			e.Text = slices.Clone(e.Text)
			for at, code := range e.Text {
				e.Text[at] = ownMapIndex.ReplaceAllString(code, "${1}("+strconv.Itoa(i)+")")
			}
			return e
		})
	}
	return numbered
}

// usesMapIndex reports whether a template within v may ask for its task's map_index.
func usesMapIndex(v dag.Value) bool {
	for inner := range dag.Walk(v) {
		switch inner := inner.(type) {
		case dag.String: // within Python's expressions, it is the source of a template
			if templating.HasTags(string(inner)) && anyMapIndex.MatchString(string(inner)) {
				return true
			}
		case dag.Expr:
			if inner.Lang != model.Python && slices.ContainsFunc(inner.Text, anyMapIndex.MatchString) {
				return true
			}
		}
	}
	return false
}

// splitArgs returns the arguments of a step that are written out, up to the first
// list that is not, and then all the rest as a [spark.Application.ArgList].
func splitArgs(args dag.Value) (written dag.List, rest dag.Value) {
	items, isList := Items(args)
	if !isList {
		items, isList = terms(args)
		if !isList {
			return nil, args
		}
	}
	at := slices.IndexFunc(items, func(item dag.Value) bool { return runner.Spliced(item) != nil })
	switch at {
	case -1:
		return items, nil
	case len(items) - 1:
		return items[:at], runner.Spliced(items[at])
	}
	return items[:at], dag.List(items[at:])
}

// terms returns the items of a list that Python makes by adding lists, with a
// [runner.Splice] for each of those that is not written out. It reports false if an
// item may hold Jinja.
func terms(list dag.Value) (_ dag.List, isPlain bool) {
	// Within Python's expressions, a text is the source of a template.
	mayBeTemplate := func(item dag.Value) bool {
		word, isText := item.(dag.String)
		return !isText || strings.Contains(string(word), "{")
	}
	if items, isList := list.(dag.List); isList {
		return items, !slices.ContainsFunc(items, mayBeTemplate)
	}
	sum, _ := list.(dag.Expr)
	if sum.Lang != model.Python || !slices.Equal(sum.Text, []string{"", " + ", ""}) {
		return dag.List{runner.Splice(list)}, true
	}
	left, leftIsPlain := terms(sum.Holes[0])
	right, rightIsPlain := terms(sum.Holes[1])
	return slices.Concat(left, right), leftIsPlain && rightIsPlain
}

// firstList returns the list with which the rest of [splitArgs] starts.
func firstList(rest dag.Value) dag.Value {
	if items, several := rest.(dag.List); several && len(items) > 0 && runner.Spliced(items[0]) != nil {
		return runner.Spliced(items[0])
	}
	return rest
}
