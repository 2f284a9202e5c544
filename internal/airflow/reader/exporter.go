package reader

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// An exporter gathers the top-level definitions that the graphs need.
//
// In the output, each top-level name of the source has the value that it has
// when the source has loaded, since that is what callables see. It gets that
// value from the user's own statement where running that again gives the same,
// and otherwise from the value written out. Definitions run in the order in
// which their values came to be.
type exporter struct {
	r         *reader
	t         *eval.Thread
	workflows []*workflow
	source    *model.Source
	fallbacks map[string]*syntax.Try

	definitions []*definition
	bound       map[string]eval.Value // the names that the output binds
	names       map[eval.Value]string // the reverse, for the first name of each object
	numbers     map[string]int        // for each stem, the last number tried in a fresh name
	owners      map[*eval.Module]map[eval.Value]*eval.Var
	statements  map[*eval.Statement]bool // those that are kept
	functions   map[string]string        // the names of generated functions, by their code
	hoisted     map[syntax.Node]string   // the names of definitions that were moved to the top level
	exports     map[eval.Value]export
	summaries   map[eval.Value]summary
	remade      []*eval.Instance    // those whose constructors the output calls
	used        map[eval.Value]bool // what the graphs are computed from

	shared   map[eval.Value]*sharing
	mayShare bool // what is being exported is an argument of a task that passes its data on

	hint string // a name for what is being exported
	size int    // of the argument being exported
}

type definition struct {
	model.Definition
	at eval.Clock
}

// fewValues is about how many collections and objects a small DAG holds.
const fewValues = 24

func newExporter(r *reader, workflows []*workflow) *exporter {
	variables := r.main.Variables()
	ex := &exporter{
		r: r, t: r.t, workflows: workflows, fallbacks: fallbacks(r.main),
		bound: make(map[string]eval.Value, len(variables)), names: map[eval.Value]string{}, numbers: map[string]int{},
		owners: map[*eval.Module]map[eval.Value]*eval.Var{}, statements: map[*eval.Statement]bool{},
		functions: map[string]string{}, hoisted: map[syntax.Node]string{}, exports: make(map[eval.Value]export, fewValues),
		summaries: make(map[eval.Value]summary, len(variables)), used: map[eval.Value]bool{}, shared: map[eval.Value]*sharing{},
		source: &model.Source{
			Path: r.name, Preamble: preamble(r.main.File), FromPlugins: r.fromPlugins,
			DAGVariables: make([]string, len(workflows)), Templating: map[string]model.Templating{}, Tasks: map[[2]string]model.TaskStyle{},
		},
	}
	ex.source.Assumptions, ex.source.Settled = r.assumptions()
	ex.source.Era, ex.source.EraDoubt = r.writtenFor()
	if r.taken[input{kind: versionInput}] {
		ex.source.Airflow = r.majorVersion()
	}
	for _, v := range variables {
		if v.Imports != nil && ex.fallbacks[v.Name] == nil {
			ex.addImports(v)
		}
	}
	return ex
}

