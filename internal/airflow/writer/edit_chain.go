package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file takes apart, and writes, the statements that make edges.

// edgeStatement returns the statement around a link, if the link can be cut out of it: a chain
// of >> and <<, or a call such as chain(...) that is only given tasks that exist.
func edgeStatement(f *syntax.File, around syntax.Stmt, link syntax.Span) (*syntax.ExprStmt, bool) {
	s, ok := around.(*syntax.ExprStmt)
	if !ok || !splice.StandsAlone(f, s) {
		return nil, false
	}
	if call, ok := s.X.(*syntax.Call); ok {
		return s, call.Span == link && onlyNamesTasks(call.Func) && !slices.ContainsFunc(call.Args, makesTasks) && len(call.Keywords) == 0
	}
	for last := lastLink(s.X); last != nil; last = lastLink(last.X) {
		if last.Y.Extent() == link {
			return s, true
		}
	}
	return s, false
}

// lastLink returns the last >> or << of a chain, or nil if x is no chain.
func lastLink(x syntax.Expr) *syntax.Binary {
	if link, ok := x.(*syntax.Binary); ok && (link.Op == ">>" || link.Op == "<<") {
		return link
	}
	return nil
}

// chainOf returns the operands of "a >> b << c", and the operator before each but the first.
func chainOf(x syntax.Expr) (operands []syntax.Expr, operators []string) {
	for link := lastLink(x); link != nil; link = lastLink(x) {
		operands = append(operands, link.Y)
		operators = append(operators, link.Op)
		x = link.X
	}
	operands = append(operands, x)
	slices.Reverse(operands)
	slices.Reverse(operators)
	return operands, operators
}

func isLabel(x syntax.Node) bool {
	if call, ok := x.(*syntax.Call); ok {
		name, ok := call.Func.(*syntax.Name)
		return ok && name.ID == "Label"
	}
	return false
}

// makesTasks reports whether evaluating x may do more than name tasks.
func makesTasks(x syntax.Expr) bool {
	found := false
	syntax.Inspect(x, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Call:
			found = found || !isLabel(n)
		case *syntax.Named:
			found = true
		case *syntax.Binary:
			found = found || n.Op == ">>" || n.Op == "<<"
		}
		return !found
	})
	return found
}

func onlyNamesTasks(x syntax.Expr) bool { return !makesTasks(x) }

// upstreamEnd returns the upstream tasks of a call of set_downstream or set_upstream, or nil.
func upstreamEnd(x syntax.Expr) syntax.Expr {
	call, ok := x.(*syntax.Call)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	switch method, _ := call.Func.(*syntax.Attribute); {
	case method == nil:
	case method.Name == "set_downstream":
		return method.X
	case method.Name == "set_upstream":
		return call.Args[0]
	}
	return nil
}

// cutStatement returns what is left of a statement without some links. Where the cut has
// code, that takes the place of the link's upstream end.
func (e *editor) cutStatement(s *syntax.ExprStmt, cuts map[syntax.Span]*code) (left []*statement) {
	f := e.module.file
	if call, ok := s.X.(*syntax.Call); ok {
		end, old := cuts[call.Span], upstreamEnd(call)
		switch {
		case end == nil:
			return nil
		case end.shape == bracketShape && old.Extent().Start == call.Start: // a list has no methods
			return []*statement{{code: infix(">>", []*code{end, atom(f.Text(call.Args[0]))})}}
		}
		return []*statement{{code: sequence(atom(f.Source[call.Start:old.Extent().Start]), end, atom(f.Source[old.Extent().End:call.End]))}}
	}

	operands, operators := chainOf(s.X)
	codeOf := func(i int) *code { return operand(e.python(e.verbatim(operands[i]).(dag.Expr), place{})) }
	var piece []*code
	direction, acts := "", false // of the piece
	flush := func() {
		if len(piece) > 1 || acts {
			left = append(left, &statement{code: infix(direction, piece)})
		}
		piece, acts = nil, false
	}
	extend := func(operator string, c *code) {
		if len(piece) > 1 && operator != direction {
			piece = []*code{infix(direction, piece)}
		}
		piece = append(piece, c)
		direction = operator
	}
	piece = []*code{codeOf(0)}
	acts = makesTasks(operands[0])
	for i, operator := range operators {
		next := operands[i+1]
		end, isCut := cuts[next.Extent()]
		switch {
		case isCut && operator == "<<":
			if end != nil {
				extend(operator, end)
			}
			flush()
		case isCut:
			var label []*code
			if isLabel(operands[i]) && len(piece) > 1 {
				piece, label = piece[:len(piece)-1:len(piece)-1], piece[len(piece)-1:]
			}
			flush()
			if end != nil {
				piece = append([]*code{end}, label...)
				direction = operator
			}
		}
		extend(operator, codeOf(i+1))
		acts = acts || makesTasks(next)
	}
	flush()

	var comments []string
	for _, comment := range f.CommentsIn(s.Span) {
		comments = append(comments, f.Text(comment))
	}
	if len(left) > 0 {
		left[0].comment = strings.Join(comments, "\n")
	}
	return left
}

// removeEdgeStatement deletes the statement at a site, if it only makes edges.
// The stage of edges adds those of them that are to stay.
func (e *editor) removeEdgeStatement(site *reader.Site) {
	m := e.module
	if site.File() != m.file {
		return
	}
	around := m.statementAround(site.Span())
	if m.deleted[around] {
		return
	}
	if s, ok := edgeStatement(m.file, around, site.Span()); ok {
		if operands, _ := chainOf(s.X); len(operands) == 1 || !slices.ContainsFunc(operands, makesTasks) {
			m.replaceStatement(s, nil)
		}
	}
}

// A namedEdge is one between the tasks that two expressions give.
type namedEdge struct{ from, to, label string }

// namedEdges writes edges as chains.
func (w *writer) namedEdges(edges []namedEdge) (statements []*statement) {
	if len(edges) == 0 {
		return nil
	}
	names := make([]string, 0, 2*len(edges))
	parents := make([][]dag.Index, 0, 2*len(edges))
	children := make([][]dag.Index, 0, 2*len(edges))
	indexes := map[string]dag.Index{}
	index := func(name string) dag.Index {
		if _, ok := indexes[name]; !ok {
			indexes[name] = dag.Index(len(names))
			names = append(names, name)
			parents = append(parents, nil)
			children = append(children, nil)
		}
		return indexes[name]
	}
	var labelled []*statement
	for _, edge := range edges {
		if edge.label != "" {
			modifier := call(w.airflow("airflow.sdk.Label"), text(edge.label))
			labelled = append(labelled, &statement{code: call(edge.from+".set_downstream", atom(edge.to), modifier)})
			continue
		}
		from, to := index(edge.from), index(edge.to)
		parents[to] = append(parents[to], from)
		children[from] = append(children[from], to)
	}
	for i := range names {
		slices.Sort(parents[i])
		slices.Sort(children[i])
	}
	for _, b := range bundles(parents, children) {
		for len(b.next) > 0 {
			statements = append(statements, &statement{code: w.chainFrom(b, func(i dag.Index) string { return names[i] })})
		}
	}
	return append(statements, labelled...)
}
