package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var (
	modulesOf  = indexed(modules)
	removedOf  = indexed(removed)
	typesOf    = indexed(types)
	releasesOf = indexed(releases)
)

// A Kind is a kind of object that Airflow hands to a task. But for Context and
// Variable, its text is its key in the context.
type Kind string

// The kinds.
const (
	Context      Kind = "context"
	TaskInstance Kind = "ti"
	DAGRun       Kind = "dag_run"
	DAG          Kind = "dag"
	Task         Kind = "task"
	Variable     Kind = "Variable"
)

// Removed reports whether such an object has an attribute in Airflow 2 and not in
// Airflow 3. Those of the context are its keys.
func (k Kind) Removed(name string) bool { return removedNames()[k][name] }

var removedNames = sync.OnceValue(func() map[Kind]map[string]bool {
	all := map[Kind]map[string]bool{}
	for row := range strings.Lines(removed) {
		kind, names, _ := strings.Cut(row, "\t")
		all[Kind(kind)] = map[string]bool{}
		for name := range strings.FieldsSeq(names) {
			all[Kind(kind)][name] = true
		}
	}
	return all
})

// AllRemoved yields the names for which [Kind.Removed] is true.
func (k Kind) AllRemoved() iter.Seq[string] { return strings.FieldsSeq(removedOf(string(k))[0]) }

// LacksModule reports whether a major version of Airflow, with the pinned providers,
// is known to be without a module. Of a provider that is not pinned, nothing is known.
func LacksModule(module string, major int) bool {
	if !strings.HasPrefix(module, "airflow.") || strings.HasPrefix(module, providers) && !isPinned(module) {
		return false
	}
	for owner := range owners(module) {
		name := split(owner)
		row := modulesOf(name.Module)
		if row == nil || lists(row[0], name.Name) || lists(row[max(major, 2)-1], name.Name) {
			continue
		}
		isFamily := strings.HasPrefix(owner+".", providers) && !isPinned(owner)
		if !isFamily {
			return true
		}
	}
	return false
}

// LacksClass reports whether a name is that of a hook, an operator or a sensor, in a provider's
// module whose classes are listed, and no listed module has a class that is called so.
func LacksClass(qualified string) bool {
	name := split(qualified)
	module, isProviders := strings.CutPrefix(name.Module, providers)
	isOurs := func(kind string) bool {
		return strings.HasSuffix(name.Name, kind) && !strings.HasPrefix(name.Name, "Base")
	}
	if !isProviders || !slices.ContainsFunc([]string{"Hook", "Operator", "Sensor"}, isOurs) || Known(qualified) {
		return false
	}
	return strings.Contains(releases, "\n."+module+".") && !strings.Contains(releases, "."+name.Name+"\t")
}

// isPinned reports whether a name lies within a provider whose modules are listed,
// below its top package.
func isPinned(name string) bool {
	top := providerModule(name)
	return top != "" && len(name) > len(top) && modulesOf(top) != nil
}

// Types returns the Python types that a major version of Airflow insists on for an
// argument of every operator, or nothing if it takes any.
func Types(argument string, major int) []string {
	if row := typesOf(argument); row != nil {
		return strings.Fields(row[major-2])
	}
	return nil
}

// Since returns a release of its provider from which on a class is there and takes the
// given arguments, or "" if that is not known.
func Since(class string, arguments ...string) string {
	if !strings.HasPrefix(class, providers) {
		return ""
	}
	row := releasesOf(class)
	if row == nil {
		return ""
	}
	since := row[0]
	if len(arguments) == 0 {
		return since
	}
	for field := range strings.FieldsSeq(row[1]) {
		if name, release, _ := strings.Cut(field, "="); slices.Contains(arguments, name) {
			since = Later(since, release)
		}
	}
	return since
}

// Floor returns the lowest release of a provider that a major version of Airflow asks for, or "".
func Floor(provider string, major int) string {
	if row := releasesOf(provider); row != nil {
		return row[major-2]
	}
	return ""
}

// Later returns the later of two releases, either of which may be "".
func Later(a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}
	if precedes(a, b) {
		return b
	}
	return a
}

// precedes compares releases number by number. Of two that agree, the shorter comes first.
func precedes(a, b string) bool {
	firstA, restA, hasMoreA := strings.Cut(a, ".")
	firstB, restB, hasMoreB := strings.Cut(b, ".")
	numberA, _ := strconv.Atoi(firstA) // the tables hold only numbers
	numberB, _ := strconv.Atoi(firstB)
	switch {
	case numberA != numberB:
		return numberA < numberB
	case hasMoreA && hasMoreB:
		return precedes(restA, restB)
	}
	return hasMoreB
}
