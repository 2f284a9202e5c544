package migrate

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
)

// In this file, macros holds the names that a DAG gives its templates itself.

// Affects reports whether [Template] or [Leftovers] may find anything in a split template.
func Affects(v dag.Value) bool {
	if !templating.Mentions(v, watchedWords()...) {
		return false
	}
	for use := range templating.Uses(v, changedKeys()...) {
		_, operand := Successor(use.Path)
		_, gone := removedOnPath(catalog.Context, append(use.Path, use.Method))
		if operand != "" || gone != "" {
			return true
		}
	}
	return templating.Mentions(v, looseWords...)
}

// looseWords are the words at which Leftovers looks wherever they stand.
var looseWords = append([]string{"xcom_pull"}, tellingAttributes...)

// watchedWords returns the words of which a template must have one to be affected.
var watchedWords = sync.OnceValue(func() []string { return slices.Concat(changedKeys(), looseWords) })

// Template replaces, in a split template, what Airflow 3 removed from the context and has
// a successor for. It also returns those names, each with what is written for it.
func Template(v dag.Value, macros dag.Dict) (dag.Value, map[string]string) {
	var all map[string]string
	for { // ti.dag_run.external_trigger takes two rounds
		successors := successorsIn(v, macros)
		for name := range all {
			delete(successors, name) // what is left of it is spelled so that it cannot be replaced
		}
		if len(successors) == 0 {
			return v, all
		}
		v = templating.Rename(v, successors)
		for name, operand := range all {
			successors[name] = operand
		}
		all = successors
	}
}

// Successor returns the start of a template's name with its attributes, and the operand
// that takes its place in Airflow 3. That is "" if the name stays, or has no successor.
func Successor(path []string) (name, operand string) {
	if kind := kindOfKey(path[0]); kind != "" && len(path) > 1 {
		return path[0] + "." + path[1], successorOfAttribute(kind, path[1]).operand()
	}
	return path[0], successorOfKey(path[0]).jinja
}

// successorsIn returns the operands that can replace names and attributes in a split template.
func successorsIn(v dag.Value, macros dag.Dict) map[string]string {
	var successors map[string]string
	for use := range templating.Uses(v, changedKeys()...) {
		name, operand := Successor(use.Path)
		if operand == "" || macros.Get(use.Path[0]) != nil {
			continue
		}
		if successors == nil {
			successors = map[string]string{}
		}
		successors[name] = operand
	}
	return successors
}

// removedIn yields what a split template uses and Airflow 3 lacks.
func removedIn(v dag.Value, macros dag.Dict) iter.Seq2[catalog.Kind, string] {
	return func(yield func(catalog.Kind, string) bool) {
		for use := range templating.Uses(v, changedKeys()...) {
			if macros.Get(use.Path[0]) != nil {
				continue
			}
			if kind, name := removedOnPath(catalog.Context, append(use.Path, use.Method)); name != "" && !yield(kind, name) {
				return
			}
		}
	}
}

// Leftovers returns a warning for each part of a split template that Airflow 3
// no longer renders as Airflow 2 did.
func Leftovers(pos dag.Pos, v dag.Value, macros dag.Dict) dag.Diagnostics {
	var found dag.Diagnostics
	for kind, name := range removedIn(v, macros) {
		found = append(found, removed(pos, kind, name))
	}
	for name := range templating.LooseAttributes(v, tellingAttributes...) {
		found = append(found, perhapsRemoved(pos, name))
	}
	return append(found, changedPulls(pos, v)...)
}

func changedPulls(pos dag.Pos, v dag.Value) (found dag.Diagnostics) {
	for pull := range templating.Pulls(v) {
		if pull.NoTask {
			found = append(found, pullWithoutTask(pos))
		}
		if pull.AnyKey {
			found = append(found, pullWithoutKey(pos))
		}
	}
	return found
}

// LeftoversInText is Leftovers for text that may be a template.
func LeftoversInText(pos dag.Pos, text string, macros dag.Dict) dag.Diagnostics {
	if !templating.HasTags(text) {
		return nil
	}
	var v dag.Value = templating.Unsplit(dag.String(text))
	if !Affects(v) {
		return nil
	}
	return Leftovers(pos, v, macros)
}

// Included deals with a template file that another includes, and that stays as it is. It
// returns the keys that the file needs and the other can set for it, with their operands,
// and a warning at the line of whatever else it needs.
func Included(path, content string, macros dag.Dict) (keys map[string]string, found dag.Diagnostics) {
	keys = map[string]string{}
	lineOf := func(word string) dag.Pos {
		before, _, _ := strings.Cut(content, word)
		return dag.Pos{File: path, Line: 1 + strings.Count(before, "\n")}
	}
	v := templating.Unsplit(dag.String(content))
	for kind, name := range removedIn(v, macros) {
		if operand := successorOfKey(name).jinja; operand != "" && kind == catalog.Context {
			keys[name] = operand
		} else {
			found = append(found, removed(lineOf(name), kind, name))
		}
	}
	for name := range templating.LooseAttributes(v, tellingAttributes...) {
		found = append(found, perhapsRemoved(lineOf("."+name), name))
	}
	return keys, append(found, changedPulls(lineOf("xcom_pull"), v)...)
}

// IsDated reports whether a key of the context has a value only in a run with a logical date.
func IsDated(key string) bool {
	key = cmp.Or(successorOfKey(key).key, key)
	return slices.Contains([]string{
		"logical_date", "ds", "ds_nodash", "ts", "ts_nodash", "ts_nodash_with_tz", "data_interval_start", "data_interval_end",
		"prev_data_interval_start_success", "prev_data_interval_end_success",
	}, key)
}
