package catalog

import (
	"cmp"
	"iter"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
)

// An entry is what the tables say of one name: the other columns of its row in
// each, or "" where it has none. The modules above a listed name have entries too,
// so that the search for a name's owners ends at the first that it finds.
type entry struct {
	isListed bool   // some table has a row for it
	length   int    // of the name in full
	owner    *entry // of the longest listed name of which it is a member, or nil

	follow    sync.Once
	canonical string
	current   *entry // the nearest to the canonical name, or nil

	alias, homes, operator string

	locate   sync.Once
	in2, in3 dag.Symbol // zero where that version lacks it

	parse  sync.Once
	parsed *Operator
}

// entries indexes the tables by their first column when they are first needed.
// Nothing else of a row is looked at before it is asked for.
var entries = sync.OnceValue(func() index {
	rows := strings.Count(aliases, "\n") + strings.Count(imports, "\n") + strings.Count(operators, "\n")
	x := make(index, rows)
	x.addTable(aliases, func(e *entry) *string { return &e.alias })
	x.addTable(imports, func(e *entry) *string { return &e.homes })
	x.addTable(operators, func(e *entry) *string { return &e.operator })
	for _, e := range x {
		for e.owner != nil && !e.owner.isListed {
			e.owner = e.owner.owner
		}
	}
	return x
})

// An index holds entries by their names, which are abbreviated as in the tables.
type index map[string]*entry

func (x index) addTable(table string, field func(*entry) *string) {
	for row := range strings.Lines(table) {
		key, columns, _ := strings.Cut(row[:len(row)-1], "\t")
		e := x.add(key)
		e.isListed = true
		*field(e) = columns
	}
}

// add returns the entry with a key. It makes that entry and those of its owners if need be.
func (x index) add(key string) *entry {
	if e := x[key]; e != nil {
		return e
	}
	e := &entry{length: len(key)}
	x[key] = e
	owner := split(key).Module
	switch {
	case strings.HasPrefix(key, "."):
		e.length += len(providers) - len(".")
		e.owner = x.add(cmp.Or(owner, strings.TrimSuffix(providers, ".")))
	case strings.HasPrefix(owner, "airflow."):
		e.owner = x.add(owner)
	}
	return e
}

// find returns the entry of a name, or nil.
func find(name string) *entry {
	if strings.HasPrefix(name, ".") {
		return nil // a relative import, not an abbreviation
	}
	return entries()[shorten(name)]
}

// nearest returns the entry of the longest of a name's [owners] that has one, or nil.
func nearest(name string) *entry {
	for owner := range owners(name) {
		if e := find(owner); e != nil {
			return e
		}
	}
	return nil
}

// listed yields e and its owners, the longest first, leaving out those without a row. A nil entry has none.
func (e *entry) listed() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for owner := e; owner != nil; owner = owner.owner {
			if owner.isListed && !yield(owner) {
				return
			}
		}
	}
}

// isKnown reports whether e, which may be nil, or one of its owners has a row.
func (e *entry) isKnown() bool { return e != nil && (e.isListed || e.owner != nil) }

// target returns the canonical name of an alias.
func (e *entry) target() string {
	name, _, _ := strings.Cut(e.alias, "\t")
	return expand(name)
}

// home returns where a major version of Airflow has a name with homes, or the zero Symbol.
func (e *entry) home(major int) dag.Symbol {
	e.locate.Do(func() {
		in2, in3, _ := strings.Cut(e.homes, "\t")
		e.in2, e.in3 = split(expand(in2)), split(expand(in3))
	})
	if major == 2 {
		return e.in2
	}
	return e.in3
}
