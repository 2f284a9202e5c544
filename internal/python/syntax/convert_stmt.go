package syntax

import (
	"slices"
	"strings"
)

func (c *converter) stmt(n *node) Stmt {
	switch n.name {
	case "if_statement":
		return c.ifStmt(n)
	case "for_statement":
		kids, async := cutToken(n.kids, "async")
		body := c.block(n)
		return &For{Span: n.Span, Async: async, Target: c.target(&kids[1]), Iter: c.value(&kids[3]), Body: body, Else: c.clause(n, "else_clause")}
	case "while_statement":
		body := c.block(n)
		return &While{Span: n.Span, Cond: c.named(&n.kids[1]), Body: body, Else: c.clause(n, "else_clause")}
	case "try_statement":
		return c.tryStmt(n)
	case "with_statement":
		return c.withStmt(n)
	case "match_statement":
		return c.matchStmt(n)
	case "function_definition", "class_definition":
		return c.definition(n, n.Span, nil)
	case "decorated_definition":
		var decorators []Expr
		for i := range n.kids[:len(n.kids)-1] {
			c.checkLine(&n.kids[i], n.kids[i].End, c.level)
			decorators = append(decorators, c.named(n.kids[i].last()))
		}
		return c.definition(n.last(), n.Span, decorators)
	}
	c.checkLine(n, n.End, c.level)
	return c.simpleStmt(n)
}

func (c *converter) simpleStmt(n *node) Stmt {
	switch n.name {
	case "expression_statement":
		switch first := &n.kids[0]; {
		case first.is("assignment"):
			return c.assignment(first)
		case first.is("augmented_assignment"):
			return &AugAssign{Span: n.Span, Target: c.singleTarget(&first.kids[0]), Op: strings.TrimSuffix(first.kids[1].name, "="), Value: c.value(first.last())}
		case len(n.kids) == 1:
			return &ExprStmt{Span: n.Span, X: c.value(first)}
		}
		return &ExprStmt{Span: n.Span, X: &Tuple{Span: n.Span, Elts: c.elements(n.kids)}}
	case "import_statement":
		if n.last().token {
			c.fail(n.last().Start, "expected a name after the comma")
		}
		return &Import{Span: n.Span, Names: c.aliases(n.kids[1:])}
	case "import_from_statement":
		return c.importFrom(n)
	case "return_statement":
		s := &Return{Span: n.Span}
		if len(n.kids) > 1 {
			s.Value = c.value(n.last())
		}
		return s
	case "raise_statement":
		s := &Raise{Span: n.Span}
		if len(n.kids) > 1 {
			s.Exc = c.expr(&n.kids[1])
		}
		if len(n.kids) > 2 {
			s.Cause = c.expr(n.last())
		}
		return s
	case "assert_statement":
		s := &Assert{Span: n.Span, Cond: c.expr(&n.kids[1])}
		if len(n.kids) > 4 {
			c.invalid(&n.kids[4])
		} else if len(n.kids) > 2 {
			s.Msg = c.expr(n.last())
		}
		return s
	case "delete_statement":
		s := &Delete{Span: n.Span, Targets: []Expr{c.target(n.last())}}
		if n.last().is("expression_list") {
			s.Targets = s.Targets[0].(*Tuple).Elts
		}
		c.refuseStars(s.Targets)
		return s
	case "global_statement", "nonlocal_statement":
		s := &Global{Span: n.Span, Nonlocal: n.is("nonlocal_statement")}
		for kid := range operands(n.kids) {
			s.Names = append(s.Names, c.name(kid))
		}
		return s
	case "type_alias_statement":
		s := &TypeAlias{Span: n.Span, Value: c.expr(n.last())}
		left := n.kids[1].last()
		if left.is("generic_type") {
			s.TypeParams, left = c.typeParams(left.last()), &left.kids[0]
		}
		s.Name = c.name(left)
		return s
	case "pass_statement":
		return &Pass{n.Span}
	case "break_statement":
		return &Break{n.Span}
	case "continue_statement":
		return &Continue{n.Span}
	}
	c.invalid(n)
	return nil
}

func (c *converter) assignment(n *node) Stmt {
	if n.kids[1].is(":") {
		s := &AnnAssign{Span: n.Span, Target: c.singleTarget(&n.kids[0]), Annotation: c.expr(&n.kids[2])}
		if len(n.kids) > 3 {
			s.Value = c.value(n.last())
		}
		return s
	}
	s := &Assign{Span: n.Span}
	for ; n.is("assignment") && n.kids[1].is("="); n = n.last() {
		s.Targets = append(s.Targets, c.target(&n.kids[0]))
	}
	s.Value = c.value(n)
	return s
}

func (c *converter) importFrom(n *node) Stmt {
	s := &ImportFrom{Span: n.Span}
	module := &n.kids[1]
	if module.is("relative_import") {
		s.Level = strings.Count(c.file.Text(&module.kids[0]), ".")
		module = module.last()
	}
	if module.is("dotted_name") {
		s.Module = c.dotted(module)
	}
	if n.last().is(",") {
		c.fail(n.last().Start, "a trailing comma needs parentheses around the names")
	}
	s.Names = c.aliases(n.kids[3:])
	for _, a := range s.Names {
		if strings.Contains(a.Name, ".") {
			c.fail(a.Start, "a name with dots cannot be imported from a module")
		}
	}
	return s
}

func (c *converter) aliases(kids []node) []*Alias {
	var names []*Alias
	for n := range operands(kids) {
		a := &Alias{Span: n.Span, Name: "*"}
		switch n.name {
		case "aliased_import":
			a.Name, a.As = c.dotted(&n.kids[0]), c.identifier(n.last())
		case "dotted_name":
			a.Name = c.dotted(n)
		}
		names = append(names, a)
	}
	return names
}

