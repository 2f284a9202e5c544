package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A variant is the code that takes the place of a call in some of its runs.
type variant struct {
	runs  []*run
	call  *code        // what the call becomes
	after []*statement // the new tasks, and the edges among them
	last  string       // the variable of the task on which the call's children now wait

	// Of one that also serves other runs:
	keys   []input
	form   []*code      // what each key must equal
	checks []*statement // reject the values of holes that it does not serve
}

// test compares the keys with their form.
func (v *variant) test(operator string) *code {
	return sequence(tupleOf(v.keys), atom(operator), tuple(v.form))
}

func (v *variant) String() string {
	var text strings.Builder
	text.WriteString(v.call.String())
	for _, s := range v.after {
		text.WriteString("\n" + s.code.String())
	}
	return text.String()
}

// A naming gives the tasks of one call their variables, the same in each run.
type naming struct {
	own   string            // of the call's task
	added map[string]string // by the end of the id
}

// replaceTask writes a call anew, with the new tasks after it.
func (e *editor) replaceTask(c *callSite) {
	first := c.runs[0]
	if i := slices.IndexFunc(c.runs, func(r *run) bool { return r.want == nil }); i >= 0 {
		e.giveUp(first.site.Pos(), "task %q goes, and others of the same call stay", c.runs[i].have.ID)
		return
	}
	name, value := assignedName(c.statement)
	n := &naming{own: name}
	isAssigned := value == c.extent
	if !isAssigned {
		name = identifier(commonLabel(c.runs), "task")
		if !e.names.isFree(name) {
			name += "_task"
		}
		n.own = e.names.fresh(name)
	}
	variants, check := e.variantsOf(c, n)
	if e.obstacle != nil {
		return
	}
	m, only := e.module, variants[0]
	if len(variants) == 1 && check == nil && len(only.after) == 0 && (isAssigned || !slices.ContainsFunc(c.runs, getsEdges)) {
		m.replaceWith(c.call.Span, only.call)
		return
	}
	if !splice.StandsAlone(m.file, c.statement) || !isSimple(c.statement) {
		e.giveUp(first.site.Pos(), "the statement that makes task %q leaves no room for more", first.have.ID)
		return
	}
	if len(variants) == 1 && isAssigned {
		if check != nil {
			m.insertBefore(c.statement, check)
		}
		m.replaceWith(c.call.Span, only.call)
		if len(only.after) > 0 {
			m.insertAfter(c.statement, only.after)
		}
		return
	}

	body := e.statementsOf(c, n, variants, check)
	s, isBare := c.statement.(*syntax.ExprStmt)
	params, isDeferred := c.deferredParams()
	switch {
	case isAssigned || isBare && s.X == c.extent:
		m.replaceStatement(c.statement, body)
	case isDeferred:
		function := e.names.fresh("make_"+n.own) + "(" + strings.Join(params, ", ") + ")"
		body = append(body, &statement{code: atom("return " + n.own)})
		m.insertBefore(c.statement, []*statement{{opens: atom("def " + function), body: body}})
		m.replace(c.extent.Extent(), function)
	default:
		m.insertBefore(c.statement, body)
		m.replace(c.extent.Extent(), n.own)
	}
}

// getsEdges reports whether a run's task may need edges that no statement makes, and so
// a variable: new ones, or those that its old arguments implied.
func getsEdges(r *run) bool {
	if hasRefs(r.have) {
		return true
	}
	g := r.plan.graph
	i, _ := g.Index(r.want.ID)
	isNewParent := func(from dag.Index) bool { return !r.plan.hadEdge(g.Node(from).ID, r.want.ID) }
	isNewChild := func(to dag.Index) bool { return !r.plan.hadEdge(r.want.ID, g.Node(to).ID) }
	return slices.ContainsFunc(g.Parents(i), isNewParent) || slices.ContainsFunc(g.Children(i), isNewChild)
}

func hadChildren(r *run) bool {
	i, found := r.plan.original.Index(r.have.ID)
	return found && len(r.plan.original.Children(i)) > 0
}

