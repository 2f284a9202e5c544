package source

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// This file tells what of a task does not reach the target.

// Lost warns of settings that may change how the task's work runs, and are not carried over.
func (t *Task) Lost(settings ...string) {
	if len(settings) > 0 {
		t.Report(dag.Warningf(t.Pos, "source-not-carried", "these settings of task %q are not carried over from %s: %s", t.ID, t.Platform.Title, strings.Join(settings, ", ")).
			WithRemedy("If the %s needs one, set up the same on the new platform, as under spark_conf or defaults in the configuration.", t.Platform.Work))
	}
}

// Dropped notes settings that mean nothing off the task's platform.
func (t *Task) Dropped(settings ...string) {
	if len(settings) > 0 {
		t.Report(dag.Notef(t.Pos, "source-dropped", "these settings of task %q only concern %s, and are left out: %s", t.ID, t.Platform.Title, strings.Join(settings, ", ")))
	}
}

// Unsupported refuses the task for something that other platforms lack.
func (t *Task) Unsupported(remedy, format string, args ...any) {
	t.Refuse(t.About(dag.Errorf(t.Pos, "source-unsupported", format, args...)).WithRemedy("%s", remedy))
}

// Given returns those of the arguments that the task sets to more than None, False or nothing.
func (t *Task) Given(arguments ...string) []string {
	return slices.DeleteFunc(slices.Clone(arguments), func(name string) bool { return !isGiven(t.Argument(name)) })
}

func isGiven(v dag.Value) bool {
	switch v := v.(type) {
	case dag.String:
		return v != ""
	case dag.Bool:
		return bool(v)
	case dag.List:
		return len(v) > 0
	case dag.Dict:
		return len(v) > 0
	}
	return !isNone(v)
}

func isNone(v dag.Value) bool { return v == nil || dag.Equal(v, dag.Null{}) }

// checkArguments warns of the operator's own arguments for which its Read does not account.
func (t *Task) checkArguments() {
	o := t.operator
	if o.Reads == nil || t.Refused() {
		return
	}
	var lost, dropped []string
	for _, e := range t.Attrs {
		switch {
		case !t.takes(e.Key), e.Key == o.ID, e.Key == o.Name, slices.Contains(o.Reads, e.Key):
		case slices.Contains(o.Drops, e.Key):
			dropped = append(dropped, e.Key)
		default:
			lost = append(lost, e.Key)
		}
	}
	t.Lost(t.Given(lost...)...)
	t.Dropped(t.Given(dropped...)...)
}
