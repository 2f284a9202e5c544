package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// This file finds what a call takes from outside the source: from a data file, or from a
// Variable whose value was given or assumed. The output still reads those, and its new
// code holds what they gave, so that code must check that they give the same.
//
// It follows the call's names back through the statements that may set them. It goes by
// name alone, and so may find too much.

// A setter is a statement that may give a variable its value, or change that.
type setter struct {
	parts   []syntax.Node // what it evaluates: itself, or the head of its block
	control []syntax.Stmt // the statements around it that decide whether it runs
	imp     *importedName // if it is an import
}

// A flow holds the setters of each name in a module.
type flow struct {
	setters   map[string][]setter
	consulted []int
}

func (e *editor) flowOf(file *syntax.File) *flow {
	if e.flows[file] == nil {
		e.flows[file] = &flow{map[string][]setter{}, e.reading.Consulted(file)}
		e.flows[file].add(file.Body, nil)
	}
	return e.flows[file]
}

func (f *flow) add(block []syntax.Stmt, control []syntax.Stmt) {
	for _, s := range block {
		for _, imp := range importsOf(s) {
			f.setters[imp.Binds()] = append(f.setters[imp.Binds()], setter{imp: &imp})
		}
		for _, name := range namesSetBy(s) {
			f.setters[name] = append(f.setters[name], setter{parts: headOf(s), control: control})
		}
		within := control
		switch s.(type) {
		case *syntax.If, *syntax.For, *syntax.While:
			within = append(slices.Clip(control), s)
		}
		for _, inner := range syntax.Blocks(s) {
			f.add(inner, within)
		}
	}
}

// namesSetBy returns the variables that a statement binds, or whose values it may change.
func namesSetBy(s syntax.Stmt) (names []string) {
	var targets []syntax.Expr
	switch s := s.(type) {
	case *syntax.FuncDef:
		return []string{s.Name.ID}
	case *syntax.ClassDef:
		return []string{s.Name.ID}
	case *syntax.Assign:
		targets = s.Targets
	case *syntax.AnnAssign:
		targets = []syntax.Expr{s.Target}
	case *syntax.AugAssign:
		targets = []syntax.Expr{s.Target}
	case *syntax.For:
		targets = []syntax.Expr{s.Target}
	case *syntax.With:
		for _, item := range s.Items {
			targets = append(targets, item.Target)
		}
	case *syntax.ExprStmt:
		if call, ok := s.X.(*syntax.Call); ok {
			if method, ok := call.Func.(*syntax.Attribute); ok {
				targets = []syntax.Expr{method}
			}
		}
	}
	for _, target := range targets {
		if _, isName := target.(*syntax.Name); !isName && rootOf(target) != "" {
			names = append(names, rootOf(target))
		}
	}
	return append(names, targetNames(targets...)...)
}

// headOf returns the parts of a statement that are evaluated for its own sake.
func headOf(s syntax.Stmt) (parts []syntax.Node) {
	switch s := s.(type) {
	case *syntax.If:
		return []syntax.Node{s.Cond}
	case *syntax.While:
		return []syntax.Node{s.Cond}
	case *syntax.For:
		return []syntax.Node{s.Iter}
	case *syntax.With:
		for _, item := range s.Items {
			parts = append(parts, item.Context)
		}
		return parts
	}
	return []syntax.Node{s}
}

func (f *flow) consults(n syntax.Node) bool {
	i, _ := slices.BinarySearch(f.consulted, n.Extent().Start)
	return i < len(f.consulted) && f.consulted[i] < n.Extent().End
}

// An origin is where the values of some expressions of a call come from.
type origin struct {
	outside   []syntax.Expr // the variables, or parts of them, that hold what came from outside
	unchecked []string      // what takes something from outside, and keeps it in no variable
	// isIndirect says that the variables of the call's loop or function reach it through others.
	isIndirect bool
}

// A tracer works out one origin.
type tracer struct {
	*editor
	*flow
	origin
	call  *callSite
	given []string
	seen  map[string]bool

	derived    []string
	isInGlobal bool // the setters being followed are those of a variable from outside the call's region
}

