package migrate

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file deals with the settings of tasks that stand apart from their calls: in
// default_args, in dicts that are spread, and in constants.

// HasOldSettings reports whether a module that is written for Airflow 2 has
// default_args or trigger rules that change for Airflow 3.
func HasOldSettings(file *syntax.File) bool {
	lower := strings.ToLower(file.Source)
	if !slices.ContainsFunc([]string{"_args", "dummy", "none_failed_or_skipped"}, func(word string) bool { return strings.Contains(lower, word) }) {
		return false
	}
	e := newEditor(file, Setting{Major: 3, Era: 2})
	e.findImports(file.Body, e.top, false)
	inspectAll(file.Body, e.adaptSettings)
	return len(e.edits) > 0
}

func (e *editor) adaptSettings(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Keyword:
		e.adaptSetting(n.Name, n.Value)
	case *syntax.Param:
		e.adaptSetting(n.Name, n.Default)
	case *syntax.Assign:
		e.adaptSetting(labelOf(n.Targets[0]), n.Value)
	case *syntax.AnnAssign:
		e.adaptSetting(labelOf(n.Target), n.Value)
	case *syntax.Dict:
		for i, key := range n.Keys {
			e.adaptSetting(labelOf(key), n.Values[i])
		}
	case *syntax.Call:
		if len(n.Args) == 1 && maySetAnything(n.Args[0]) && e.isRuleClass(n.Func) {
			e.adaptRule(n.Args[0])
		} else if name := syntax.LastName(n.Func); len(n.Args) == 2 && (name == "get" || name == "pop" || name == "setdefault") {
			e.adaptSetting(labelOf(n.Args[0]), n.Args[1])
		}
	case *syntax.Attribute:
		old := strings.ToLower(n.Name)
		if current := catalog.CurrentRule(old); current != old && e.isRuleClass(n.X) {
			e.replace(syntax.Span{Start: n.End - len(n.Name), End: n.End}, strings.ToUpper(current))
		}
	case *syntax.String:
		if n.Value == "none_failed_or_skipped" { // which, unlike "dummy", means nothing else
			e.adaptRule(n)
		}
	}
	return true
}

// labelOf returns the name, the attribute or the literal key that an expression ends with, or "".
func labelOf(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.String:
		return x.Value
	case *syntax.Subscript:
		return labelOf(x.Index)
	}
	return syntax.LastName(x)
}

// adaptSetting adapts a value, if its label shows what it is for.
func (e *editor) adaptSetting(label string, value syntax.Expr) {
	if !maySetAnything(value) {
		return
	}
	label = strings.ToLower(label)
	switch {
	case strings.HasSuffix(label, "trigger_rule"):
		e.adaptRule(value)
	case strings.Contains(label, "default_args") && e.losesContext():
		e.adaptDefaults(value)
	}
}

// maySetAnything reports whether a value may be, or lead to, an old trigger rule or a dict.
func maySetAnything(value syntax.Expr) bool {
	switch value := value.(type) {
	case *syntax.String:
		return catalog.CurrentRule(value.Value) != value.Value
	case *syntax.Call:
		return syntax.LastName(value.Func) == "dict"
	case *syntax.Bool, *syntax.Int, *syntax.List:
		return false
	}
	return true
}

func (e *editor) isRuleClass(x syntax.Expr) bool {
	return e.canonical(x) == "airflow.sdk.TriggerRule" || syntax.LastName(x) == "TriggerRule"
}

func (e *editor) adaptRule(x syntax.Expr) {
	for _, value := range e.valuesOf(x) {
		if old, ok := value.(*syntax.String); ok && catalog.CurrentRule(old.Value) != old.Value {
			e.respell(old, old.Value, catalog.CurrentRule(old.Value))
		}
	}
}

// respell replaces the first occurrence of a word in a node, once however often it is asked to.
func (e *editor) respell(n syntax.Node, old, current string) {
	i := strings.Index(e.file.Text(n), old)
	start := n.Extent().Start + i
	if i >= 0 && !e.respelled[start] {
		e.respelled[start] = true
		e.replace(syntax.Span{Start: start, End: start + len(old)}, current)
	}
}

