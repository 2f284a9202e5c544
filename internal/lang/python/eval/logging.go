package eval

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file recognizes code that only writes messages.

// logs reports whether calling u only writes a message.
func (u *Unknown) logs() bool {
	name := u.Qualified()
	if owner := u.owner(); owner != u {
		name = owner.Callee() + u.Form[1]
	}
	dot := strings.LastIndexByte(name, '.')
	levels := []string{"debug", "info", "warn", "warning", "error", "exception", "critical", "log"}
	return strings.Contains(strings.ToLower(name[:dot+1]), "logg") && slices.Contains(levels, name[dot+1:]) ||
		slices.Contains([]string{"warnings.warn", "warnings.filterwarnings", "warnings.simplefilter", "pprint.pprint"}, name)
}

// skipLogging passes over a statement that only writes messages, even if they tell
// of Guarded values. It reports whether s is such a statement.
func (t *Thread) skipLogging(s syntax.Stmt, stop *Refusal) bool {
	if !t.onlyLogs(s) {
		return false
	}
	t.at(s)
	for _, name := range t.factsOf(s).binds {
		t.store(name, t.hidden(stop))
	}
	return true
}

func (t *Thread) onlyLogs(s syntax.Stmt) bool {
	all := func(blocks ...[]syntax.Stmt) bool {
		return !slices.ContainsFunc(slices.Concat(blocks...), func(inner syntax.Stmt) bool { return !t.onlyLogs(inner) })
	}
	switch s := s.(type) {
	case *syntax.Pass:
		return true
	case *syntax.If:
		return all(s.Body, s.Else) && t.onlyLooks(s.Cond)
	case *syntax.For:
		_, simple := s.Target.(*syntax.Name)
		return simple && all(s.Body, s.Else) && t.onlyLooks(s.Iter)
	case *syntax.ExprStmt:
		call, ok := s.X.(*syntax.Call)
		return ok && t.isLogging(call) && t.onlyLooks(call)
	}
	return false
}

// isLogging reports whether a call is one of print or of a logger.
func (t *Thread) isLogging(call *syntax.Call) bool {
	if hasCall(call.Func) {
		return false
	}
	var callee Value
	t.catch(func() { callee = t.eval(call.Func) })
	switch callee := callee.(type) {
	case *Builtin:
		return qualified(callee) == "print" && len(call.Keywords) == 0
	case *Unknown:
		return callee.logs()
	}
	return false
}

func hasCall(e syntax.Expr) (found bool) {
	syntax.Inspect(e, func(n syntax.Node) bool {
		_, call := n.(*syntax.Call)
		found = found || call
		return !found
	})
	return found
}

// onlyLooks reports whether evaluating e changes nothing. Only a few builtins may be given what is Guarded.
func (t *Thread) onlyLooks(e syntax.Expr) bool {
	looks := !t.factsOf(e).suspect
	syntax.Inspect(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			if v := t.variable(n.ID); v != nil {
				_, consumed := v.Value.(*iterator)
				looks = looks && !consumed
			}
		case *syntax.Call:
			shows := slices.Contains([]string{"len", "str", "repr", "list", "sorted", "join", "format", "keys", "values", "items"}, syntax.LastName(n.Func))
			isBuiltin := t.variable(syntax.LastName(n.Func)) == nil
			if shows && isBuiltin || t.isLogging(n) {
				break
			}
			looks = looks && t.onlyCallsLibraries(n)
		}
		return looks
	})
	return looks
}

// onlyCallsLibraries reports whether a call reaches nothing Guarded and no code of the user's, and changes no collection.
func (t *Thread) onlyCallsLibraries(call *syntax.Call) bool {
	r := t.newReach()
	return len(t.factsOf(call).mutates) == 0 && r.code(call, t.frame.module, t.variable) && !r.functions
}
