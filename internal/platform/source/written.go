package source

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
)

// This file reads what a task may have because a conversion wrote it.

// Omit keeps a setting that every operator has, such as pre_execute, from the task's job.
func (t *Task) Omit(setting string) {
	t.Attrs = t.Attrs.Without(setting)
	t.omitted = append(t.omitted, setting)
}

// omitTargetHooks takes off a pre_execute that only makes the old operator do its work.
func (t *Task) omitTargetHooks() {
	names := hookNames(model.Argument(t.Node, "pre_execute"))
	isUsers := func(name string) bool {
		return !slices.Contains([]string{"splice_arguments", "use_cluster", "run_anew", "outlast_faults"}, name)
	}
	if len(names) > 0 && !slices.ContainsFunc(names, isUsers) {
		t.Omit("pre_execute")
		t.Dropped("the pre_execute that dagmorph wrote (" + strings.Join(names, ", ") + ")")
	}
}

var chainOfHooks = regexp.MustCompile(`^lambda context: \[hook\(context\) for hook in \[([\w\s,]*)\]\]$`)

// hookNames returns the functions of the DAG file that a hook is, or calls in turn.
func hookNames(hook dag.Value) []string {
	switch hook := hook.(type) {
	case dag.Symbol:
		return []string{hook.String()}
	case dag.Expr:
		var code strings.Builder
		for i, piece := range hook.Text {
			code.WriteString(piece)
			if i < len(hook.Holes) {
				code.WriteString(hook.Holes[i].String())
			}
		}
		if match := chainOfHooks.FindStringSubmatch(code.String()); match != nil {
			return strings.FieldsFunc(match[1], func(c rune) bool { return c == ',' || unicode.IsSpace(c) })
		}
	}
	return nil
}

// Arguments reads the list of an application's arguments, which the task has under a
// name: those that are written out, and then a [spark.Application.ArgList] if there is one.
// It refuses the task if v is no such list.
func (r *Reading) Arguments(t *Task, name string, v dag.Value) (written dag.List, late dag.Value) {
	const remedy = "Write a list with one text for each argument."
	items, isWritten := model.Items(v)
	if !isWritten {
		switch v.(type) {
		case nil, dag.Null:
			return nil, nil
		case dag.String, dag.Concat:
			if native, known := model.RendersNatively(r.Header(), t.Node); known && !native {
				t.Unsupported(remedy, "its %s are text, and become a list only with render_template_as_native_obj", name)
			}
		case dag.Dict, dag.Int, dag.Float, dag.Bool:
			t.Unsupported(remedy, "its %s are no list", name)
		}
		return nil, v
	}
	for i, item := range items {
		if list := runner.Spliced(item); list != nil && i == len(items)-1 {
			return written, list
		}
		switch item.(type) {
		case dag.List, dag.Dict, dag.Null, dag.Bool:
			t.Unsupported(remedy, "item %d of its %s is no text", i+1, name)
		}
		written = append(written, text.Of(item).Value())
	}
	return written, nil
}
