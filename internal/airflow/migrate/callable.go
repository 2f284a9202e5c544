package migrate

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// pythonSuccessor returns the key of Airflow 3's context, and what to do to its
// value, that give the value of a removed key. The key is "" if none does.
func pythonSuccessor(name string) (key, suffix string) {
	day, compact := strings.CutSuffix(name, "_nodash")
	if suffix = ".to_date_string()"; compact {
		suffix = ".format('YYYYMMDD')"
	}
	switch day {
	case "execution_date":
		return "logical_date", ""
	case "next_execution_date":
		return "data_interval_end", ""
	case "next_ds":
		return "data_interval_end", suffix
	case "yesterday_ds":
		return "logical_date", ".subtract(days=1)" + suffix
	case "tomorrow_ds":
		return "logical_date", ".add(days=1)" + suffix
	}
	return "", ""
}

// A contextCheck mends, or else warns of, what one statement takes from a
// task's context and Airflow 3 no longer gives.
type contextCheck struct {
	*editor
	certain  map[string]bool // the names that are sure to hold the context
	likely   map[string]bool
	assigned map[syntax.Expr]bool
}

func (e *editor) checkContext(stmt syntax.Stmt) {
	c := contextCheck{e, map[string]bool{}, map[string]bool{"context": true, "ctx": true, "kwargs": true}, map[syntax.Expr]bool{}}
	if f, ok := stmt.(*syntax.FuncDef); ok && e.Callable {
		for _, p := range f.Params {
			if p.Kind == syntax.VarKeyword || p.Name == "context" && len(f.Params) == 1 {
				c.certain[p.Name] = true
			} else if _, removed := Successor(p.Name); removed && p.Name != "conf" && !e.Supplied[p.Name] && !c.renameParam(f, p) {
				e.report(Removed(e.posOf(p), p.Name))
			}
		}
	}
	syntax.Inspect(stmt, c.visit)
}

// renameParam gives a parameter the name of its successor, if that is sure to
// change nothing else.
func (c contextCheck) renameParam(f *syntax.FuncDef, p *syntax.Param) bool {
	key, suffix := pythonSuccessor(p.Name)
	source := c.file.Text(f)
	safe := key != "" && suffix == "" && !strings.Contains(source, key) && !strings.Contains(source, "locals()") &&
		!strings.Contains(source, "vars()") && !strings.Contains(source, "{"+p.Name+"=")
	spans := []syntax.Span{{Start: p.Start, End: p.Start + len(p.Name)}}
	syntax.Inspect(f, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			if n.ID == p.Name && !c.free[n] && n != f.Name {
				spans = append(spans, n.Span)
			}
		case *syntax.Param:
			safe = safe && (n == p || n.Name != p.Name)
		case *syntax.ClassDef:
			safe = false
		}
		return safe
	})
	if safe {
		for _, span := range spans {
			c.replace(span, key)
		}
	}
	return safe
}

func (c contextCheck) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.ClassDef:
		for _, s := range n.Body {
			method := c
			if f, ok := s.(*syntax.FuncDef); ok && len(n.Bases) > 0 && len(f.Params) > 1 && slices.Contains([]string{"execute", "poke", "pre_execute", "post_execute"}, f.Name.ID) {
				method.certain = map[string]bool{f.Params[1].Name: f.Params[1].Name == "context"}
			}
			syntax.Inspect(s, method.visit)
		}
		return false
	case *syntax.Param:
		c.likely[n.Name] = c.likely[n.Name] || n.Kind == syntax.VarKeyword
	case *syntax.Assign:
		for _, target := range n.Targets {
			if c.assigned[target] = true; isCurrentContext(n.Value) {
				c.certain[lastName(target)] = true
			}
		}
	case *syntax.Subscript:
		c.lookUp(n, n.X, n.Index)
	case *syntax.Attribute:
		if owner := lastName(n.X); n.Name == "execution_date" && owner == "dag_run" {
			c.replace(syntax.Span{Start: n.End - len(n.Name), End: n.End}, "logical_date")
		} else if n.Name == "execution_date" && hasLogicalDate(owner) || n.Name == "external_trigger" && owner == "dag_run" {
			c.report(Removed(c.posOf(n), owner+"."+n.Name))
		}
	case *syntax.String:
		c.diagnostics = append(c.diagnostics, LeftoversInText(c.posOf(n), n.Value)...)
	case *syntax.Call:
		method, ok := n.Func.(*syntax.Attribute)
		if ok && method.Name == "get" && len(n.Args) > 0 {
			c.lookUp(n, method.X, n.Args[0])
		} else if ok && method.Name == "xcom_pull" && namesNoTask(n) {
			c.report(PullWithoutTask(c.posOf(n)))
		}
	}
	return true
}

func isCurrentContext(x syntax.Expr) bool {
	call, ok := x.(*syntax.Call)
	return ok && lastName(call.Func) == "get_current_context"
}

// lookUp checks an expression that looks a key up in what may be the context.
func (c contextCheck) lookUp(whole, in, index syntax.Expr) {
	name, ok := index.(*syntax.String)
	if !ok || c.Supplied[name.Value] {
		return
	}
	owner, plain := in.(*syntax.Name)
	sure := plain && c.certain[owner.ID] || isCurrentContext(in)
	key, suffix := pythonSuccessor(name.Value)
	switch _, removed := Successor(name.Value); {
	case sure && key != "" && (suffix == "" || !c.assigned[whole]):
		// The key's own quotes are safe where it stands, even in an f-string.
		literal := c.file.Text(name)
		c.replace(name.Span, strings.Replace(literal, name.Value, key, 1))
		end := whole.Extent().End
		c.replace(syntax.Span{Start: end, End: end}, strings.ReplaceAll(suffix, "'", literal[len(literal)-1:]))
	case removed && (sure || c.likely[lastName(in)] && (name.Value != "conf" || lastName(in) == "context")):
		c.report(Removed(c.posOf(name), name.Value))
	}
}

// lastName returns the word that ends a name, an attribute or a look-up: "ti"
// for ti, self.ti, context["ti"] and context.get("ti").
func lastName(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Name:
		return x.ID
	case *syntax.Attribute:
		return x.Name
	case *syntax.Subscript:
		if key, ok := x.Index.(*syntax.String); ok {
			return key.Value
		}
	case *syntax.Call:
		if lastName(x.Func) == "get" && len(x.Args) > 0 {
			return lastName(&syntax.Subscript{Index: x.Args[0]})
		}
	}
	return ""
}

func namesNoTask(pull *syntax.Call) bool {
	for _, k := range pull.Keywords {
		if _, none := k.Value.(*syntax.None); k.Name == "" || k.Name == "task_ids" && !none {
			return false
		}
	}
	return len(pull.Args) == 0
}
