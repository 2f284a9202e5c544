package syntax

// Blocks returns the blocks of statements that lie directly within s.
func Blocks(s Stmt) [][]Stmt {
	switch s := s.(type) {
	case *FuncDef:
		return [][]Stmt{s.Body}
	case *ClassDef:
		return [][]Stmt{s.Body}
	case *With:
		return [][]Stmt{s.Body}
	case *If:
		return [][]Stmt{s.Body, s.Else}
	case *For:
		return [][]Stmt{s.Body, s.Else}
	case *While:
		return [][]Stmt{s.Body, s.Else}
	case *Try:
		blocks := [][]Stmt{s.Body}
		for _, h := range s.Handlers {
			blocks = append(blocks, h.Body)
		}
		return append(blocks, s.Else, s.Finally)
	case *Match:
		var blocks [][]Stmt
		for _, c := range s.Cases {
			blocks = append(blocks, c.Body)
		}
		return blocks
	}
	return nil
}

// Inspect calls visit for n and, unless that returns false, inspects each node
// directly within n. A nil n is skipped.
func Inspect(n Node, visit func(Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	switch n := n.(type) {
	case Expr:
		n.expr(visit)
	case Stmt:
		n.stmt(visit)
	case interface{ part(inspector) }:
		n.part(visit)
	}
}

// An inspector is the function that [Inspect] calls. The method that makes a node
// a statement, an expression or a part of one hands it that node's children.
type inspector func(Node) bool

func inspectAll[N Node](v inspector, nodes []N) inspector {
	for _, n := range nodes {
		Inspect(n, v)
	}
	return v
}

// The methods below are inspectAll for the common kinds of node, which they need not find out.

func (v inspector) exprs(exprs ...Expr) inspector {
	for _, x := range exprs {
		if x != nil && v(x) {
			x.expr(v)
		}
	}
	return v
}

func (v inspector) block(body []Stmt) inspector {
	for _, s := range body {
		if v(s) {
			s.stmt(v)
		}
	}
	return v
}

func (v inspector) keywords(list []*Keyword) inspector {
	for _, k := range list {
		if v(k) {
			k.part(v)
		}
	}
	return v
}

func (v inspector) params(params []*Param) inspector { return inspectAll(v, params) }

func (*Pass) stmt(inspector)           {}
func (*Break) stmt(inspector)          {}
func (*Continue) stmt(inspector)       {}
func (n *ExprStmt) stmt(v inspector)   { v.exprs(n.X) }
func (n *Assign) stmt(v inspector)     { v.exprs(n.Targets...).exprs(n.Value) }
func (n *AugAssign) stmt(v inspector)  { v.exprs(n.Target, n.Value) }
func (n *AnnAssign) stmt(v inspector)  { v.exprs(n.Target, n.Annotation, n.Value) }
func (n *TypeAlias) stmt(v inspector)  { v.exprs(n.Name).params(n.TypeParams).exprs(n.Value) }
func (n *Import) stmt(v inspector)     { inspectAll(v, n.Names) }
func (n *ImportFrom) stmt(v inspector) { inspectAll(v, n.Names) }
func (n *Global) stmt(v inspector)     { inspectAll(v, n.Names) }
func (n *Return) stmt(v inspector)     { v.exprs(n.Value) }
func (n *Raise) stmt(v inspector)      { v.exprs(n.Exc, n.Cause) }
func (n *Assert) stmt(v inspector)     { v.exprs(n.Cond, n.Msg) }
func (n *Delete) stmt(v inspector)     { v.exprs(n.Targets...) }
func (n *If) stmt(v inspector)         { v.exprs(n.Cond).block(n.Body).block(n.Else) }
func (n *For) stmt(v inspector)        { v.exprs(n.Target, n.Iter).block(n.Body).block(n.Else) }
func (n *While) stmt(v inspector)      { v.exprs(n.Cond).block(n.Body).block(n.Else) }
func (n *With) stmt(v inspector)       { inspectAll(v, n.Items).block(n.Body) }
func (n *Match) stmt(v inspector)      { inspectAll(v.exprs(n.Subject), n.Cases) }

func (n *Try) stmt(v inspector) {
	v.block(n.Body)
	inspectAll(v, n.Handlers).block(n.Else).block(n.Finally)
}

func (n *FuncDef) stmt(v inspector) {
	v.exprs(n.Decorators...).exprs(n.Name).params(n.TypeParams)
	v.params(n.Params).exprs(n.Returns).block(n.Body)
}

func (n *ClassDef) stmt(v inspector) {
	v.exprs(n.Decorators...).exprs(n.Name).params(n.TypeParams)
	v.exprs(n.Bases...).keywords(n.Keywords).block(n.Body)
}

func (n *Param) part(v inspector)    { v.exprs(n.Annotation, n.Default) }
func (n *WithItem) part(v inspector) { v.exprs(n.Context, n.Target) }
func (n *Case) part(v inspector)     { v.exprs(n.Pattern, n.Guard).block(n.Body) }
func (n *Keyword) part(v inspector)  { v.exprs(n.Value) }
func (n *Clause) part(v inspector)   { v.exprs(n.Target, n.Iter).exprs(n.Ifs...) }

func (n *Handler) part(v inspector) {
	v.exprs(n.Type)
	if n.Name != nil {
		v.exprs(n.Name)
	}
	v.block(n.Body)
}

func (*Name) expr(inspector)              {}
func (*None) expr(inspector)              {}
func (*Ellipsis) expr(inspector)          {}
func (*Bool) expr(inspector)              {}
func (*Int) expr(inspector)               {}
func (*Float) expr(inspector)             {}
func (*String) expr(inspector)            {}
func (n *FString) expr(v inspector)       { v.exprs(n.Parts...) }
func (n *Template) expr(v inspector)      { v.exprs(n.Text) }
func (n *List) expr(v inspector)          { v.exprs(n.Elts...) }
func (n *Tuple) expr(v inspector)         { v.exprs(n.Elts...) }
func (n *Set) expr(v inspector)           { v.exprs(n.Elts...) }
func (n *Comprehension) expr(v inspector) { inspectAll(v.exprs(n.Key, n.Elt), n.Clauses) }
func (n *Starred) expr(v inspector)       { v.exprs(n.X) }
func (n *Attribute) expr(v inspector)     { v.exprs(n.X) }
func (n *Subscript) expr(v inspector)     { v.exprs(n.X, n.Index) }
func (n *Slice) expr(v inspector)         { v.exprs(n.Lower, n.Upper, n.Step) }
func (n *Call) expr(v inspector)          { v.exprs(n.Func).exprs(n.Args...).keywords(n.Keywords) }
func (n *Unary) expr(v inspector)         { v.exprs(n.X) }
func (n *Binary) expr(v inspector)        { v.exprs(n.X, n.Y) }
func (n *BoolOp) expr(v inspector)        { v.exprs(n.Values...) }
func (n *Compare) expr(v inspector)       { v.exprs(n.X).exprs(n.Rights...) }
func (n *IfExpr) expr(v inspector)        { v.exprs(n.Then, n.Cond, n.Else) }
func (n *Lambda) expr(v inspector)        { v.params(n.Params).exprs(n.Body) }
func (n *Named) expr(v inspector)         { v.exprs(n.Target, n.Value) }
func (n *Await) expr(v inspector)         { v.exprs(n.X) }
func (n *Yield) expr(v inspector)         { v.exprs(n.Value) }

func (n *Field) expr(v inspector) {
	v.exprs(n.X)
	if n.Spec != nil {
		v.exprs(n.Spec)
	}
}

func (n *Dict) expr(v inspector) {
	for i, key := range n.Keys {
		v.exprs(key, n.Values[i])
	}
}
