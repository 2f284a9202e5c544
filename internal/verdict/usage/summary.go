package usage

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A summary is what one definition does by itself.
type summary struct {
	uses       []dag.Use
	reaches    []Definition
	attributes []string // those that it looks up in any object, and its deeds
	members    []member

	extendsLibrary bool     // it is a class whose methods a library may call
	reflects       bool     // it looks up attributes by names that it computes
	exposes        []*scope // the modules that it takes as a whole
}

// A member counts only once its name is used: a method of a class, or a statement
// that sets an attribute of its instances. Without a Definition, it is a use that
// counts only beside some deed.
type member struct {
	name string
	Definition
	use dag.Use
}

// The deeds, which no attribute is named like.
const (
	executesOperator = "<executes>"
	startsProcess    = "<spawns>"
	usesAWS          = "<aws>"
)

func (s *summary) noteBeside(deed string, use dag.Use, pos dag.Pos) {
	use.Pos = pos
	s.members = append(s.members, member{name: deed, use: use})
}

func (s *summary) note(use dag.Use, pos dag.Pos) {
	use.Pos = pos
	s.uses = append(s.uses, use)
}

func (s *summary) add(t target, called bool, pos dag.Pos) {
	s.reaches = append(s.reaches, t.code...)
	s.attributes = append(s.attributes, t.attributes...)
	if t.module != nil {
		s.exposes = append(s.exposes, t.module)
	}
	if len(t.code) > 0 || t.library == "" {
		return
	}
	if isStateColumn(t.library) {
		s.note(dag.Use{Kind: States}, pos)
	}
	switch use, ok := ofLibrary(t.library, called); {
	case !ok:
	case use.Kind != AWS && catalog.HasOperatorSuffix(t.library): // it does nothing until it is executed
		s.noteBeside(executesOperator, use, pos)
	case use.Kind == AWS:
		s.attributes = append(s.attributes, usesAWS)
		fallthrough
	default:
		s.note(use, pos)
	}
}

// A summarizer goes through one definition.
type summarizer struct {
	*Survey
	summary
	around  *scope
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
	z := &summarizer{Survey: s, around: s.scopeAround(d), imports: newImports(), outer: map[*syntax.Name]bool{}, texts: map[string]syntax.Expr{}}
	s.summaries[d.Node] = &z.summary
	if z.around == nil {
		return &z.summary
	}
	for _, name := range syntax.Uses(d.Node).Reads {
		z.outer[name] = true
	}
	syntax.Inspect(d.Node, z.addBindings)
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

// addBindings notes what a statement imports or assigns.
func (z *summarizer) addBindings(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Import, *syntax.ImportFrom:
		z.imports.add(n)
		return false
	case *syntax.Assign:
		if name, plain := n.Targets[0].(*syntax.Name); plain {
			z.texts[name.ID] = n.Value
		}
		return false
	}
	return holdsStatements(n)
}

// holdsStatements reports whether a node may have statements within it.
func holdsStatements(n syntax.Node) bool {
	_, isExpression := n.(syntax.Expr)
	return !isExpression
}

func (z *summarizer) pos(n syntax.Node) dag.Pos {
	return z.host.Position(z.around.path, n.Extent().Start)
}

func (z *summarizer) class(c *syntax.ClassDef) {
	for _, base := range slices.Concat(c.Bases, c.Decorators) {
		isLibrary := z.name(base, true).library != ""
		z.extendsLibrary = z.extendsLibrary || isLibrary && slices.Contains(c.Bases, base)
	}
	if z.extendsLibrary { // as threads and triggers have it
		z.attributes = append(z.attributes, "run")
	}
	for _, statement := range c.Body {
		method, isMethod := statement.(*syntax.FuncDef)
		if !isMethod {
			z.walk(statement)
			continue
		}
		z.members = append(z.members, member{name: method.Name.ID, Definition: Definition{Path: z.around.path, Node: method}})
		for _, s := range method.Body {
			if name := fieldSetBy(s); name != "" && method.Name.ID == "__init__" {
				z.members = append(z.members, member{name: name, Definition: Definition{Path: z.around.path, Node: s}})
			}
		}
	}
}

func (z *summarizer) function(f *syntax.FuncDef) {
	z.constructs = f.Name.ID == "__init__"
	for _, decorator := range f.Decorators {
		if slices.Contains(dotted(decorator), "bash") { // its result is run
			z.attributes = append(z.attributes, startsProcess)
		}
		z.walk(decorator)
	}
	for _, p := range f.Params {
		if p.Default != nil {
			z.walk(p.Default)
		}
	}
	for _, s := range f.Body {
		// What a constructor only stores counts where that attribute is used.
		if !z.constructs || fieldSetBy(s) == "" {
			z.walk(s)
		}
	}
}

// fieldSetBy returns x if a statement is "self.x = …", and otherwise "".
func fieldSetBy(s syntax.Stmt) string {
	if a, ok := s.(*syntax.Assign); ok && len(a.Targets) == 1 {
		if field, ok := a.Targets[0].(*syntax.Attribute); ok && isName(field.X, "self") {
			return field.Name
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
	case *syntax.For:
		z.quietly(onlyLogs(n.Body), func() { z.walk(n.Iter) })
		for _, s := range slices.Concat(n.Body, n.Else) {
			z.walk(s)
		}
		return false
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
			t.merge(z.imported(z.around, r.level, r.with(attributes...), 0))
		}
	case z.outer[name]:
		t = z.variable(z.around, name.ID, attributes, 0)
	}
	z.add(t, called, z.pos(e))

	mayBeTask := len(t.code) == 0 && t.library == "" && !z.constructs && !z.quiet
	if i := slices.IndexFunc(attributes, isOperatorArgument); i >= 0 && mayBeTask {
		z.note(dag.Use{Kind: Argument, Name: attributes[i]}, z.pos(e))
	}
	return t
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
		if statements := z.around.of(e.ID).bindings().statements[e.ID]; len(statements) == 1 && z.outer[e] {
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
