package writer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A module is one of the user's files while it is being edited.
type module struct {
	path    string // in the DAG folder
	name    string // in positions
	isMain  bool
	text    splice.Text
	file    *syntax.File // of text; nil from an edit until it is parsed again
	earlier *syntax.File // of the text before the last edit, whose unchanged statements parse reuses
	indexed *fileIndex   // what index has made

	wasSorted bool // its imports from Airflow were in order
	isChanged bool
	isUnread  bool // it has changed since the last reading

	// What the current stage does to it.
	edits      []splice.Edit
	pending    []func() // add edits, once the constants of the new code have their names
	deleted    map[syntax.Stmt]bool
	superseded []string // the imported names that it now defines
	handover   handover
	imported   map[string]string // how new code spells what it imports, by qualified name
	imports    []importLine      // those that it adds
	first      int               // the offset of the top-level statement that holds the first new code
}

// commit applies the edits of a stage.
func (m *module) commit() {
	if len(m.edits) > 0 {
		m.text = m.text.Apply(m.file.Source, m.edits)
		m.earlier = m.file
		m.file = nil
		m.isChanged = true
		m.isUnread = true
	}
	m.edits = nil
	m.pending = nil
	m.superseded = nil
	m.handover = handover{}
	m.imported = nil
	m.imports = nil
}

// parse sets m.file, if an edit has left it nil.
func (m *module) parse(ctx context.Context, limits syntax.Limits) (err error) {
	if m.file == nil {
		m.file, err = syntax.Reparse(ctx, m.text.Content, limits, m.earlier)
	}
	return err
}

func (m *module) replace(span syntax.Span, text string) {
	m.edits = append(m.edits, splice.Edit{Span: span, Text: text})
}

// replaceWith puts code in the place of an expression.
func (m *module) replaceWith(span syntax.Span, c *code) {
	m.pending = append(m.pending, func() {
		p := newPrinter(splice.Margin(m.file, span.Start))
		p.reached = span.Start - splice.LineStart(m.file, span.Start)
		p.print(c, 0, len(","))
		m.replace(span, p.String())
	})
}

// block returns statements as the lines of the block in which another stands.
func (m *module) block(beside syntax.Node, body []*statement) string {
	p := newPrinter(splice.Margin(m.file, beside.Extent().Start))
	p.printBlock(body, 0)
	return p.String()
}

// insertBefore adds statements above s, and above its comments.
func (m *module) insertBefore(s syntax.Stmt, body []*statement) {
	at := m.withComments(s).Start
	m.pending = append(m.pending, func() { m.edits = append(m.edits, splice.Insert(at, m.block(s, body))) })
}

// insertAfter adds statements, of which there may be none, below s.
func (m *module) insertAfter(s syntax.Stmt, body []*statement) {
	if len(body) == 0 {
		return
	}
	m.pending = append(m.pending, func() {
		p := newPrinter(splice.Margin(m.file, s.Extent().Start))
		p.write("\n")
		if body[0].isTall(0) {
			p.write("\n")
		}
		p.printBlock(body, 0)
		text := strings.TrimSuffix(p.String(), "\n")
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

// removeLines deletes whole lines, with the blank ones above if that would leave too many.
func (m *module) removeLines(lines syntax.Span) {
	surplus := splice.BlankLinesAbove(m.file, lines.Start)
	endsFile := strings.TrimSpace(m.file.Source[lines.End:]) == ""
	if !endsFile {
		surplus = min(surplus, splice.BlankLinesFrom(m.file, lines.End))
	}
	for range surplus {
		lines.Start = splice.LineStart(m.file, lines.Start-1)
	}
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

// enter prepares to print code for a module, of which the first will stand at an offset.
func (e *editor) enter(m *module, first syntax.Span) {
	e.module = m
	m.deleted = map[syntax.Stmt]bool{}
	m.first = splice.StatementAt(m.file.Body, first).Extent().Start
	e.names = m.newNames()
	e.constants = constants{}
	e.definitions.functions = nil
	clear(e.definitions.functionNames)
}

// leave completes the edits of the module that was entered, and applies them.
func (e *editor) leave() {
	m := e.module
	e.completeEdits()
	m.commit()
}

// completeEdits prints the new code, adds what that needs, and drops what the old code no longer does.
func (e *editor) completeEdits() {
	m := e.module
	definitions := slices.Concat(e.definitions.functions, e.repeatedValues())
	for _, add := range m.pending {
		add()
	}
	m.handOver()
	e.insertImports()
	m.define(definitions)
	m.prune(e.mayDrop)
	e.module, e.run = nil, nil
}

// define adds top-level statements below the imports.
func (m *module) define(definitions []section) {
	if len(definitions) == 0 {
		return
	}
	at := m.afterAllImports()
	p := newPrinter("")
	space := 1
	for _, s := range definitions {
		p.write(strings.Repeat("\n", max(space, s.space)))
		p.write(strings.TrimRight(s.code, "\n"))
		p.write("\n")
		space = s.space
	}
	blank := splice.BlankLinesFrom(m.file, at)
	p.write(strings.Repeat("\n", max(0, space-blank)))
	m.edits = append(m.edits, splice.Insert(at, p.String()))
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
	if !syntax.IsBuiltin(name) || e.module.index().bindings(name) > 0 || isOwn && !e.module.isMain {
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
	return slices.SortedFunc(maps.Keys(m), compareSpans)
}

func compareSpans(a, b syntax.Span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) }
