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
