package pycode

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A holder is something through which code can reach the parameters.
type holder uint8

const (
	nothing holder = iota
	theContext
	theConfig
	theParameters
)

// Parameters returns the parameters that the transform's function reads by name.
// It reports all if the function does anything else with them or with what holds
// them, such as passing it on, since any may then be read.
func (f *File) Parameters() (keys map[string]bool, all bool) {
	t := tracker{holders: map[string]holder{}, keys: map[string]bool{}}
	for _, p := range f.function.Params {
		switch {
		case p.Kind == syntax.VarKeyword:
			return nil, true
		case p.Name == "context":
			t.holders[p.Name] = theContext
		case p.Name == "parameters":
			t.holders[p.Name] = theParameters
		}
	}
	// A name may be used above its assignment, in a loop or a nested function.
	for known := -1; known != len(t.holders) && !t.all; {
		known = len(t.holders)
		for _, s := range f.function.Body {
			syntax.Inspect(s, t.visit)
		}
		t.rounds++
		t.all = t.all || t.rounds > maxRounds
	}
	return t.keys, t.all || len(f.function.Decorators) > 1
}

// maxRounds keeps the cost linear. Real code needs two.
const maxRounds = 8

type tracker struct {
	holders map[string]holder // by local name
	keys    map[string]bool
	all     bool
	rounds  int
}

func (t *tracker) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Assign:
		if len(n.Targets) == 1 && t.assign(n.Targets[0], n.Value) {
			return false
		}
	case *syntax.Global:
		t.all = true // other functions may read what this one stores
	case *syntax.Name:
		t.all = t.all || t.holders[n.ID] != nothing || slices.Contains([]string{"locals", "vars", "eval", "exec"}, n.ID)
	case syntax.Expr:
		if from, key, rest := t.lookup(n); from == theParameters {
			t.keys[key] = true
			for _, arg := range rest {
				syntax.Inspect(arg, t.visit)
			}
			return false
		}
		if a, ok := n.(*syntax.Attribute); ok && t.holderOf(a.X) == theContext && (a.Name == "identifier" || a.Name == "literal") {
			return false
		}
	}
	return true
}

// assign follows "name = holder", also within tuples, and reports whether it has
// dealt with both sides.
func (t *tracker) assign(target, value syntax.Expr) bool {
	targets, _ := target.(*syntax.Tuple)
	if values, ok := value.(*syntax.Tuple); ok && targets != nil && len(values.Elts) == len(targets.Elts) {
		for i := range values.Elts {
			if !t.assign(targets.Elts[i], values.Elts[i]) {
				syntax.Inspect(targets.Elts[i], t.visit)
				syntax.Inspect(values.Elts[i], t.visit)
			}
		}
		return true
	}
	name, ok := target.(*syntax.Name)
	h := t.holderOf(value)
	if !ok || h == nothing || t.holders[name.ID] != nothing && t.holders[name.ID] != h {
		return false
	}
	t.holders[name.ID] = h
	return true
}

func (t *tracker) holderOf(e syntax.Expr) holder {
	switch e := e.(type) {
	case *syntax.Name:
		return t.holders[e.ID]
	case *syntax.Attribute:
		h := map[string]holder{"application_component_context": theContext, "config": theConfig, "parameters": theParameters}[e.Name]
		if h != nothing && t.holderOf(e.X) == theContext {
			return h
		}
	default:
		if x, key, rest := access(e); key == "parameters" && len(rest) == 0 && t.holderOf(x) == theConfig {
			return theParameters
		}
	}
	return nothing
}

// lookup returns what a key is looked up in, if e does that.
func (t *tracker) lookup(e syntax.Expr) (from holder, key string, rest []syntax.Expr) {
	x, key, rest := access(e)
	return t.holderOf(x), key, rest
}

// access takes apart x["key"] and x.get("key", rest).
func access(e syntax.Expr) (x syntax.Expr, key string, rest []syntax.Expr) {
	var index syntax.Expr
	switch e := e.(type) {
	case *syntax.Subscript:
		x, index = e.X, e.Index
	case *syntax.Call:
		if method, ok := e.Func.(*syntax.Attribute); ok && method.Name == "get" && len(e.Args) > 0 && len(e.Keywords) == 0 {
			x = method.X
			index = e.Args[0]
			rest = e.Args[1:]
		}
	}
	if text, ok := index.(*syntax.String); ok {
		return x, text.Value, rest
	}
	return nil, "", nil
}
