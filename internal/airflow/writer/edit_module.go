package writer

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A module is one of the user's files while it is being edited.
type module struct {
	path   string // in the DAG folder
	name   string // in positions
	isMain bool
	text   splice.Text
	file   *syntax.File // of text; nil from an edit until it is parsed again
	trees  syntax.Cache // so that a reading need not parse what a stage has

	wasSorted bool // its imports from Airflow were in order
	isChanged bool
	isUnread  bool // it has changed since the last reading

	// What the current stage does to it.
	edits      []splice.Edit
	pending    []func() // add edits, once the constants of the new code have their names
	deleted    map[syntax.Stmt]bool
	superseded map[string]bool // the imported names that it now defines
	handover   handover
	index      *nameIndex
	imported   map[string]string // how new code spells what it imports, by qualified name
	imports    []importLine      // those that it adds
	first      int               // the offset of the top-level statement that holds the first new code
	early      []earlyImport     // the module's own, above that
}

// commit applies the edits of a stage.
func (m *module) commit() {
	if len(m.edits) > 0 {
		m.text = m.text.Apply(m.file.Source, m.edits)
		m.file = nil
		m.isChanged = true
		m.isUnread = true
	}
	m.edits = nil
	m.pending = nil
	m.index = nil
	m.imported = nil
	m.imports = nil
}

func (m *module) replace(span syntax.Span, text string) {
	m.edits = append(m.edits, splice.Edit{Span: span, Text: text})
}

// replaceWith puts code in the place of an expression.
func (m *module) replaceWith(span syntax.Span, c *code) {
	m.pending = append(m.pending, func() {
		p := printer{margin: splice.Margin(m.file, span.Start), column: span.Start - splice.LineStart(m.file, span.Start)}
		p.Grow(2 * (span.End - span.Start))
		p.print(c, 0, len(","))
		m.replace(span, p.String())
	})
}

// block returns statements as the lines of the block in which another stands.
func (m *module) block(beside syntax.Node, body []*statement) string {
	p := printer{margin: splice.Margin(m.file, beside.Extent().Start)}
	p.printBlock(body, 0)
	return p.String()
}

// insertBefore adds statements above s, and above its comments.
func (m *module) insertBefore(s syntax.Stmt, body []*statement) {
	at := m.withComments(s).Start
	m.pending = append(m.pending, func() { m.edits = append(m.edits, splice.Insert(at, m.block(s, body))) })
}

// insertAfter adds statements below s.
func (m *module) insertAfter(s syntax.Stmt, body []*statement) {
	m.pending = append(m.pending, func() {
		text := "\n" + strings.TrimSuffix(m.block(s, body), "\n")
		if body[0].isTall(0) {
			text = "\n" + text
		}
		m.edits = append(m.edits, splice.Insert(splice.LineEnd(m.file, s.Extent().End), text))
	})
}

// replaceStatement puts statements, of which there may be none, in the place of s.
func (m *module) replaceStatement(s syntax.Stmt, body []*statement) {
	if len(body) > 0 {
		m.pending = append(m.pending, func() { m.replace(s.Extent(), strings.TrimSpace(m.block(s, body))) })
		return
	}
	m.deleted[s] = true
	m.pending = append(m.pending, func() {
		if block := m.blockOf(s); block[0] == s && !slices.ContainsFunc(block, func(s syntax.Stmt) bool { return !m.deleted[s] }) {
			m.replace(s.Extent(), "pass")
		} else {
			m.removeLines(splice.Lines(m.file, s.Extent()))
		}
	})
}

// blockOf returns the statements among which s stands.
func (m *module) blockOf(s syntax.Stmt) []syntax.Stmt {
	path := splice.Path(m.file, s.Extent())
	if i := slices.Index(path, syntax.Node(s)); i > 0 {
		for _, block := range syntax.Blocks(innermostStatement(path[:i])) {
			if slices.Contains(block, s) {
				return block
			}
		}
	}
	return m.file.Body
}

// removeLines deletes whole lines, with the blank ones above if that would leave too many.
func (m *module) removeLines(lines syntax.Span) {
	source := m.file.Source
	above := lines.Start - len(strings.TrimRight(source[:lines.Start], "\n")) - 1
	below := len(source) - lines.End - len(strings.TrimLeft(source[lines.End:], "\n"))
	if lines.End+below == len(source) {
		below = above
	}
	lines.Start -= max(0, min(above, below))
	m.replace(lines, "")
}

