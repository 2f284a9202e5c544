package catalog

import (
	_ "embed"
	"strings"
	"sync"
)

// The tables, which generate.py writes and describes.
var (
	//go:embed data/aliases.tsv
	aliases string
	//go:embed data/imports.tsv
	imports string
	//go:embed data/operators.tsv
	operators string
	//go:embed data/modules.tsv
	modules string
	//go:embed data/removed.tsv
	removed string
	//go:embed data/types.tsv
	types string
	//go:embed data/releases.tsv
	releases string
)

// providers opens the name of everything that a provider defines. The tables
// write it as a single dot.
const providers = "airflow.providers."

func shorten(name string) string {
	if strings.HasPrefix(name, providers) {
		return name[len(providers)-1:]
	}
	return name
}

func expand(name string) string {
	if strings.HasPrefix(name, ".") {
		return providers + name[1:]
	}
	return name
}

// An entry is what the tables say of one name: the other columns of its row in
// each, or "" where it has none.
type entry struct {
	alias, homes, operator string

	follow    sync.Once
	canonical string

	parse  sync.Once
	parsed *Operator
}

// entries indexes the tables by their first column when they are first needed.
// Nothing else of a row is looked at before it is asked for.
var entries = sync.OnceValue(func() map[string]*entry {
	all := make([]entry, 0, strings.Count(aliases, "\n")+strings.Count(imports, "\n")+strings.Count(operators, "\n"))
	index := make(map[string]*entry, cap(all))
	add := func(table string, field func(*entry) *string) {
		for row := range strings.Lines(table) {
			key, columns, _ := strings.Cut(row[:len(row)-1], "\t")
			if index[key] == nil {
				all = all[:len(all)+1]
				index[key] = &all[len(all)-1]
			}
			*field(index[key]) = columns
		}
	}
	add(aliases, func(e *entry) *string { return &e.alias })
	add(imports, func(e *entry) *string { return &e.homes })
	add(operators, func(e *entry) *string { return &e.operator })
	return index
})

// indexed returns a function that gives the other columns of the row with a key,
// or nil. It indexes the table when it is first called.
func indexed(table string) func(key string) []string {
	index := sync.OnceValue(func() map[string][]string {
		rows := map[string][]string{}
		for row := range strings.Lines(table) {
			columns := strings.Split(strings.TrimSuffix(row, "\n"), "\t")
			rows[columns[0]] = columns[1:]
		}
		return rows
	})
	return func(key string) []string { return index()[shorten(key)] }
}

// lists reports whether a column holds a word.
func lists(column, word string) bool {
	for listed := range strings.SplitSeq(column, " ") {
		if listed == word && word != "" {
			return true
		}
	}
	return false
}

// target returns the canonical name of an alias.
func (e *entry) target() string {
	name, _, _ := strings.Cut(e.alias, "\t")
	return expand(name)
}

// find returns the entry of a name, or nil.
func find(name string) *entry {
	if strings.HasPrefix(name, ".") {
		return nil // a relative import, not an abbreviation
	}
	return entries()[shorten(name)]
}