func isSimple(s syntax.Stmt) bool { return len(syntax.Blocks(s)) == 0 }

// commonLabel returns the start that the ids of the runs' tasks share within their groups.
func commonLabel(runs []*run) string {
	label := func(r *run) string { return r.plan.groups[r.want.Group].label(r.want.ID) }
	common := label(runs[0])
	for _, r := range runs {
		for !strings.HasPrefix(label(r), common) {
			common = common[:max(0, strings.LastIndexAny(common, "_-."))]
		}
	}
	return common
}

// deferredParams reports whether the call runs other than once with its statement, and
// returns the variables that only its part of the statement has.
func (c *callSite) deferredParams() (params []string, deferred bool) {
	for _, n := range c.path[slices.Index(c.path, syntax.Node(c.statement)):] {
		switch n.(type) {
		case *syntax.Comprehension, *syntax.Lambda, *syntax.IfExpr, *syntax.BoolOp:
			params = append(params, variablesOf(n)...)
			deferred = true
		}
	}
	return params, deferred
}

// statementsOf returns those that make the tasks of any run, and leave the call's own in its variable.
func (e *editor) statementsOf(c *callSite, n *naming, variants []*variant, check []*statement) []*statement {
	methods := atom(e.module.file.Source[c.call.End:c.extent.Extent().End])
	lastsDiffer := slices.ContainsFunc(variants, func(v *variant) bool { return v.last != variants[0].last }) && slices.ContainsFunc(c.runs, hadChildren)
	last := ""
	if lastsDiffer {
		last = e.names.fresh(n.own + "_last")
	}
	bodyOf := func(v *variant) []*statement {
		body := append([]*statement{{code: assignment(n.own, sequence(v.call, methods))}}, v.after...)
		if lastsDiffer {
			body = append(body, &statement{code: assignment(last, atom(v.last))})
		}
		return body
	}
	if len(variants) > 1 {
		return e.cases(c, variants, bodyOf)
	}
	return append(check, bodyOf(variants[0])...)
}

// variantOf writes the tasks of one run. spell may put the call's variables in the place of their values.
func (e *editor) variantOf(c *callSite, r *run, n *naming, spell func(dag.Value) dag.Value) *variant {
	e.visit(r)
	r.variables = nil
	v := &variant{runs: []*run{r}, call: e.newCall(c, r, spell), last: n.own}
	if len(r.added) == 0 {
		return v
	}
	if n.added == nil {
		n.added = map[string]string{}
	}
	r.variables = map[string]string{r.want.ID: n.own}
	for _, t := range r.added {
		suffix, _ := strings.CutPrefix(t.ID, r.have.ID)
		if n.added[suffix] == "" && suffix == t.ID {
			n.added[suffix] = e.names.fresh(identifier(r.plan.groups[t.Group].label(t.ID), "task"))
		} else if n.added[suffix] == "" {
			n.added[suffix] = e.names.fresh(identifier(n.own+suffix, "task"))
		}
		v.after = append(v.after, e.newTask(c, r, t, n.added[suffix], spell)...)
		r.variables[t.ID] = n.added[suffix]
		if !t.Role.Has(dag.Teardown) {
			v.last = n.added[suffix]
		}
	}
	var edges []namedEdge
	for _, t := range append([]*task{r.want}, r.added...) {
		to, _ := r.plan.graph.Index(t.ID)
		for _, from := range r.plan.graph.Parents(to) {
			if name := r.variables[r.plan.tasks[from].ID]; name != "" {
				edges = append(edges, namedEdge{name, r.variables[t.ID], labelOf(r.plan.graph, from, to)})
			}
		}
	}
	v.after = append(v.after, e.namedEdges(edges)...)
	return v
}

