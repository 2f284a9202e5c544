package migrate

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// checkParams deals with the parameters that Airflow 2 fills from the context, and Airflow 3 does not.
func (c *contextCheck) checkParams(n syntax.Node) {
	isRemoved := func(p *syntax.Param) bool { return catalog.Context.Removed(p.Name) }
	if !slices.ContainsFunc(paramsOf(n), isRemoved) {
		return
	}
	f := c.functions().byNode[n]
	if f == nil {
		return
	}
	var taken []string // the keys that parameters have been renamed to
	for i, p := range f.arguments() {
		if p.Kind == syntax.VarKeyword || p.Kind == syntax.VarPositional || !isRemoved(p) {
			continue
		}
		fromContext := slices.DeleteFunc(slices.Clone(f.tasks), func(t taskCall) bool { return t.positional == wholeContext || t.fills(i, p) })
		mayBeOwn := slices.ContainsFunc(fromContext, func(t taskCall) bool { return t.open })
		if len(fromContext) == 0 && !c.mayBeCalledElsewhere(p) || isCommonWord(p.Name) && (mayBeOwn || c.Callable) {
			continue
		}
		sure := len(fromContext) > 0 && len(fromContext) == len(f.tasks) && !mayBeOwn && f.calls == nil && f.foreign.calls == nil && c.functions().allUsesKnown(f)
		if key := successorOfKey(p.Name).key; sure && !slices.Contains(taken, key) && c.renameParam(p) {
			taken = append(taken, key)
		} else {
			c.report(removedInCode(c.posOf(p), catalog.Context, p.Name))
		}
	}
}

// paramsOf returns the parameters of a def or a lambda.
func paramsOf(n syntax.Node) []*syntax.Param {
	if lambda, ok := n.(*syntax.Lambda); ok {
		return lambda.Params
	}
	return n.(*syntax.FuncDef).Params
}

// mayBeCalledElsewhere reports whether the function, which no task in this source is
// seen to call, looks as if one took the parameter from the context.
func (c *contextCheck) mayBeCalledElsewhere(p *syntax.Param) bool {
	f := c.in()
	if f.class != nil || isCommonWord(p.Name) {
		return false
	}
	leavesToContext := func(s site) bool {
		return s.in.holding(keywordOf(s.call, "")).lacks(p.Name) && slices.Contains(f.unfilled(s.call), p.Name)
	}
	mayBeHanded := f.foreign.mayBeTask || c.functions().hasUntoldCallable && c.functions().reads[f.name] > len(f.told)
	if mayBeHanded || slices.ContainsFunc(f.foreign.calls, leavesToContext) {
		return true
	}
	if f.tasks != nil || f.calls != nil || f.foreign.calls != nil && !f.foreign.untold {
		return false
	}
	return f.isTask() || f.rest() != nil || slices.ContainsFunc(f.params, func(other *syntax.Param) bool {
		return isTelling(other.Name) && other.Name != "execution_date"
	})
}

// renameParam gives a parameter the name of its successor, if that is sure to
// change nothing else. It reports whether it did.
func (c *contextCheck) renameParam(p *syntax.Param) bool {
	s := successorOfKey(p.Name)
	source := c.file.Text(c.in().node)
	clashes := slices.ContainsFunc([]string{s.key, "locals()", "vars()", "{" + p.Name + "="}, func(word string) bool { return strings.Contains(source, word) })
	uses, plain := c.usesOf(p)
	if s.key == "" || clashes || !plain {
		return false
	}
	if s.suffix != "" {
		suffix, _ := c.quoted(s.suffix)
		if !c.prepend(p.Name + " = " + s.key + suffix) {
			return false
		}
		uses = nil
	}
	for _, span := range append(uses, syntax.Span{Start: p.Start, End: p.Start + len(p.Name)}) {
		c.replace(span, s.key)
	}
	return true
}

// usesOf returns where the function names a parameter, and whether no scope within it gives the name another meaning.
func (c *contextCheck) usesOf(p *syntax.Param) (uses []syntax.Span, plain bool) {
	plain = true
	syntax.Inspect(c.in().node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			if n.ID == p.Name && !c.isFree(n) && n.Start > p.Start {
				uses = append(uses, n.Span)
			}
		case *syntax.Param:
			plain = plain && (n == p || n.Name != p.Name)
		case *syntax.ClassDef:
			plain = false
		}
		return plain
	})
	return uses, plain
}

// prepend makes a statement the function's first after its docstring. It reports whether it could.
func (c *contextCheck) prepend(statement string) bool {
	def, ok := c.in().node.(*syntax.FuncDef)
	if !ok {
		return false
	}
	first := def.Body[0]
	if doc, ok := first.(*syntax.ExprStmt); ok && len(def.Body) > 1 {
		if _, isText := doc.X.(*syntax.String); isText {
			first = def.Body[1]
		}
	}
	line := splice.LineStart(c.file, first.Extent().Start)
	margin := c.file.Source[line:first.Extent().Start]
	if strings.TrimSpace(margin) != "" {
		return false
	}
	c.insert(line, margin+statement+"\n")
	return true
}
