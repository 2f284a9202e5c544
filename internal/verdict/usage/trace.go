package usage

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A Trace holds the settings and the texts in some code, and what it takes to follow a
// value there: through variables, attributes of self, parameters and results. It
// evaluates nothing, and so takes every branch.
type Trace struct {
	// Settings holds each argument with a keyword, first argument, entry of a dict and default of a parameter.
	Settings []Setting
	// Literals holds each string, each expression that is built on one, and each list.
	Literals []Term

	survey *Survey
	// onlyNames makes it gather nothing but the settings that hold [Names]: no literals, and no
	// callers. It then cannot tell what a parameter holds.
	onlyNames bool
	seen      map[syntax.Node]bool // the statements
	callers   map[*syntax.FuncDef][]*invocation
	owners    map[*syntax.FuncDef]*class
	classes   map[*syntax.ClassDef]*class
	scopes    map[syntax.Node]*scope
}

// A Term is an expression in its scope.
type Term struct {
	expr syntax.Expr
	in   *scope
}

// A Setting is a value under a key, which is "" for a first argument without a keyword.
type Setting struct {
	Outer, Key string // Outer is the key of the dict that holds an entry
	Value      Term

	call *syntax.Call // or nil
}

// An invocation is what one call gives to a function.
type invocation struct {
	positional []Term
	named      map[string]Term
}

// A class is one of the user's, with what is assigned to each attribute.
type class struct {
	node   *syntax.ClassDef
	in     *scope
	fields map[string][]Term
}

// Trace goes through some definitions. The methods of a class count only if they are among them.
func (s *Survey) Trace(code []Definition) *Trace {
	t := s.newTrace()
	t.add(code)
	return t
}

func (s *Survey) newTrace() *Trace {
	return &Trace{
		survey: s, seen: map[syntax.Node]bool{}, callers: map[*syntax.FuncDef][]*invocation{}, owners: map[*syntax.FuncDef]*class{},
		classes: map[*syntax.ClassDef]*class{}, scopes: map[syntax.Node]*scope{},
	}
}

func (t *Trace) add(code []Definition) {
	for _, d := range code {
		t.walk(d.Node, t.survey.scopeAround(d))
	}
}

func (t *Trace) addSetting(s Setting) {
	if !t.onlyNames || t.kindOfName(s) != noName {
		t.Settings = append(t.Settings, s)
	}
}

func (t *Trace) addLiteral(literal Term) {
	if !t.onlyNames {
		t.Literals = append(t.Literals, literal)
	}
}

func (t *Trace) scopeOf(d Definition) *scope {
	if t.scopes[d.Node] == nil {
		t.scopes[d.Node] = t.survey.scopeAround(d)
	}
	return t.scopes[d.Node]
}

func (t *Trace) walk(root syntax.Node, in *scope) {
	syntax.Inspect(root, func(n syntax.Node) bool {
		if _, isStatement := n.(syntax.Stmt); isStatement {
			if t.seen[n] {
				return false
			}
			t.seen[n] = true
		}
		switch n := n.(type) {
		case *syntax.ClassDef:
			t.class(n, in)
			for _, statement := range n.Body {
				if _, isMethod := statement.(*syntax.FuncDef); !isMethod {
					t.walk(statement, in)
				}
			}
			return false
		case *syntax.FuncDef:
			t.walkFunction(n, in)
			return false
		case *syntax.ExprStmt:
			_, isDocstring := n.X.(*syntax.String)
			return !isDocstring
		case *syntax.Keyword:
			return !IsProse(n.Name)
		case *syntax.Call:
			t.addCall(n, in)
		case *syntax.Dict:
			t.addDict("", n, in)
		case *syntax.List:
			t.addLiteral(Term{n, in})
		case *syntax.String, *syntax.FString:
			t.addLiteral(Term{n.(syntax.Expr), in})
			return false
		case *syntax.Binary:
			if _, isText := n.X.(*syntax.String); isText {
				t.addLiteral(Term{n, in})
				t.walk(n.Y, in)
				return false
			}
		}
		return true
	})
}

