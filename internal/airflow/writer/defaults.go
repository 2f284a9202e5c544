package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
)

// hint returns the default_args that the graph suggests.
func (p *plan) hint() dag.Dict {
	hint, _ := p.graph.Header().Attrs.Get("default_args").(dag.Dict)
	return hint
}

// planDefaults chooses the DAG's default_args. The tasks already hold their
// effective arguments, so a default stays only if it changes none of them.
func (w *writer) planDefaults(p *plan) {
	candidates := p.hint()
	if candidates == nil && w.origin == nil {
		candidates = p.commonArguments()
	}
	for _, e := range candidates {
		if slices.Contains([]string{"trigger_rule", "params", "provide_context"}, e.Key) || migrate.Argument(catalog.BaseOperator, e.Key, w.major) != e.Key || holdsLate(e.Value) {
			continue
		}
		if p.adopt(e) {
			p.defaults = append(p.defaults, e)
			w.noteCallable(e)
		}
	}
}

func holdsLate(v dag.Value) bool {
	for v := range dag.Walk(v) {
		if isRunTime(v) {
			return true
		}
	}
	return false
}

// commonArguments returns the general arguments that all of several tasks share.
func (p *plan) commonArguments() (common dag.Dict) {
	if len(p.tasks) < 3 {
		return nil
	}
	base, _ := catalog.Lookup(catalog.BaseOperator)
	for _, e := range p.tasks[0].Attrs {
		arg, _ := base.Arg(e.Key)
		if arg.FromDefaults && !slices.ContainsFunc(p.tasks, func(t task) bool { return !dag.Equal(t.Attrs.Get(e.Key), e.Value) }) {
			common = append(common, e)
		}
	}
	return common
}

// adopt reports whether e should be a default. If so, it shields the tasks that
// must not inherit it.
func (p *plan) adopt(e dag.Entry) bool {
	var (
		lacking, indifferent []*task
		users                int
	)
	for i := range p.tasks {
		t := &p.tasks[i]
		switch v := t.Attrs.Get(e.Key); {
		case v == nil && t.operator.takesDefault(e.Key) && t.operator.name == emptyOperator && onlyAffectsWork(e.Key):
			indifferent = append(indifferent, t)
		case v == nil && t.operator.takesDefault(e.Key):
			lacking = append(lacking, t)
		case v != nil || !t.operator.known:
			users++
		}
	}
	var instead dag.Value
	switch {
	case e.Key == "start_date" || e.Key == "end_date": // Airflow needs them for every task, and the DAG's time zone
		instead = e.Value
	case users == 0:
		// An entry that no operator ever took is the user's own data.
		return lacking == nil && indifferent == nil && !p.wasArgument(e.Key)
	case len(lacking) > users:
		return false
	default:
		instead = unset(e.Key)
		if instead == nil && lacking != nil {
			return false
		}
	}
	for _, t := range lacking {
		t.Attrs = t.Attrs.With(e.Key, instead)
	}
	for _, t := range indifferent {
		t.Attrs = t.Attrs.With(e.Key, e.Value)
	}
	return true
}

// onlyAffectsWork reports whether an argument means nothing to a task that does
// no work, and so cannot fail.
func onlyAffectsWork(name string) bool {
	switch name {
	case "owner", "email", "email_on_failure", "email_on_retry", "retries", "retry_delay", "retry_exponential_backoff",
		"max_retry_delay", "retry_policy", "execution_timeout", "on_failure_callback", "on_retry_callback",
		"queue", "pool", "pool_slots", "priority_weight", "weight_rule", "executor", "executor_config", "resources", "run_as_user", "do_xcom_push":
		return true
	}
	return false
}

// wasArgument reports whether a task of the source took the argument.
func (p *plan) wasArgument(name string) bool {
	if p.original != nil {
		for _, n := range p.original.Nodes() {
			if n.Attrs.Get(name) != nil {
				return true
			}
		}
	}
	return false
}

// unset returns the value that means the same as leaving an argument out, or
// nil if that depends on Airflow's configuration.
func unset(name string) dag.Value {
	switch name {
	case "depends_on_past", "wait_for_downstream", "multiple_outputs", "deferrable":
		return dag.Bool(false)
	case "do_xcom_push":
		return dag.Bool(true)
	case "email", "sla", "outlets", "inlets", "pre_execute", "post_execute", "doc", "doc_md", "doc_json", "doc_yaml", "doc_rst":
		return dag.Null{}
	}
	if strings.HasSuffix(name, "_callback") {
		return dag.Null{}
	}
	return nil
}

// inherits reports whether t gets an argument from default_args, so need not be given it.
func (p *plan) inherits(t *task, arg dag.Entry) bool {
	if !dag.Equal(p.defaults.Get(arg.Key), arg.Value) || !t.operator.takesDefault(arg.Key) {
		return false
	}
	// default_args is written without escapes, which only some tasks would want.
	if slices.Contains(t.operator.Fields, arg.Key) {
		for v := range dag.Walk(arg.Value) {
			if known, ok := v.(dag.String); ok && (nextEscape(string(known), true) >= 0 || mayNameFile(known, place{extensions: t.operator.Extensions})) {
				return false
			}
		}
	}
	return true
}
