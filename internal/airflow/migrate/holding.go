package migrate

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file follows the context of a task, and the objects in it, from the functions
// that Airflow calls through variables and into helpers.

// A holding is what an expression holds. The zero value is nothing of Airflow's.
type holding struct {
	kind  catalog.Kind
	sure  bool // otherwise its name or its use suggests it, which is enough only for a warning
	mixed bool // it may hold something else too

	// Of a context:
	given    []string // the keys that the user's code is sure to have put in it
	doubtful []string // those that it may have put in, or taken out
}

// canTranslate reports whether a removed key of a context can be looked up by its successor.
func (h holding) canTranslate(name string) bool {
	key := successorOfKey(name).key
	return h.sure && key != "" && !slices.Contains(h.doubtful, name) && !slices.Contains(h.doubtful, key)
}

// lacks reports whether a context may be without a key in Airflow 3 that it had in Airflow 2.
func (h holding) lacks(name string) bool {
	return h.kind == catalog.Context && catalog.Context.Removed(name) && !slices.Contains(h.given, name)
}

// either returns what holds one of several things.
func either(all []holding) holding {
	i := slices.IndexFunc(all, func(h holding) bool { return h.kind != "" })
	if i < 0 {
		return holding{}
	}
	result := holding{kind: all[i].kind, sure: true, given: slices.Clone(all[i].given)}
	for _, h := range all {
		result.sure = result.sure && h.sure && h.kind == result.kind
		result.mixed = result.mixed || h.mixed || h.kind != result.kind
		result.given = slices.DeleteFunc(result.given, func(key string) bool { return !slices.Contains(h.given, key) })
		result.doubtful = append(result.doubtful, h.doubtful...)
	}
	slices.Sort(result.doubtful)
	result.doubtful = slices.Compact(result.doubtful)
	return result
}

// with returns a context to which the user's code has added keys.
func (h holding) with(keys []string) holding {
	h.given, h.doubtful = slices.Concat(h.given, keys), slices.Concat(h.doubtful, keys)
	return h
}

// maxHelperDepth bounds the rounds of follow. A context that is passed on further is
// still known by its name and its use.
const maxHelperDepth = 16

// follow works out what the parameters and variables of the functions of some sources hold.
func follow(sources ...*functions) {
	for range maxHelperDepth {
		changed := false
		for _, fs := range sources {
			changed = fs.settle() || changed
		}
		if !changed {
			return
		}
	}
}

// settle is one round of follow. It reports whether anything changed.
func (fs *functions) settle() (changed bool) {
	set := func(f *function, name string, h holding) {
		h.doubtful = slices.Concat(h.doubtful, f.stored[name])
		old := f.holds[name]
		changed = changed || old.kind != h.kind || old.sure != h.sure || old.mixed != h.mixed || len(old.doubtful) != len(h.doubtful)
		f.holds[name] = h
	}
	for _, f := range fs.all {
		for i, p := range f.arguments() {
			h := fs.passed(f, i)
			h.sure = h.sure && f.assigned[p.Name] == nil
			set(f, p.Name, h)
		}
		for _, name := range sortedKeys(f.assigned) {
			if f.param(name) == nil {
				set(f, name, f.oneOf(f.assigned[name]))
			}
		}
	}
	return changed
}

// oneOf returns what holds the value of one of some expressions. None does not
// count, since a look-up in it fails whatever the name.
func (f *function) oneOf(choices []syntax.Expr) holding {
	var values []holding
	for _, x := range choices {
		if _, none := x.(*syntax.None); !none {
			values = append(values, f.holding(x))
		}
	}
	return either(values)
}

// passed returns what the parameter at an index of f.arguments receives.
func (fs *functions) passed(f *function, i int) holding {
	p := f.arguments()[i]
	if i == 0 && f.isHook() {
		return holding{kind: catalog.Context, sure: p.Name == "context" || f.isOperatorMethod()}
	}
	var received []holding
	for _, t := range f.tasks {
		received = append(received, t.passes(i, p))
	}
	for _, s := range slices.Concat(f.calls, f.foreign.calls) {
		h := s.in.holding(f.argumentFor(i, s.call))
		if p.Kind == syntax.VarKeyword && h.kind != "" {
			h = h.with(callOfTask(s.call).keywords)
		}
		received = append(received, h)
	}
	h := either(received)
	h.sure = h.sure && fs.allUsesKnown(f)
	if p.Kind == syntax.VarKeyword && h.kind != "" {
		for _, other := range f.params { // each takes its key out, and may be renamed to take another
			h.doubtful = append(h.doubtful, other.Name, successorOfKey(other.Name).key)
		}
	}
	return h
}

// isHook reports whether f is a method that Airflow calls with the context.
func (f *function) isHook() bool {
	hooks := []string{".execute", ".execute_complete", ".poke", ".pre_execute", ".post_execute", ".notify", ".choose_branch"}
	return f.class != nil && len(f.class.Bases) > 0 && slices.Contains(hooks, f.name) && (f.isOperatorMethod() || f.param("context") != nil)
}

// allUsesKnown reports whether f is used only in the calls that were found.
func (fs *functions) allUsesKnown(f *function) bool {
	return f.name == "" || fs.reads[f.name] <= len(f.told) && !f.foreign.untold
}

