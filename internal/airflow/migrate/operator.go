package migrate

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file deals with what the user's code does with operators.

// operatorOf returns the nearest operator of the catalogue that a class is or extends.
// One that is only named like an operator is taken to extend BaseOperator.
func (e *editor) operatorOf(class syntax.Expr) (catalog.Operator, bool) {
	for range maxHelperDepth { // classes of one name may extend each other
		if op, ok := catalog.Lookup(e.canonical(class)); ok {
			return op, true
		}
		name, _ := class.(*syntax.Name)
		if name == nil || e.classes[name.ID] == nil {
			break
		}
		own := e.classes[name.ID]
		i := slices.IndexFunc(own.Bases, func(base syntax.Expr) bool {
			_, known := catalog.Lookup(e.canonical(base))
			return known || catalog.HasOperatorSuffix(syntax.LastName(base))
		})
		if len(own.Bases) == 0 {
			return catalog.Operator{}, false
		}
		class = own.Bases[max(i, 0)]
	}
	if !catalog.HasOperatorSuffix(syntax.LastName(class)) {
		return catalog.Operator{}, false
	}
	return catalog.Lookup(catalog.BaseOperator)
}

// constructed returns the class whose constructor a call calls, and whether the call
// stands in that class and calls the constructor of its base.
func (e *editor) constructed(call *syntax.Call) (class syntax.Expr, ofBase bool) {
	method, ok := call.Func.(*syntax.Attribute)
	switch {
	case !ok || method.Name != "__init__" && method.Name != "partial":
		return call.Func, false
	case isSuper(method.X) && e.classAround(call) != nil:
		return e.classAround(call).Name, true
	}
	return method.X, false
}

func isSuper(x syntax.Expr) bool {
	call, ok := x.(*syntax.Call)
	return ok && syntax.LastName(call.Func) == "super"
}

// classAround returns the innermost class in which a node stands, or nil.
func (e *editor) classAround(n syntax.Node) (innermost *syntax.ClassDef) {
	at := n.Extent().Start
	for _, class := range e.classes {
		if class.Start <= at && at < class.End && (innermost == nil || class.Start > innermost.Start) {
			innermost = class
		}
	}
	return innermost
}

// keepsArgument reports whether a class of this source, or an ancestor of it there, may
// take an argument itself. Given ofBase, the class's own constructor does not count.
func (e *editor) keepsArgument(class syntax.Expr, ofBase bool, argument string) (keeps bool) {
	seen := map[*syntax.ClassDef]bool{}
	for queue := []syntax.Expr{class}; len(queue) > 0; queue = queue[1:] {
		own := e.classes[syntax.LastName(queue[0])]
		if own == nil || seen[own] || e.canonical(queue[0]) != "" {
			continue
		}
		seen[own] = true
		queue = append(queue, own.Bases...)
		if ofBase && len(seen) == 1 {
			continue
		}
		syntax.Inspect(own, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Param:
				keeps = keeps || n.Name == argument
			case *syntax.String: // as in kwargs.pop("name")
				keeps = keeps || n.Value == argument
			}
			return !keeps
		})
	}
	return keeps
}

// checkXCom checks a call of xcom_pull or xcom_push, and reports whether its parts are still to be visited.
func (c *contextCheck) checkXCom(call *syntax.Call, method *syntax.Attribute) bool {
	first := 0
	owner := c.holding(method.X)
	onOperator := owner.kind == catalog.Task && !c.isOwnAttribute(owner, method.Name)
	if onOperator && len(call.Args) > 0 {
		first = 1 // after the context
	}
	if method.Name == "xcom_pull" {
		c.checkPull(call, first)
	}
	if !onOperator || !c.callOnTaskInstance(call, method) {
		return true
	}
	for _, arg := range call.Args[first:] {
		syntax.Inspect(arg, c.visit)
	}
	for _, k := range call.Keywords {
		syntax.Inspect(k, c.visit)
	}
	return false
}

// checkPull warns of a pull that finds something else in Airflow 3. Its own arguments start at first.
func (c *contextCheck) checkPull(call *syntax.Call, first int) {
	tasks := call.Argument(first, "task_ids")
	if _, none := tasks.(*syntax.None); none || tasks == nil && keywordOf(call, "") == nil {
		c.report(pullWithoutTask(c.posOf(call)))
	}
	if _, none := call.Argument(first+2, "key").(*syntax.None); none {
		c.report(pullWithoutKey(c.posOf(call)))
	}
}

// callOnTaskInstance turns self.xcom_pull(context, ...) into context["ti"].xcom_pull(...), as Airflow 2
// does within. It reports whether it could.
func (c *contextCheck) callOnTaskInstance(call *syntax.Call, method *syntax.Attribute) bool {
	var argument syntax.Node
	context := keywordOf(call, "context")
	if len(call.Args) > 0 {
		argument, context = call.Args[0], call.Args[0]
	} else if context != nil {
		argument = call.Keywords[slices.IndexFunc(call.Keywords, func(k *syntax.Keyword) bool { return k.Name == "context" })]
	}
	variable, isVariable := context.(*syntax.Name)
	lookUp, canQuote := c.quoted("['ti']")
	hasDate := keywordOf(call, "execution_date") != nil || method.Name == "xcom_push" && len(call.Args) > 3
	if !isVariable || !canQuote || hasDate {
		return false
	}
	c.replace(method.X.Extent(), variable.ID+lookUp)
	c.removeArgument(argument)
	return true
}

// checkExecute warns of running, within a task, an operator that ends the task in Airflow 3.
func (c *contextCheck) checkExecute(call *syntax.Call, method *syntax.Attribute) {
	made := []syntax.Expr{method.X}
	if name, ok := method.X.(*syntax.Name); ok {
		made = c.in().assigned[name.ID]
	}
	for _, x := range made {
		construction, ok := x.(*syntax.Call)
		if !ok {
			continue
		}
		class := construction.Func
		if isSuper(x) && c.in().class != nil {
			class = c.in().class.Name
		}
		if op, ok := c.operatorOf(class); ok && endsTask(op) && !c.isLastAct(call) {
			c.report(dag.Warningf(c.posOf(call), "execute-ends-task", "in Airflow 3 the execute method of %s may end the whole task, so what follows it may never run", op.Class().ShortName()).
				WithRemedy("Make it a task of its own; to repeat it, use partial and expand."))
			return
		}
	}
}

// endsTask reports whether an operator leaves its work to the task runner, by an exception.
func endsTask(op catalog.Operator) bool {
	const trigger = "airflow.providers.standard.operators.trigger_dagrun.TriggerDagRunOperator"
	return op.Skips || op.Name == trigger || slices.Contains(op.Ancestors, trigger)
}

// isLastAct reports whether a call is the whole of the function's last statement.
func (c *contextCheck) isLastAct(call *syntax.Call) bool {
	def, ok := c.in().node.(*syntax.FuncDef)
	if !ok {
		return false
	}
	switch last := def.Body[len(def.Body)-1].(type) {
	case *syntax.Return:
		return last.Value == syntax.Expr(call)
	case *syntax.ExprStmt:
		return last.X == syntax.Expr(call)
	}
	return false
}
