package reader

import (
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A flow says what the constructor of a class computes from what, as far as its
// syntax tells. It ignores the order of statements, and takes variables of one
// name in different methods for one. An attribute is called "self.name".
type flow struct {
	class   *eval.Class
	reads   map[string][]string
	visited map[*syntax.FuncDef]bool
}

func newFlow(class *eval.Class) *flow {
	f := &flow{class: class, reads: map[string][]string{}, visited: map[*syntax.FuncDef]bool{}}
	for _, def := range f.methods("__init__") {
		f.visit(def)
	}
	return f
}

// methods returns each definition of a method or a property in the class's lineage.
func (f *flow) methods(name string) (defs []*syntax.FuncDef) {
	for _, c := range f.class.Lineage() {
		class, ok := c.Node.(*syntax.ClassDef)
		if !ok {
			continue
		}
		for _, stmt := range class.Body {
			if def, ok := stmt.(*syntax.FuncDef); ok && def.Name.ID == name {
				defs = append(defs, def)
			}
		}
	}
	return defs
}

func (f *flow) visit(def *syntax.FuncDef) {
	if !f.visited[def] {
		f.visited[def] = true
		f.block(def.Body, nil)
	}
}

// block enters the statements, which run only if something that conditions names holds.
func (f *flow) block(body []syntax.Stmt, conditions []string) {
	for _, stmt := range body {
		within := conditions
		switch s := stmt.(type) {
		case *syntax.Assign:
			for _, target := range s.Targets {
				f.assign(target, s.Value, conditions)
			}
		case *syntax.AnnAssign:
			if s.Value != nil {
				f.assign(s.Target, s.Value, conditions)
			}
		case *syntax.AugAssign:
			f.assign(s.Target, s.Value, conditions)
		case *syntax.ExprStmt:
			if call, ok := s.X.(*syntax.Call); ok {
				f.call(call, conditions)
			}
		case *syntax.For:
			f.assign(s.Target, s.Iter, conditions)
		case *syntax.If:
			within = slices.Concat(conditions, variablesIn(s.Cond))
		case *syntax.Match:
			within = slices.Concat(conditions, variablesIn(s.Subject))
		}
		for _, inner := range syntax.Blocks(stmt) {
			f.block(inner, within)
		}
	}
}

func (f *flow) assign(target, value syntax.Expr, conditions []string) {
	for _, name := range variablesIn(target) {
		f.reads[name] = slices.Concat(f.reads[name], variablesIn(value), conditions)
	}
}

// call enters a call that is made for its effect.
func (f *flow) call(call *syntax.Call, conditions []string) {
	callee, ok := call.Func.(*syntax.Attribute)
	if !ok {
		return
	}
	if callee.Name != "__init__" && dottedName(callee.X) != "self" {
		f.assign(callee.X, call, conditions) // as in args.append(x)
		return
	}
	for _, keyword := range call.Keywords {
		f.assign(&syntax.Name{ID: keyword.Name}, keyword.Value, conditions)
	}
	for _, def := range f.methods(callee.Name) {
		f.visit(def)
		for i, argument := range call.Args {
			if i+1 < len(def.Params) {
				f.assign(&syntax.Name{ID: def.Params[i+1].Name}, argument, conditions)
			}
		}
	}
}

// variablesIn returns the variables and attributes that n names, and the keys that it looks up.
func variablesIn(n syntax.Node) (names []string) {
	addKey := func(x syntax.Expr) {
		if key, ok := x.(*syntax.String); ok {
			names = append(names, key.Value)
		}
	}
	syntax.Inspect(n, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			names = append(names, n.ID)
		case *syntax.Attribute:
			if dottedName(n.X) == "self" {
				names = append(names, "self."+n.Name)
				return false
			}
		case *syntax.Subscript:
			if dottedName(n.X) == "kwargs" {
				addKey(n.Index)
			}
		case *syntax.Call:
			if strings.HasPrefix(dottedName(n.Func), "kwargs.") && len(n.Args) > 0 {
				addKey(n.Args[0])
			}
		}
		return true
	})
	return names
}

// fieldsReadBy returns the attributes that a method or a property reads, also through others.
func (f *flow) fieldsReadBy(member string) (fields []string) {
	for pending := []string{member}; len(pending) > 0; pending = pending[1:] {
		for _, def := range f.methods(pending[0]) {
			for _, name := range variablesIn(def) {
				if field, ok := strings.CutPrefix(name, "self."); ok && !slices.Contains(fields, field) {
					fields = append(fields, field)
					pending = append(pending, field)
				}
			}
		}
	}
	return fields
}

// sources returns name and all that it is computed from. An attribute also comes
// from the argument of its own name, which a base class may have stored.
func (f *flow) sources(name string) []string {
	seen := map[string]bool{}
	for pending := []string{name}; len(pending) > 0; pending = pending[1:] {
		name := pending[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		pending = append(pending, f.reads[name]...)
		if member, ok := strings.CutPrefix(name, "self."); ok {
			pending = append(pending, member)
			for _, field := range f.fieldsReadBy(member) {
				pending = append(pending, "self."+field)
			}
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// onlyPasses reports whether an __init__ takes any keyword, passes those on, and
// nowhere names the argument.
func onlyPasses(init *eval.Function, argument string) bool {
	forwards, names := false, slices.ContainsFunc(init.Params, func(p *syntax.Param) bool { return p.Name == argument })
	syntax.Inspect(init.Node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.String:
			names = names || n.Value == argument
		case *syntax.Attribute:
			names = names || n.Name == argument
		case *syntax.Call:
			callee, _ := n.Func.(*syntax.Attribute)
			for _, keyword := range n.Keywords {
				names = names || keyword.Name == argument
				forwards = forwards || keyword.Name == "" && callee != nil && callee.Name == "__init__"
			}
		}
		return true
	})
	return forwards && !names && init.Params[len(init.Params)-1].Kind == syntax.VarKeyword
}
