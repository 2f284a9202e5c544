package syntax

import (
	"errors"
	"iter"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// tree-sitter admits "*x", "x := y", "yield" and a bare tuple wherever an
// expression may stand. Python does not, so each place calls the one of these
// methods that admits what it should:
//
//	expr     none of them
//	named    x := y
//	element  x := y and *x
//	value    yield, and a bare tuple

func (c *converter) value(n *node) Expr {
	switch {
	case n.is("expression_list") || n.is("pattern_list"):
		return &Tuple{Span: n.Span, Elts: c.elements(n.kids)}
	case n.is("yield"):
		y := &Yield{Span: n.Span, From: len(n.kids) == 3}
		if len(n.kids) > 1 {
			y.Value = c.value(n.last())
		}
		return y
	}
	return c.expr(n)
}

func (c *converter) elements(kids []node) []Expr {
	var elts []Expr
	for n := range operands(kids) {
		start := n.Start
		elt := c.element(n) // leaves in n what follows a star or ":="
		switch elt.(type) {
		case *Named:
			if !kids[0].token && start == elt.Extent().Start {
				c.invalid(n)
			}
		case *Starred:
			if c.refuseBare(n); n.is("comparison_operator") || n.is("boolean_operator") || n.is("not_operator") {
				c.invalid(n)
			}
		}
		elts = append(elts, elt)
	}
	return elts
}

func (c *converter) element(n *node) Expr {
	if c.src[n.Start] != '*' || c.src[n.Start+1] == '*' {
		return c.named(n)
	}
	// tree-sitter may bind the star to the first operand, as in "(*a).b()".
	span := n.Span
	cutPrefix(n, func(first *node) bool { return len(first.kids) == 2 && first.kids[0].token })
	return &Starred{Span: span, X: c.expr(n)}
}

func (c *converter) named(n *node) Expr {
	// tree-sitter reads "x := a if b else c" as "(x := a) if b else c".
	span := n.Span
	if prefix := cutPrefix(n, func(first *node) bool { return first.is("named_expression") }); prefix != nil {
		return &Named{Span: span, Target: c.name(&prefix[0]), Value: c.expr(n)}
	}
	return c.expr(n)
}

// cutPrefix looks along the left edge of n for a prefix operation, puts its
// operand in its place, and returns the operation's children, or nil.
func cutPrefix(n *node, found func(*node) bool) []node {
	if len(n.kids) == 0 {
		return nil
	}
	if found(n) {
		kids := n.kids
		*n = *n.last()
		return kids
	}
	kids := cutPrefix(&n.kids[0], found)
	if kids != nil {
		n.Start = n.kids[0].Start
	}
	return kids
}

func (c *converter) expr(n *node) Expr {
	switch n.name {
	case "identifier":
		return c.name(n)
	case "string":
		return c.literal(n)
	case "integer", "float":
		return c.number(n)
	case "true", "false":
		return &Bool{Span: n.Span, Value: n.is("true")}
	case "none":
		return &None{n.Span}
	case "ellipsis":
		return &Ellipsis{n.Span}
	case "attribute":
		return &Attribute{Span: n.Span, X: c.expr(&n.kids[0]), Name: c.identifier(n.last())}
	case "subscript":
		return &Subscript{Span: n.Span, X: c.expr(&n.kids[0]), Index: c.index(n.kids[1:])}
	case "type":
		return c.expr(n.last())
	case "call":
		call := &Call{Span: n.Span, Func: c.expr(&n.kids[0])}
		if n.last().is("generator_expression") {
			call.Args = []Expr{c.expr(n.last())}
		} else {
			call.Args, call.Keywords = c.arguments(n.last())
		}
		return call
	case "parenthesized_expression":
		if inner := &n.kids[1]; inner.is("yield") {
			return c.value(inner)
		}
		return c.named(&n.kids[1])
	case "list", "list_pattern":
		return &List{Span: n.Span, Elts: c.elements(n.kids)}
	case "tuple", "tuple_pattern":
		if len(n.kids) == 3 {
			return c.value(&n.kids[1])
		}
		return &Tuple{Span: n.Span, Elts: c.elements(n.kids)}
	case "set":
		return &Set{Span: n.Span, Elts: c.elements(n.kids)}
	case "dictionary":
		return c.dict(n)
	case "list_comprehension":
		return c.comprehension(n, ListComp)
	case "set_comprehension":
		return c.comprehension(n, SetComp)
	case "dictionary_comprehension":
		return c.comprehension(n, DictComp)
	case "generator_expression":
		return c.comprehension(n, Generator)
	case "unary_operator", "not_operator":
		if c.src[n.Start] == '*' {
			c.invalid(n)
		}
		return &Unary{Span: n.Span, Op: n.kids[0].name, X: c.expr(n.last())}
	case "await":
		return c.await(n)
	case "binary_operator":
		return c.binary(n)
	case "boolean_operator":
		return c.boolOp(n)
	case "comparison_operator":
		return c.compare(n)
	case "conditional_expression":
		c.refuseBare(&n.kids[0])
		c.refuseBare(&n.kids[2])
		return &IfExpr{Span: n.Span, Then: c.expr(&n.kids[0]), Cond: c.expr(&n.kids[2]), Else: c.expr(n.last())}
	case "lambda":
		l := &Lambda{Span: n.Span, Body: c.expr(n.last())}
		if len(n.kids) == 4 {
			l.Params = c.params(&n.kids[1])
		}
		return l
	}
	c.invalid(n)
	return nil
}

func (c *converter) invalid(n *node) { c.fail(n.Start, "invalid syntax") }

// refuseBare refuses a lambda or a conditional that stands as an operand.
func (c *converter) refuseBare(n *node) {
	if n.is("lambda") || n.is("conditional_expression") {
		c.fail(n.Start, "this operand needs parentheses")
	}
}

// operands yields the nodes that are not punctuation or keywords.
func operands(kids []node) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for i := range kids {
			if !kids[i].token && !yield(&kids[i]) {
				return
			}
		}
	}
}