func (t *Trace) walkFunction(f *syntax.FuncDef, in *scope) {
	inner := t.survey.function(f, in)
	for _, decorator := range f.Decorators {
		t.walk(decorator, in)
	}
	for _, p := range f.Params {
		if p.Default != nil {
			t.addSetting(Setting{Key: p.Name, Value: Term{&syntax.Name{ID: p.Name}, inner}})
			t.walk(p.Default, in)
		}
	}
	for _, statement := range f.Body {
		t.walk(statement, inner)
	}
}

func (t *Trace) class(node *syntax.ClassDef, in *scope) *class {
	if c := t.classes[node]; c != nil {
		return c
	}
	c := &class{node, in, map[string][]Term{}}
	t.classes[node] = c
	for _, statement := range node.Body {
		method, isMethod := statement.(*syntax.FuncDef)
		if !isMethod {
			if name, value := assignment(statement); name != "" {
				c.fields[name] = append(c.fields[name], Term{value, in})
			}
			continue
		}
		t.owners[method] = c
		syntax.Inspect(method, func(n syntax.Node) bool {
			if a, ok := n.(*syntax.Assign); ok && fieldSetBy(a) != "" {
				c.fields[fieldSetBy(a)] = append(c.fields[fieldSetBy(a)], Term{a.Value, t.survey.function(method, in)})
			}
			return true
		})
	}
	return c
}

// assignment returns the name and the value if a node is "name = value", and otherwise "".
func assignment(n syntax.Node) (string, syntax.Expr) {
	var target, value syntax.Expr
	switch n := n.(type) {
	case *syntax.Assign:
		target, value = n.Targets[0], n.Value
	case *syntax.AnnAssign:
		target, value = n.Target, n.Value
	}
	if name, ok := target.(*syntax.Name); ok && value != nil {
		return name.ID, value
	}
	return "", nil
}

func (t *Trace) addDict(outer string, d *syntax.Dict, in *scope) {
	for i, key := range d.Keys {
		name, ok := key.(*syntax.String)
		if !ok {
			continue
		}
		if inner, ok := d.Values[i].(*syntax.Dict); ok && outer == "" {
			t.addDict(name.Value, inner, in)
		}
		t.addSetting(Setting{Outer: outer, Key: name.Value, Value: Term{d.Values[i], in}})
	}
}

func (t *Trace) addCall(c *syntax.Call, in *scope) {
	if formatOf(c) != nil {
		t.addLiteral(Term{c, in})
	}
	if len(c.Args) > 0 {
		t.addSetting(Setting{Value: Term{c.Args[0], in}, call: c})
	}
	for _, k := range c.Keywords {
		if k.Name != "" {
			t.addSetting(Setting{Key: k.Name, Value: Term{k.Value, in}, call: c})
		}
	}
	if !t.onlyNames {
		t.addCaller(c, in)
	}
}

// addCaller notes what a call gives to the user's functions that it runs.
func (t *Trace) addCaller(c *syntax.Call, in *scope) {
	callees := t.callees(Term{c.Func, in})
	if len(callees) == 0 && !slices.ContainsFunc(c.Keywords, func(k *syntax.Keyword) bool { return k.Name == "python_callable" }) {
		return
	}
	given := invocationOf(c.Args, c.Keywords, in)
	for _, f := range callees {
		t.callers[f.def] = append(t.callers[f.def], given)
	}
	if callable, ok := given.named["python_callable"]; ok {
		for _, f := range t.callees(callable) {
			t.callers[f.def] = append(t.callers[f.def], given.byOperator())
		}
	}
}

func invocationOf(args []syntax.Expr, keywords []*syntax.Keyword, in *scope) *invocation {
	given := &invocation{named: map[string]Term{}}
	for _, arg := range args {
		given.positional = append(given.positional, Term{arg, in})
	}
	for _, k := range keywords {
		given.named[k.Name] = Term{k.Value, in}
	}
	return given
}

