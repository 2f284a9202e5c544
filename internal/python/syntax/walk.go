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
	case *ExprStmt:
		Inspect(n.X, visit)
	case *Assign:
		inspectAll(n.Targets, visit)
		Inspect(n.Value, visit)
	case *AugAssign:
		inspectExprs(visit, n.Target, n.Value)
	case *AnnAssign:
		inspectExprs(visit, n.Target, n.Annotation, n.Value)
	case *TypeAlias:
		Inspect(n.Name, visit)
		inspectAll(n.TypeParams, visit)
		Inspect(n.Value, visit)
	case *Import:
		inspectAll(n.Names, visit)
	case *ImportFrom:
		inspectAll(n.Names, visit)
	case *FuncDef:
		inspectAll(n.Decorators, visit)
		Inspect(n.Name, visit)
		inspectAll(n.TypeParams, visit)
		inspectAll(n.Params, visit)
		Inspect(n.Returns, visit)
		inspectAll(n.Body, visit)
	case *ClassDef:
		inspectAll(n.Decorators, visit)
		Inspect(n.Name, visit)
		inspectAll(n.TypeParams, visit)
		inspectAll(n.Bases, visit)
		inspectAll(n.Keywords, visit)
		inspectAll(n.Body, visit)
	case *If:
		Inspect(n.Cond, visit)
		inspectAll(n.Body, visit)
		inspectAll(n.Else, visit)
	case *For:
		inspectExprs(visit, n.Target, n.Iter)
		inspectAll(n.Body, visit)
		inspectAll(n.Else, visit)
	case *While:
		Inspect(n.Cond, visit)
		inspectAll(n.Body, visit)
		inspectAll(n.Else, visit)
	case *With:
		inspectAll(n.Items, visit)
		inspectAll(n.Body, visit)
	case *Try:
		inspectAll(n.Body, visit)
		inspectAll(n.Handlers, visit)
		inspectAll(n.Else, visit)
		inspectAll(n.Finally, visit)
	case *Match:
		Inspect(n.Subject, visit)
		inspectAll(n.Cases, visit)
	case *Return:
		Inspect(n.Value, visit)
	case *Raise:
		inspectExprs(visit, n.Exc, n.Cause)
	case *Assert:
		inspectExprs(visit, n.Cond, n.Msg)
	case *Delete:
		inspectAll(n.Targets, visit)
	case *Global:
		inspectAll(n.Names, visit)
	case *Param:
		inspectExprs(visit, n.Annotation, n.Default)
	case *WithItem:
		inspectExprs(visit, n.Context, n.Target)
	case *Handler:
		Inspect(n.Type, visit)
		if n.Name != nil {
			Inspect(n.Name, visit)
		}
		inspectAll(n.Body, visit)
	case *Case:
		inspectExprs(visit, n.Pattern, n.Guard)
		inspectAll(n.Body, visit)
	case *FString:
		inspectAll(n.Parts, visit)
	case *Template:
		Inspect(n.Text, visit)
	case *Field:
		Inspect(n.X, visit)
		if n.Spec != nil {
			Inspect(n.Spec, visit)
		}
	case *List:
		inspectAll(n.Elts, visit)
	case *Tuple:
		inspectAll(n.Elts, visit)
	case *Set:
		inspectAll(n.Elts, visit)
	case *Dict:
		for i, key := range n.Keys {
			inspectExprs(visit, key, n.Values[i])
		}
	case *Comprehension:
		inspectExprs(visit, n.Key, n.Elt)
		inspectAll(n.Clauses, visit)
	case *Clause:
		inspectExprs(visit, n.Target, n.Iter)
		inspectAll(n.Ifs, visit)
	case *Starred:
		Inspect(n.X, visit)
	case *Attribute:
		Inspect(n.X, visit)
	case *Subscript:
		inspectExprs(visit, n.X, n.Index)
	case *Slice:
		inspectExprs(visit, n.Lower, n.Upper, n.Step)
	case *Call:
		Inspect(n.Func, visit)
		inspectAll(n.Args, visit)
		inspectAll(n.Keywords, visit)
	case *Keyword:
		Inspect(n.Value, visit)
	case *Unary:
		Inspect(n.X, visit)
	case *Binary:
		inspectExprs(visit, n.X, n.Y)
	case *BoolOp:
		inspectAll(n.Values, visit)
	case *Compare:
		Inspect(n.X, visit)
		inspectAll(n.Rights, visit)
	case *IfExpr:
		inspectExprs(visit, n.Then, n.Cond, n.Else)
	case *Lambda:
		inspectAll(n.Params, visit)
		Inspect(n.Body, visit)
	case *Named:
		inspectExprs(visit, n.Target, n.Value)
	case *Await:
		Inspect(n.X, visit)
	case *Yield:
		Inspect(n.Value, visit)
	}
}

func inspectAll[N Node](nodes []N, visit func(Node) bool) {
	for _, n := range nodes {
		Inspect(n, visit)
	}
}

func inspectExprs(visit func(Node) bool, exprs ...Expr) { inspectAll(exprs, visit) }
