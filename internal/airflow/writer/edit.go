package writer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/lang/python/pyfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/lockstep"
)

// An editor turns the source into a program that makes the planned DAGs. Each of
// its stages compares a reading of the text so far with the plans, and edits what differs.
type editor struct {
	*writer
	plans   []*plan
	reading *reader.Result   // of the text as it was when the stage began
	modules []*module        // those that make a part of a DAG, in the order of their paths
	runs    map[*plan][]*run // what runsOf has found in the reading

	hasUnchecked bool // warnOfOutside has warned
	isBlocked    bool // a module would have to change that may not

	forwarded map[*syntax.Call]bool // those that ran, and are edited at their callers
	flows     map[*syntax.File]*flow
	borrowed  map[string]bool // the modules of which the DAG file has copied functions
	inert     map[string]bool // what onlyDefines has found

	general map[*task]bool                // those of the calls that may make others like them
	loops   map[syntax.Node]loopState     // by the outermost loop or function
	parts   map[syntax.Node][]syntax.Expr // what partsOfVariables has found

	// Where code is being printed.
	module *module
	run    *run

	// obstacle is the first reason for which the source cannot be edited.
	obstacle *dag.Diagnostic
}

// edit writes the graphs as edits of their source, or else returns why it cannot.
func (w *writer) edit(graphs []*dag.Graph) (Output, *dag.Diagnostic) {
	e := &editor{
		writer: w, reading: &w.origin.Result, runs: map[*plan][]*run{},
		forwarded: map[*syntax.Call]bool{}, flows: map[*syntax.File]*flow{}, borrowed: map[string]bool{}, inert: map[string]bool{},
		general: map[*task]bool{}, loops: map[syntax.Node]loopState{}, parts: map[syntax.Node][]syntax.Expr{},
	}
	w.editor = e
	main := e.moduleAt(w.origin.Path, w.source.Path, e.reading.File(w.origin.Path))
	e.names = main.newNames()
	e.plans = w.planAll(graphs)
	stages := []func(){
		e.checkPlans, e.copyHelpers, e.hoistTasks, e.hoistValues, e.editTemplates, e.guardRows, e.guardDefaults, e.pause,
		e.editCalls, e.checkLoops, e.checkModules, e.pause,
		e.migrateModules, e.pause,
		e.editEdges, e.checkModules, e.pause,
		e.verify,
	}
	for _, stage := range stages {
		if e.obstacle == nil && !w.hasStopped() {
			stage()
		}
	}
	if err := w.diagnostics.Err(); err != nil { // a new file may not have the fault, or else reports it
		e.giveUp(firstError(err).Pos, "%s", firstError(err).Message)
	}
	if e.obstacle != nil || w.hasStopped() {
		return Output{}, e.obstacle
	}
	out := Output{Tree: main.file, Modules: map[string][]byte{}}
	for _, m := range e.modules {
		if m.isMain {
			out.Source = e.contentOf(m)
		} else {
			out.Modules[m.path] = e.contentOf(m)
		}
	}
	return out, nil
}

// contentOf returns what to write for a module that has been verified.
func (e *editor) contentOf(m *module) []byte {
	if !m.isChanged {
		return []byte(m.text.Content)
	}
	text := m.text.Apply(m.file.Source, e.importsInOrder(m))
	e.checkSecrets(text.Content)
	if m.isMain {
		text = withHeader(text, e.header())
	}
	return []byte(text.Content)
}

// pause gives other files their turn.
func (e *editor) pause() { lockstep.Pause(e.ctx) }

// checkModules gives up if a module has changed that may not.
func (e *editor) checkModules() {
	for _, m := range e.modules {
		if m.isChanged && !e.mayEdit(m.path) {
			e.isBlocked = true
			e.giveUp(dag.Pos{File: e.source.Path}, "%s would have to change too, for all the files that import it", m.name)
		}
	}
}

func (e *editor) mayEdit(path string) bool {
	return path == e.origin.Path || !slices.Contains(e.unfit, path) && e.options.MayEdit != nil && e.options.MayEdit(path)
}

func (e *editor) giveUp(pos dag.Pos, format string, args ...any) {
	if e.obstacle != nil {
		return
	}
	for _, m := range e.modules {
		if m.name == pos.File {
			pos.Line, _ = m.text.Origin(pos.Line)
		}
	}
	warning := dag.Warningf(pos, "written-anew", "the output is a new file, since the source cannot be edited: %s", fmt.Sprintf(format, args...)).
		WithRemedy("It has the same tasks, but only the code that they need. Check it for statements that ran for their effect.")
	e.obstacle = &warning
}

// changed returns the modules that have changed, by path.
func (e *editor) changed() map[string]*pyfile.File {
	files := map[string]*pyfile.File{}
	for _, m := range e.modules {
		if !m.isChanged {
			continue
		}
		if err := m.parse(e.ctx, e.syntaxLimits()); err != nil {
			files[m.path] = pyfile.New(m.text.Content) // its reading reports the fault
		} else {
			files[m.path] = pyfile.Parsed(m.text.Content, m.file, e.syntaxLimits())
		}
	}
	return files
}

