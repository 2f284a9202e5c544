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
	canonical string // "" if that is the name itself
	current   *entry // the nearest to the canonical name, or nil

	alias, homes, operator string

	locate   sync.Once
	in2, in3 dag.Symbol // zero where that version lacks it

	parse  sync.Once
	parsed *Operator
}

// entries indexes the tables by their first column when they are first needed.
// Nothing else of a row is looked at before it is asked for.
var entries = sync.OnceValue(func() map[string]*entry {
	rows := strings.Count(aliases, "\n") + strings.Count(imports, "\n") + strings.Count(operators, "\n")
	x := indexer{index: make(map[string]*entry, rows), spare: make([]entry, rows)}
	x.addTable(aliases, func(e *entry) *string { return &e.alias })
	x.addTable(imports, func(e *entry) *string { return &e.homes })
	x.addTable(operators, func(e *entry) *string { return &e.operator })
	for _, e := range x.index {
		for e.owner != nil && !e.owner.isListed {
			e.owner = e.owner.owner
		}
	}
	return x.index
})

// An indexer makes the entries.
type indexer struct {
	index map[string]*entry
	spare []entry
}

func (x *indexer) addTable(table string, field func(*entry) *string) {
	for row := range strings.Lines(table) {
		key, columns, _ := strings.Cut(row[:len(row)-1], "\t")
		e := x.add(key)
		e.isListed = true
		*field(e) = columns
	}
}

// add returns the entry with a key, which it makes if need be, with those of its owners.
func (x *indexer) add(key string) *entry {
	if e := x.index[key]; e != nil {
		return e
	}
	if len(x.spare) == 0 {
		x.spare = make([]entry, 256)
	}
	e := &x.spare[0]
	x.spare = x.spare[1:]
	x.index[key] = e
	e.length = len(key)
	dot := strings.LastIndexByte(key, '.')
	switch {
	case strings.HasPrefix(key, "."):
		e.length += len(providers) - 1
		e.owner = x.add(cmp.Or(key[:dot], strings.TrimSuffix(providers, ".")))
	case strings.HasPrefix(key[:max(dot, 0)], "airflow."):
		e.owner = x.add(key[:dot])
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

// listed yields those of e, which may be nil, and its owners that have a row, the longest first.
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
