package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file finds the holes that a call's callers have, and passes them down to it. A job
// needs the name and the size of its cluster, which the source's helper for it is not given.

// levelsOf returns a call, the call of the function in which it stands, and so on outwards,
// for as long as all its runs come through the same function.
func levelsOf(c *callSite) []*callSite {
	levels := []*callSite{c}
	for {
		inner := levels[len(levels)-1]
		if inner.runs[0].site.Caller() == nil {
			return levels
		}
		outer := &callSite{}
		for _, r := range inner.runs {
			outer.runs = append(outer.runs, &run{site: r.site.Caller()})
		}
		first := outer.runs[0].site
		standsElsewhere := func(r *run) bool {
			return r.site == nil || r.site.File() != first.File() || r.site.Function() != first.Function()
		}
		if slices.ContainsFunc(outer.runs, standsElsewhere) {
			return levels
		}
		outer.path = splice.Path(first.File(), first.Span())
		if outer.path == nil {
			return levels
		}
		levels = append(levels, outer)
	}
}

// loopOf returns the outermost loop or function around the calls of some levels, or nil.
func loopOf(levels []*callSite) syntax.Node {
	for _, c := range slices.Backward(levels) {
		if outermost := c.region().node; outermost != nil {
			return outermost
		}
	}
	return nil
}

// callAt returns the call that is made at a site, or nil.
func callAt(site *reader.Site) *syntax.Call {
	path := splice.Path(site.File(), site.Span())
	if path == nil {
		return nil
	}
	call, _ := path[len(path)-1].(*syntax.Call)
	return call
}

// holesOf returns the holes of each level in turn, first those among the call's own inputs.
func (e *editor) holesOf(levels []*callSite, inputs []input) (holes []hole) {
	all, seen := indexes(len(levels[0].runs)), map[string]bool{}
	for _, in := range inputs {
		seen[in.text] = true
		if e.canBeHole(in) && in.varies(all) && e.passesThrough(levels[0], in) {
			holes = append(holes, hole{input: in, variable: rootOf(in.Expr)})
		}
	}
	var below []input // what the levels below are given
	for level, c := range levels {
		given := e.givenAt(c)
		for _, in := range given {
			switch {
			case !e.canBeHole(in) || !in.varies(all):
			case level == 0 && !seen[in.text]:
				holes = append(holes, hole{input: in, variable: rootOf(in.Expr)})
			case level > 0 && !isHandedDown(c, in, below):
				h := hole{input: in, level: level, source: in.text}
				h.variable = e.parameterFor(h, levels)
				h.text = h.variable
				holes = append(holes, h)
			}
		}
		below = given
	}
	return holes
}

// givenAt returns the parameters and loop variables around a call, or the parts of them that the code there uses.
func (e *editor) givenAt(c *callSite) (given []input) {
	r, file := c.region(), c.runs[0].site.File()
	if r.node == nil {
		return nil
	}
	if e.parts[r.node] == nil {
		e.parts[r.node] = partsOfVariables(file, r.node)
	}
	for _, x := range e.parts[r.node] {
		if !slices.Contains(r.given, rootOf(x)) {
			continue
		}
		in := input{Expr: x, text: file.Text(x)}
		for _, run := range c.runs {
			if value, _ := run.site.Input(x); value.Value != nil {
				in.values = append(in.values, value.Value)
			}
		}
		if len(in.values) == len(c.runs) {
			given = append(given, in)
		}
	}
	return given
}

// partsOfVariables returns each variable within a node, and each item or attribute of one, once.
func partsOfVariables(file *syntax.File, within syntax.Node) (parts []syntax.Expr) {
	seen := map[string]bool{}
	syntax.Inspect(within, func(n syntax.Node) bool {
		if x, ok := n.(syntax.Expr); ok && rootOf(x) != "" && !seen[file.Text(x)] {
			seen[file.Text(x)] = true
			parts = append(parts, x)
		}
		return true
	})
	return parts
}

// isHandedDown reports whether an input is an argument of a call, and so one of those below under another name.
func isHandedDown(c *callSite, in input, below []input) bool {
	call, file := callAt(c.runs[0].site), c.runs[0].site.File()
	isArgument := call != nil && slices.ContainsFunc(argumentsOf(call), func(x syntax.Expr) bool { return file.Text(x) == in.text })
	return isArgument && slices.ContainsFunc(below, func(other input) bool { return slices.EqualFunc(in.values, other.values, dag.Equal) })
}

// canPassDown reports whether the function around one level can take more parameters from the next.
func (e *editor) canPassDown(inner, outer *callSite) bool {
	def := inner.runs[0].site.Function()
	if def == nil || len(def.Decorators) > 0 || lastNamed(def) == nil || outer.runs[0].site.File() != e.module.file {
		return false
	}
	callsOther := func(r *run) bool {
		call := callAt(r.site)
		return call == nil || !strings.HasSuffix("."+e.module.file.Text(call.Func), "."+def.Name.ID)
	}
	return !slices.ContainsFunc(outer.runs, callsOther)
}

// lastNamed returns the parameter after which one for a keyword can stand, or nil.
func lastNamed(def *syntax.FuncDef) *syntax.Param {
	for _, p := range slices.Backward(def.Params) {
		switch p.Kind {
		case syntax.VarKeyword:
		case syntax.PositionalOnly:
			return nil
		default:
			return p
		}
	}
	return nil
}

// parameterFor returns the name under which the levels below a hole's get it.
func (e *editor) parameterFor(h hole, levels []*callSite) string {
	name := identifier(h.source, "value")
	prefix := "outer_"
	if def := levels[h.level].runs[0].site.Function(); def != nil {
		prefix = def.Name.ID + "_"
	}
	isInUse := func(c *callSite) bool {
		site := c.runs[0].site
		return site.Function() != nil && wordsOf(site.File().Text(site.Function()))[name]
	}
	for slices.ContainsFunc(levels[:h.level], isInUse) {
		name = prefix + name
	}
	return name
}

// A handover holds the parameters that some functions gain, and the arguments that their calls do.
type handover struct {
	parameters map[*syntax.FuncDef][]string
	arguments  map[*syntax.Call]dag.Dict
}

// passDown has each level below a hole's take it as a parameter.
func (e *editor) passDown(h hole, levels []*callSite) {
	m := e.module
	if m.handover.parameters == nil {
		m.handover = handover{map[*syntax.FuncDef][]string{}, map[*syntax.Call]dag.Dict{}}
	}
	for level := range h.level {
		def := levels[level].runs[0].site.Function()
		if !slices.Contains(m.handover.parameters[def], h.variable) {
			m.handover.parameters[def] = append(m.handover.parameters[def], h.variable)
		}
		value := h.variable
		if level+1 == h.level {
			value = h.source
		}
		for _, r := range levels[level+1].runs {
			call := callAt(r.site)
			m.handover.arguments[call] = m.handover.arguments[call].With(h.variable, dag.String(value))
		}
	}
}

// handOver adds the edits for those.
func (m *module) handOver() {
	for def, names := range m.handover.parameters {
		last := lastNamed(def)
		if last.Kind == syntax.Positional {
			names = append([]string{"*"}, names...)
		}
		m.edits = append(m.edits, splice.Insert(last.End, ", "+strings.Join(names, ", ")))
	}
	for call, arguments := range m.handover.arguments {
		p := newPatch()
		p.added = keywords(arguments, func(arg dag.Entry) (string, *code) { return arg.Key, atom(string(arg.Value.(dag.String))) })
		m.addArguments(call, p)
	}
}