// newTask writes a task that the source lacks, among what the run's own task is made.
func (e *editor) newTask(c *callSite, r *run, planned *task, variable string, spell func(dag.Value) dag.Value) []*statement {
	e.focus(planned)
	t := *planned
	t.variable, t.Attrs = variable, make(dag.Dict, 0, len(planned.Attrs))
	t.label = spell(dag.String(r.plan.groups[t.Group].label(t.ID)))
	for _, arg := range planned.Attrs {
		k := c.keyword(arg.Key)
		_, isVariable := arg.Value.(dag.Symbol)
		isCopied := k != nil && dag.Equal(arg.Value, r.have.Attrs.Get(arg.Key)) && !holdsLate(arg.Value) && c.isPlain(r)
		switch {
		case r.plan.inherits(planned, arg) && !c.hasOwnDefaults(r):
			continue
		case isCopied && !(isVariable && isCall(k.Value)) && !slices.Contains(t.operator.Fields, arg.Key):
			arg.Value = e.verbatim(k.Value)
		default:
			arg.Value = spell(arg.Value)
		}
		t.Attrs = append(t.Attrs, arg)
	}
	if t.Trigger == dag.AllSuccess && (c.hasOwnDefaults(r) || r.plan.defaults.Get("trigger_rule") != nil) {
		t.Attrs = t.Attrs.With("trigger_rule", dag.String(t.Trigger.String()))
	}
	for _, name := range []string{"dag", "task_group"} {
		if v := e.placement(c, r, name); v != nil {
			t.Attrs = withArgument(t.Attrs, name, v)
		}
	}
	defaults := r.plan.defaults
	r.plan.defaults = nil // what the task inherits has been left out
	defer func() { r.plan.defaults = defaults }()
	return e.taskStatements(&t)
}

// withArgument adds an argument to those with which a task's class is called.
func withArgument(attrs dag.Dict, name string, v dag.Value) dag.Dict {
	if given, isOwn := attrs.Get(model.Constructor).(dag.Dict); isOwn {
		return attrs.With(model.Constructor, given.With(name, v))
	}
	return attrs.With(name, v)
}

// placement returns the DAG or the group that a run's call names, by a keyword or through "**"; or nil.
func (e *editor) placement(c *callSite, r *run, name string) dag.Value {
	if k := c.keyword(name); k != nil {
		return e.verbatim(k.Value)
	}
	if spread := c.keyword(""); spread != nil && rootOf(spread.Value) != "" && slices.Contains(r.site.Keywords, name) {
		return dag.Expr{Lang: model.Python, Text: []string{e.module.file.Text(spread.Value) + "[" + quote(name) + "]"}}
	}
	return nil
}

func isCall(x syntax.Expr) bool {
	_, ok := x.(*syntax.Call)
	return ok
}

// isPlain reports whether the call's keywords are those of the operator's constructor.
func (c *callSite) isPlain(r *run) bool {
	isDecorated := r.have.Attrs.Get("op_args") != nil && c.keyword("python_callable") == nil
	return !isDecorated && !model.IsMapped(r.have.Attrs) && r.have.Attrs.Get(model.Constructor) == nil
}

