package templates

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/key"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/transform"
)

const dagSample = `
## The DAGs that are written.
# dag:
#   ## The new id of every DAG, in which ${id} stands for the old one.
#   id: ${id}_new
#   ## The new ids of particular DAGs. These come before "id".
#   ids:
#     sales: sales_v2
#   ## Arguments of DAG(...), in place of the source's.
#   settings:
#     schedule: "@daily"
#     start_date: 2025-01-01
#     dagrun_timeout: 2h
#     tags: [migrated]
#     ## For every task that does not set its own.
#     default_args:
#       retries: 2
#       retry_delay: 5m
`

// A dagConfig is the "dag" section of a configuration.
type dagConfig struct {
	ID       dagID            `yaml:"id"`
	IDs      map[string]dagID `yaml:"ids"`
	Settings dagSettings      `yaml:"settings"`
}

// apply returns t with the configured changes after its own.
func (c dagConfig) apply(t transform.Template) transform.Template {
	if len(c.Settings.defaults) > 0 {
		t = t.Then(transform.Template{Name: "default_args", Resolvers: []transform.Resolver{defaulter(c.Settings.defaults)}})
	}
	own := t.Header
	t.Header = func(h dag.Header) dag.Header {
		id := cmp.Or(c.IDs[h.Name], c.ID, oldID)
		if own != nil {
			h = own(h)
		}
		h.Name = strings.ReplaceAll(string(id), oldID, h.Name)
		for _, e := range c.Settings.own {
			h.Attrs = h.Attrs.With(e.Key, e.Value)
		}
		for _, e := range c.Settings.defaults {
			defaults, _ := h.Attrs.Get("default_args").(dag.Dict)
			h.Attrs = h.Attrs.With("default_args", defaults.With(e.Key, e.Value))
		}
		return h
	}
	return t
}

// A defaulter gives new default_args to the tasks that had no value or the old default.
type defaulter dag.Dict

func (d defaulter) Resolve(dag.Node) (transform.Transformer, bool) {
	return transform.Transformer{Name: "default_args", Run: func(rw *transform.Rewriter, n dag.Node) error {
		old, _ := rw.Source().Header().Attrs.Get("default_args").(dag.Dict)
		for _, e := range d {
			if own := n.Attrs.Get(e.Key); own == nil || dag.Equal(own, old.Get(e.Key)) {
				n.Attrs = n.Attrs.With(e.Key, e.Value)
			}
		}
		rw.Add(n)
		return nil
	}}, true
}

// A dagID is a DAG's new id, in which oldID stands for the old one.
type dagID string

const oldID = "${id}"

func (id *dagID) UnmarshalText(text []byte) error {
	*id = dagID(text)
	if len(text) > 0 && !key.DAG.Accepts(strings.ReplaceAll(string(text), oldID, "x")) {
		return dag.Errorf(dag.Pos{}, "invalid-value", "Airflow does not accept %.80q as a DAG id", text).
			WithRemedy("Use %s, and %s for the old id.", key.DAG.Rule(), oldID)
	}
	return nil
}

// dagSettings holds arguments of DAG(...), with default_args apart.
type dagSettings struct{ own, defaults dag.Dict }

func (s *dagSettings) UnmarshalNode(n yamlfile.Node) (err error) {
	s.own, err = settingsOf(n, []string{
		"auto_register", "catchup", "dag_display_name", "dagrun_timeout", "default_args", "description", "doc_md",
		"end_date", "is_paused_upon_creation", "max_active_runs", "max_active_tasks", "max_consecutive_failed_dag_runs",
		"owner_links", "schedule", "start_date", "tags", "template_searchpath",
	})
	s.own = s.own.Without("default_args")
	var inDefaults error
	s.defaults, inDefaults = settingsOf(n.Get("default_args"), slices.DeleteFunc(slices.Sorted(maps.Keys(airflow.Settings())), needsCode))
	return errors.Join(err, inDefaults)
}

// needsCode reports whether YAML cannot express a task's setting.
func needsCode(key string) bool {
	return strings.HasSuffix(key, "_callback") || strings.HasSuffix(key, "_execute") ||
		slices.Contains([]string{"inlets", "outlets", "params", "retry_policy"}, key)
}

