package rulefile

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/match"
)

// This file tells apart the user's functions, and classes, that have one name.

// A naming is how the conditions on one task name the user's code.
type naming struct {
	variable string
	names    []string // under "class" and "callable"
	places   []place  // under "defined_in"

	mu      sync.Mutex
	matched map[spelling]map[dag.Pos]bool // the definitions that each has stood for
}

// A spelling is a name with the place, if any, that narrows it.
type spelling struct {
	name string
	place
}

// A place is the end of a file's path, and a line or 0.
type place struct {
	file string
	line int
}

func (c *compiler) naming(variable string, spec conditionSpec) *naming {
	g := &naming{variable: variable, matched: map[spelling]map[dag.Pos]bool{}}
	for _, n := range slices.Concat(several(spec.Class), several(spec.Callable)) {
		g.names = append(g.names, n.Text())
	}
	for _, n := range several(spec.DefinedIn) {
		g.places = append(g.places, placeOf(n.Text()))
	}
	if !c.negated {
		c.namings = append(c.namings, g)
	}
	return g
}

func placeOf(text string) place {
	file, digits, _ := strings.Cut(text, ".py:")
	if line, err := strconv.Atoi(digits); err == nil && line > 0 {
		return place{path.Clean(file + ".py"), line}
	}
	return place{file: path.Clean(text)}
}

func (p place) holds(pos dag.Pos) bool {
	absolute, _ := filepath.Abs(pos.File)
	isFile := strings.HasSuffix(filepath.ToSlash(absolute), path.Join("/", p.file))
	return isFile && (p.line == 0 || p.line == pos.Line)
}

// isCalled reports whether a rule means a definition by a name.
func isCalled(d reader.Definition, name string) bool {
	return name == d.Name || name == d.Alias || name == d.Alias[strings.LastIndexByte(d.Alias, '.')+1:]
}

// callable matches the tasks that run a function, which may be a method with its class.
func callable(name string) match.Matcher {
	plain := match.Callable(name)
	return match.Func("runs "+name, func(n dag.Node) bool {
		own := reader.DefinitionsOf(n)
		return plain.Matches(n) || len(own) > 0 && !own[0].IsClass && own[0].Name == name
	})
}

// definedIn matches the tasks whose code lies at a place. If the conditions name some code, only that counts.
func (c *compiler) definedIn(g *naming, n yamlfile.Node) match.Matcher {
	at := placeOf(c.text(n))
	if path.Ext(at.file) != ".py" {
		c.report(n.Mismatch("a Python file, as in sales/load.py or sales/load.py:12"))
	}
	return match.Func("is defined in "+n.Text(), func(n dag.Node) bool {
		return slices.ContainsFunc(reader.DefinitionsOf(n), func(d reader.Definition) bool {
			isMeant := g.names == nil || slices.ContainsFunc(g.names, func(name string) bool { return isCalled(d, name) })
			return isMeant && at.holds(d.Pos)
		})
	})
}

// note records what the names stand for in a task that has matched.
func (g *naming) note(n dag.Node) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, name := range g.names {
		own := reader.DefinitionsOf(n)
		i := slices.IndexFunc(own, func(d reader.Definition) bool { return isCalled(d, name) })
		if i < 0 {
			continue
		}
		key := spelling{name: name}
		if at := slices.IndexFunc(g.places, func(p place) bool { return p.holds(own[i].Pos) }); at >= 0 {
			key.place = g.places[at]
		}
		if g.matched[key] == nil {
			g.matched[key] = map[dag.Pos]bool{}
		}
		g.matched[key][own[i].Pos] = true
	}
}

// Ambiguous returns a warning at each function or class that a rule has matched, so
// far, by a name by which it has matched another too.
func (f *File) Ambiguous() (warnings dag.Diagnostics) {
	for _, r := range slices.Concat(f.rules, f.operators) {
		for _, g := range r.namings {
			warnings = append(warnings, g.ambiguous(r.name)...)
		}
	}
	slices.SortStableFunc(warnings, func(a, b dag.Diagnostic) int { return comparePlaces(a.Pos, b.Pos) })
	return warnings
}

func (g *naming) ambiguous(rule string) (warnings dag.Diagnostics) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for key, found := range g.matched {
		if len(found) == 1 {
			continue
		}
		all := slices.SortedFunc(maps.Keys(found), comparePlaces)
		for i, pos := range all {
			other := all[(i+1)%len(all)]
			warnings = append(warnings, dag.Warningf(pos, "rule-ambiguous", "the rule %q matches this %s, and another at %s", rule, key.name, other).
				WithRemedy(`Under "defined_in" in its match, list the file of each one that it is meant for.`))
		}
	}
	return warnings
}

func comparePlaces(a, b dag.Pos) int {
	return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
}
