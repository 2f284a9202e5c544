package writer

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// names hands out the top-level names of the file.
type names struct {
	taken    map[string]bool
	released map[string]bool // taken by the tasks of an earlier DAG, so free for those of a later one
	suffixes map[string]int  // the last number that was tried after each name
}

// reserveNames keeps every name of the user's code for that code.
func (w *writer) reserveNames() {
	w.names = names{taken: map[string]bool{}, released: map[string]bool{}, suffixes: map[string]int{}}
	w.indexDefinitions()
	w.indexImports()
	w.indexConstants()
	for _, name := range w.source.DAGVariables {
		w.names.taken[name] = true
	}
}

func (n *names) isFree(name string) bool {
	return !n.taken[name] && syntax.IsIdentifier(name) && !syntax.IsBuiltin(name)
}

// fresh takes the given name, or else that name with a number.
func (n *names) fresh(name string) string {
	return n.freshAmong(name, n.isFree)
}

func (n *names) freshAmong(base string, acceptable func(string) bool) string {
	name := base
	for !acceptable(name) {
		n.suffixes[base] = max(n.suffixes[base], 1) + 1
		name = base + "_" + strconv.Itoa(n.suffixes[base])
	}
	n.taken[name] = true
	return name
}

// identifier makes a name out of an id. noun mends one that Python would not
// take, or that would hide something.
func identifier(id, noun string) string {
	name := strings.Join(strings.FieldsFunc(id, func(r rune) bool {
		return r != '_' && !unicode.IsDigit(r) && !unicode.IsLetter(r) || r > unicode.MaxASCII && !syntax.IsIdentifier("_"+string(r))
	}), "_")
	switch {
	case name == "" || !syntax.IsIdentifier("_"+name):
		return noun + "_1"
	case strings.HasPrefix(name, "__") || !syntax.IsIdentifier(name) && !syntax.IsKeyword(name):
		return noun + "_" + strings.TrimLeft(name, "_")
	case syntax.IsKeyword(name) || syntax.IsBuiltin(name) || mayBeImported(name):
		return name + "_" + noun
	}
	return name
}

// mayBeImported reports whether the output is likely to want a name for an import.
func mayBeImported(name string) bool {
	switch name {
	case "dag", "task", "task_group", "literal", "cross_downstream", "days_ago", "datetime", "timedelta", "pendulum", "json", "os":
		return true
	}
	return false
}
