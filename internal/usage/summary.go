package usage

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// A summary is what one definition does by itself.
type summary struct {
	uses       []dag.Use
	reaches    []Definition
	attributes []string // those that it looks up in any object
	members    []member // of a class
}

// A member is a method of a class, or a statement that sets an attribute of its instances.
type member struct {
	name string
	Definition
}

func (s *summary) note(use dag.Use, pos dag.Pos) {
	use.Pos = pos
	s.uses = append(s.uses, use)
}

func (s *summary) add(t target, called bool, pos dag.Pos) {
	s.reaches = append(s.reaches, t.code...)
	s.attributes = append(s.attributes, t.attributes...)
	if len(t.code) > 0 || t.library == "" {
		return
	}
	if use, ok := ofLibrary(t.library, called); ok {
		s.note(use, pos)
	}
}

// A summarizer goes through one definition.
type summarizer struct {
	*Survey
	summary
	module  *module
	imports imports                // those within the definition
	outer   map[*syntax.Name]bool  // the names that it does not bind itself
	texts   map[string]syntax.Expr // the value that each of its locals is last given
	quiet   bool                   // within the arguments of a call that only logs them
	// constructs says that it runs when an object is made, and not when a task runs.
	constructs bool
}

func (s *Survey) summarize(d Definition) *summary {
	if known := s.summaries[d.Node]; known != nil {
		return known
	}
	z := &summarizer{Survey: s, module: s.module(d.Path), outer: map[*syntax.Name]bool{}, texts: map[string]syntax.Expr{}}
	s.summaries[d.Node] = &z.summary
	if z.module == nil {
		return &z.summary
	}
	for _, name := range syntax.Uses(d.Node).Reads {
		z.outer[name] = !slices.Contains(d.Captured, name.ID)
	}
	syntax.Inspect(d.Node, func(n syntax.Node) bool {
		z.imports.add(n)
		if a, ok := n.(*syntax.Assign); ok {
			if name, plain := a.Targets[0].(*syntax.Name); plain {
				z.texts[name.ID] = a.Value
			}
		}
		return true
	})
	switch n := d.Node.(type) {
	case *syntax.ClassDef:
		z.class(n)
	case *syntax.FuncDef:
		z.function(n)
	default: // at the top of a module, or in a constructor
		_, isLambda := n.(*syntax.Lambda)
		z.constructs = !isLambda
		z.walk(n)
	}
	return &z.summary
}

func (z *summarizer) pos(n syntax.Node) dag.Pos {
	return z.host.Position(z.module.path, n.Extent().Start)
}

func (z *summarizer) class(c *syntax.ClassDef) {
	for _, base := range slices.Concat(c.Bases, c.Decorators) {
		z.name(base, true)
	}
	for _, statement := range c.Body {
		method, isMethod := statement.(*syntax.FuncDef)
		if !isMethod {
			z.walk(statement)
			continue
		}
		z.members = append(z.members, member{method.Name.ID, Definition{Path: z.module.path, Node: method}})
		for _, s := range method.Body {
			if name := fieldSetBy(s); name != "" && method.Name.ID == "__init__" {
				z.members = append(z.members, member{name, Definition{Path: z.module.path, Node: s}})
			}
		}
	}
}

func (z *summarizer) function(f *syntax.FuncDef) {
	z.constructs = f.Name.ID == "__init__"
	for _, decorator := range f.Decorators {
		z.walk(decorator)
	}
	for _, p := range f.Params {
		if p.Default != nil {
			z.walk(p.Default)
		}
	}
	for _, s := range f.Body {
		// What a constructor only stores counts where that attribute is used.
		if !z.constructs || fieldSetBy(s) == "" || len(z.imports.names) > 0 {
			z.walk(s)
		}
	}
}

// fieldSetBy returns x if a statement is "self.x = …", and otherwise "".
func fieldSetBy(s syntax.Stmt) string {
	if a, ok := s.(*syntax.Assign); ok && len(a.Targets) == 1 {
		if parts := dotted(a.Targets[0]); len(parts) == 2 && parts[0] == "self" {
			return parts[1]
		}
	}
	return ""
}

func (z *summarizer) walk(n syntax.Node) { syntax.Inspect(n, z.visit) }

func (z *summarizer) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.ExprStmt:
		_, isDocstring := n.X.(*syntax.String)
		return !isDocstring
	case *syntax.Keyword:
		return !IsProse(n.Name)
	case *syntax.Assign:
		z.assigns(n.Targets...)
	case *syntax.AugAssign:
		z.assigns(n.Target)
	case *syntax.AnnAssign:
		z.assigns(n.Target)
	case *syntax.Call:
		z.call(n)
		return false
	case *syntax.Name, *syntax.Attribute:
		z.name(n.(syntax.Expr), false)
		return false
	case *syntax.String:
		z.text(n, n.Value)
	case *syntax.FString:
		z.text(n, z.spelled(n, 0))
		for _, part := range n.Parts {
			if field, ok := part.(*syntax.Field); ok {
				z.quietly(true, func() { z.walk(field.X) })
			}
		}
		return false
	case *syntax.List:
		z.command(n, n.Elts)
	case *syntax.Tuple:
		z.command(n, n.Elts)
	}
	return true
}

func (z *summarizer) quietly(quiet bool, visit func()) {
	before := z.quiet
	z.quiet = quiet
	visit()
	z.quiet = before
}