// passes returns what a task passes for a parameter.
func (t taskCall) passes(i int, p *syntax.Param) holding {
	switch {
	case t.positional == wholeContext && i == 0:
		return holding{kind: catalog.Context, sure: true}
	case t.positional == wholeContext || t.fills(i, p):
		return holding{}
	case p.Kind == syntax.VarKeyword:
		return holding{kind: catalog.Context, sure: !t.open}.with(t.keywords)
	}
	return holding{kind: kindOfKey(p.Name), sure: true}
}

// fills reports whether a task passes a value of its own for a parameter.
func (t taskCall) fills(i int, p *syntax.Param) bool {
	return p.Kind <= syntax.Positional && i < t.positional || slices.Contains(t.keywords, p.Name)
}

// holding returns what an expression within f holds. The expression may be nil.
func (f *function) holding(x syntax.Expr) holding {
	switch x := x.(type) {
	case *syntax.Name:
		return f.variable(x.ID)
	case *syntax.Attribute:
		owner := f.holding(x.X)
		if kind := kindOfAttribute(owner.kind, x.Name); kind != "" {
			return holding{kind: kind, sure: owner.sure}
		}
		return suggestedBy(x.Name)
	case *syntax.Subscript:
		return f.entry(x.X, x.Index)
	case *syntax.Call:
		return f.result(x)
	case *syntax.Dict:
		return f.display(x)
	case *syntax.Binary:
		if x.Op == "|" {
			return f.merged([]syntax.Expr{x.X, x.Y})
		}
	}
	return f.oneOf(choicesOf(x))
}

// display returns what a dict display holds: a context, if it spreads one.
func (f *function) display(d *syntax.Dict) holding {
	if !slices.Contains(d.Keys, nil) {
		return holding{}
	}
	parts := slices.Clone(d.Values)
	for i, key := range d.Keys {
		if key != nil {
			parts[i] = &syntax.Dict{Keys: d.Keys[i : i+1], Values: d.Values[i : i+1]}
		}
	}
	return f.merged(parts)
}

// merged returns what a dict holds that has the entries of others, of which the last wins.
func (f *function) merged(parts []syntax.Expr) (h holding) {
	var keys []string
	open := false
	for _, part := range parts {
		if next := f.holding(part); next.kind == catalog.Context && h.kind == "" {
			h = next
			continue
		}
		own, known := keysOf(part)
		open = open || !known
		if h.kind == "" {
			keys = append(keys, own...)
		} else {
			h = h.with(own)
		}
	}
	h.sure = h.sure && !open
	h.doubtful = slices.Concat(h.doubtful, keys)
	return h
}

func (f *function) variable(name string) holding {
	for scope := f; scope != nil; scope = scope.parent {
		p := scope.param(name)
		switch h := scope.holds[name]; {
		case h.kind != "":
			return h
		case p != nil && name == "self" && scope.isOperatorMethod():
			return holding{kind: catalog.Task, sure: true}
		case p != nil && p.Kind == syntax.VarKeyword:
			return holding{kind: catalog.Context}
		case p != nil || scope.assigned[name] != nil:
			return suggestedBy(name)
		}
	}
	return suggestedBy(name)
}

// suggestedBy returns what a variable or an attribute holds, going by its name.
func suggestedBy(name string) holding {
	switch name {
	case "context", "ctx", "kwargs":
		return holding{kind: catalog.Context}
	case "dagrun":
		return holding{kind: catalog.DAGRun}
	case "task":
		return holding{} // as often a decorator, or an entry of some configuration
	}
	return holding{kind: kindOfKey(name)}
}

// entry returns what a look-up gives.
func (f *function) entry(in, index syntax.Expr) holding {
	key, ok := index.(*syntax.String)
	if !ok {
		return holding{}
	}
	if f.holding(in).kind == catalog.Context {
		return holding{kind: kindOfKey(key.Value), sure: true}
	}
	if kind := kindOfKey(key.Value); kind == catalog.TaskInstance || kind == catalog.DAGRun {
		return holding{kind: kind}
	}
	return holding{}
}

// result returns what a call gives.
func (f *function) result(call *syntax.Call) holding {
	method, isMethod := call.Func.(*syntax.Attribute)
	switch name := syntax.LastName(call.Func); {
	case name == "get_current_context" || name == "get_template_context":
		return holding{kind: catalog.Context, sure: true}
	case isMethod && name == "get" && len(call.Args) > 0:
		return f.entry(method.X, call.Args[0])
	case isMethod && name == "copy":
		return f.holding(method.X)
	case isMethod && name == "get_dagrun":
		return holding{kind: catalog.DAGRun}
	case name == "dict" && len(call.Args) == 1:
		h := f.holding(call.Args[0])
		if spread := keywordOf(call, ""); spread != nil {
			h = f.merged([]syntax.Expr{call.Args[0], spread})
		}
		return h.with(callOfTask(call).keywords)
	case name == "dict" && len(call.Args) == 0:
		return f.holding(keywordOf(call, "")).with(callOfTask(call).keywords)
	}
	return holding{}
}