func (e *editor) originOf(c *callSite, expressions []syntax.Expr) origin {
	r, file := c.region(), c.runs[0].site.File()
	if r.given == nil && !e.reading.ConsultsAny() {
		return origin{}
	}
	t := tracer{editor: e, flow: e.flowOf(file), call: c, given: r.given, derived: r.derived, seen: map[string]bool{}}
	for _, x := range expressions {
		if t.consults(x) {
			t.unchecked = append(t.unchecked, "what it reads itself")
		}
		t.follow(x)
	}
	return t.origin
}

// follow traces the names within n.
func (t *tracer) follow(n syntax.Node) {
	site := t.call.runs[0].site
	reads := syntax.Uses(n).Reads
	syntax.Inspect(n, func(n syntax.Node) bool {
		x, _ := n.(syntax.Expr)
		name := rootOf(x)
		if name == "" || !slices.ContainsFunc(reads, func(read *syntax.Name) bool { return read.Start == x.Extent().Start }) {
			return true
		}
		value, isKnown := site.Input(x)
		_, isName := x.(*syntax.Name)
		switch {
		case slices.Contains(t.given, name):
			t.isIndirect = t.isIndirect || t.isInGlobal
		case t.readsBack(x):
			t.followSetters(name)
			t.isIndirect = t.isIndirect || x.(*syntax.Attribute).Name != "task_id"
		case !isKnown && !isName:
			return true
		case isKnown && value.Passes && !value.IsFunction:
		case t.holdsOutside(name):
			t.outside = append(t.outside, x)
		default:
			t.followSetters(name)
		}
		return false
	})
}

// readsBack reports whether x takes from a task or a DAG what that was given, as dag.params does.
func (t *tracer) readsBack(x syntax.Expr) bool {
	attribute, ok := x.(*syntax.Attribute)
	if !ok || !slices.Contains([]string{"task_id", "dag_id", "group_id", "params", "default_args", "tags", "owner", "description"}, attribute.Name) {
		return false
	}
	owner, _ := t.call.runs[0].site.Input(attribute.X)
	return owner.IsOfDAG
}

// holdsOutside reports whether a variable gets its value straight from outside, or from a module that takes any.
func (t *tracer) holdsOutside(name string) bool {
	return slices.ContainsFunc(t.setters[name], func(s setter) bool {
		if s.imp != nil {
			return t.takesFromOutside(t.usersModule(*s.imp), map[string]bool{})
		}
		return slices.ContainsFunc(t.partsOf(s), t.consults)
	})
}

func (t *tracer) followSetters(name string) {
	if t.seen[name] {
		return
	}
	t.seen[name] = true
	defer func(was bool) { t.isInGlobal = was }(t.isInGlobal)
	t.isInGlobal = t.isInGlobal || !slices.Contains(t.derived, name)
	for _, s := range t.setters[name] {
		for _, part := range t.partsOf(s) {
			t.follow(part)
		}
	}
}

// partsOf returns what a setter depends on. The loops and conditions that hold the call too decide nothing for it.
func (t *tracer) partsOf(s setter) []syntax.Node {
	parts := slices.Clone(s.parts)
	for _, around := range s.control {
		if !splice.Holds(around.Extent(), t.call.runs[0].site.Span()) {
			parts = append(parts, headOf(around)...)
		}
	}
	return parts
}

// takesFromOutside reports whether one of the user's modules does, or one that it imports.
func (e *editor) takesFromOutside(module string, seen map[string]bool) bool {
	file := e.fileOf(module)
	if file == nil || seen[module] || !e.reading.ConsultsAny() {
		return false
	}
	seen[module] = true
	importsSuch := func(s syntax.Stmt) bool {
		return slices.ContainsFunc(importsOf(s), func(imp importedName) bool { return e.takesFromOutside(e.usersModule(imp), seen) })
	}
	return e.origin.Consulted(file) != nil || slices.ContainsFunc(file.Body, importsSuch)
}