// valuesOf returns the expressions that x may take its value from, through choices and variables.
func (e *editor) valuesOf(x syntax.Expr) (values []syntax.Expr) {
	seen := map[string]bool{}
	for queue := []syntax.Expr{x}; len(queue) > 0; queue = queue[1:] {
		name, isName := queue[0].(*syntax.Name)
		switch choices := choicesOf(queue[0]); {
		case choices != nil:
			queue = append(queue, choices...)
		case !isName:
			values = append(values, queue[0])
		case !seen[name.ID]:
			seen[name.ID] = true
			queue = append(queue, e.uses().assigned[name.ID]...)
		}
	}
	return values
}

// An entry is a keyword argument, or an item of a dict that may become one.
type entry struct {
	syntax.Span
	name string
}

// entriesOf returns the entries that the source writes for a dict.
func (e *editor) entriesOf(x syntax.Expr) (entries []entry) {
	seen := map[syntax.Expr]bool{}
	for queue := e.valuesOf(x); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		own, parts := e.partsOfDict(queue[0])
		entries = append(entries, own...)
		for _, part := range parts {
			queue = append(queue, e.valuesOf(part)...)
		}
	}
	return entries
}

// hasOtherUse reports whether the source has another use for the name of an entry, which must then stay.
func (e *editor) hasOtherUse(it entry) bool { return e.uses().words[it.name] }

// partsOfDict returns the entries of an expression that makes a dict, and the other dicts that it takes in.
func (e *editor) partsOfDict(x syntax.Expr) (entries []entry, parts []syntax.Expr) {
	switch x := x.(type) {
	case *syntax.Dict:
		for i, key := range x.Keys {
			if name, ok := key.(*syntax.String); ok {
				entries = append(entries, entry{syntax.Span{Start: name.Start, End: x.Values[i].Extent().End}, name.Value})
			} else if key == nil {
				parts = append(parts, x.Values[i])
			}
		}
	case *syntax.Call:
		if syntax.LastName(x.Func) != "dict" {
			break
		}
		parts = slices.Clone(x.Args)
		for _, k := range x.Keywords {
			if k.Name == "" {
				parts = append(parts, k.Value)
			} else {
				entries = append(entries, entry{k.Span, k.Name})
			}
		}
	case *syntax.Binary:
		parts = []syntax.Expr{x.X, x.Y}
	}
	return entries, parts
}

// adaptDefaults renames the keys of default_args that every operator now calls otherwise.
func (e *editor) adaptDefaults(x syntax.Expr) {
	base, _ := catalog.Lookup(catalog.BaseOperator)
	for _, it := range e.entriesOf(x) {
		if current, renamed := base.Renamed(it.name); renamed && !e.hasOtherUse(it) {
			e.respell(it, it.name, current)
		}
	}
}

// adaptSpread renames and removes the entries of a dict that is spread into a call of an operator.
func (e *editor) adaptSpread(op catalog.Operator, x syntax.Expr) {
	for _, it := range e.entriesOf(x) {
		if e.hasOtherUse(it) {
			continue
		}
		text := e.file.Text(it)
		isWhole := strings.Count(text, "(") == strings.Count(text, ")") // the span of a value lacks its parentheses
		if current, renamed := op.Renamed(it.name); renamed {
			e.respell(it, it.name, current)
		} else if it.name == "provide_context" && isWhole {
			e.edits = append(e.edits, splice.RemoveItem(e.file, it.Span))
		}
	}
}

// nameUses holds what a source says of names, in any scope.
type nameUses struct {
	assigned map[string][]syntax.Expr // the values of variables
	words    map[string]bool          // the parameters, and the strings that are not keys of a display
}

func findNameUses(file *syntax.File) *nameUses {
	m := &nameUses{map[string][]syntax.Expr{}, map[string]bool{}}
	inspectAll(file.Body, m.note)
	return m
}

func (m *nameUses) note(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Assign:
		if name, ok := n.Targets[0].(*syntax.Name); ok {
			m.assigned[name.ID] = append(m.assigned[name.ID], n.Value)
		}
	case *syntax.AnnAssign:
		if name, ok := n.Target.(*syntax.Name); ok {
			m.assigned[name.ID] = append(m.assigned[name.ID], n.Value)
		}
	case *syntax.Dict:
		for _, value := range n.Values {
			syntax.Inspect(value, m.note)
		}
		return false
	case *syntax.Param:
		m.words[n.Name] = true
	case *syntax.String:
		m.words[n.Value] = true
	}
	return true
}
