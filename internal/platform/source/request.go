package source

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Fields is a dict within a request to a platform's API. Reading a field takes it, so
// that [Fields.Close] can tell of all that nobody has read.
type Fields struct {
	*request
	path string // with a final dot, unless it is empty
	rest dag.Dict
}

// A request is what the dicts of one argument share.
type request struct {
	task *Task
	// describes says that a part which is not written out is only lost. Otherwise it
	// may say what runs, and the task is refused.
	describes     bool
	dicts         []*Fields
	lost, dropped []string
}

// Request returns the fields of an argument that says what the task runs.
func (t *Task) Request(argument string, v dag.Value) *Fields {
	return (&request{task: t}).open("", argument, t.loaded(v))
}

// Description returns the fields of an argument that describes a cluster.
func (t *Task) Description(argument string, v dag.Value) *Fields {
	return (&request{task: t, describes: true}).open("", argument, v)
}

func (r *request) open(path, name string, v dag.Value) *Fields {
	dict, isDict := v.(dag.Dict)
	if !isDict && v != nil {
		r.unknown(name, v)
	}
	f := &Fields{request: r, path: path, rest: dict}
	r.dicts = append(r.dicts, f)
	return f
}

func (r *request) unknown(name string, v dag.Value) {
	switch v.(type) {
	case dag.String, dag.Int, dag.Float, dag.Bool, dag.List, dag.Dict:
		r.task.Unsupported("Correct it.", "its %s has the wrong type", name)
	default:
		if r.describes {
			r.lost = append(r.lost, name+" (known only later)")
			return
		}
		r.task.Unsupported("Write it out in the DAG file or in a file beside it; single values may hold Jinja. If it comes from a Variable, give that with --var.",
			"its %s is known only when the DAG loads or runs, from %s", name, text.Show(v))
	}
}

// Has reports whether a field is set and not yet taken.
func (f *Fields) Has(key string) bool { return !isNone(f.rest.Get(key)) }

// Keys returns those of the fields that are set and not yet taken.
func (f *Fields) Keys() (keys []string) {
	for _, e := range f.rest {
		if !isNone(e.Value) {
			keys = append(keys, e.Key)
		}
	}
	return keys
}

// Kind returns the key of the one field with an ending such as "_job", which says what runs, or "".
func (f *Fields) Kind(ending string) string {
	kinds := slices.DeleteFunc(f.Keys(), func(key string) bool { return !strings.HasSuffix(key, ending) })
	if len(kinds) > 1 {
		f.task.Unsupported("Remove all but one.", "it has both %s and %s", kinds[0], kinds[1])
	}
	return append(kinds, "")[0]
}

// Take returns a field, or nil if it is missing or None.
func (f *Fields) Take(key string) dag.Value {
	v := f.rest.Get(key)
	f.rest = f.rest.Without(key)
	if isNone(v) {
		return nil
	}
	return v
}

// Text returns a field as it is in a run that overrides no parameter.
func (f *Fields) Text(key string) string {
	return text.Of(f.task.Usual(f.Take(key))).Known
}

// Dict returns the fields of a field.
func (f *Fields) Dict(key string) *Fields { return f.open(f.path+key+".", f.path+key, f.Take(key)) }

// Entries returns a field that is a dict with keys of the user's choice.
func (f *Fields) Entries(key string) dag.Dict { return f.Dict(key).Rest() }

// Rest takes all fields that are left.
func (f *Fields) Rest() dag.Dict {
	rest := slices.DeleteFunc(slices.Clone(f.rest), func(e dag.Entry) bool { return isNone(e.Value) })
	f.rest = nil
	return rest
}

// List returns a field that is a list.
func (f *Fields) List(key string) dag.List {
	v := f.Take(key)
	items, isWritten := model.Items(v)
	if !isWritten && v != nil {
		f.unknown(f.path+key, v)
	}
	return items
}

// Arguments returns a field as in [Reading.Arguments].
func (f *Fields) Arguments(key string) (written dag.List, late dag.Value) {
	return f.task.reading.Arguments(f.task, f.path+key, f.Take(key))
}

// Dicts returns the fields of each item of a field.
func (f *Fields) Dicts(key string) (items []*Fields) {
	for _, item := range f.List(key) {
		items = append(items, f.open(f.path+key+".", "item of "+f.path+key, item))
	}
	return items
}

// Drop takes fields that mean nothing off the platform.
func (f *Fields) Drop(keys ...string) {
	for _, key := range keys {
		if isGiven(f.Take(key)) {
			f.dropped = withItem(f.dropped, f.path+key)
		}
	}
}

// DropRest drops all fields that are left.
func (f *Fields) DropRest() { f.Drop(f.Keys()...) }

// KeepRest, with [Options.KeepsOwn], takes the fields that are left here and below, and adds
// them to the properties of the cluster that they describe, each under its path.
func (f *Fields) KeepRest(c *spark.Cluster) {
	if !f.task.KeepsOwn() {
		return
	}
	for _, dict := range f.dicts {
		if !strings.HasPrefix(dict.path, f.path) {
			continue
		}
		for _, e := range dict.Rest() {
			if isGiven(e.Value) {
				c.Properties = c.Properties.With(strings.TrimPrefix(dict.path, f.path)+e.Key, e.Value)
			}
		}
	}
}

// Lose records a loss that is no whole field.
func (f *Fields) Lose(what string) { f.lost = withItem(f.lost, what) }

func withItem(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Close reports what has been dropped of the whole request, and all that is left as lost.
func (f *Fields) Close() {
	for _, dict := range f.dicts {
		for _, e := range dict.rest {
			if isGiven(e.Value) {
				f.Lose(dict.path + e.Key)
			}
		}
	}
	if !f.task.Refused() {
		f.task.Lost(f.lost...)
		f.task.Dropped(f.dropped...)
	}
}
