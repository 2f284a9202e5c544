package catalog

import (
	_ "embed"
	"strings"
)

// The tables, which generate.py writes and describes. Each is sorted by its
// first column and searched where it lies, so that nothing is parsed at start.
var (
	//go:embed data/aliases.tsv
	aliases string
	//go:embed data/imports.tsv
	imports string
	//go:embed data/operators.tsv
	operators string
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

// find returns the other columns of the table's row for name, by binary search.
func find(table, name string) (columns string, ok bool) {
	if strings.HasPrefix(name, ".") {
		return "", false // a relative import, not an abbreviation
	}
	want := shorten(name)
	for table != "" {
		start := strings.LastIndexByte(table[:len(table)/2], '\n') + 1
		row, after, _ := strings.Cut(table[start:], "\n")
		key, columns, _ := strings.Cut(row, "\t")
		switch {
		case key == want:
			return columns, true
		case key < want:
			table = after
		default:
			table = table[:start]
		}
	}
	return "", false
}
