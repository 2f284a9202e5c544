package writer

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// names hands out the top-level names of the file.
type names struct {
	source   *fileIndex // of the module that is being edited, whose names are all taken; or nil
	taken    map[string]bool
	released map[string]bool // taken by the tasks of an earlier DAG, so free for those of a later one
	suffixes map[string]int  // the last number that was tried after each name
}

// newNames returns the names that new code may take in a module.
func (m *module) newNames() names { return names{source: m.index(), taken: map[string]bool{}} }

// reserveNames keeps every name of the user's code for that code.
func (w *writer) reserveNames() {
	w.names = names{taken: map[string]bool{}, released: map[string]bool{}}
	for name := range w.definitions.byName {
		w.names.taken[name] = true
	}
	for name := range w.definitions.readers {
		w.names.taken[name] = true
	}
	w.indexConstants()
	for _, name := range w.source.DAGVariables {
		w.names.taken[name] = true
	}
}

// freeUnusedNames gives back the names of the user's statements that are not kept.
func (w *writer) freeUnusedNames(kept []*definition) {
	live := map[string]bool{}
	for _, d := range kept {
		for _, name := range slices.Concat(d.Binds, d.Uses) {
			live[name] = true
		}
	}
	for name := range w.definitions.byName {
		if !live[name] && w.imports.own[name] == nil {
			delete(w.names.taken, name)
		}
	}
}

func (n *names) isFree(name string) bool {
	return !n.taken[name] && !n.source.has(name) && syntax.IsIdentifier(name) && !syntax.IsBuiltin(name)
}

// fresh takes the given name, or else that name with a number.
func (n *names) fresh(name string) string {
	return n.freshAmong(name, n.isFree)
}

func (n *names) freshAmong(base string, acceptable func(string) bool) string {
	name := base
	for !acceptable(name) {
		if n.suffixes == nil {
			n.suffixes = map[string]int{}
		}
		n.suffixes[base] = max(n.suffixes[base], 1) + 1
		name = base + "_" + strconv.Itoa(n.suffixes[base])
	}
	n.taken[name] = true
	return name
}

// identifier makes a name out of an id. noun mends one that Python would not
// take, that would hide something, or that reads as a digit.
func identifier(id, noun string) string {
	isGap := func(r rune) bool {
		return isBetweenWords(r) || r > unicode.MaxASCII && !syntax.IsIdentifier("_"+string(r))
	}
	name := strings.Join(strings.FieldsFunc(id, isGap), "_")
	switch {
	case name == "" || !syntax.IsIdentifier("_"+name):
		return noun + "_1"
	case strings.HasPrefix(name, "__") || !syntax.IsIdentifier(name) && !syntax.IsKeyword(name):
		return noun + "_" + strings.TrimLeft(name, "_")
	case syntax.IsKeyword(name) || syntax.IsBuiltin(name) || mayBeImported(name) || name == "l" || name == "I" || name == "O":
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

// nameVariables names the variables of a DAG, its groups and its tasks. Those
// of an earlier DAG are free again, unless the user's code reads them.
func (w *writer) nameVariables(p *plan, several bool) (release func()) {
	var mine []string
	take := func(name, noun string) string {
		if w.definitions.byName[name] != nil || w.imports.own[name] != nil || name == p.variable {
			name += "_" + noun
		}
		name = w.names.freshAmong(name, func(name string) bool {
			return (w.names.isFree(name) || w.names.released[name]) && w.imports.own[name] == nil
		})
		delete(w.names.released, name)
		mine = append(mine, name)
		return name
	}
	if p.variable == "" && several {
		p.variable = w.names.fresh(strings.TrimSuffix(identifier(p.graph.Header().Name, "dag"), "_dag") + "_dag")
	} else if p.variable == "" {
		if own := w.imports.own["dag"]; own != nil && w.names.isFree("dag") {
			delete(w.imports.own, "dag")
		}
		p.variable = take("dag", "object")
	}

	styles := make([]model.TaskStyle, len(p.tasks))
	holders := map[string]int{}
	if p.original != nil {
		for i := range p.tasks {
			styles[i] = w.source.Tasks[[2]string{p.original.Header().Name, p.tasks[i].ID}]
			holders[styles[i].Variable]++
		}
	}
	type remark struct {
		comment string
		line    int
	}
	said := map[remark]bool{} // a loop gives its comment to each task
	for i := range p.tasks {
		t, name := &p.tasks[i], styles[i].Variable
		if r := (remark{styles[i].Comment, t.Pos.Line}); !said[r] && strings.Trim(r.comment, "# \n") != "" {
			said[r], t.comment = true, r.comment
		}
		switch {
		case name == "" || name == "_" || holders[name] > 1:
		case w.definitions.readers[name] > 0 && w.definitions.byName[name] == nil && w.imports.own[name] == nil && name != p.variable:
			t.variable = name // the user's code knows the task by it
		default:
			t.variable = take(identifier(name, "task"), "task")
		}
	}
	for i := range p.tasks {
		if t := &p.tasks[i]; t.variable == "" {
			t.variable = take(identifier(t.ID, "task"), "task")
		}
	}
	for g := range p.groups[""].descendants {
		g.variable = take(identifier(g.ID, "group"), "group")
	}
	return func() {
		for _, name := range mine {
			w.names.released[name] = true
		}
	}
}
