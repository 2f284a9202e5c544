package syntax

import "slices"

// arguments parses the parentheses of a call or a class. Those of a call may be
// a generator's as well.
func (p *parser) arguments(call bool) ([]Expr, []*Keyword) {
	open := p.tok.Start
	p.next()
	args, keywords := make([]Expr, 0, short), make([]*Keyword, 0, short)
	var unpacked bool // a "**" has been seen
	for more := !p.accept(')'); more; more = p.moreItems(')') {
		start := p.tok.Start
		arg, keyword := p.argument()
		if keyword != nil {
			keywords = append(keywords, keyword)
			unpacked = unpacked || keyword.Name == ""
			continue
		}
		if _, starred := arg.(*Starred); unpacked || len(keywords) > 0 && !starred {
			p.failWithinBrackets(start, "a positional argument follows a keyword argument")
		}
		if isFirst := len(args)+len(keywords) == 0; call && isFirst && p.startsClause() {
			return []Expr{p.comprehension(open, &Comprehension{Kind: Generator, Elt: arg}, ')')}, nil
		}
		args = append(args, arg)
	}
	if k, found := firstRepeat(keywords, func(k *Keyword) string { return k.Name }); found {
		p.fail(k.Start, "the keyword argument %s is repeated", k.Name)
	}
	return p.slabs.exprLists.clone(args...), p.slabs.keywordLists.clone(keywords...)
}

// argument parses one argument, and returns it as one of its results.
func (p *parser) argument() (Expr, *Keyword) {
	start, name := p.tok.Start, ""
	switch {
	case p.is('*'):
		return p.starred(p.expr), nil
	case p.is(nameToken) && p.touchesEqualSign(): // the usual keyword, which needs no node for its name
		name = p.identifier()
	case !p.is(doubleStarToken):
		x := p.named()
		if !p.is('=') {
			return x, nil
		}
		name = p.bareName(x, start).ID
	}
	p.next()
	value := p.expr()
	return nil, p.slabs.keywords.add(Keyword{Span: p.since(start), Name: name, Value: value})
}

// touchesEqualSign reports whether the next token is "=", with no space before it.
func (s *scanner) touchesEqualSign() bool { return s.byteAt(s.at) == '=' && s.byteAt(s.at+1) != '=' }

// few is the most names among which a search is quicker than making a map.
const few = 16

// firstRepeat returns the first item whose name, if it has one, an earlier item has.
func firstRepeat[T any](items []T, name func(T) string) (repeat T, found bool) {
	if len(items) <= few {
		earlier := make([]string, 0, few)
		for _, item := range items {
			own := name(item)
			if own != "" && slices.Contains(earlier, own) {
				return item, true
			}
			earlier = append(earlier, own)
		}
		return repeat, false
	}
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		if seen[name(item)] {
			return item, true
		}
		seen[name(item)] = name(item) != ""
	}
	return repeat, false
}

// A signature is the parameters of a function, as far as they are parsed.
type signature struct {
	params    []*Param
	annotated bool      // it is not a lambda's
	next      ParamKind // the kind of a plain parameter from here on
	defaults  bool      // a positional parameter has had a default
	star      int       // the offset of a "*" without a name, or 0
}

// params parses the parameters of a function up to ")", or of a lambda up to ":".
func (p *parser) params(closer tokenKind) []*Param {
	s := signature{annotated: closer == ')', next: Positional}
	p.items(closer, func() { p.signatureItem(&s) })
	if s.star > 0 && !slices.ContainsFunc(s.params, func(param *Param) bool { return param.Kind == KeywordOnly }) {
		p.fail(s.star, "a named parameter must follow a bare *")
	}
	p.refuseRepeats(s.params)
	return s.params
}

// signatureItem parses a parameter, a "/" or a "*".
func (p *parser) signatureItem(s *signature) {
	start, kind := p.tok.Start, s.next
	switch {
	case s.next == VarKeyword:
		p.fail(start, "nothing can follow a ** parameter")
	case p.accept('/'):
		if len(s.params) == 0 || s.params[0].Kind != Positional || s.next != Positional {
			p.fail(start, "'/' can stand only once, after a parameter and before any '*'")
		}
		for _, param := range s.params {
			param.Kind = PositionalOnly
		}
		return
	case p.accept('*'):
		if s.next != Positional {
			p.fail(start, "'*' can stand only once among the parameters")
		}
		kind, s.next = VarPositional, KeywordOnly
		if p.tok.kind != nameToken {
			s.star = start
			return
		}
	case p.accept(doubleStarToken):
		kind, s.next = VarKeyword, VarKeyword
	}
	param := &Param{Kind: kind, Name: p.identifier()}
	if s.annotated {
		param.Annotation = p.after(':', func() Expr { return p.typeOf(kind) })
	}
	if kind == Positional || kind == KeywordOnly {
		param.Default = p.after('=', p.expr)
	}
	if kind == Positional {
		if s.defaults && param.Default == nil {
			p.fail(start, "a parameter without a default follows one with a default")
		}
		s.defaults = param.Default != nil
	}
	param.Span = p.since(start)
	s.params = append(s.params, param)
}

// typeOf parses the type for a parameter of the given kind. That of "*args" may have a star too.
func (p *parser) typeOf(kind ParamKind) Expr {
	if kind == VarPositional {
		return p.starredOrExpr()
	}
	return p.expr()
}

// typeParams parses "[T: bound = default, *Ts, **P]", if that stands here.
func (p *parser) typeParams() []*Param {
	if !p.accept('[') {
		return nil
	}
	params := listFrom(p, p.typeParam(), p.typeParam, ']')
	p.refuseRepeats(params)
	return params
}

func (p *parser) typeParam() *Param {
	start, param := p.tok.Start, &Param{Kind: Positional}
	if p.accept('*') {
		param.Kind = VarPositional
	} else if p.accept(doubleStarToken) {
		param.Kind = VarKeyword
	}
	param.Name = p.identifier()
	if param.Kind == Positional {
		param.Annotation = p.after(':', p.expr)
	}
	param.Default = p.after('=', func() Expr { return p.typeOf(param.Kind) })
	return finish(p, start, param)
}

func (p *parser) refuseRepeats(params []*Param) {
	if param, found := firstRepeat(params, func(param *Param) string { return param.Name }); found {
		p.fail(param.Start, "the parameter %s is repeated", param.Name)
	}
}