func (c *converter) name(n *node) *Name { return &Name{Span: n.Span, ID: c.identifier(n)} }

func (c *converter) identifier(n *node) string {
	text := c.file.Text(n)
	if !n.is("identifier") || IsKeyword(text) {
		c.fail(n.Start, "expected a name")
	}
	if isASCII(text) {
		return text
	}
	return norm.NFKC.String(text)
}

// literal returns the string that the scanner decoded, with its fields filled in.
func (c *converter) literal(n *node) Expr {
	i, found := slices.BinarySearchFunc(c.literals, n.Start, func(l literal, at int) int { return l.start - at })
	if !found || c.literals[i].value.Extent() != n.Span {
		c.invalid(n)
	}
	fields := c.literals[i].fields
	for kid := range operands(n.kids) {
		if !kid.is("interpolation") {
			continue
		}
		if len(fields) == 0 || len(kid.kids) != 3 {
			c.invalid(kid)
		}
		fields[0].X, fields = c.value(&kid.kids[1]), fields[1:]
	}
	if len(fields) > 0 {
		c.invalid(n)
	}
	return c.literals[i].value
}

func (c *converter) number(n *node) Expr {
	text := c.file.Text(n)
	digits := strings.TrimRight(text, "jJ")
	if n.is("float") || digits != text {
		// Go has the same rules for underscores. A number too large is infinite.
		value, err := strconv.ParseFloat(digits, 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			c.fail(n.Start, "invalid number")
		}
		return &Float{Span: n.Span, Value: value, Imaginary: digits != text}
	}
	if len(text) > 1 && text[0] == '0' && (isDigit(text[1]) || text[1] == '_') && strings.Trim(text, "0_") != "" {
		c.fail(n.Start, "a whole number cannot start with 0; drop the zero, or write 0o for octal")
	}
	if value, err := strconv.ParseInt(text, 0, 64); err == nil {
		return &Int{Span: n.Span, Value: value}
	}
	const maxDigits = 4300 // as in CPython, since the conversion is quadratic
	if len(text) > maxDigits {
		c.fail(n.Start, "the number has more than %d digits", maxDigits)
	}
	value, ok := new(big.Int).SetString(text, 0)
	if !ok {
		c.fail(n.Start, "invalid number")
	}
	return &Int{Span: n.Span, Big: value}
}

// index converts the nodes from "[" to "]".
func (c *converter) index(kids []node) Expr {
	kids = kids[1 : len(kids)-1]
	var elts []Expr
	for n := range operands(kids) {
		if !n.is("slice") {
			elts = append(elts, c.element(n))
			continue
		}
		s := &Slice{Span: n.Span}
		bounds := []*Expr{&s.Lower, &s.Upper, &s.Step}
		for i := range n.kids {
			if n.kids[i].token {
				bounds = bounds[1:]
			} else {
				*bounds[0] = c.expr(&n.kids[i])
			}
		}
		elts = append(elts, s)
	}
	if _, starred := elts[0].(*Starred); len(kids) == 1 && !starred {
		return elts[0]
	}
	return &Tuple{Span: Span{kids[0].Start, kids[len(kids)-1].End}, Elts: elts}
}

