package migrate

import (
	"slices"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A contextCheck mends, or else warns of, what the code of one function takes from a
// task's context and Airflow 3 no longer gives.
type contextCheck struct {
	*editor
	around   []syntax.Node        // the defs and lambdas that are being visited, the outermost first
	fString  *syntax.FString      // the outermost that is being visited, or nil
	compared map[syntax.Expr]bool // the operands of comparisons, and their items

	// Only code that looks like a use of something removed needs these.
	functions func() *functions
	targets   func() targets
	macros    func() dag.Dict // the names that the source gives its templates itself
}

func (e *editor) checkContext() {
	c := &contextCheck{editor: e, compared: map[syntax.Expr]bool{}}
	c.functions = sync.OnceValue(e.followContext)
	c.targets = sync.OnceValue(e.findTargets)
	c.macros = sync.OnceValue(c.ownMacros)
	inspectAll(e.file.Body, c.visit)
}

// followContext returns the functions of the source, with what their variables hold.
func (e *editor) followContext() *functions {
	fs := findFunctions(e.file.Body)
	if e.Callable && len(fs.all) > 1 {
		e.assumeCalled(fs.all[1])
	}
	if e.program != nil {
		e.program.link(e.module, fs)
	}
	follow(fs)
	return fs
}

// in returns the function in which the check stands.
func (c *contextCheck) in() *function {
	fs := c.functions()
	for _, n := range slices.Backward(c.around) {
		if f := fs.byNode[n]; f != nil {
			return f
		}
	}
	return fs.all[0]
}

// holding returns what an expression holds where the check stands. The expression may be nil.
func (c *contextCheck) holding(x syntax.Expr) holding {
	if x == nil {
		return holding{}
	}
	if attribute, ok := x.(*syntax.Attribute); ok && kindOfKey(attribute.Name) == "" {
		return suggestedBy(attribute.Name) // whatever its owner is
	}
	return c.in().holding(x)
}

// isParam reports whether the function in which the check stands has a parameter of a name.
func (c *contextCheck) isParam(name string) bool {
	hasIt := func(n syntax.Node) bool {
		return slices.ContainsFunc(paramsOf(n), func(p *syntax.Param) bool { return p.Name == name })
	}
	return slices.ContainsFunc(c.around, hasIt) && c.in().param(name) != nil
}

// assumeCalled gives f the calls that the Setting tells of.
func (e *editor) assumeCalled(f *function) {
	if len(f.params) == 1 && f.params[0].Kind <= syntax.Positional && suggestedBy(f.params[0].Name).kind == catalog.Context {
		f.tasks = append(f.tasks, taskCall{positional: wholeContext})
		return
	}
	always := slices.DeleteFunc(sortedKeys(e.Supplied), func(key string) bool { return !e.Supplied[key] })
	f.tasks = append(f.tasks, taskCall{keywords: always}, taskCall{keywords: sortedKeys(e.Supplied)})
}

// ownMacros returns the keys of each user_defined_macros that is a dict, or a variable that holds one.
func (c *contextCheck) ownMacros() (macros dag.Dict) {
	for _, s := range c.functions().sites {
		values := []syntax.Expr{keywordOf(s.call, "user_defined_macros")}
		if name, ok := values[0].(*syntax.Name); ok {
			values = slices.Concat(s.in.assigned[name.ID], c.functions().all[0].assigned[name.ID])
		}
		for _, value := range values {
			keys, _ := keysOf(value)
			for _, key := range keys {
				macros = macros.With(key, dag.Bool(true))
			}
		}
	}
	return macros
}

// targets holds what a source changes.
type targets struct {
	written map[syntax.Expr]bool // the targets of assignments and of del
	stored  map[string]bool      // the keys under which it stores something
}

func (e *editor) findTargets() targets {
	t := targets{written: map[syntax.Expr]bool{}, stored: map[string]bool{}}
	inspectAll(e.file.Body, t.note)
	return t
}

func (t targets) note(n syntax.Node) bool {
	var targets []syntax.Expr
	switch n := n.(type) {
	case *syntax.Assign:
		targets = n.Targets
	case *syntax.AugAssign:
		targets = []syntax.Expr{n.Target}
	case *syntax.Delete:
		targets = n.Targets
	}
	for _, target := range targets {
		t.written[target] = true
		if entry, ok := target.(*syntax.Subscript); ok {
			if key, ok := entry.Index.(*syntax.String); ok {
				t.stored[syntax.LastName(entry.X)+"."+key.Value] = true
			}
		}
	}
	return true
}

func (c *contextCheck) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.FuncDef, *syntax.Lambda:
		if len(c.around) == 0 || c.around[len(c.around)-1] != n {
			c.around = append(c.around, n)
			c.checkParams(n)
			syntax.Inspect(n, c.visit)
			c.around = c.around[:len(c.around)-1]
			return false
		}
	case *syntax.FString:
		if c.fString == nil {
			c.fString = n
			syntax.Inspect(n, c.visit)
			c.fString = nil
			return false
		}
	case *syntax.Subscript:
		c.checkLookUp(n, n.X, n.Index)
	case *syntax.Attribute:
		c.checkAttribute(n)
	case *syntax.Binary:
		if n.Op == "%" {
			h := c.holding(n.Y)
			c.warnOfKeys(n, h, c.fieldsOf(n.X, percentField, h))
		}
	case *syntax.ExprStmt:
		_, isDocstring := n.X.(*syntax.String)
		return !isDocstring
	case *syntax.Compare:
		for _, operand := range append([]syntax.Expr{n.X}, n.Rights...) {
			items, _ := itemsOf(operand)
			for _, x := range append([]syntax.Expr{operand}, items...) {
				c.compared[x] = true
			}
		}
	case *syntax.String:
		c.checkTemplate(n)
	case *syntax.Call:
		return c.checkCall(n)
	}
	return true
}