// newCall writes the call of a run's own task. The arguments that stay keep their text and their comments.
func (e *editor) newCall(c *callSite, r *run, spell func(dag.Value) dag.Value) *code {
	t, f := r.want, e.module.file
	if t.operator.decorator != "" && e.onlyGainsTasks(r) {
		return atom(f.Text(c.call))
	}
	if !c.isPlain(r) || t.operator.decorator != "" || model.IsMapped(t.Attrs) {
		plain := *t
		plain.Role &^= r.have.Role & (dag.Setup | dag.Teardown)
		return e.newTask(c, r, &plain, "_", spell)[0].code.assigned()
	}
	stays := func(name string) bool {
		key := r.site.Current(name)
		switch key {
		case "task_id":
			return t.ID == r.have.ID
		case "trigger_rule":
			return t.Trigger == r.have.Trigger
		}
		return isPlacement(key) || dag.Equal(t.Attrs.Get(key), r.have.Attrs.Get(key)) && e.keywordFor(t, key) == name
	}
	// What the call does not spell comes from "**", or from a partial.
	unspelled := slices.DeleteFunc(slices.Clone(r.site.Keywords), func(name string) bool { return c.keyword(name) != nil })
	keepsRest := !slices.ContainsFunc(unspelled, func(name string) bool { return !stays(name) }) && t.ID == r.have.ID

	items := make([]*code, 0, len(t.Attrs)+4) // with room for the id, the rule, the DAG and the group
	written, gap := map[string]bool{}, -1
	for i, k := range c.call.Keywords {
		switch {
		case k.Name == "" && keepsRest:
			written["task_id"] = written["task_id"] || c.keyword("task_id") == nil
			for _, name := range unspelled {
				written[name] = true
			}
		case k.Name != "" && stays(k.Name):
			written[r.site.Current(k.Name)] = true
		default:
			if gap < 0 && (written["task_id"] || c.keyword("task_id") == nil || k.Name == "task_id") {
				gap = len(items)
			}
			continue
		}
		items = append(items, keptArgument(f, c.call, i))
	}
	if gap < 0 {
		gap = len(items)
	}

	write := func(arg dag.Entry) (string, *code) {
		return e.argumentName(t, arg.Key), e.argument(spell(arg.Value), t.placeOf(arg))
	}
	added := make([]*code, 0, cap(items))
	if !written["task_id"] {
		added = append(added, keyword("task_id", e.value(spell(dag.String(r.plan.groups[t.Group].label(t.ID))), place{})))
	}
	for _, arg := range t.Attrs {
		if written[arg.Key] {
			continue
		}
		gives := func(name string) bool { return r.site.Current(name) == arg.Key }
		comesAnyway := r.keeps(arg) && t.operator.takesDefault(arg.Key) && !slices.ContainsFunc(r.site.Keywords, gives)
		if !comesAnyway && (!r.plan.inherits(t, arg) || c.hasOwnDefaults(r)) {
			added = append(added, keywords(dag.Dict{arg}, write)...)
		}
	}
	for _, name := range []string{"dag", "task_group"} {
		if v := e.placement(c, r, name); v != nil && !written[name] {
			added = append(added, keyword(name, e.value(v, place{})))
		}
	}
	gainsTeardown := t.Role.Has(dag.Teardown) && !r.have.Role.Has(dag.Teardown)
	losesRule := t.Trigger != r.have.Trigger || slices.Contains(r.site.Keywords, "trigger_rule")
	if !written["trigger_rule"] && losesRule && !gainsTeardown {
		added = append(added, keyword("trigger_rule", text(t.Trigger.String())))
	}

	callee := f.Text(c.call.Func)
	if t.Class != r.have.Class || r.isSuperseded {
		callee = e.symbol(symbolOf(t.operator.name))
	}
	made := call(callee, slices.Insert(items, gap, added...)...)
	made.isTall = t.operator.name != emptyOperator && strings.Contains(f.Text(c.call), "\n")
	return withRole(made, t.Role&^r.have.Role|t.Role&dag.FailsRun)
}

// keptArgument returns the i-th keyword of a call as it stands, with its comments.
func keptArgument(f *syntax.File, call *syntax.Call, i int) *code {
	k := call.Keywords[i]
	from, to := call.Func.Extent().End, call.End
	if i > 0 {
		from = call.Keywords[i-1].End
	}
	if i+1 < len(call.Keywords) {
		to = call.Keywords[i+1].Start
	}
	var around comments
	for _, comment := range f.CommentsIn(syntax.Span{Start: from, End: k.Start}) {
		if i == 0 || f.StartsLine(comment.Start) {
			around.above = append(around.above, f.Text(comment))
		}
	}
	for _, comment := range f.CommentsIn(syntax.Span{Start: k.End, End: min(to, splice.LineEnd(f, k.End))}) {
		around.beside = f.Text(comment)
	}
	item := atom(f.Text(k))
	if around.above != nil || around.beside != "" {
		item.comments = new(around)
	}
	return item
}