func (z *summarizer) assigns(targets ...syntax.Expr) {
	for _, target := range targets {
		if a, ok := target.(*syntax.Attribute); ok && isOperatorArgument(a.Name) && !z.constructs {
			z.note(dag.Use{Kind: Argument, Name: a.Name, Sure: true}, z.pos(a))
		}
	}
}

// name follows an expression that may be a dotted name, and returns what it means.
func (z *summarizer) name(e syntax.Expr, called bool) (t target) {
	var attributes []string
	root := e
	for a, ok := root.(*syntax.Attribute); ok; a, ok = root.(*syntax.Attribute) {
		attributes = append(attributes, a.Name)
		root = a.X
	}
	slices.Reverse(attributes)
	z.attributes = append(z.attributes, attributes...)

	name, isName := root.(*syntax.Name)
	switch {
	case !isName:
		z.walk(root)
	case z.imports.names[name.ID] != nil:
		for _, r := range z.imports.names[name.ID] {
			t.merge(z.imported(z.module, r.level, slices.Concat(r.parts, attributes), 0))
		}
	case z.outer[name]:
		t = z.global(z.module, append([]string{name.ID}, attributes...), 0)
	}
	z.add(t, called, z.pos(e))

	mayBeTask := len(t.code) == 0 && t.library == "" && !z.constructs && !z.quiet
	if i := slices.IndexFunc(attributes, isOperatorArgument); i >= 0 && mayBeTask {
		z.note(dag.Use{Kind: Argument, Name: attributes[i]}, z.pos(e))
	}
	return t
}

func (z *summarizer) call(c *syntax.Call) {
	callee := z.name(c.Func, true)
	spelled := strings.Join(dotted(c.Func), ".")
	last := spelled[strings.LastIndexByte(spelled, '.')+1:]
	if use, ok := ofMethod(last); ok && spelled != last {
		z.note(use, z.pos(c))
	}
	logs := slices.Contains([]string{"print", "len", "str", "repr", "debug", "info", "warning", "error", "exception", "dumps"}, last)
	argument := func(keyword string, value syntax.Expr) {
		constant := z.spelled(value, 0)
		if use, ok := ofClient(strings.TrimPrefix(spelled, "."), keyword, constant); ok {
			z.note(use, z.pos(c))
		}
		if (last == "setattr" || last == "getattr") && isOperatorArgument(constant) && !z.constructs {
			z.note(dag.Use{Kind: Argument, Name: constant, Sure: last == "setattr"}, z.pos(c))
		}
		if callee.library != "" && isUnseen(callee.library) && mayHoldTask(value) {
			z.note(dag.Use{Kind: Unseen, Name: callee.library}, z.pos(c))
		}
		if !IsProse(keyword) {
			z.quietly(logs, func() { z.walk(value) })
		}
	}
	for _, value := range c.Args {
		argument("", value)
	}
	for _, k := range c.Keywords {
		argument(k.Name, k.Value)
	}
}

// mayHoldTask reports whether an expression looks like a task, or like its context.
func mayHoldTask(e syntax.Expr) bool {
	if item, ok := e.(*syntax.Subscript); ok {
		key, _ := item.Index.(*syntax.String)
		return key != nil && key.Value == "task"
	}
	parts := dotted(e)
	return len(parts) > 0 && slices.Contains([]string{"context", "ctx", "kwargs", "task", "operator"}, parts[len(parts)-1])
}

// dotted returns the parts of a dotted name. The first is "" if the attributes
// are those of another kind of expression.
func dotted(e syntax.Expr) []string {
	switch e := e.(type) {
	case *syntax.Name:
		return []string{e.ID}
	case *syntax.Attribute:
		parts := dotted(e.X)
		if parts == nil {
			parts = []string{""}
		}
		return append(parts, e.Name)
	}
	return nil
}

// spelled returns the text of an expression, with a text.Hole for what is not plain.
func (z *summarizer) spelled(e syntax.Expr, depth int) string {
	const deepest = 3 // a variable may be defined by itself
	switch e := e.(type) {
	case *syntax.String:
		return e.Value
	case *syntax.FString:
		var b strings.Builder
		for _, part := range e.Parts {
			b.WriteString(z.spelled(part, depth))
		}
		return b.String()
	case *syntax.Name:
		value := z.texts[e.ID]
		if statements := z.module.statements[e.ID]; z.outer[e] && len(statements) == 1 {
			if a, ok := statements[0].(*syntax.Assign); ok {
				value = a.Value
			}
		}
		if depth < deepest {
			return z.spelled(value, depth+1)
		}
	}
	return text.Hole
}

func (z *summarizer) text(at syntax.Node, s string) {
	for location := range Locations(s) {
		if known, _, _ := strings.Cut(location, text.Hole); known != "" {
			z.note(dag.Use{Kind: Location, Name: known, Sure: true}, z.pos(at))
		}
	}
	if !z.quiet {
		z.script(at, s)
	}
}

func (z *summarizer) script(at syntax.Node, script string) {
	for _, use := range InScript(script) {
		z.note(use, z.pos(at))
	}
}

// command looks at a list that may be the words of a command.
func (z *summarizer) command(list syntax.Node, words []syntax.Expr) {
	const enough = 8
	if len(words) < 2 || !strings.HasSuffix(z.spelled(words[0], 0), "aws") {
		return
	}
	var spelled []string
	for _, word := range words[:min(len(words), enough)] {
		spelled = append(spelled, z.spelled(word, 0))
	}
	z.script(list, strings.Join(spelled, " "))
}