// checkTemplate checks a string that may be a template.
func (c *contextCheck) checkTemplate(n *syntax.String) {
	if !templating.HasTags(n.Value) || c.compared[n] { // nothing renders what is compared
		return
	}
	// Macros only take findings away, so they are looked for only if there are findings.
	if LeftoversInText(dag.Pos{}, n.Value, nil) != nil {
		c.diagnostics = append(c.diagnostics, LeftoversInText(c.posOf(n), n.Value, c.macros())...)
	}
}

// quoted returns code, which has single quotes, with those that are safe where the check
// stands. It reports false if none are: before Python 3.12, an f-string cannot hold its own.
func (c *contextCheck) quoted(code string) (string, bool) {
	if c.fString == nil {
		return strings.ReplaceAll(code, "'", `"`), true
	}
	text := c.file.Text(c.fString)
	if first := text[strings.IndexAny(text, `'"`)]; first != text[len(text)-1] {
		return code, !strings.Contains(code, "'")
	} else if first == '\'' {
		return strings.ReplaceAll(code, "'", `"`), true
	}
	return code, true
}

func (c *contextCheck) insert(at int, text string) { c.replace(syntax.Span{Start: at, End: at}, text) }

// checkLookUp checks an expression that looks a key up in what may be the context.
func (c *contextCheck) checkLookUp(whole, in, index syntax.Expr) {
	name, ok := index.(*syntax.String)
	if !ok || !catalog.Context.Removed(name.Value) {
		return
	}
	h := c.holding(in)
	if h.kind == "" && c.isParam(syntax.LastName(in)) && c.isUsedAsContext(syntax.LastName(in)) {
		h.kind = catalog.Context
	}
	literal := c.file.Text(name)
	switch successor := successorOfKey(name.Value); {
	case !h.lacks(name.Value) || c.targets().written[whole]:
	case h.canTranslate(name.Value) && !c.targets().stored[syntax.LastName(in)+"."+name.Value] && strings.Contains(literal, name.Value):
		// The key's own quotes are safe where it stands, even in an f-string.
		c.replace(name.Span, strings.Replace(literal, name.Value, successor.key, 1))
		c.insert(whole.Extent().End, strings.ReplaceAll(successor.suffix, "'", literal[len(literal)-1:]))
	case h.sure || !isCommonWord(name.Value) || syntax.LastName(in) == "context":
		c.report(removedInCode(c.posOf(name), catalog.Context, name.Value))
	}
}

// isCommonWord reports whether a key of the context is as likely to be a key of anything else.
func isCommonWord(key string) bool { return key == "conf" || key == "test_mode" }

// isUsedAsContext reports whether the function looks up, in a variable, a key that hardly anything else has.
func (c *contextCheck) isUsedAsContext(variable string) (found bool) {
	syntax.Inspect(c.in().node, func(n syntax.Node) bool {
		var in, index syntax.Expr
		switch n := n.(type) {
		case *syntax.Subscript:
			in, index = n.X, n.Index
		case *syntax.Call:
			if method, ok := n.Func.(*syntax.Attribute); ok && method.Name == "get" && len(n.Args) > 0 {
				in, index = method.X, n.Args[0]
			}
		}
		if key, ok := index.(*syntax.String); ok && syntax.LastName(in) == variable {
			found = found || isTelling(key.Value)
		}
		return !found
	})
	return found
}

// isTelling reports whether a name is hardly anything but a key of the context.
func isTelling(name string) bool {
	kind := kindOfKey(name)
	return kind == catalog.TaskInstance || kind == catalog.DAGRun || catalog.Context.Removed(name) && !isCommonWord(name)
}

