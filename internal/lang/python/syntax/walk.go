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
	switch n := n.(type) {
	case nil:
	case Expr:
		n.inspectExpr(visit)
	case Stmt:
		n.inspectStmt(visit)
	case part:
		n.inspectPart(visit)
	default:
		visit(n)
	}
}

// An inspector is the function that [Inspect] calls. The method that makes a node a
// statement, an expression or a part of one is Inspect for that node. So each node
// hands itself over: to convert an Expr or a Stmt to a Node takes a search at run time.
type inspector func(Node) bool

// A part is a node that is neither a statement nor an expression.
type part interface{ inspectPart(inspector) }

func (v inspector) exprs(exprs ...Expr) {
	for _, x := range exprs {
		if x != nil {
			x.inspectExpr(v)
		}
	}
}

func (v inspector) block(body []Stmt) {
	for _, s := range body {
		s.inspectStmt(v)
	}
}

func inspectParts[P part](v inspector, parts []P) {
	for _, p := range parts {
		p.inspectPart(v)
	}
}

func (n *Pass) inspectStmt(v inspector)     { v(n) }
func (n *Break) inspectStmt(v inspector)    { v(n) }
func (n *Continue) inspectStmt(v inspector) { v(n) }
func (n *Name) inspectExpr(v inspector)     { v(n) }
func (n *None) inspectExpr(v inspector)     { v(n) }
func (n *Ellipsis) inspectExpr(v inspector) { v(n) }
func (n *Bool) inspectExpr(v inspector)     { v(n) }
func (n *Int) inspectExpr(v inspector)      { v(n) }
func (n *Float) inspectExpr(v inspector)    { v(n) }
func (n *String) inspectExpr(v inspector)   { v(n) }
func (n *Alias) inspectPart(v inspector)    { v(n) }

func (n *ExprStmt) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.X)
	}
}

func (n *Assign) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Targets...)
		v.exprs(n.Value)
	}
}

func (n *AugAssign) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Target, n.Value)
	}
}

func (n *AnnAssign) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Target, n.Annotation, n.Value)
	}
}

func (n *TypeAlias) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Name)
		inspectParts(v, n.TypeParams)
		v.exprs(n.Value)
	}
}

func (n *Import) inspectStmt(v inspector) {
	if v(n) {
		inspectParts(v, n.Names)
	}
}

func (n *ImportFrom) inspectStmt(v inspector) {
	if v(n) {
		inspectParts(v, n.Names)
	}
}

func (n *FuncDef) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Decorators...)
		v.exprs(n.Name)
		inspectParts(v, n.TypeParams)
		inspectParts(v, n.Params)
		v.exprs(n.Returns)
		v.block(n.Body)
	}
}

func (n *ClassDef) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Decorators...)
		v.exprs(n.Name)
		inspectParts(v, n.TypeParams)
		v.exprs(n.Bases...)
		inspectParts(v, n.Keywords)
		v.block(n.Body)
	}
}

func (n *If) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Cond)
		v.block(n.Body)
		v.block(n.Else)
	}
}

func (n *For) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Target, n.Iter)
		v.block(n.Body)
		v.block(n.Else)
	}
}

func (n *While) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Cond)
		v.block(n.Body)
		v.block(n.Else)
	}
}

func (n *With) inspectStmt(v inspector) {
	if v(n) {
		inspectParts(v, n.Items)
		v.block(n.Body)
	}
}

func (n *Try) inspectStmt(v inspector) {
	if v(n) {
		v.block(n.Body)
		inspectParts(v, n.Handlers)
		v.block(n.Else)
		v.block(n.Finally)
	}
}

func (n *Match) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Subject)
		inspectParts(v, n.Cases)
	}
}

func (n *Return) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Value)
	}
}

func (n *Raise) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Exc, n.Cause)
	}
}

func (n *Assert) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Cond, n.Msg)
	}
}

func (n *Delete) inspectStmt(v inspector) {
	if v(n) {
		v.exprs(n.Targets...)
	}
}

func (n *Global) inspectStmt(v inspector) {
	if v(n) {
		for _, name := range n.Names {
			v(name)
		}
	}
}

func (n *FString) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.Parts...)
	}
}

func (n *Template) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.Text)
	}
}

func (n *Field) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.X)
		if n.Spec != nil {
			v.exprs(n.Spec)
		}
	}
}

func (n *List) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.Elts...)
	}
}

func (n *Tuple) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.Elts...)
	}
}

func (n *Set) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.Elts...)
	}
}

func (n *Dict) inspectExpr(v inspector) {
	if v(n) {
		for i, key := range n.Keys {
			v.exprs(key, n.Values[i])
		}
	}
}

func (n *Comprehension) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.Key, n.Elt)
		inspectParts(v, n.Clauses)
	}
}

func (n *Starred) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.X)
	}
}

func (n *Attribute) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.X)
	}
}

func (n *Subscript) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.X, n.Index)
	}
}

func (n *Slice) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.Lower, n.Upper, n.Step)
	}
}

func (n *Call) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.Func)
		v.exprs(n.Args...)
		inspectParts(v, n.Keywords)
	}
}

func (n *Unary) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.X)
	}
}

func (n *Binary) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.X, n.Y)
	}
}

func (n *BoolOp) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.Values...)
	}
}

func (n *Compare) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.X)
		v.exprs(n.Rights...)
	}
}

func (n *IfExpr) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.Then, n.Cond, n.Else)
	}
}

func (n *Lambda) inspectExpr(v inspector) {
	if v(n) {
		inspectParts(v, n.Params)
		v.exprs(n.Body)
	}
}

func (n *Named) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.Target, n.Value)
	}
}

func (n *Await) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.X)
	}
}

func (n *Yield) inspectExpr(v inspector) {
	if v(n) {
		v.exprs(n.Value)
	}
}

func (n *Param) inspectPart(v inspector) {
	if v(n) {
		v.exprs(n.Annotation, n.Default)
	}
}

func (n *WithItem) inspectPart(v inspector) {
	if v(n) {
		v.exprs(n.Context, n.Target)
	}
}

func (n *Case) inspectPart(v inspector) {
	if v(n) {
		v.exprs(n.Pattern, n.Guard)
		v.block(n.Body)
	}
}

func (n *Keyword) inspectPart(v inspector) {
	if v(n) {
		v.exprs(n.Value)
	}
}

func (n *Clause) inspectPart(v inspector) {
	if v(n) {
		v.exprs(n.Target, n.Iter)
		v.exprs(n.Ifs...)
	}
}

func (n *Handler) inspectPart(v inspector) {
	if v(n) {
		v.exprs(n.Type)
		if n.Name != nil {
			v.exprs(n.Name)
		}
		v.block(n.Body)
	}
}
