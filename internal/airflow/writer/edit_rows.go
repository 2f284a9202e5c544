package writer

import (
	"maps"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A call's new code may depend on more of its loop's row than the call names: on whether a
// sensor follows it, or on default_args. Where the rows differ in that, the runs show it.
// This file has the output reject a row that differs in what all the rows seen have in common.

// guardRows adds those checks, before the statements that lead to a call that is replaced.
func (e *editor) guardRows() {
	if !e.refresh() || e.makesTasksInTheOpen() {
		return
	}
	replaced, untouched := map[spot][]*run{}, map[spot]bool{}
	for _, p := range e.plans {
		for _, r := range e.runsOf(p) {
			at := spot{e.moduleOf(r.site), r.site.Span()}
			if !r.isDAG && r.isReplaced() {
				replaced[at] = append(replaced[at], r)
			} else {
				untouched[at] = true
			}
		}
	}
	maps.DeleteFunc(untouched, func(at spot, _ bool) bool { return replaced[at] != nil })
	guards := map[*module]map[syntax.Span]*callSite{}
	for at, runs := range replaced {
		for _, level := range levelsOf(&callSite{runs: runs, path: splice.Path(at.module.file, at.span)}) {
			site := level.runs[0].site
			standsElsewhere := func(r *run) bool { return r.site.Span() != site.Span() }
			if m := e.moduleOf(site); level.region().node != nil && !slices.ContainsFunc(level.runs, standsElsewhere) {
				if guards[m] == nil {
					guards[m] = map[syntax.Span]*callSite{}
				}
				if other := guards[m][site.Span()]; other == nil || len(other.runs) < len(level.runs) {
					guards[m][site.Span()] = level
				}
			}
		}
	}
	for _, m := range e.modules {
		if spans := sortedSpans(guards[m]); spans != nil {
			e.enter(m, spans[0])
			e.guardCalls(spans, guards[m], untouched)
			e.leave()
		}
	}
}

func (e *editor) guardCalls(spans []syntax.Span, calls map[syntax.Span]*callSite, untouched map[spot]bool) {
	m := e.module
	e.dag, e.run = nil, nil
	checkedUntil := map[string]int{} // the end of the block in which each check stands
	for _, span := range spans {
		c := calls[span]
		c.statement = m.statementAround(span)
		v := &variant{}
		for _, in := range e.commonParts(c, untouched) {
			v.keys, v.form = append(v.keys, in), append(v.form, e.value(in.values[0], place{argument: in.text}))
		}
		if v.keys == nil || !splice.StandsAlone(m.file, c.statement) {
			continue
		}
		test, block := v.test(" != "), m.blockOf(c.statement)
		if span.Start >= checkedUntil[test.String()] {
			checkedUntil[test.String()] = block[len(block)-1].Extent().End
			m.insertBefore(c.statement, []*statement{rejection(sequence(atom("if "), test), v.keys)})
		}
	}
}

// commonParts returns the entries of the rows around a call, and the variables of its
// loops, that are the same in all its runs, and on which a conversion may depend.
func (e *editor) commonParts(c *callSite, untouched map[spot]bool) (common []input) {
	m, r := e.module, c.region()
	var looped []string
	for _, n := range c.path {
		switch n.(type) {
		case *syntax.For:
			looped = append(looped, variablesOf(n)...)
		case *syntax.Comprehension, *syntax.Lambda:
			r.given = slices.DeleteFunc(r.given, func(name string) bool { return slices.Contains(variablesOf(n), name) })
		}
	}
	var visit func(n syntax.Node) bool
	visit = func(n syntax.Node) bool {
		if call, ok := n.(*syntax.Call); ok && untouched[spot{m, call.Span}] {
			if defaults := (&callSite{call: call}).keyword("default_args"); defaults != nil {
				syntax.Inspect(defaults.Value, visit)
			}
			return false
		}
		if n.Extent() == c.runs[0].site.Span() && c.runs[0].plan != nil {
			return false // the call checks what it names
		}
		row, key := entryOf(n)
		if name, ok := n.(*syntax.Name); ok && slices.Contains(looped, name.ID) {
			row = name
		}
		if row == nil || !slices.Contains(r.given, row.ID) {
			return true
		}
		in, found := c.partOfRow(row, key)
		isNew := !slices.ContainsFunc(common, func(other input) bool { return other.text == in.text })
		if found && isNew && !in.varies(indexes(len(c.runs))) && !in.holdsSecret() {
			common = append(common, in)
		}
		return true
	}
	syntax.Inspect(r.node, visit)
	return common
}

// entryOf takes apart row["key"] and row.get("key").
func entryOf(n syntax.Node) (row *syntax.Name, key *syntax.String) {
	switch n := n.(type) {
	case *syntax.Subscript:
		row, _ = n.X.(*syntax.Name)
		key, _ = n.Index.(*syntax.String)
	case *syntax.Call:
		if method, ok := n.Func.(*syntax.Attribute); ok && method.Name == "get" && len(n.Args) > 0 {
			row, _ = method.X.(*syntax.Name)
			key, _ = n.Args[0].(*syntax.String)
		}
	}
	if key == nil {
		return nil, nil
	}
	return row, key
}

// partOfRow returns an entry of a dict in each run of a call or, if key is nil, a variable that is no collection.
func (c *callSite) partOfRow(row *syntax.Name, key *syntax.String) (in input, found bool) {
	in.text = row.ID
	if key != nil {
		in.text += ".get(" + quote(key.Value) + ")"
	}
	for _, r := range c.runs {
		whole, _ := r.site.Input(row)
		entries, isDict := whole.Value.(dag.Dict)
		switch {
		case key == nil && whole.Value != nil && !isCollection(whole.Value):
			in.values = append(in.values, whole.Value)
		case key != nil && isDict && entries.Get(key.Value) != nil:
			in.values = append(in.values, entries.Get(key.Value))
		case key != nil && isDict:
			in.values = append(in.values, dag.Null{})
		default:
			return in, false
		}
	}
	return in, true
}
