package usage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file finds the texts that an expression of a Trace may give.

// Unknown stands for a computed part of a text that has no name.
const Unknown = "{…}"

// The bounds on the work for one expression, whose choices multiply.
const mostSteps, mostTexts = 20_000, 1_000

// Texts returns those that a term, or an element of it, may be. A part that is computed
// stands in braces, with at most a name.
func (t *Trace) Texts(of Term) []string {
	s := speller{Trace: t, follows: true, open: map[Term]bool{}, chosen: map[*scope]*invocation{}}
	texts := s.spell(of)
	slices.Sort(texts)
	return slices.Compact(texts)
}

// Written returns the text of a term with no name followed. A list is taken for the words of a command.
func (t *Trace) Written(of Term) string {
	s := speller{Trace: t, open: map[Term]bool{}}
	return strings.Join(s.spell(of), " ")
}

// A speller follows one expression.
type speller struct {
	*Trace
	follows bool
	steps   int
	open    map[Term]bool
	// chosen holds the call that each function is taken to be in, so that the parts of one
	// text do not come from different calls.
	chosen map[*scope]*invocation
}

func (s *speller) spell(term Term) []string {
	s.steps++
	if s.steps > mostSteps || s.open[term] {
		return []string{Unknown}
	}
	s.open[term] = true
	defer delete(s.open, term)

	switch e := term.expr.(type) {
	case *syntax.String:
		return []string{e.Value}
	case *syntax.Field:
		return s.spell(Term{e.X, term.in})
	case *syntax.FString:
		return s.join(e.Parts, term.in)
	case *syntax.Binary:
		return s.operation(e, term.in)
	case *syntax.IfExpr:
		return s.either([]syntax.Expr{e.Then, e.Else}, term.in)
	case *syntax.BoolOp:
		return s.either(e.Values, term.in)
	case *syntax.List, *syntax.Tuple:
		return s.either(elementsOf(e), term.in)
	case *syntax.Name, *syntax.Attribute:
		return s.named(term)
	case *syntax.Subscript:
		return s.any(s.item(Term{e.X, term.in}, e.Index))
	case *syntax.Call:
		return s.call(e, term.in)
	}
	return []string{Unknown}
}

func (s *speller) either(choices []syntax.Expr, in *scope) []string {
	return s.any(invocationOf(choices, nil, in).positional)
}

func (s *speller) any(choices []Term) (texts []string) {
	for _, choice := range choices {
		texts = append(texts, s.spell(choice)...)
	}
	if texts == nil {
		return []string{Unknown}
	}
	return texts
}

// join returns the texts of some parts in a row.
func (s *speller) join(parts []syntax.Expr, in *scope) (texts []string) {
	if _, isChosen := s.chosen[in]; s.follows && !isChosen && len(s.callers[in.def]) > 0 {
		for _, given := range s.callers[in.def] {
			s.chosen[in] = given
			texts = append(texts, s.join(parts, in)...)
		}
		delete(s.chosen, in)
		return texts
	}
	texts = []string{""}
	for _, part := range parts {
		var longer []string
		for _, end := range s.spell(Term{part, in}) {
			for _, start := range texts[:min(len(texts), mostTexts-len(longer))] {
				longer = append(longer, start+end)
			}
		}
		texts = longer
	}
	return texts
}

var (
	formatField  = regexp.MustCompile(`\{\w*\}`)
	percentField = regexp.MustCompile(`%s`)
)

func (s *speller) operation(e *syntax.Binary, in *scope) []string {
	format, isText := e.X.(*syntax.String)
	switch {
	case e.Op == "+":
		return s.join([]syntax.Expr{e.X, e.Y}, in)
	case e.Op != "%" || !isText:
		return []string{Unknown}
	}
	values := []syntax.Expr{e.Y}
	if tuple, ok := e.Y.(*syntax.Tuple); ok {
		values = tuple.Elts
	}
	return s.join(fill(format.Value, percentField, values, nil), in)
}

// formatOf returns the string whose method format is called, or nil.
func formatOf(c *syntax.Call) *syntax.String {
	method, ok := c.Func.(*syntax.Attribute)
	if !ok || method.Name != "format" {
		return nil
	}
	format, _ := method.X.(*syntax.String)
	return format
}

// fill returns the parts of a format, with the values in its fields. A field that has none stays.
func fill(format string, field *regexp.Regexp, values []syntax.Expr, keywords []*syntax.Keyword) (parts []syntax.Expr) {
	copied := 0
	for _, at := range field.FindAllStringIndex(format, -1) {
		name := format[at[0]+1 : at[1]-1]
		i := slices.IndexFunc(keywords, func(k *syntax.Keyword) bool { return k.Name == name })
		var value syntax.Expr
		switch {
		case name == "" && len(values) > 0:
			value, values = values[0], values[1:]
		case name != "" && i >= 0:
			value = keywords[i].Value
		case name != "":
			continue
		}
		parts = append(parts, &syntax.String{Value: format[copied:at[0]]}, value)
		copied = at[1]
	}
	return append(parts, &syntax.String{Value: format[copied:]})
}