// syntaxLimits returns the limits for an edited text, which may be larger than what comes from outside.
func (e *editor) syntaxLimits() syntax.Limits {
	return syntax.Limits{Size: syntax.AnySize, Depth: e.origin.Options.Limits.Nesting}
}

// checkPlans looks for what no edit can bring about, and for classes that the chosen Airflow lacks.
func (e *editor) checkPlans() {
	whole := dag.Pos{File: e.source.Path}
	paired := map[*dag.Graph]bool{}
	for _, p := range e.plans {
		if !slices.Contains(e.origin.DAGs, p.original) || paired[p.original] {
			e.giveUp(whole, "the DAG %q is new, or takes in a SubDAG", p.graph.Header().Name)
			return
		}
		paired[p.original] = true
		e.dag = p
		checked := map[*operator]bool{}
		for i := range p.tasks {
			t := &p.tasks[i]
			e.focus(t)
			if !checked[t.operator] && t.operator.decorator == "" {
				checked[t.operator] = true
				e.checkClass(t.operator.name)
			}
			e.checkAssets(t.Attrs)
		}
		e.checkAssets(p.args)
	}
	if len(paired) != len(e.origin.DAGs) {
		e.giveUp(whole, "one of its DAGs is left out")
	}
	e.node = ""
	for _, d := range e.definitions.all {
		e.pos = d.Pos
		if d.Value != nil {
			e.checkOpaque(d.Value)
			e.checkAssets(d.Value)
		}
	}
}

func (e *editor) checkClass(name string) {
	if migrate.Known(name) {
		e.home(name)
	} else {
		e.checkDoubtful(name)
	}
}

// checkAssets gives up at an Asset whose arguments a Dataset does not take.
func (e *editor) checkAssets(v dag.Value) {
	if e.major != 2 {
		return
	}
	for v := range dag.Walk(v) {
		if c, ok := v.(dag.Call); ok && catalog.Canonical(c.Func.String()) == "airflow.sdk.Asset" {
			if len(c.Args) > 1 || c.Kwargs.Get("name") != nil || c.Kwargs.Get("group") != nil {
				e.giveUp(e.pos, "Airflow 2 has no names for assets")
			}
		}
	}
}

func compareToPath(m *module, path string) int { return strings.Compare(m.path, path) }

// findModule returns the module at a path, or nil if the editor has not taken it in.
func (e *editor) findModule(path string) *module {
	if i, found := slices.BinarySearchFunc(e.modules, path, compareToPath); found {
		return e.modules[i]
	}
	return nil
}

// moduleOf returns the module in which a site lies.
func (e *editor) moduleOf(site *reader.Site) *module {
	if m := e.findModule(site.Path()); m != nil {
		return m
	}
	return e.moduleAt(site.Path(), site.Pos().File, site.File())
}

func (e *editor) moduleAt(path, name string, file *syntax.File) *module {
	var text splice.Text
	stored, err := pyfile.Read(e.origin.Folder, path, syntax.AnySize)
	if err == nil {
		text.Content = stored.Content()
	}
	if err != nil || text.Decoded() != file.Source {
		e.report(dag.Errorf(dag.Pos{File: name}, "unreadable", "the file has changed since it was read").WithRemedy("Convert it again."))
		text.Content = file.Source
	}
	m := &module{path: path, name: name, isMain: path == e.origin.Path, text: text, file: file, wasSorted: areSorted(airflowImports(file))}
	i, _ := slices.BinarySearchFunc(e.modules, path, compareToPath)
	e.modules = slices.Insert(slices.Clone(e.modules), i, m) // a stage may be going through the old list
	return m
}

// migrateModules adapts the imports and the user's functions to the chosen Airflow.
func (e *editor) migrateModules() {
	e.node = ""
	e.addModulesWithOldSettings()
	for _, m := range e.modules {
		if !e.mayEdit(m.path) {
			continue // it is adapted, or warned of, on its own
		}
		if err := m.parse(e.ctx, e.syntaxLimits()); err != nil {
			if e.refresh() { // a reading that meets the fault reports it, at its line in the source
				e.giveUp(dag.Pos{File: m.name}, "after the edit, %v", err)
			}
			return
		}
		edits, found := migrate.File(m.file, e.settingOf(m))
		for _, d := range found {
			d.Pos.Line, _ = m.text.Origin(d.Pos.Line)
			if m.isMain { // a module's findings come with its own conversion
				e.reportInSource(d)
			}
		}
		m.edits = edits
		m.commit()
	}
}

func (e *editor) settingOf(m *module) migrate.Setting {
	setting := migrate.Setting{Major: e.major, Era: e.source.Era, Pos: dag.Pos{File: m.name, Line: 1}}
	if m.isMain {
		setting.FromPlugins = e.source.FromPlugins
	}
	return setting
}