// byOperator returns what a PythonOperator with these arguments gives to its function.
func (operator *invocation) byOperator() *invocation {
	args, kwargs := operator.named["op_args"], operator.named["op_kwargs"]
	given := invocationOf(elementsOf(args.expr), nil, args.in)
	switch e := kwargs.expr.(type) {
	case *syntax.Dict:
		for i, key := range e.Keys {
			if name, ok := key.(*syntax.String); ok {
				given.named[name.Value] = Term{e.Values[i], kwargs.in}
			}
		}
	case *syntax.Call: // of dict
		given.named = invocationOf(nil, e.Keywords, kwargs.in).named
	}
	return given
}

func elementsOf(e syntax.Expr) []syntax.Expr {
	switch e := e.(type) {
	case *syntax.List:
		return e.Elts
	case *syntax.Tuple:
		return e.Elts
	}
	return nil
}

// callees returns the scopes of the user's functions that calling a term runs.
func (t *Trace) callees(callee Term) (functions []*scope) {
	parts := dotted(callee.expr)
	if len(parts) == 0 {
		return nil
	}
	if owner := t.ownerOf(callee.in); owner != nil && len(parts) == 2 && parts[0] == "self" {
		return t.method(t.lineage(owner), parts[1])
	}
	if call, ok := receiverOf(callee.expr).(*syntax.Call); ok && isName(call.Func, "super") && t.ownerOf(callee.in) != nil {
		return t.method(t.lineage(t.ownerOf(callee.in))[1:], parts[1])
	}
	for _, d := range t.meaning(callee).code {
		rest := after(parts, nameOf(d.Node))
		switch n := d.Node.(type) {
		case *syntax.FuncDef:
			if len(rest) == 0 {
				functions = append(functions, t.survey.function(n, t.scopeOf(d)))
			}
		case *syntax.ClassDef:
			name := "__init__"
			if len(rest) > 0 && rest[0] != "partial" {
				name = rest[0]
			}
			functions = append(functions, t.method(t.lineage(t.class(n, t.scopeOf(d))), name)...)
		}
	}
	return functions
}

// after returns the parts of a dotted name that follow a definition's own name, or its alias at the start.
func after(parts []string, name string) []string {
	for i, part := range slices.Backward(parts) {
		if part == name {
			return parts[i+1:]
		}
	}
	return parts[1:]
}

func receiverOf(e syntax.Expr) syntax.Expr {
	if a, ok := e.(*syntax.Attribute); ok {
		return a.X
	}
	return nil
}

// ownerOf returns the class within whose method a scope lies, or nil.
func (t *Trace) ownerOf(in *scope) *class {
	for ; in != nil; in = in.outer {
		if owner := t.owners[in.def]; owner != nil {
			return owner
		}
	}
	return nil
}

// lineage returns c and its ancestors among the user's classes, nearest first.
func (t *Trace) lineage(c *class) []*class {
	all := []*class{c}
	for i := 0; i < len(all); i++ {
		for _, base := range all[i].node.Bases {
			for _, d := range t.meaning(Term{base, all[i].in}).code {
				if node, ok := d.Node.(*syntax.ClassDef); ok && !slices.Contains(all, t.class(node, t.scopeOf(d))) {
					all = append(all, t.classes[node])
				}
			}
		}
	}
	return all
}

// method returns the scope of the nearest method with a name, if there is one.
func (t *Trace) method(lineage []*class, name string) []*scope {
	for _, c := range lineage {
		for _, statement := range c.node.Body {
			if f, ok := statement.(*syntax.FuncDef); ok && f.Name.ID == name {
				return []*scope{t.survey.function(f, c.in)}
			}
		}
	}
	return nil
}

func (t *Trace) meaning(of Term) target {
	if parts := dotted(of.expr); parts != nil {
		return t.survey.variable(of.in, parts[0], parts[1:], 0)
	}
	return target{}
}