// preamble returns the comments and the docstring that open a file.
func preamble(f *syntax.File) string {
	if len(f.Body) == 0 {
		return ""
	}
	first := f.Body[0]
	if eval.Doc(f.Body) != eval.None {
		return strings.TrimSpace(f.Source[:first.Extent().End])
	}
	lines := strings.Split(strings.TrimSpace(f.Source[:first.Extent().Start]), "\n")
	if !isImport(first) {
		lines = lines[:len(lines)-len(f.CommentsAbove(first))]
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// finish adds the constants and the definitions to the source, and returns it.
func (ex *exporter) finish() *model.Source {
	if len(ex.workflows) > 0 {
		ex.keepConstants()
	}
	slices.SortStableFunc(ex.definitions, func(a, b *definition) int { return cmp.Compare(a.at, b.at) })
	ex.source.Definitions = slices.Grow(ex.source.Definitions, len(ex.definitions))
	for _, d := range ex.definitions {
		ex.source.Definitions = append(ex.source.Definitions, d.Definition)
	}
	if first := slices.IndexFunc(ex.definitions, func(d *definition) bool { return d.Effect }); first >= 0 {
		for i, imp := range ex.source.Imports {
			name, _, _ := strings.Cut(imp.Name, ".")
			v := ex.r.main.Variable(name)
			ex.source.Imports[i].Early = v != nil && v.Imports != nil && v.Changed < ex.definitions[first].at
		}
	}
	return ex.source
}

func (ex *exporter) add(d model.Definition, at eval.Clock) {
	ex.t.Spend(32 + len(d.Code)/16)
	ex.definitions = append(ex.definitions, &definition{d, at})
}

func (ex *exporter) addImports(v *eval.Var) {
	ex.bound[v.Name] = v.Value
	for _, i := range v.Imports {
		ex.source.Imports = append(ex.source.Imports, model.Import{Name: i.As, Symbol: dag.Symbol{Module: i.Module, Name: i.Member}})
	}
}

// keepConstants offers the literals that have a name.
func (ex *exporter) keepConstants() {
	for _, v := range ex.r.main.Variables() {
		if v.Value == nil || v.Statement == nil || v.Born != v.Changed || !ex.summary(v.Value).literal || !ex.repeatable(v.Statement) {
			continue
		}
		calls := false
		syntax.Inspect(v.Statement.Node, func(n syntax.Node) bool {
			_, call := n.(*syntax.Call)
			calls = calls || call
			return !calls
		})
		reads := func(name string) bool {
			read := ex.r.main.Variable(name)
			return read != nil && read.Value != nil && !ex.summary(read.Value).literal
		}
		if !calls && !slices.ContainsFunc(v.Statement.Reads(), reads) {
			ex.provide(v)
		}
		ex.source.Constants = append(ex.source.Constants, dag.Entry{Key: v.Name, Value: ex.argument(eval.Named{Name: v.Name, Value: v.Value})})
	}
}

// keepEffects keeps what the file does besides computing values.
func (ex *exporter) keepEffects() {
	for _, u := range ex.t.Effects {
		ex.t.MoveTo(u.Pos)
		ex.hint, ex.size = "", 0
		switch name := ex.names[u]; {
		case u.Statement != nil && ex.repeatable(u.Statement):
			ex.keepStatement(u.Statement)
			ex.markEffect(func(d *definition) bool { return d.at == u.Statement.End })
		case u.Kind == eval.Hidden:
			ex.leaveOut(u)
		case name != "":
			ex.markEffect(func(d *definition) bool { return slices.Contains(d.Binds, name) })
		default:
			ex.add(model.Definition{Value: ex.unknown(u), Effect: true, Pos: ex.r.position(u.Pos)}, u.Born())
		}
	}
}

// leaveOut warns of a statement that was passed over, unless a constructor runs it in the output.
func (ex *exporter) leaveOut(statement *eval.Unknown) {
	ex.t.Spend(len(ex.remade))
	if !slices.ContainsFunc(ex.remade, func(v *eval.Instance) bool { return v.Born() < statement.Born() && statement.Born() < v.Ready }) {
		ex.r.report(dag.Warningf(ex.r.here(), "code-left-out", "no task depends on this statement, which dagmorph cannot follow, so the output does not run it").
			WithRemedy("If it must run whenever Airflow loads the file, move it into a module that the file imports."))
	}
}

func (ex *exporter) markEffect(is func(*definition) bool) {
	for _, d := range slices.Backward(ex.definitions) {
		ex.t.Spend(1)
		if is(d) {
			d.Effect = true
			return
		}
	}
}

// owner returns the first top-level variable of a module that holds an object, or nil.
// It returns nil for a scalar or one of Airflow's classes, since those are always written out.
func (ex *exporter) owner(m *eval.Module, v eval.Value) *eval.Var { return ex.ownersIn(m)[v] }

// ownersIn returns the owner of each object in a module. It looks at the variables only once.
func (ex *exporter) ownersIn(m *eval.Module) map[eval.Value]*eval.Var {
	if ex.owners[m] == nil {
		owners := map[eval.Value]*eval.Var{}
		for _, variable := range m.Variables() {
			v := variable.Value
			if _, isClass := v.(*class); isClass || isScalar(v) {
				continue
			}
			if o, ok := v.(*output); ok && o.task != nil && o.key == "" {
				v = o.task.value()
			}
			// The text of an unknown value stands for that value wherever it has got to.
			if text, ok := v.(*eval.Text); ok && len(text.Parts) == 1 && variable.Statement != nil && variable.Statement.Holds(ex.lastChange(text)) {
				v = text.Parts[0]
			}
			if other := owners[v]; (other == nil || variable.Changed < other.Changed) && syntax.IsIdentifier(variable.Name) {
				owners[v] = variable
			}
		}
		ex.owners[m] = owners
	}
	return ex.owners[m]
}

// variableOf returns the top-level name that is only ever that of an object, or "".
func (ex *exporter) variableOf(v eval.Value) string {
	if owner := ex.owner(ex.r.main, v); owner != nil && owner.Born == owner.Changed {
		return owner.Name
	}
	return ""
}

// named returns the name that stands for v, or nil if v is to be written out.
func (ex *exporter) named(v eval.Value) dag.Value {
	single := false // it must not be computed twice
	switch v := v.(type) {
	case *eval.Function, *eval.Class, *eval.Partial:
	case *eval.Instance:
		if v.IsMember() || eval.Native(v) != eval.Value(v) {
			return nil
		}
		single = true
	case *eval.Unknown:
		if v.Kind == eval.Symbol || v.Kind == eval.Location || isPlainCall(v) {
			return nil
		}
		single = ex.isVolatile(v)
	default:
		return nil
	}
	if name := ex.names[v]; name != "" {
		return dag.Symbol{Name: name}
	}
	if symbol := ex.imported(v); symbol != nil {
		return symbol
	}
	if owner := ex.owner(ex.r.main, v); owner != nil && owner.Imports == nil && (owner.Value == v || ex.repeatable(owner.Statement)) {
		ex.provide(owner)
		return dag.Symbol{Name: owner.Name}
	}
	u, unknown := v.(*eval.Unknown)
	switch {
	case unknown && u.Label != "" && !u.Pure:
		return dag.Symbol{Name: ex.bind(v, u.Label)}
	case unknown && u.Kind == eval.Kept && len(u.Block.Outputs) > 0:
		return dag.Symbol{Name: ex.bind(v, u.Block.Outputs[0]+"_scope")}
	case single && unknown && u.Kind == eval.Called:
		return dag.Symbol{Name: ex.bind(v, strings.ToUpper(cmp.Or(ex.hint, shortName(u.Callee()))))}
	case single && !unknown:
		return dag.Symbol{Name: ex.bind(v, strings.ToLower(v.Type()))}
	case single:
		return dag.Symbol{Name: ex.bind(v, strings.ToUpper(ex.hint))}
	}
	return nil
}

// imported returns how to import an object from another of the user's modules, or nil.
func (ex *exporter) imported(v eval.Value) dag.Value {
	var home *eval.Module
	switch v := v.(type) {
	case *eval.Function:
		home = v.Module
	case *eval.Class:
		home = v.Module
	case *eval.Instance:
		home = v.Pos.Module
	case *eval.Unknown:
		if ex.summary(v).volatile > 0 {
			home = v.Pos.Module
		}
	}
	if home == nil || home == ex.r.main || home.File == nil {
		return nil
	}
	if owner := ex.owner(home, v); owner != nil && owner.Value == v {
		ex.use(v)
		return dag.Symbol{Module: home.Name, Name: owner.Name}
	}
	if f, ok := v.(*eval.Function); ok && home.Variable(f.Name) != nil {
		if d, ok := home.Variable(f.Name).Value.(*taskDecorator); ok && d.function == v {
			return dag.Symbol{Module: home.Name, Name: f.Name + ".function"}
		}
	}
	return nil
}

// use notes that the graphs are computed from v.
func (ex *exporter) use(v eval.Value) {
	pending := append(make([]eval.Value, 0, 16), v)
	for len(pending) > 0 {
		v = pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		ex.t.Spend(1)
		if isScalar(v) || ex.used[v] {
			continue
		}
		ex.used[v] = true
		for inner := range eval.Contents(v) {
			pending = append(pending, inner)
		}
	}
}

// provide sees to it that the output binds a top-level variable of the source.
func (ex *exporter) provide(v *eval.Var) {
	if ex.bound[v.Name] != nil {
		return
	}
	if try := ex.fallbacks[v.Name]; try != nil {
		ex.keepFallback(try)
		return
	}
	// A statement that only passes an object on does not come before all its other uses.
	aliases := isObject(v.Value) && ex.owner(ex.r.main, v.Value) == v && v.Statement != nil && !v.Statement.Holds(ex.lastChange(v.Value))
	if ex.repeatable(v.Statement) && !aliases {
		ex.keepStatement(v.Statement)
	} else {
		ex.define(v.Name, v.Value, v.Changed)
	}
}

// define binds a name to a value that was assigned at the given time.
func (ex *exporter) define(name string, v eval.Value, assigned eval.Clock) {
	ex.bound[name] = v
	at, pos := ex.lastChange(v), ex.r.here()
	var value dag.Value
	switch owner := ex.owner(ex.r.main, v); {
	case !isObject(v):
		at = max(at, assigned)
		value = ex.value(v)
	case ex.names[v] != "" || ex.exports[v].value != nil || owner != nil && owner.Name != name || ex.imported(v) != nil:
		value = ex.value(v)
		at = max(at, assigned)
	default:
		defer ex.t.Descend()()
		ex.names[v] = name
		value = ex.spelled(v)
		if dag.Equal(value, dag.Symbol{Name: name}) {
			return // it is a function or a class, defined under that name
		}
	}
	if symbol, ok := value.(dag.Symbol); ok && symbol.Module != "" && !strings.Contains(symbol.Name, ".") {
		ex.source.Imports = append(ex.source.Imports, model.Import{Name: name, Symbol: symbol})
		return
	}
	if u, ok := v.(*eval.Unknown); ok {
		pos = ex.r.position(u.Pos)
	}
	ex.add(model.Definition{Binds: []string{name}, Value: value, Pos: pos}, at)
}

// bind returns a top-level name that holds v, which is like the wanted one.
func (ex *exporter) bind(v eval.Value, wanted string) string {
	if name := ex.names[v]; name != "" {
		return name
	}
	if ex.bound[wanted] == v {
		return wanted
	}
	name := ex.fresh(wanted)
	ex.define(name, v, 0)
	return name
}

// isFree reports whether a name means nothing in the source or in the output.
func (ex *exporter) isFree(name string) bool {
	v := ex.r.main.Variable(name)
	return ex.bound[name] == nil && (v == nil || v.Value == nil) && !syntax.IsBuiltin(name)
}

// fresh returns a free name like the wanted one.
func (ex *exporter) fresh(wanted string) string {
	stem := identifier(wanted)
	name := stem
	for !ex.isFree(name) {
		ex.numbers[stem] = max(ex.numbers[stem], 1) + 1
		name = stem + "_" + dag.Int(ex.numbers[stem]).String()
	}
	return name
}

// identifier returns a name that is much like the given text.
func identifier(text string) string {
	if syntax.IsIdentifier(text) {
		return text
	}
	name := strings.Trim(strings.Map(func(c rune) rune {
		if c <= unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c)) {
			return c
		}
		return '_'
	}, text), "_")
	if !syntax.IsIdentifier(name) {
		return strings.TrimSuffix("VALUE_"+name, "_")
	}
	return name
}

// workflowVariable returns the name to which the output binds a DAG.
func (ex *exporter) workflowVariable(w *workflow) string {
	i := slices.Index(ex.workflows, w)
	if i < 0 {
		ex.t.Unsupported("a use of %s, which Airflow does not find,", w.Describe())
	}
	if ex.source.DAGVariables[i] == "" {
		name := ex.variableOf(w)
		if name == "" || ex.bound[name] != nil {
			name = ex.fresh("dag")
		}
		ex.source.DAGVariables[i], ex.bound[name] = name, w
	}
	return ex.source.DAGVariables[i]
}
