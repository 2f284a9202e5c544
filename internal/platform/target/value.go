package target

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Dict returns a dict of keys, each followed by its value. A value is a
// dag.Value, or a string, int or bool. Those that are unset are left out: nil,
// an empty Go string, and an empty list or dict. A dag.Dict in a key's place
// adds its entries.
func Dict(pairs ...any) dag.Dict {
	d := make(dag.Dict, 0, len(pairs)/2)
	for i := 0; i < len(pairs); i++ {
		if more, ok := pairs[i].(dag.Dict); ok {
			d = Merge(d, more)
			continue
		}
		key, value := pairs[i].(string), valueOf(pairs[i+1])
		i++
		switch {
		case value == nil:
		case d.Get(key) == nil:
			d = append(d, dag.Entry{Key: key, Value: value})
		default:
			d = d.With(key, value)
		}
	}
	if len(d) == 0 {
		return nil
	}
	return slices.Clip(d)
}

func valueOf(v any) dag.Value {
	switch typed := v.(type) {
	case nil:
		return nil
	case string:
		if typed == "" {
			return nil
		}
		return dag.String(typed)
	case int:
		return dag.Int(typed)
	case bool:
		return dag.Bool(typed)
	case dag.List:
		if len(typed) == 0 {
			return nil
		}
	case dag.Dict:
		if len(typed) == 0 {
			return nil
		}
	}
	return v.(dag.Value)
}

// Merge lays over on top of base. Where both hold a dict, it merges those.
func Merge(base, over dag.Dict) dag.Dict {
	merged := slices.Clone(base)
	if len(over) == 0 {
		return merged
	}
	places := make(map[string]int, len(base))
	for i, e := range base {
		places[e.Key] = i
	}
	for _, e := range over {
		i, known := places[e.Key]
		if !known {
			merged = append(merged, e)
			continue
		}
		old, wasDict := merged[i].Value.(dag.Dict)
		if inner, isDict := e.Value.(dag.Dict); wasDict && isDict {
			e.Value = Merge(old, inner)
		}
		merged[i] = e
	}
	return merged
}

// At returns the value that the keys lead to, from dict to dict, or nil.
func At(v dag.Value, keys ...string) dag.Value {
	for _, key := range keys {
		d, _ := v.(dag.Dict)
		v = d.Get(key)
	}
	return v
}

// Configured returns a free-form part of the configuration, sorted by key.
func Configured[V any](m map[string]V) dag.Dict {
	if len(m) == 0 {
		return nil
	}
	var d dag.Dict
	for _, key := range slices.Sorted(maps.Keys(m)) {
		d = append(d, dag.Entry{Key: key, Value: configured(m[key])})
	}
	return d
}

func configured(v any) dag.Value {
	switch v := v.(type) {
	case nil:
		return dag.Null{}
	case dag.Value:
		return v
	case bool:
		return dag.Bool(v)
	case int:
		return dag.Int(v)
	case float64:
		return dag.Float(v)
	case time.Time:
		return dag.String(strings.TrimSuffix(v.Format(time.RFC3339Nano), "T00:00:00Z"))
	case map[string]any:
		return Configured(v)
	case map[string]string:
		return Configured(v)
	case []string:
		return configuredList(v)
	case []any:
		return configuredList(v)
	case spark.Defaults:
		return Configured(v)
	case *spark.Operator:
		return Configured(v.Arguments)
	}
	return configuredText(fmt.Sprint(v))
}

// configuredText splits a text at its Jinja. One that is not valid is left for Validate to report.
func configuredText(text string) dag.Value {
	plain := dag.Value(dag.String(text))
	if split, err := templating.Split(plain, templating.Options{Era: 3}); err == nil && !isDatabricksSecret(text) {
		return split
	}
	return plain
}

func configuredList[V any](items []V) dag.List {
	list := make(dag.List, len(items))
	for i, item := range items {
		list[i] = configured(item)
	}
	return list
}

// Setting returns a configured text, which may hold Jinja, or nil if it is empty.
func Setting(text string) dag.Value {
	if text == "" {
		return nil
	}
	return configuredText(text)
}