func (c *converter) dotted(n *node) string {
	var names []string
	for kid := range operands(n.kids) {
		names = append(names, c.identifier(kid))
	}
	return strings.Join(names, ".")
}

// block returns the body of a compound statement or a clause.
func (c *converter) block(n *node) []Stmt {
	i := slices.IndexFunc(n.kids, func(kid node) bool { return kid.is("block") })
	c.checkLine(n, n.kids[i-1].End, c.level)
	return n.kids[i].body
}

// clause returns the body of n's clause of the given kind, or nil.
func (c *converter) clause(n *node, kind string) []Stmt {
	if i := slices.IndexFunc(n.kids, func(kid node) bool { return kid.is(kind) }); i >= 0 {
		return c.block(&n.kids[i])
	}
	return nil
}

func (c *converter) ifStmt(n *node) Stmt {
	if len(n.kids) > maxChain {
		c.failLimit(n.Start, "the statement has more than %d branches", maxChain)
	}
	first := &If{Span: n.Span, Body: c.block(n), Cond: c.named(&n.kids[1])}
	last := first
	for kid := range operands(n.kids[4:]) {
		if kid.is("else_clause") {
			last.Else = c.block(kid)
			break
		}
		next := &If{Span: Span{kid.Start, n.End}, Elif: true, Body: c.block(kid), Cond: c.named(&kid.kids[1])}
		last.Else, last = []Stmt{next}, next
	}
	return first
}

func (c *converter) tryStmt(n *node) Stmt {
	s := &Try{Span: n.Span, Body: c.block(n), Else: c.clause(n, "else_clause"), Finally: c.clause(n, "finally_clause")}
	for clause := range operands(n.kids) {
		if !clause.is("except_clause") {
			continue
		}
		h := &Handler{Span: clause.Span, Body: c.block(clause)}
		head, star := cutToken(clause.kids[1:len(clause.kids)-2], "*")
		if star != s.Star && len(s.Handlers) > 0 || star && len(head) == 0 {
			c.invalid(clause)
		}
		switch {
		case len(head) == 1:
			if alias := cutAlias(&head[0]); alias != nil {
				h.Name = c.name(alias)
			}
			h.Type = c.expr(&head[0])
		case len(head) == 3 && head[1].is("as"):
			h.Type, h.Name = c.expr(&head[0]), c.name(&head[2])
		case len(head) > 0:
			c.fail(head[0].Start, "several exception types need parentheses")
		}
		s.Star, s.Handlers = star, append(s.Handlers, h)
	}
	if s.Handlers == nil && (s.Finally == nil || s.Else != nil) {
		c.fail(n.Start, "the try statement has no 'except' block")
	}
	return s
}

func (c *converter) withStmt(n *node) Stmt {
	kids, async := cutToken(n.kids, "async")
	s := &With{Span: n.Span, Async: async, Body: c.block(n)}
	items := kids[1].kids
	if last := kids[1].last(); last.is(",") {
		c.invalid(last)
	}
	// tree-sitter may take the parentheses around the items for an expression.
	if only := &items[0]; len(items) == 1 {
		inner := only.last()
		if (inner.is("tuple") || inner.is("parenthesized_expression")) && len(inner.kids) > 2 && !slices.ContainsFunc(inner.kids, c.cannotBeItem) {
			items = inner.kids
		}
	}
	for kid := range operands(items) {
		if kid.is("with_item") {
			kid = kid.last()
		}
		item := &WithItem{Span: kid.Span}
		if alias := cutAlias(kid); alias != nil {
			item.Target = c.target(alias)
		}
		item.Context = c.named(kid)
		s.Items = append(s.Items, item)
	}
	return s
}

func (c *converter) cannotBeItem(n node) bool {
	return c.masked[n.Start] == '*' || n.is("yield") || n.is("named_expression")
}

// cutAlias removes the "as target" that ends n and returns the target, or nil.
// tree-sitter binds it to the last operand, as in "a if b else (c as d)".
func cutAlias(n *node) *node {
	if len(n.kids) == 0 {
		return nil
	}
	if !n.is("as_pattern") {
		alias := cutAlias(n.last())
		n.End = n.last().End
		return alias
	}
	alias := n.last()
	if len(alias.kids) == 1 {
		alias = alias.last()
	}
	*n = n.kids[0]
	return alias
}

func (c *converter) definition(n *node, span Span, decorators []Expr) Stmt {
	kids, async := cutToken(n.kids, "async")
	name, body := c.name(&kids[1]), c.block(n)
	var typeParams []*Param
	if kids = kids[2:]; kids[0].is("type_parameter") {
		typeParams, kids = c.typeParams(&kids[0]), kids[1:]
	}
	if n.is("class_definition") {
		s := &ClassDef{Span: span, Decorators: decorators, Name: name, TypeParams: typeParams, Body: body}
		if kids[0].is("argument_list") {
			s.Bases, s.Keywords = c.arguments(&kids[0])
		}
		return s
	}
	s := &FuncDef{Span: span, Decorators: decorators, Async: async, Name: name, TypeParams: typeParams, Params: c.params(&kids[0]), Body: body}
	if kids[1].is("->") {
		s.Returns = c.expr(&kids[2])
	}
	return s
}

// cutToken returns kids without the given token at its front, and whether it was there.
func cutToken(kids []node, token string) ([]node, bool) {
	if len(kids) > 0 && kids[0].token && kids[0].is(token) {
		return kids[1:], true
	}
	return kids, false
}
