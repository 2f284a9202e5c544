// Package catalog knows Airflow's names and operators without needing Airflow.
// `make catalog` generates its tables from the pinned Airflow 2, Airflow 3 and
// providers.
//
// Everything has one canonical name. An operator's is that of the module that
// defines it in Airflow 3, as in
// "airflow.providers.standard.operators.bash.BashOperator". Anything else has
// its public name there, as in "airflow.sdk.DAG", or, if Airflow 3 dropped it,
// its name in Airflow 2, as in "airflow.utils.dates.days_ago".
package catalog

import (
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
)

// Canonical returns the canonical form of a qualified name of any era. Members
// follow their owner: "airflow.models.Variable.get" gives
// "airflow.sdk.Variable.get". A name that never moved is returned as it is.
func Canonical(name string) string {
	canonical, _ := resolve(name)
	return canonical
}

// resolve returns the canonical form of a name, with the [nearest] entry to that.
func resolve(name string) (string, *entry) {
	e := nearest(name)
	if e == nil {
		return name, nil
	}
	if e.length < len(name) {
		return followed(name, e)
	}
	e.follow.Do(func() {
		kept := strings.Clone(name) // the name may be a part of a user's whole file
		e.canonical, e.current = followed(kept, e)
	})
	return e.canonical, e.current
}

// followed returns the name to which a name has moved, and the nearest entry to that.
// The search starts at e, the nearest entry to the old name.
func followed(name string, e *entry) (string, *entry) {
	for owner := range e.listed() {
		if owner.alias != "" {
			name = owner.target() + name[owner.length:]
			return name, nearest(name)
		}
	}
	if HasOperatorSuffix(name) && !e.isKnown() {
		name = regrouped(name)
		return name, nearest(name)
	}
	return name, e
}

// regrouped follows an operator of Amazon's provider, which came from contrib and
// then merged and split its modules: operators.sagemaker_training is now in
// operators.sagemaker, and operators.redshift in operators.redshift_cluster.
func regrouped(name string) string {
	class := split(strings.Replace(name, "airflow.contrib.", providers+"amazon.aws.", 1))
	if !strings.HasPrefix(class.Module, providers+"amazon.") {
		return name
	}
	module := split(class.Module)
	service, _, _ := strings.Cut(module.Name, "_")
	start := "\n" + shorten(module.Module) + "." + service
	for rows := operators; ; {
		_, after, found := strings.Cut(rows, start)
		if !found {
			return name
		}
		if rest, _, _ := strings.Cut(after, "\t"); split(rest).Name == class.Name {
			return module.Module + "." + service + rest
		}
		rows = after
	}
}

// Import returns where Airflow 2.11 or 3, as major says, has a name of any era.
// It reports false if that version is known to lack it. A name that the
// catalogue does not know is split at its last dot.
func Import(name string, major int) (dag.Symbol, bool) {
	name, e := resolve(name)
	for owner := range e.listed() {
		if owner.homes == "" {
			continue
		}
		symbol := owner.home(major)
		if symbol == (dag.Symbol{}) {
			return symbol, false
		}
		symbol.Name += name[owner.length:]
		return symbol, true
	}
	return split(name), true
}

// AsWritten returns a name as a module and its member, if a major version of Airflow
// can import it by that very path, be it deprecated.
func AsWritten(name string, major int) (dag.Symbol, bool) {
	e := nearest(name)
	for owner := range e.listed() {
		if owner.alias != "" {
			_, majors, _ := strings.Cut(owner.alias, "\t")
			module := split(name[:owner.length]).Module
			return dag.Symbol{Module: module, Name: name[len(module)+1:]}, strings.Contains(majors, strconv.Itoa(major))
		}
	}
	home, found := Import(name, major)
	return home, found && e.isKnown() && home.String() == name
}

// Known reports whether the catalogue holds the name, or the owner of which it
// is a member.
func Known(name string) bool { return nearest(name).isKnown() }

// Covers reports whether the catalogue lists every operator of the provider
// under which a name lies, so that one that is not [Known] does not exist.
func Covers(name string) bool { return covered()[Provider(name)] }

// covered holds the providers of which the catalogue has an operator.
var covered = sync.OnceValue(func() map[string]bool {
	found := map[string]bool{}
	for row := range strings.Lines(operators) {
		name, _, _ := strings.Cut(row, "\t")
		dropped := strings.Contains(row, "\t\t>") // such an operator says nothing of the others
		if provider := Provider(expand(name)); provider != "" && !dropped {
			found[provider] = true
		}
	}
	return found
})

const providerPackages = "apache-airflow-providers-"

// Provider returns the package, such as "apache-airflow-providers-apache-livy",
// that holds a module or a qualified name, or "" if no provider does.
func Provider(name string) string {
	top := providerModule(name)
	if top == "" {
		return ""
	}
	family, member, isInFamily := strings.Cut(top[len(providers):], ".")
	if isInFamily {
		return providerPackages + family + "-" + member
	}
	return providerPackages + family
}

// providerModule returns the top module of the provider that holds a name, or "".
func providerModule(name string) string {
	rest, ok := strings.CutPrefix(name, providers)
	if !ok {
		return ""
	}
	first, rest, hasMore := strings.Cut(rest, ".")
	end := len(providers) + len(first)
	switch first {
	case "apache", "atlassian", "cncf", "common", "dbt", "ibm", "microsoft": // families of providers
		if second, _, _ := strings.Cut(rest, "."); hasMore {
			end += len(".") + len(second)
		}
	}
	return name[:end]
}

// owners yields an Airflow name and those of which it is a member, the longest
// first: "airflow.a.b", "airflow.a".
func owners(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !strings.HasPrefix(name, "airflow.") {
			return
		}
		for end := len(name); end > len("airflow"); end = strings.LastIndexByte(name[:end], '.') {
			if !yield(name[:end]) {
				return
			}
		}
	}
}

func split(name string) dag.Symbol {
	dot := strings.LastIndexByte(name, '.')
	return dag.Symbol{Module: name[:max(dot, 0)], Name: name[dot+1:]}
}

// CurrentRule returns today's name of a trigger rule. Airflow 3 takes no other.
func CurrentRule(name string) string {
	switch name {
	case "dummy":
		return "always"
	case "none_failed_or_skipped":
		return "none_failed_min_one_success"
	}
	return name
}
