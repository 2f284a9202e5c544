package syntax

func (c *converter) matchStmt(n *node) Stmt {
	c.block(n)
	s := &Match{Span: n.Span}
	if subject := n.kids[1 : len(n.kids)-2]; len(subject) == 1 {
		s.Subject = c.named(&subject[0])
	} else {
		s.Subject = &Tuple{Span: spanOf(subject), Elts: c.elements(subject)}
	}
	c.level++
	for clause := range operands(n.last().kids) {
		k := &Case{Span: clause.Span, Body: c.block(clause)}
		head := clause.kids[1 : len(clause.kids)-2]
		if guard := &head[len(head)-1]; guard.is("if_clause") {
			k.Guard, head = c.named(guard.last()), head[:len(head)-1]
		}
		if patterns := c.patterns(head); len(split(head, ",")) == 1 {
			k.Pattern = patterns[0]
		} else {
			k.Pattern = &Tuple{Span: spanOf(head), Elts: patterns}
		}
		s.Cases = append(s.Cases, k)
	}
	c.level--
	return s
}

func spanOf(kids []node) Span { return Span{kids[0].Start, kids[len(kids)-1].End} }

// split cuts kids at each token sep.
func split(kids []node, sep string) [][]node {
	var runs [][]node
	start := 0
	for i := range kids {
		if kids[i].is(sep) {
			runs, start = append(runs, kids[start:i]), i+1
		}
	}
	return append(runs, kids[start:])
}

func (c *converter) patterns(kids []node) []Expr {
	var patterns []Expr
	for n := range operands(kids) {
		patterns = append(patterns, c.pattern(n.kids))
	}
	return patterns
}

// pattern converts one pattern, which is several nodes if it is a signed or a
// complex number.
func (c *converter) pattern(run []node) Expr {
	n := &run[len(run)-1]
	if len(run) == 2 {
		return &Unary{Span: spanOf(run), Op: "-", X: c.expr(n)}
	}
	if len(run) > 2 {
		if c.src[n.End-1]|0x20 != 'j' {
			c.invalid(n)
		}
		return &Binary{Span: spanOf(run), Op: run[len(run)-2].name, X: c.pattern(run[:len(run)-2]), Y: c.expr(n)}
	}
	switch n.name {
	case "case_pattern", "complex_pattern":
		return c.pattern(n.kids)
	case "dotted_name":
		var x Expr = c.name(&n.kids[0])
		for kid := range operands(n.kids[1:]) {
			x = &Attribute{Span: Span{n.Start, kid.End}, X: x, Name: c.identifier(kid)}
		}
		return x
	case "as_pattern":
		return &Named{Span: n.Span, Target: c.name(n.last()), Value: c.pattern(n.kids[:1])}
	case "splat_pattern":
		if n.kids[0].is("**") {
			c.invalid(n)
		}
		return &Starred{Span: n.Span, X: c.name(n.last())}
	case "union_pattern":
		runs := split(n.kids, "|")
		if len(runs) > maxChain {
			c.failLimit(n.Start, "the pattern has more than %d alternatives", maxChain)
		}
		x := c.pattern(runs[0])
		for _, run := range runs[1:] {
			x = &Binary{Span: Span{n.Start, spanOf(run).End}, Op: "|", X: x, Y: c.pattern(run)}
		}
		return x
	case "list_pattern":
		return &List{Span: n.Span, Elts: c.patterns(n.kids)}
	case "tuple_pattern":
		if len(n.kids) == 3 {
			return c.pattern(n.kids[1:2])
		}
		return &Tuple{Span: n.Span, Elts: c.patterns(n.kids)}
	case "dict_pattern":
		return c.mappingPattern(n)
	case "class_pattern":
		return c.classPattern(n)
	}
	return c.expr(n)
}

func (c *converter) mappingPattern(n *node) Expr {
	d := &Dict{Span: n.Span}
	for _, entry := range split(n.kids[1:len(n.kids)-1], ",") {
		switch pair := split(entry, ":"); {
		case len(pair) == 2:
			d.Keys, d.Values = append(d.Keys, c.pattern(pair[0])), append(d.Values, c.pattern(pair[1]))
		case len(entry) == 1:
			d.Keys, d.Values = append(d.Keys, nil), append(d.Values, c.name(entry[0].last()))
		}
	}
	return d
}

func (c *converter) classPattern(n *node) Expr {
	call := &Call{Span: n.Span, Func: c.pattern(n.kids[:1])}
	for arg := range operands(n.kids[1:]) {
		// tree-sitter reads "a=b as c" as "(a=b) as c".
		keyword, alias := arg.last(), (*node)(nil)
		if keyword.is("as_pattern") {
			keyword, alias = keyword.kids[0].last(), keyword.last()
		}
		if !keyword.is("keyword_pattern") {
			call.Args = append(call.Args, c.pattern(arg.kids))
			continue
		}
		value := c.pattern(keyword.kids[2:])
		if alias != nil {
			value = &Named{Span: Span{keyword.kids[2].Start, arg.End}, Target: c.name(alias), Value: value}
		}
		call.Keywords = append(call.Keywords, &Keyword{Span: arg.Span, Name: c.identifier(&keyword.kids[0]), Value: value})
	}
	return call
}