// named returns the texts of a dotted name, with the name itself for one that is wholly computed.
func (s *speller) named(term Term) []string {
	parts := dotted(term.expr)
	texts := s.any(s.valuesOf(term))
	for i, text := range texts {
		if text == Unknown {
			texts[i] = "{" + parts[len(parts)-1] + "}"
		}
	}
	return texts
}

// valuesOf returns what is assigned or passed to a dotted name.
func (s *speller) valuesOf(term Term) (values []Term) {
	parts := dotted(term.expr)
	if !s.follows || len(parts) == 0 {
		return nil
	}
	if owner := s.ownerOf(term.in); owner != nil && len(parts) == 2 && parts[0] == "self" {
		return s.field(owner, parts[1])
	}
	if len(parts) == 1 {
		values = s.arguments(term.in.of(parts[0]), parts[0])
	}
	for _, d := range s.meaning(term).code {
		if _, grows := d.Node.(*syntax.AugAssign); grows {
			return nil
		}
		if name, value := assignment(d.Node); value != nil && len(after(parts, name)) == 0 {
			values = append(values, Term{value, s.scopeOf(d)})
		}
		if node, ok := d.Node.(*syntax.ClassDef); ok && len(after(parts, node.Name.ID)) == 1 {
			values = append(values, s.field(s.class(node, s.scopeOf(d)), syntax.LastName(term.expr))...)
		}
	}
	return values
}

func (s *speller) field(of *class, name string) []Term {
	for _, c := range s.lineage(of) {
		if c.fields[name] != nil {
			return c.fields[name]
		}
	}
	return nil
}

// callsOf returns those that a function may be in. With none in sight, it is given nothing.
func (s *speller) callsOf(function *scope) []*invocation {
	if given := s.chosen[function]; given != nil {
		return []*invocation{given}
	}
	if calls := s.callers[function.def]; calls != nil {
		return calls
	}
	return []*invocation{{}}
}

// arguments returns the values of a function's parameter, or nil if it has none of that name.
func (s *speller) arguments(function *scope, name string) (values []Term) {
	if function.def == nil {
		return nil
	}
	params := function.def.Params
	if len(params) > 0 && (params[0].Name == "self" || params[0].Name == "cls") {
		params = params[1:]
	}
	i := slices.IndexFunc(params, func(p *syntax.Param) bool { return p.Name == name })
	if i < 0 {
		return nil
	}
	for _, given := range s.callsOf(function) {
		value, isNamed := given.named[name]
		switch {
		case isNamed:
		case i < len(given.positional) && params[i].Kind <= syntax.Positional:
			value = given.positional[i]
		default:
			value = Term{params[i].Default, function.outer}
		}
		values = append(values, value)
	}
	return values
}

// item returns the values under a key of a dict that is written out, or of **kwargs.
func (s *speller) item(holder Term, index syntax.Expr) (values []Term) {
	key, isText := index.(*syntax.String)
	if !isText || !s.follows {
		return nil
	}
	if name, ok := holder.expr.(*syntax.Name); ok {
		function := holder.in.of(name.ID)
		takesKeywords := func(p *syntax.Param) bool { return p.Name == name.ID && p.Kind == syntax.VarKeyword }
		if function.def != nil && slices.ContainsFunc(function.def.Params, takesKeywords) {
			for _, given := range s.callsOf(function) {
				values = append(values, given.named[key.Value])
			}
			return values
		}
	}
	for _, value := range s.valuesOf(holder) {
		d, isDict := value.expr.(*syntax.Dict)
		if !isDict {
			continue
		}
		for i := range d.Keys {
			if other, ok := d.Keys[i].(*syntax.String); ok && other.Value == key.Value {
				values = append(values, Term{d.Values[i], value.in})
			}
		}
	}
	return values
}

func (s *speller) call(c *syntax.Call, in *scope) (texts []string) {
	if format := formatOf(c); format != nil {
		return s.join(fill(format.Value, formatField, c.Args, c.Keywords), in)
	}
	if !s.follows {
		return []string{Unknown}
	}
	if method, ok := c.Func.(*syntax.Attribute); ok && method.Name == "get" && len(c.Args) > 0 {
		return s.any(s.item(Term{method.X, in}, c.Args[0]))
	}
	for _, function := range s.callees(Term{c.Func, in}) {
		before, wasChosen := s.chosen[function]
		s.chosen[function] = invocationOf(c.Args, c.Keywords, in)
		texts = append(texts, s.either(resultsOf(function.def), function)...)
		delete(s.chosen, function)
		if wasChosen {
			s.chosen[function] = before
		}
	}
	if texts == nil {
		return []string{Unknown}
	}
	return texts
}

func resultsOf(f *syntax.FuncDef) (results []syntax.Expr) {
	syntax.Inspect(f, func(n syntax.Node) bool {
		if r, ok := n.(*syntax.Return); ok {
			results = append(results, r.Value)
		}
		_, isFunction := n.(*syntax.FuncDef)
		return !isFunction || n == f
	})
	return results
}