// SettingOrVariable returns a configured text, or else an Airflow Variable.
func SettingOrVariable(text, variable string) dag.Value {
	if text == "" {
		return airflow.Jinja("var.value." + variable)
	}
	return configuredText(text)
}

// Text returns the text of v, for an API that takes only strings.
func Text(v dag.Value) dag.Value {
	switch v.(type) {
	case nil, dag.String:
		return v
	case dag.Bool:
		return dag.String(v.String())
	case dag.Float:
		return text.Of(v).Value()
	}
	return dag.Join(v)
}

// Texts returns the [Text] of each item.
func Texts(list dag.List) dag.List { return Each(list, Text) }

// Each returns what f makes of each item.
func Each(list dag.List, f func(dag.Value) dag.Value) dag.List {
	made := make(dag.List, len(list))
	for i, item := range list {
		made[i] = f(item)
	}
	return made
}

// Prefixed returns the [Text] of each value of d, under its key with a prefix.
func Prefixed(prefix string, d dag.Dict) dag.Dict {
	made := make(dag.Dict, len(d))
	for i, e := range d {
		made[i] = dag.Entry{Key: prefix + e.Key, Value: Text(e.Value)}
	}
	return made
}

// Assignments returns the words "flag KEY=VALUE" for each entry of d.
func Assignments(flag string, d dag.Dict) dag.List {
	var words dag.List
	for _, e := range d {
		words = append(words, dag.String(flag), dag.Join(dag.String(e.Key+"="), Text(e.Value)))
	}
	return words
}

// Joined returns the items' text with a separator between, or nil for no items.
func Joined(list dag.List, separator string) dag.Value {
	if len(list) == 0 {
		return nil
	}
	between := dag.Value(dag.String(separator))
	parts := make([]dag.Value, 0, 2*len(list))
	for _, item := range list {
		parts = append(parts, between, item)
	}
	return dag.Join(parts[1:]...)
}

// Describe returns the text of v for a message, much as the source spells it.
func Describe(v dag.Value) string {
	var text strings.Builder
	for _, part := range shell.Parts(v) {
		known, isKnown := part.(dag.String)
		e, _ := part.(dag.Expr)
		switch {
		case isKnown:
			text.WriteString(string(known))
		case e.Lang == model.Jinja && len(e.Holes) == 0:
			text.WriteString("{{ " + strings.TrimSpace(e.Text[0]) + " }}")
		default:
			text.WriteString("{" + part.String() + "}")
		}
	}
	return text.String()
}

// Split undoes [Joined] with commas, as far as the text is known.
func Split(v dag.Value) dag.List {
	if v == nil {
		return nil
	}
	var items dag.List
	var item []dag.Value
	for _, part := range shell.Parts(v) {
		text, known := part.(dag.String)
		if !known {
			item = append(item, part)
			continue
		}
		for i, piece := range strings.Split(string(text), ",") {
			if i > 0 {
				items = append(items, dag.Join(item...))
				item = nil
			}
			item = append(item, dag.String(piece))
		}
	}
	return slices.DeleteFunc(append(items, dag.Join(item...)), IsEmpty)
}

// IsEmpty reports whether v is the empty text.
func IsEmpty(v dag.Value) bool { return dag.Equal(v, dag.String("")) }

// Head returns the known text with which v starts.
func Head(v dag.Value) string {
	text, _ := shell.Parts(v)[0].(dag.String)
	return string(text)
}

// Tail returns the known text with which v ends.
func Tail(v dag.Value) string {
	parts := shell.Parts(v)
	text, _ := parts[len(parts)-1].(dag.String)
	return string(text)
}

// Trim returns v less the given numbers of bytes of its [Head] and its [Tail].
func Trim(v dag.Value, head, tail int) dag.Value {
	parts := slices.Clone(shell.Parts(v))
	if head > 0 {
		parts[0] = parts[0].(dag.String)[head:]
	}
	if tail > 0 {
		last := parts[len(parts)-1].(dag.String)
		parts[len(parts)-1] = last[:len(last)-tail]
	}
	return dag.Join(parts...)
}