// withComments returns the lines of a statement and of the comments just above it.
func (m *module) withComments(s syntax.Stmt) syntax.Span {
	lines := splice.Lines(m.file, s.Extent())
	if s == m.file.Body[0] {
		return lines // what stands above it is about the file
	}
	for range m.file.CommentsAbove(s) {
		lines.Start = splice.LineStart(m.file, lines.Start-1)
	}
	return lines
}

// A nameIndex says where a module's names occur.
type nameIndex struct {
	occurrences map[string][]int // of each as an expression or a target
	bindings    map[string]int   // how many places bind each, in any scope
	quoted      map[string]bool  // the strings that could name a variable
}

func indexNames(f *syntax.File) *nameIndex {
	const room = 48 // for the names of a small file
	x := &nameIndex{occurrences: make(map[string][]int, room), bindings: make(map[string]int, room), quoted: make(map[string]bool, room)}
	bind := func(targets ...syntax.Expr) {
		for _, name := range targetNames(targets...) {
			x.bindings[name]++
		}
	}
	visit := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			x.occurrences[n.ID] = append(x.occurrences[n.ID], n.Start)
		case *syntax.String:
			if len(n.Value) < lineWidth {
				x.quoted[n.Value] = true
			}
		case *syntax.Param:
			x.bindings[n.Name]++
		case *syntax.Alias:
			x.bindings[n.Binds()]++
		case *syntax.Assign:
			bind(n.Targets...)
		case *syntax.AnnAssign:
			bind(n.Target)
		case *syntax.AugAssign:
			bind(n.Target)
		case *syntax.For:
			bind(n.Target)
		case *syntax.Clause:
			bind(n.Target)
		case *syntax.WithItem:
			bind(n.Target)
		case *syntax.Named:
			bind(n.Target)
		case *syntax.FuncDef:
			bind(n.Name)
		case *syntax.ClassDef:
			bind(n.Name)
		}
		return true
	}
	for _, s := range f.Body {
		syntax.Inspect(s, visit)
	}
	return x
}

// has reports whether a name occurs or is bound. x may be nil.
func (x *nameIndex) has(name string) bool {
	return x != nil && (x.occurrences[name] != nil || x.bindings[name] > 0)
}

// targetNames returns the variables that assigning to the targets binds.
func targetNames(targets ...syntax.Expr) (names []string) {
	for _, target := range targets {
		switch target := target.(type) {
		case *syntax.Name:
			names = append(names, target.ID)
		case *syntax.Starred:
			names = append(names, targetNames(target.X)...)
		case *syntax.Tuple:
			names = append(names, targetNames(target.Elts...)...)
		case *syntax.List:
			names = append(names, targetNames(target.Elts...)...)
		}
	}
	return names
}

// enter prepares to print code for a module, of which the first will stand at an offset.
func (e *editor) enter(m *module, first syntax.Span) {
	e.module, m.index, m.imported = m, indexNames(m.file), map[string]string{}
	m.deleted, m.superseded = map[syntax.Stmt]bool{}, map[string]bool{}
	m.handover = handover{map[*syntax.FuncDef][]string{}, map[*syntax.Call]dag.Dict{}}
	m.first = splice.Path(m.file, first)[0].Extent().Start
	m.early = m.importsAbove(m.first)
	e.names = names{source: m.index, taken: map[string]bool{}, suffixes: map[string]int{}}
	e.constants = constants{repeated: map[string]*constant{}}
	e.definitions.functions, e.definitions.functionNames = nil, map[string]string{}
}

// withoutGaps joins the groups of a block of imports.
var withoutGaps = strings.NewReplacer("\n\n", "\n", "# isort: split\n", "")