// checkAttribute checks the use of an attribute of what may be one of Airflow's objects.
func (c *contextCheck) checkAttribute(n *syntax.Attribute) {
	if !lostAttributes()[n.Name] {
		return
	}
	owner := c.holding(n.X)
	if owner.kind == "" && !c.targets().written[n] && c.mayBeOfRun(n.X, n.Name) {
		c.report(perhapsRemoved(c.posOf(n), n.Name))
	}
	if owner.kind == catalog.Context || !owner.kind.Removed(n.Name) || c.targets().written[n] || c.isOwnAttribute(owner, n.Name) {
		return
	}
	s := successorOfAttribute(owner.kind, n.Name)
	path := s.attribute
	switch {
	case s.owner == owner.kind:
	case s.owner == catalog.Task:
		path = "task." + path
	default:
		path = strings.TrimSuffix("get_template_context()['dag_run']."+path, ".")
	}
	code, canQuote := c.quoted(path + s.test)
	// What a run is called by name is one, of the database or of the context, and both have the successors.
	if s.owner == "" || !canQuote || !owner.sure && (owner.kind != catalog.DAGRun || owner.mixed) {
		c.report(removedInCode(c.posOf(n), owner.kind, n.Name))
		return
	}
	if s.test != "" {
		c.insert(n.Start, "(")
		code += ")"
	}
	c.replace(syntax.Span{Start: n.End - len(n.Name), End: n.End}, code)
}

// mayBeOfRun reports whether an attribute of something unknown is likely one that runs have lost.
func (c *contextCheck) mayBeOfRun(owner syntax.Expr, attribute string) bool {
	isOwn := c.functions().defined[attribute] || slices.Contains([]string{"self", "cls", "args", "options"}, syntax.LastName(owner))
	return isTellingAttribute(attribute) && !isOwn
}

// isOwnAttribute reports whether an attribute may be one that the user's class adds.
func (c *contextCheck) isOwnAttribute(owner holding, name string) bool {
	return c.functions().defined[name] && (owner.kind == catalog.Task || owner.kind == catalog.DAG)
}

// checkCall reports whether the parts of the call are still to be visited.
func (c *contextCheck) checkCall(call *syntax.Call) bool {
	if spreads := keywordOf(call, "") != nil; spreads {
		if helper := c.functions().named(call.Func); helper != nil && !helper.isTask() {
			c.supplyKeys(call, helper.unfilled(call))
		}
	}
	if syntax.LastName(call.Func) == "getattr" && len(call.Args) > 1 {
		name, _ := c.textOf(call.Args[1])
		if kind := c.holding(call.Args[0]).kind; kind.Removed(name) {
			c.report(removedInCode(c.posOf(call), kind, name))
		} else if kind == "" && c.mayBeOfRun(call.Args[0], name) {
			c.report(perhapsRemoved(c.posOf(call), name))
		}
	}
	method, ok := call.Func.(*syntax.Attribute)
	if !ok {
		return true
	}
	switch method.Name {
	case "get", "pop":
		if len(call.Args) > 0 {
			c.checkLookUp(call, method.X, call.Args[0])
		}
	case "format":
		c.supplyKeys(call, c.fieldsOf(method.X, formatField, c.holding(keywordOf(call, ""))))
		c.checkFieldAttributes(call, method.X)
	case "format_map":
		if len(call.Args) == 1 {
			h := c.holding(call.Args[0])
			c.warnOfKeys(call, h, c.fieldsOf(method.X, formatField, h))
		}
		c.checkFieldAttributes(call, method.X)
	case "substitute", "safe_substitute":
		h := c.contextAmong(call)
		c.warnOfKeys(call, h, c.fieldsOf(c.templateOf(method.X), dollarField, h))
	case "render":
		c.checkKnown(c.templateOf(method.X), c.contextAmong(call))
	case "render_template":
		if len(call.Args) > 0 {
			c.checkKnown(call.Args[0], c.contextAmong(call))
		}
	case "execute":
		c.checkExecute(call, method)
	case "xcom_pull", "xcom_push":
		return c.checkXCom(call, method)
	}
	return true
}

// unfilled returns the names of the parameters that a call leaves to its ** argument.
func (f *function) unfilled(call *syntax.Call) (names []string) {
	for i, p := range f.arguments() {
		if (p.Kind == syntax.Positional || p.Kind == syntax.KeywordOnly) && f.argumentFor(i, call) == nil {
			names = append(names, p.Name)
		}
	}
	return names
}

// supplyKeys adds, to a call that spreads the context, those of some keys that the context has lost.
func (c *contextCheck) supplyKeys(call *syntax.Call, names []string) {
	i := slices.IndexFunc(call.Keywords, func(k *syntax.Keyword) bool { return k.Name == "" && c.holding(k.Value).kind == catalog.Context })
	if i < 0 {
		return
	}
	spread := call.Keywords[i]
	h := c.holding(spread.Value)
	variable, isVariable := spread.Value.(*syntax.Name)
	for _, name := range names {
		s := successorOfKey(name)
		lookUp, canQuote := c.quoted("['" + s.key + "']" + s.suffix)
		switch {
		case !h.lacks(name) || keywordOf(call, name) != nil:
		case h.canTranslate(name) && isVariable && canQuote && !c.targets().stored[variable.ID+"."+name]:
			c.insert(spread.End, ", "+name+"="+variable.ID+lookUp)
		default:
			c.warnOfKeys(call, h, []string{name})
		}
	}
}

func (c *contextCheck) warnOfKeys(at syntax.Node, h holding, names []string) {
	for _, name := range names {
		if h.lacks(name) && (h.sure || !isCommonWord(name)) {
			c.report(removedInCode(c.posOf(at), catalog.Context, name))
		}
	}
}