// refresh reads the text again if it has changed, and reports whether there is a reading of it.
func (e *editor) refresh() bool { return e.refreshUpTo(nil) }

// refreshUpTo is refresh for a stage to which the skeletons of the DAGs may suffice.
// If they do, the text still counts as unread.
func (e *editor) refreshUpTo(suffice func(skeletons []*dag.Graph) bool) bool {
	if !e.isUnread() {
		return true
	}
	assumed := map[dag.Pos]bool{}
	for at, truth := range e.origin.Options.Assume {
		for _, m := range e.modules {
			if m.name == at.File {
				at.Line = m.text.Line(at.Line)
			}
		}
		assumed[at] = truth
	}
	again, err := e.readAgain(e.changed(), assumed, suffice)
	if err != nil {
		fault := firstError(err)
		e.giveUp(fault.Pos, "after the edit, %s", fault.Message)
		return false
	}
	if len(again.DAGs) != len(e.plans) {
		e.giveUp(dag.Pos{File: e.source.Path}, "after the edit, it has %d DAGs", len(again.DAGs))
		return false
	}
	e.pause()
	e.reading = again
	clear(e.runs)
	clear(e.flows)
	clear(e.parts)
	for _, m := range e.modules {
		m.file = again.File(m.path)
		m.isUnread = again.IsSkeleton
	}
	return true
}

func (e *editor) isUnread() bool {
	for _, m := range e.modules {
		if m.isUnread {
			return true
		}
	}
	return false
}

// current returns the DAG that the reading has in the place of a plan, with its sites.
func (e *editor) current(p *plan) (*dag.Graph, reader.Sites) {
	g := e.counterpart(p, e.reading.DAGs)
	return g, e.reading.Sites(g.Header().Name)
}

// counterpart returns the one of a reading's DAGs that stands in the place of a plan.
func (e *editor) counterpart(p *plan, dags []*dag.Graph) *dag.Graph {
	return dags[slices.Index(e.origin.DAGs, p.original)]
}

// verify gives up unless the text now makes the planned DAGs.
func (e *editor) verify() {
	if !e.refresh() {
		return
	}
	if relic := e.reading.Relic(e.major); relic != nil && e.source.Era < 3 {
		e.giveUp(relic.Pos, "it uses %s, which Airflow %d lacks", relic.What, e.major)
		return
	}
	for _, p := range e.plans {
		g, sites := e.current(p)
		e.dag, e.node, e.pos = p, "", p.graph.Header().Pos
		difference := e.compare(e.newComparison(p, e.reading), p, g)
		if difference == "" {
			difference = e.staleKeyword(p, sites)
		}
		if difference != "" {
			pos := e.pos
			e.giveUp(pos, "after the edit, %s", difference)
			e.obstacle.Pos = pos // it is one of the source
			return
		}
	}
	e.warnOfOldHandlers()
}

// warnOfOldHandlers warns of the handlers for a Variable that the upgrade has missed, since only evaluating the file shows them.
func (e *editor) warnOfOldHandlers() {
	if !e.upgrades() {
		return
	}
	main := e.findModule(e.origin.Path)
	for _, pos := range e.reading.OldHandlers {
		pos.Line, _ = main.text.Origin(pos.Line)
		e.reportInSource(migrate.UncaughtVariable(pos))
	}
}

// staleKeyword describes an argument that still reaches Airflow under a name that it lacks, or returns "".
func (e *editor) staleKeyword(p *plan, sites reader.Sites) string {
	for _, name := range sites.DAG().Keywords {
		if e.isStaleInDAG(name) {
			return "the DAG is still given " + name
		}
	}
	for i := range p.tasks {
		t := &p.tasks[i]
		site := sites.Task(t.ID)
		if site.HasOldRule && e.major >= 3 {
			e.focus(t)
			return fmt.Sprintf("task %q still has the old name of its trigger rule", t.ID)
		}
		for _, name := range site.Keywords {
			if e.keywordFor(t, site.Current(name)) != name {
				e.focus(t)
				return fmt.Sprintf("task %q is still given %s", t.ID, name)
			}
		}
	}
	return ""
}

// keywordFor returns the keyword by which the chosen Airflow takes an argument of t, or "" if t has no such argument.
func (e *editor) keywordFor(t *task, name string) string {
	if isPlacement(name) || name == "task_id" || name == "trigger_rule" || name == model.ExpandKwargs {
		return name
	}
	if migrate.Tolerates(t.operator.base.Name, name, e.major) {
		return name
	}
	if t.Attrs.Get(name) == nil {
		return ""
	}
	return e.argumentName(t, name)
}

// isPlacement reports whether an argument says among what a task is made.
func isPlacement(name string) bool {
	return name == "dag" || name == "task_group" || name == "default_args"
}
