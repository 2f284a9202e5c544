package reader

import (
	"iter"
	"slices"
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file tells an editor where the source makes each part of a DAG, and what
// code at that place can call things.

// A Site is one run of an expression that makes a DAG, a task or edges.
type Site struct {
	r     *reader
	pos   eval.Pos
	scope eval.Snapshot
	// Keywords holds the arguments that Airflow's constructor received, as the source names them.
	Keywords []string
	// Implied holds those that a task has from an old class or an old key of default_args, and must now be given.
	Implied []string
	// HasOldRule says that the task has its trigger rule by a name that Airflow 3 rejects.
	HasOldRule bool

	class *class // of a task
}

// Current returns the name that the graph has for one of a task's Keywords.
func (s *Site) Current(keyword string) string { return s.class.current(keyword) }

func (r *reader) newSite() Site { return Site{r: r, pos: r.t.Pos(), scope: r.t.Snapshot()} }

// edgeSite returns the site of an edge that is being made. It is that of the edge
// before, unless the evaluation has moved on since.
func (r *reader) edgeSite(w *workflow) *Site {
	if n := len(w.edges); n > 0 {
		if s := w.edges[n-1].site; s.pos == r.t.Pos() && r.t.Now() == r.lastEdge+1 {
			r.lastEdge++
			return s
		}
	}
	s := r.newSite()
	r.lastEdge = s.scope.Time
	return &s
}

// Path returns that of the site's module in the DAG folder.
func (s *Site) Path() string { return s.pos.Module.Path }

// Module returns the name by which that is imported.
func (s *Site) Module() string { return s.pos.Module.Name }

// Global reports whether that module has a variable, and whether it was ever given another value.
func (s *Site) Global(name string) (exists, isRebound bool) {
	v := s.pos.Module.Variable(name)
	return v != nil, v != nil && v.Born != v.Changed
}

// File returns the syntax of that module.
func (s *Site) File() *syntax.File { return s.pos.Module.File }

// Span returns where the expression stands.
func (s *Site) Span() syntax.Span { return syntax.Span{Start: s.pos.Offset, End: s.pos.End} }

// Pos returns the same as diagnostics name it.
func (s *Site) Pos() dag.Pos { return s.r.position(s.pos) }

// Function returns the definition of the function whose call the site is a part of, or nil.
func (s *Site) Function() *syntax.FuncDef { return s.scope.Function() }

// Caller returns the site of that call, with the same arguments for Airflow, or nil.
func (s *Site) Caller() *Site {
	scope, pos, found := s.scope.Caller()
	if !found || pos.Module == nil {
		return nil
	}
	caller := *s
	caller.pos, caller.scope = pos, scope
	return &caller
}

// Before reports whether s ran before another site of the same reading.
func (s *Site) Before(other *Site) bool { return s.scope.Time < other.scope.Time }

// Sites holds those of one DAG.
type Sites struct{ w *workflow }

// DAG returns the site of the DAG itself.
func (s Sites) DAG() *Site { return &s.w.site }

// Task returns the site of a task, or nil if the DAG has none with that id.
func (s Sites) Task(id string) *Site {
	if t := s.w.byID[id]; t != nil {
		return &t.site
	}
	return nil
}

// Edges yields each edge as often as the source makes it, in that order.
func (s Sites) Edges() iter.Seq2[dag.Edge, *Site] {
	return func(yield func(dag.Edge, *Site) bool) {
		for _, e := range s.w.edges {
			if !yield(dag.Edge{From: e.from.id, To: e.to.id, Label: e.label}, e.site) {
				return
			}
		}
	}
}

// A Holder is a variable that holds a task, or its XComArg.
type Holder struct {
	Name     string
	IsOutput bool
}

// Holders yields the variables that hold a task at a site, first the one that its own statement assigns.
func (s Sites) Holders(at *Site, id string) iter.Seq[Holder] {
	return func(yield func(Holder) bool) {
		t := s.w.byID[id]
		if t == nil {
			return
		}
		offer := func(name string, v eval.Value) bool {
			if o, ok := v.(*output); ok && o.task == t && o.key == "" {
				return yield(Holder{name, true})
			}
			return v != t.value() || yield(Holder{name, false})
		}
		own := t.style.Variable
		if !offer(own, at.scope.Value(own)) {
			return
		}
		for name, v := range at.scope.All() {
			if name != own && !offer(name, v) {
				return
			}
		}
	}
}

// maxSearch bounds the values that are looked at in the search for one.
const maxSearch = 20_000

// Spell returns code that gives, at the site, the very object for which the graphs
// have a [dag.Symbol] without a module. It returns "" if no variable leads to it.
func (s *Site) Spell(name string) string {
	want := s.r.bound[name]
	if want == nil {
		return ""
	}
	if s.scope.Value(name) == want {
		return name
	}
	return s.search(func(v eval.Value) bool { return v == want }, true)
}

// Holding returns code that gives, at the site, a value that the source has computed
// by then and that the graphs have as v, or "". That is a variable or, if deep is set,
// also an item within one. If asText is set, it may give the value's text.
func (s *Site) Holding(v dag.Value, asText, deep bool) string {
	r := s.r
	if r.unknowns == nil {
		r.unknowns = map[string][]eval.Value{}
		for value, exported := range r.exports {
			if isComputed(value) {
				_, isJoined := exported.value.(dag.Concat)
				r.joinsUnknowns = r.joinsUnknowns || isJoined
				r.unknowns[exported.value.String()] = append(r.unknowns[exported.value.String()], value)
			}
		}
	}
	if _, isJoined := v.(dag.Concat); isJoined && !r.joinsUnknowns || len(r.unknowns) == 0 {
		return "" // without the cost of spelling v
	}
	candidates := r.unknowns[v.String()]
	if candidates == nil {
		return ""
	}
	if symbol, ok := v.(dag.Symbol); ok && slices.Contains(candidates, s.scope.Value(symbol.Name)) {
		return symbol.Name
	}
	return s.search(func(held eval.Value) bool {
		if text, ok := held.(*eval.Text); ok && asText && len(text.Parts) == 1 {
			held = text.Parts[0]
		}
		return isComputed(held) && dag.Equal(r.exports[held].value, v)
	}, deep)
}

func isComputed(v eval.Value) bool { return !eval.IsKnown(v) && (isObject(v) || v.Type() == "str") }

// search returns the shortest code that gives a wanted value, or "".
func (s *Site) search(isWanted func(eval.Value) bool, deep bool) string {
	type step struct {
		code  string
		value eval.Value
	}
	var queue []step
	seen := map[eval.Value]bool{}
	for name, v := range s.scope.All() {
		queue = append(queue, step{name, v})
	}
	for i := 0; i < min(len(queue), maxSearch); i++ {
		at := queue[i]
		if isWanted(at.value) {
			return at.code
		}
		if !deep || len(queue) > maxSearch || s.hasChanged(at.value) || seen[at.value] {
			continue
		}
		seen[at.value] = true
		if module, ok := at.value.(*eval.Module); ok && module.File != nil {
			for _, v := range module.Variables() {
				if v.Value != nil && v.Changed < s.scope.Time && !isScalar(v.Value) {
					queue = append(queue, step{at.code + "." + v.Name, v.Value})
				}
			}
		} else if d, ok := at.value.(*eval.Dict); ok && !d.IsSet {
			for key, v := range d.All() {
				if key, ok := key.(eval.Str); ok && !isScalar(v) {
					queue = append(queue, step{at.code + "[" + repr.String(string(key)) + "]", v})
				}
			}
		} else if items, ok := eval.Sequence(at.value); ok {
			for j, v := range items {
				if !isScalar(v) {
					queue = append(queue, step{at.code + "[" + strconv.Itoa(j) + "]", v})
				}
			}
		}
	}
	return ""
}

// hasChanged reports whether a list or a dict is no longer what it was at the site.
func (s *Site) hasChanged(v eval.Value) bool {
	changing, ok := v.(interface{ Changed() eval.Clock })
	return ok && changing.Changed() > s.scope.Time
}

// Origin returns the expression in the site's module that has computed, by the time
// of the site, the unknown object that the graphs have under a name.
func (s *Site) Origin(name string) (syntax.Span, bool) {
	u, ok := s.r.bound[name].(*eval.Unknown)
	if !ok || u.Pos.Module != s.pos.Module || u.Born() > s.scope.Time {
		return syntax.Span{}, false
	}
	if u.Kind == eval.Kept && u.Block != nil {
		_, isExpression := u.Block.Node.(syntax.Expr)
		return u.Block.Node.Extent(), isExpression && u.Block.Module == s.pos.Module
	}
	return syntax.Span{Start: u.Pos.Offset, End: u.Pos.End}, u.Kind == eval.Called
}

// Computes returns the Origin of a name, if that is a call or a list within the site's expression.
func (s *Site) Computes(name string) (syntax.Span, bool) {
	span, found := s.Origin(name)
	if !found || span.Start <= s.pos.Offset || s.pos.End <= span.End {
		return syntax.Span{}, false
	}
	u := s.r.bound[name].(*eval.Unknown)
	if u.Kind == eval.Kept {
		_, isList := u.Block.Node.(*syntax.List)
		return span, isList
	}
	return span, true
}

// An Input is what a variable, or a part of one, held at a site.
type Input struct {
	// Value is nil unless it is a literal.
	Value dag.Value
	// Passes says that it is a part of a DAG, a function or an unknown value. The
	// graphs hold those by reference, so converting them makes no copy.
	Passes     bool
	IsFunction bool
	IsOfDAG    bool
}

// Input evaluates a name that may have attributes after it, and subscripts by constants or by such expressions.
// It reports false for other expressions.
func (s *Site) Input(x syntax.Expr) (Input, bool) {
	v := s.follow(x)
	switch v.(type) {
	case nil:
		return Input{}, false
	case eval.Guarded:
		return Input{Passes: true, IsOfDAG: true}, true
	case *eval.Unknown:
		return Input{Passes: true}, true
	case *eval.Function:
		return Input{Passes: true, IsFunction: true}, true
	}
	budget := maxSearch
	return Input{Value: s.literal(v, &budget), Passes: eval.Native(v) != v}, true
}

func (s *Site) follow(x syntax.Expr) eval.Value {
	switch x := x.(type) {
	case *syntax.Name:
		return s.scope.Value(x.ID)
	case *syntax.Attribute:
		switch owner := s.follow(x.X).(type) {
		case *eval.Instance:
			if !s.hasChanged(owner) {
				return owner.Field(x.Name)
			}
		case *eval.Class:
			if !s.hasChanged(owner) {
				return owner.Member(x.Name)
			}
		case *eval.Module:
			if v := owner.Variable(x.Name); v != nil && v.Changed < s.scope.Time {
				return v.Value
			}
		}
	case *syntax.String:
		return eval.Str(x.Value)
	case *syntax.Int:
		if x.Big == nil {
			return eval.Int(x.Value)
		}
	case *syntax.Subscript:
		owner := s.follow(x.X)
		if s.hasChanged(owner) {
			return nil
		}
		d, isDict := owner.(*eval.Dict)
		index := s.follow(x.Index)
		if key, ok := index.(eval.Str); ok && isDict {
			return d.Lookup(string(key))
		}
		items, _ := eval.Sequence(owner)
		if i, ok := index.(eval.Int); ok && 0 <= i && int(i) < len(items) {
			return items[i]
		}
	}
	return nil
}

// literal returns v if a display of constants is equal to it, and otherwise nil.
func (s *Site) literal(v eval.Value, budget *int) dag.Value {
	*budget--
	if *budget < 0 || s.hasChanged(v) {
		return nil
	}
	if known := scalar(v); known != nil {
		return known
	}
	switch v := v.(type) {
	case *eval.Dict:
		entries := dag.Dict{}
		for key, item := range v.All() {
			name, ok := key.(eval.Str)
			value := s.literal(item, budget)
			if !ok || value == nil || v.IsSet {
				return nil
			}
			entries = append(entries, dag.Entry{Key: string(name), Value: value})
		}
		return entries
	case *eval.List, *eval.Tuple:
		items, _ := eval.Sequence(v)
		list := make(dag.List, len(items))
		for i, item := range items {
			list[i] = s.literal(item, budget)
			if list[i] == nil {
				return nil
			}
		}
		if _, isTuple := v.(*eval.Tuple); isTuple && len(list) == 1 {
			return python("($,)", list...)
		} else if isTuple {
			return python("("+repeated("$", len(list))+")", list...)
		}
		return list
	}
	return nil
}

// File returns the syntax of a module in the DAG folder.
func (r *Result) File(path string) *syntax.File { return r.thread.Source(path) }

// Consulted returns, in order, the offsets at which a module takes a value from a data
// file, or from a Variable or a condition that was given or assumed.
func (r *Result) Consulted(file *syntax.File) (offsets []int) {
	for pos := range r.thread.Consulted {
		if pos.Module != nil && pos.Module.File == file {
			offsets = append(offsets, pos.Offset)
		}
	}
	slices.Sort(offsets)
	return offsets
}

// ConsultsAny reports whether some module does.
func (r *Result) ConsultsAny() bool { return len(r.thread.Consulted) > 0 }

// Name returns how positions name a file in the DAG folder.
func (r *Result) Name(path string) string { return r.fileName(path) }

// Sites returns those of the DAG with the given id, which must be one of the result's.
func (r *Result) Sites(id string) Sites { return Sites{r.workflows[id]} }

func (a arguments) names() []string {
	names := slices.Grow([]string(nil), len(a))
	for _, arg := range a {
		names = append(names, arg.Name)
	}
	return names
}