// leave adds what the new code needs, drops what the old code no longer does, and applies it all.
func (e *editor) leave() {
	m := e.module
	definitions := slices.Concat(e.definitions.functions, e.repeatedValues())
	for _, add := range m.pending {
		add()
	}
	m.handOver()
	afterAll := m.afterImports(func(string) bool { return true }, splice.LineStart(m.file, m.first))
	afterAirflow := m.afterImports(migrate.IsAirflow, afterAll)
	afterStandard := m.afterImports(func(name string) bool { return isStandard(root(name)) }, afterAirflow)
	places := map[int][]importLine{}
	for _, line := range m.imports {
		at := afterAirflow
		if isStandard(root(line.module)) {
			at = afterStandard
		} else if !migrate.IsAirflow(line.module) {
			at = afterAll
		}
		places[at] = append(places[at], line)
	}
	for at, lines := range places {
		m.edits = append(m.edits, splice.Insert(at, withoutGaps.Replace(e.importBlock(lines))))
	}
	var text strings.Builder
	space := 0
	for _, s := range definitions {
		text.WriteString(strings.Repeat("\n", max(1-min(text.Len(), 1), space, s.space)) + strings.TrimRight(s.code, "\n") + "\n")
		space = s.space
	}
	if text.Len() > 0 {
		blank := len(m.file.Source[afterAll:]) - len(strings.TrimLeft(m.file.Source[afterAll:], "\n"))
		m.edits = append(m.edits, splice.Insert(afterAll, text.String()+strings.Repeat("\n", max(0, space-blank))))
	}
	m.prune(e.mayDrop)
	m.commit()
	e.module, e.run = nil, nil
}

// holding returns the variable that has a value which the source computes, so that
// new code does not compute it again. It returns "" if there is none, or no editor.
func (e *editor) holding(v dag.Value, at place) string {
	_, isJoined := v.(dag.Concat)
	if e == nil || e.run == nil || !isLoadTime(v) && !isJoined {
		return ""
	}
	if s, ok := v.(dag.Symbol); ok && s.Module == "" && e.run.wasComputedHere(s.Name) {
		return ""
	}
	if held := e.run.site.Holding(v, at.isText, false); held != "" {
		return held
	}
	// An item of a list or a dict is hard to read, so it serves only where a part of v is out of reach.
	for name := range localNames(v) {
		if !syntax.IsBuiltin(name) && e.run.site.Spell(name) == "" {
			return cmp.Or(e.run.site.Holding(v, at.isText, true), e.oldCallFor(v))
		}
	}
	return ""
}

// oldCallFor returns the source of a call that gave v to an argument which the task no longer
// has, or "". New code can make that call again, though it cannot see the function's variables.
func (e *editor) oldCallFor(v dag.Value) string {
	r := e.run
	call := callAt(r.site)
	if call == nil || r.isDAG || r.isForwarded || r.want == nil {
		return ""
	}
	for _, k := range call.Keywords {
		_, isCall := k.Value.(*syntax.Call)
		if isCall && dag.Equal(r.have.Attrs.Get(k.Name), v) && r.want.Attrs.Get(k.Name) == nil {
			return r.site.File().Text(k.Value)
		}
	}
	return ""
}

// localName returns how code at the current site writes a name of the source, or of Python's.
func (e *editor) localName(s dag.Symbol) string {
	name, site := root(s.Name), e.run.site
	rest := s.Name[len(name):]
	if spelled := site.Spell(name); spelled != "" && !e.run.wasComputedHere(name) {
		return spelled + rest
	}
	if span, ok := site.Computes(name); ok && e.run.takeComputation(name) {
		return e.module.file.Source[span.Start:span.End] + rest
	}
	isOwn := strings.HasPrefix(name, "__") // such as __file__, which each module has for itself
	if !syntax.IsBuiltin(name) || e.module.index.bindings[name] > 0 || isOwn && !e.module.isMain {
		e.preferCopy() // which sees the DAG file's variables
		if span, found := site.Origin(name); found {
			line, _ := e.module.text.Origin(1 + strings.Count(site.File().Source[:span.Start], "\n"))
			name = "the value that is computed in line " + strconv.Itoa(line)
		}
		e.giveUp(site.Pos(), "no variable holds %s here", name)
	}
	return s.Name
}

// sortedSpans returns the keys of a map in the order of the source.
func sortedSpans[V any](m map[syntax.Span]V) []syntax.Span {
	return slices.SortedFunc(maps.Keys(m), func(a, b syntax.Span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
}
