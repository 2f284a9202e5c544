package usage

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// overrides returns the ways in which a class of operators replaces what its base
// class does: by a property in place of an argument, or by an execute of its own.
func (s *Survey) overrides(class Definition) (uses []dag.Use) {
	for _, method := range methodsOf(class) {
		use := dag.Use{Name: method.Name.ID, Sure: true, Pos: s.host.Position(class.Path, method.Start)}
		switch {
		case isOperatorArgument(use.Name):
			use.Kind = Argument
		case use.Name == "execute" && !delegates(method):
			use.Kind = OwnExecute
		default:
			continue
		}
		uses = append(uses, use)
	}
	return uses
}

func methodsOf(class Definition) (methods []*syntax.FuncDef) {
	definition, ok := class.Node.(*syntax.ClassDef)
	if !ok {
		return nil
	}
	for _, statement := range definition.Body {
		if method, ok := statement.(*syntax.FuncDef); ok {
			methods = append(methods, method)
		}
	}
	return methods
}

// delegates reports whether a method execute calls another of that name once,
// whatever happens: in one place, outside any loop or condition, and with no way to
// return or skip before that.
func delegates(execute *syntax.FuncDef) bool {
	inAll, unsure := countExecutes(execute), false
	called := false
	syntax.Inspect(execute, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.For, *syntax.While, *syntax.Comprehension, *syntax.If, *syntax.IfExpr, *syntax.Match:
			unsure = unsure || countExecutes(n) > 0
		case *syntax.Return:
			unsure = unsure || !called && countExecutes(n) == 0
		case *syntax.Name:
			unsure = unsure || !called && n.ID == "AirflowSkipException"
		case *syntax.Call:
			called = called || countExecutes(n) > 0
		}
		return true
	})
	return inAll == 1 && !unsure
}

// countExecutes counts the calls of super().execute(…) and of Base.execute(self, …).
func countExecutes(within syntax.Node) (count int) {
	syntax.Inspect(within, func(n syntax.Node) bool {
		call, ok := n.(*syntax.Call)
		if !ok {
			return true
		}
		method, _ := call.Func.(*syntax.Attribute)
		if method == nil || method.Name != "execute" {
			return true
		}
		owner, _ := method.X.(*syntax.Call)
		throughSuper := owner != nil && isName(owner.Func, "super")
		if throughSuper || len(call.Args) > 0 && isName(call.Args[0], "self") {
			count++
		}
		return true
	})
	return count
}

func isName(e syntax.Expr, id string) bool {
	name, ok := e.(*syntax.Name)
	return ok && name.ID == id
}

// LogsAndDelegates reports whether a method does nothing but log and hand its
// parameters to the method that it overrides, and how often it does the latter.
func LogsAndDelegates(method *syntax.FuncDef) (calls int, ok bool) {
	for i, statement := range method.Body {
		var value syntax.Expr
		switch s := statement.(type) {
		case *syntax.Pass:
			continue
		case *syntax.ExprStmt:
			value = s.X
		case *syntax.Assign:
			if _, isLocal := s.Targets[0].(*syntax.Name); !isLocal || len(s.Targets) > 1 || !callsSuper(s.Value, method) {
				return 0, false
			}
			value = s.Value
		case *syntax.Return:
			if i < len(method.Body)-1 {
				return 0, false
			}
			value = s.Value
		default:
			return 0, false
		}
		switch {
		case callsSuper(value, method):
			calls++
		case value != nil && !onlyShows(value):
			return 0, false
		}
	}
	return calls, true
}

// callsSuper reports whether e is super().method(…) with plain names for arguments.
func callsSuper(e syntax.Expr, method *syntax.FuncDef) bool {
	call, isCall := e.(*syntax.Call)
	if !isCall {
		return false
	}
	callee, isMethod := call.Func.(*syntax.Attribute)
	if !isMethod || callee.Name != method.Name.ID {
		return false
	}
	owner, isCall := callee.X.(*syntax.Call)
	if !isCall || !isName(owner.Func, "super") || len(owner.Args) > 0 {
		return false
	}
	isComputed := func(argument syntax.Expr) bool { return len(dotted(argument)) != 1 }
	return !slices.ContainsFunc(call.Args, isComputed) &&
		!slices.ContainsFunc(call.Keywords, func(k *syntax.Keyword) bool { return isComputed(k.Value) })
}

// onlyShows reports whether all the calls within e are for a log.
func onlyShows(e syntax.Expr) bool {
	shows := true
	syntax.Inspect(e, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.Call); ok && !logs(syntax.LastName(call.Func)) {
			shows = false
		}
		return shows
	})
	return shows
}
