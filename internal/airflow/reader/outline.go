package reader

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// An outline holds the parts of a function that matter to us.
type outline struct {
	calls   []*syntax.Call
	returns []syntax.Expr          // nil stands for None
	locals  map[string]syntax.Expr // each local name, with its value if it is assigned just once
	imports map[string]string      // the qualified names of the locals that it imports
}

func (cs *callables) outline(f *eval.Function) *outline {
	if o := cs.outlines[f.Node]; o != nil {
		return o
	}
	o := &outline{locals: map[string]syntax.Expr{}, imports: map[string]string{}}
	cs.outlines[f.Node] = o
	var body []syntax.Stmt
	switch n := f.Node.(type) {
	case *syntax.FuncDef:
		body = n.Body
	case *syntax.Lambda:
		body = []syntax.Stmt{&syntax.Return{Value: n.Body}}
	}
	for _, p := range f.Params {
		o.locals[p.Name] = nil
	}
	o.addBlock(body)
	if !leaves(body) {
		o.returns = append(o.returns, nil)
	}
	for _, s := range body {
		syntax.Inspect(s, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Call:
				o.calls = append(o.calls, n)
			case *syntax.Raise:
				if dottedName(n.Exc) != "" { // Python calls a class that is raised
					o.calls = append(o.calls, &syntax.Call{Span: n.Span, Func: n.Exc})
				}
			}
			return true
		})
	}
	return o
}

func (o *outline) addBlock(body []syntax.Stmt) {
	for _, s := range body {
		var value syntax.Expr
		switch s := s.(type) {
		case *syntax.Return:
			o.returns = append(o.returns, s.Value)
		case *syntax.Assign:
			if _, plain := s.Targets[0].(*syntax.Name); plain && len(s.Targets) == 1 {
				value = s.Value
			}
		case *syntax.Import:
			for _, alias := range s.Names {
				o.imports[alias.Binds()] = alias.Binds()
				if alias.As != "" {
					o.imports[alias.As] = alias.Name
				}
			}
		case *syntax.ImportFrom:
			for _, alias := range s.Names {
				o.imports[alias.Binds()] = s.Module + "." + alias.Name
			}
		case *syntax.If, *syntax.Try, *syntax.With:
			// Only what their blocks bind can have a value that we know.
			for _, block := range syntax.Blocks(s) {
				o.addBlock(block)
			}
			continue
		case *syntax.For, *syntax.While, *syntax.Match:
			for _, block := range syntax.Blocks(s) {
				o.addBlock(block)
			}
		}
		for _, name := range syntax.Binds(s) {
			if _, again := o.locals[name]; again {
				o.locals[name] = nil
			} else {
				o.locals[name] = value
			}
		}
	}
}

// leaves reports whether control never reaches the end of a block.
func leaves(body []syntax.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	switch s := body[len(body)-1].(type) {
	case *syntax.Return, *syntax.Raise:
		return true
	case *syntax.If:
		return leaves(s.Body) && leaves(s.Else)
	case *syntax.With:
		return leaves(s.Body)
	case *syntax.Try:
		return (leaves(s.Body) || leaves(s.Else)) && !slices.ContainsFunc(s.Handlers, func(h *syntax.Handler) bool { return !leaves(h.Body) })
	}
	return false
}