// outsideInputs returns, as inputs, what an origin has from outside and can be written into a check; and the rest.
func (e *editor) outsideInputs(c *callSite, o origin) (inputs []input, unchecked []string) {
	unchecked = o.unchecked
	for _, x := range o.outside {
		in := input{Expr: x, text: c.runs[0].site.File().Text(x)}
		for _, r := range c.runs {
			value, _ := r.site.Input(x)
			in.values = append(in.values, value.Value)
		}
		if slices.Contains(in.values, nil) || in.holdsSecret() {
			unchecked = append(unchecked, in.text)
		} else if !slices.ContainsFunc(inputs, func(other input) bool { return other.text == in.text }) {
			inputs = append(inputs, in)
		}
	}
	slices.Sort(unchecked)
	return inputs, slices.Compact(unchecked)
}

// warnOfOutside warns of the first call that takes something from outside which its new code cannot check.
func (e *editor) warnOfOutside(c *callSite) {
	_, unchecked := e.outsideInputs(c, e.originOf(c, []syntax.Expr{c.call}))
	e.warnOfUnchecked(c, unchecked)
}

func (e *editor) warnOfUnchecked(c *callSite, unchecked []string) {
	if unchecked == nil || e.hasUnchecked {
		return
	}
	e.hasUnchecked = true
	e.visit(c.runs[0])
	e.report(dag.Warningf(e.pos, "input-fixed", "the new code holds what this call took from a data file or an assumed value, through %s, and cannot check that it is still so", strings.Join(unchecked, ", ")).
		WithRemedy("After a change to those, convert the source again. The file's later calls may do the same."))
}

func (in input) holdsSecret() bool {
	isMasked := func(v dag.Value) bool { return !dag.Equal(v, dag.Redact(v)) }
	for word := range wordsIn(in.text) {
		if secret.OfName(word) >= secret.Possible {
			return true
		}
	}
	return slices.ContainsFunc(in.values, isMasked)
}

// guardDefaults checks what a DAG takes from outside for its default_args, if the conversion of its tasks depends on those.
func (e *editor) guardDefaults() {
	if !e.origin.ConsultsAny() || !e.refresh() {
		return
	}
	calls := map[*module]map[syntax.Span][]*run{}
	for _, p := range e.plans {
		runs := e.runsOf(p)
		ofDAG := runs[0]
		defaults, _ := ofDAG.have.Attrs.Get("default_args").(dag.Dict)
		if !slices.ContainsFunc(defaults, decidesConversion) || !slices.ContainsFunc(runs[1:], (*run).isReplaced) {
			continue
		}
		m := e.moduleOf(ofDAG.site)
		if calls[m] == nil {
			calls[m] = map[syntax.Span][]*run{}
		}
		calls[m][ofDAG.site.Span()] = append(calls[m][ofDAG.site.Span()], ofDAG)
	}
	for _, m := range e.modules {
		if spans := sortedSpans(calls[m]); spans != nil {
			e.enter(m, spans[0])
			for _, span := range spans {
				e.guardDefaultsOf(span, calls[m][span])
			}
			e.leave()
		}
	}
}

// decidesConversion reports whether an entry of default_args may change the tasks or the edges that a conversion gives.
func decidesConversion(entry dag.Entry) bool {
	base, _ := catalog.Lookup(catalog.BaseOperator)
	_, isOfEveryTask := base.Arg(entry.Key)
	return !isOfEveryTask || entry.Key == "trigger_rule"
}

func (e *editor) guardDefaultsOf(span syntax.Span, runs []*run) {
	slices.SortFunc(runs, func(a, b *run) int { return compareSites(a.site, b.site) })
	c := &callSite{runs: runs, call: callAt(runs[0].site), path: splice.Path(e.module.file, span)}
	if c.call == nil || c.keyword("default_args") == nil {
		return
	}
	c.statement = e.module.statementAround(span)
	inputs, unchecked := e.outsideInputs(c, e.originOf(c, []syntax.Expr{c.keyword("default_args").Value}))
	if inputs != nil && splice.StandsAlone(e.module.file, c.statement) {
		e.visit(runs[0])
		e.module.insertBefore(c.statement, []*statement{rejection(sequence(atom("if "), e.among(c, inputs, runs, true)), inputs)})
	} else if inputs != nil {
		unchecked = append(unchecked, describe(inputs))
	}
	e.warnOfUnchecked(c, unchecked)
}