func settingsOf(n yamlfile.Node, known []string) (settings dag.Dict, _ error) {
	if n.Kind > yamlfile.Null && n.Kind != yamlfile.Mapping {
		return nil, n.Mismatch("a mapping")
	}
	var problems dag.Diagnostics
	for _, e := range n.Entries() {
		if !slices.Contains(known, e.Key) {
			problems = append(problems, e.Unknown(known))
			continue
		}
		value, err := settingValue(e.Key, e.Value)
		settings = settings.With(e.Key, value)
		problems = append(problems, dag.DiagnosticsOf(err)...)
	}
	return settings, problems.Err()
}

// settingValue returns the Python value that Airflow wants for a setting.
func settingValue(key string, n yamlfile.Node) (dag.Value, error) {
	if n.Kind == yamlfile.Null {
		return dag.Null{}, nil
	}
	switch key {
	case "start_date", "end_date":
		return dateValue(n)
	case "dagrun_timeout", "execution_timeout", "retry_delay", "max_retry_delay", "sla":
		return durationValue(n)
	case "auto_register", "catchup", "is_paused_upon_creation", "depends_on_past", "wait_for_downstream",
		"email_on_failure", "email_on_retry":
		var b bool
		err := n.Decode(&b)
		return dag.Bool(b), err
	case "max_active_runs", "max_active_tasks", "max_consecutive_failed_dag_runs", "retries", "pool_slots", "priority_weight":
		var i int
		err := n.Decode(&i)
		return dag.Int(i), err
	case "tags":
		var (
			tags []string
			list dag.List
		)
		err := n.Decode(&tags)
		for _, tag := range tags {
			list = append(list, dag.String(tag))
		}
		return list, err
	case "schedule":
		if strings.EqualFold(n.Text(), "none") {
			return dag.Null{}, nil
		}
		if text := n.Text(); strings.HasPrefix(text, "@") || len(strings.Fields(text)) >= 5 {
			return dag.String(text), nil
		}
		if interval, err := durationValue(n); err == nil {
			return interval, nil
		}
		return nil, n.Mismatch(`a cron line, a preset such as "@daily", a duration such as 6h, or null`)
	}
	return n.Value(), nil
}

func dateValue(n yamlfile.Node) (dag.Value, error) {
	for _, layout := range []string{"2006-1-2", "2006/1/2", "2006-1-2 15:04", "2006-1-2 15:04:05", "2006-1-2T15:04:05", time.RFC3339} {
		t, err := time.Parse(layout, n.Text())
		if err != nil {
			continue
		}
		t = t.UTC()
		call := dag.Call{Func: dag.Symbol{Module: "datetime", Name: "datetime"}}
		for _, part := range []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second()} {
			call.Args = append(call.Args, dag.Int(part))
		}
		for call.Args[len(call.Args)-1] == dag.Int(0) {
			call.Args = call.Args[:len(call.Args)-1]
		}
		if layout == time.RFC3339 {
			call.Kwargs = dag.Dict{{Key: "tzinfo", Value: dag.Symbol{Module: "datetime", Name: "timezone.utc"}}}
		}
		return call, nil
	}
	return nil, n.Mismatch("a date such as 2025-01-31")
}

func durationValue(n yamlfile.Node) (dag.Value, error) {
	d, err := time.ParseDuration(n.Text())
	if err != nil || d < 0 || d%time.Second != 0 {
		return nil, n.Mismatch("a duration such as 90s, 5m or 2h")
	}
	amount := dag.Entry{Key: "seconds", Value: dag.Int(d / time.Second)}
	if d%time.Hour == 0 {
		amount = dag.Entry{Key: "hours", Value: dag.Int(d / time.Hour)}
	} else if d%time.Minute == 0 {
		amount = dag.Entry{Key: "minutes", Value: dag.Int(d / time.Minute)}
	}
	return dag.Call{Func: dag.Symbol{Module: "datetime", Name: "timedelta"}, Kwargs: dag.Dict{amount}}, nil
}