func (c *converter) dict(n *node) Expr {
	c.refuseLoneComma(n)
	d := &Dict{Span: n.Span}
	for kid := range operands(n.kids) {
		var key Expr
		if kid.is("pair") {
			key = c.expr(&kid.kids[0])
		}
		d.Keys, d.Values = append(d.Keys, key), append(d.Values, c.expr(kid.last()))
	}
	return d
}

func (c *converter) refuseLoneComma(brackets *node) {
	if brackets.kids[1].is(",") {
		c.invalid(&brackets.kids[1])
	}
}

func (c *converter) comprehension(n *node, kind ComprehensionKind) Expr {
	comp := &Comprehension{Span: n.Span, Kind: kind}
	if body := &n.kids[1]; kind == DictComp {
		comp.Key, comp.Elt = c.expr(&body.kids[0]), c.expr(body.last())
	} else {
		comp.Elt = c.named(body)
	}
	for kid := range operands(n.kids[2:]) {
		c.refuseBare(kid.last())
		if kid.is("if_clause") {
			last := comp.Clauses[len(comp.Clauses)-1]
			last.Ifs, last.End = append(last.Ifs, c.expr(kid.last())), kid.End
			continue
		}
		kids, async := cutToken(kid.kids, "async")
		if len(kids) > 4 {
			c.fail(kids[4].Start, "a generator among arguments, or a tuple after 'in', needs parentheses")
		}
		comp.Clauses = append(comp.Clauses, &Clause{Span: kid.Span, Async: async, Target: c.target(&kids[1]), Iter: c.expr(&kids[3])})
	}
	return comp
}

func (c *converter) await(n *node) Expr {
	switch operand := n.last(); {
	case n.token || operand.is("unary_operator") || operand.is("await"):
		c.invalid(n)
	case operand.is("binary_operator"): // tree-sitter reads "await a ** b" as "await (a ** b)"
		power, inner := *operand, *n
		*inner.last() = power.kids[0]
		inner.End, power.Start = inner.last().End, inner.Start
		power.kids[0] = inner
		return c.expr(&power)
	}
	return &Await{Span: n.Span, X: c.expr(n.last())}
}

// binary converts an arithmetic or a bitwise operation. tree-sitter binds ^ more
// tightly than &, so a run of bitwise operators is taken apart and grouped again.
func (c *converter) binary(n *node) Expr {
	if op := n.kids[1].name; bitwiseLevel(op) < 0 {
		return &Binary{Span: n.Span, Op: op, X: c.expr(&n.kids[0]), Y: c.expr(n.last())}
	}
	run := flattenBitwise(nil, n)
	var group func(level int) (Expr, Span)
	group = func(level int) (Expr, Span) {
		if level == len(bitwiseOperators) {
			operand := run[0]
			run = run[1:]
			return c.expr(operand), operand.Span
		}
		x, span := group(level + 1)
		for len(run) > 0 && bitwiseLevel(run[0].name) == level {
			op := run[0].name
			run = run[1:]
			y, right := group(level + 1)
			span.End = right.End
			x = &Binary{Span: span, Op: op, X: x, Y: y}
		}
		return x, span
	}
	x, _ := group(0)
	return x
}

// bitwiseOperators lists them from the loosest to the tightest.
const bitwiseOperators = "|^&"

func bitwiseLevel(op string) int { return strings.IndexByte(bitwiseOperators, op[0]) }

// flattenBitwise appends the operands of n, with the operators between them.
func flattenBitwise(run []*node, n *node) []*node {
	if !n.is("binary_operator") || bitwiseLevel(n.kids[1].name) < 0 {
		return append(run, n)
	}
	return flattenBitwise(append(flattenBitwise(run, &n.kids[0]), &n.kids[1]), n.last())
}

func (c *converter) boolOp(n *node) Expr {
	b := &BoolOp{Span: n.Span, Op: n.kids[1].name}
	for ; n.is("boolean_operator") && n.kids[1].is(b.Op); n = &n.kids[0] {
		c.refuseBare(n.last())
		b.Values = append(b.Values, c.expr(n.last()))
	}
	b.Values = append(b.Values, c.expr(n))
	slices.Reverse(b.Values)
	return b
}

func (c *converter) compare(n *node) Expr {
	x := &Compare{Span: n.Span, X: c.expr(&n.kids[0])}
	for i := 1; i < len(n.kids); i += 2 {
		if n.kids[i].is("<>") {
			c.fail(n.kids[i].Start, "<> is Python 2; write !=")
		}
		x.Ops, x.Rights = append(x.Ops, n.kids[i].name), append(x.Rights, c.expr(&n.kids[i+1]))
	}
	return x
}
