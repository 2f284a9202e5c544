package reader

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/python/eval"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// A keeper gathers the top-level definitions that the graphs need.
//
// In the output, each top-level name of the source has the value that it has
// when the source has loaded, since that is what callables see. It gets that
// value from the user's own statement where running that again gives the same,
// and otherwise from the value written out. Definitions run in the order in
// which their values came to be.
type keeper struct {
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

func newKeeper(r *reader, workflows []*workflow) *keeper {
	k := &keeper{
		r: r, t: r.t, workflows: workflows, fallbacks: fallbacks(r.main),
		bound: map[string]eval.Value{}, names: map[eval.Value]string{}, numbers: map[string]int{},
		owners: map[*eval.Module]map[eval.Value]*eval.Var{}, statements: map[*eval.Statement]bool{}, functions: map[string]string{}, hoisted: map[syntax.Node]string{},
		exports: map[eval.Value]export{}, summaries: map[eval.Value]summary{}, used: map[eval.Value]bool{}, shared: map[eval.Value]*sharing{},
		source: &model.Source{
			Path: r.fileName(r.path), Preamble: preamble(r.main.File), FromPlugins: r.fromPlugins,
			DAGVariables: make([]string, len(workflows)), Templating: map[string]model.Templating{}, Tasks: map[[2]string]model.TaskStyle{},
		},
	}
	k.source.Assumptions, k.source.Settled = r.assumptions()
	k.source.Era, k.source.EraDoubt = r.writtenFor()
	if r.taken[input{kind: versionInput}] {
		k.source.Airflow = r.majorVersion()
	}
	for _, v := range r.main.Variables() {
		if v.Imports != nil && k.fallbacks[v.Name] == nil {
			k.addImports(v)
		}
	}
	return k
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

func (k *keeper) finish() *model.Source {
	if len(k.workflows) > 0 {
		k.keepConstants()
	}
	slices.SortStableFunc(k.definitions, func(a, b *definition) int { return cmp.Compare(a.at, b.at) })
	for _, d := range k.definitions {
		k.source.Definitions = append(k.source.Definitions, d.Definition)
	}
	if first := slices.IndexFunc(k.definitions, func(d *definition) bool { return d.Effect }); first >= 0 {
		for i, imp := range k.source.Imports {
			name, _, _ := strings.Cut(imp.Name, ".")
			v := k.r.main.Variable(name)
			k.source.Imports[i].Early = v != nil && v.Imports != nil && v.Changed < k.definitions[first].at
		}
	}
	return k.source
}

func (k *keeper) add(d model.Definition, at eval.Clock) {
	k.t.Spend(32 + len(d.Code)/16)
	k.definitions = append(k.definitions, &definition{d, at})
}

func (k *keeper) addImports(v *eval.Var) {
	k.bound[v.Name] = v.Value
	for _, i := range v.Imports {
		k.source.Imports = append(k.source.Imports, model.Import{Name: i.As, Symbol: dag.Symbol{Module: i.Module, Name: i.Member}})
	}
}

// keepConstants offers the literals that have a name.
func (k *keeper) keepConstants() {
	for _, v := range k.r.main.Variables() {
		if v.Value == nil || v.Statement == nil || v.Born != v.Changed || !k.summary(v.Value).literal || !k.repeatable(v.Statement) {
			continue
		}
		calls := false
		syntax.Inspect(v.Statement.Node, func(n syntax.Node) bool {
			_, call := n.(*syntax.Call)
			calls = calls || call
			return !calls
		})
		reads := func(name string) bool {
			read := k.r.main.Variable(name)
			return read != nil && read.Value != nil && !k.summary(read.Value).literal
		}
		if !calls && !slices.ContainsFunc(eval.Reads(v.Statement.Node), reads) {
			k.provide(v)
		}
		k.source.Constants = append(k.source.Constants, dag.Entry{Key: v.Name, Value: k.argument(eval.Named{Name: v.Name, Value: v.Value})})
	}
}

// keepEffects keeps what the file does besides computing values.
func (k *keeper) keepEffects() {
	for _, u := range k.t.Effects {
		k.t.MoveTo(u.Pos)
		k.hint, k.size = "", 0
		switch name := k.names[u]; {
		case u.Statement != nil && k.repeatable(u.Statement):
			k.keepStatement(u.Statement)
			k.markEffect(func(d *definition) bool { return d.at == u.Statement.End })
		case u.Kind == eval.Hidden:
			k.leaveOut(u)
		case name != "":
			k.markEffect(func(d *definition) bool { return slices.Contains(d.Binds, name) })
		default:
			k.add(model.Definition{Value: k.unknown(u), Effect: true, Pos: k.r.position(u.Pos)}, u.Born())
		}
	}
}

// leaveOut warns of a statement that was passed over, unless a constructor runs it in the output.
func (k *keeper) leaveOut(statement *eval.Unknown) {
	k.t.Spend(len(k.remade))
	if !slices.ContainsFunc(k.remade, func(v *eval.Instance) bool { return v.Born() < statement.Born() && statement.Born() < v.Ready }) {
		k.r.report(dag.Warningf(k.r.here(), "code-left-out", "no task depends on this statement, which dagmorph cannot follow, so the output does not run it").
			WithRemedy("If it must run whenever Airflow loads the file, move it into a module that the file imports."))
	}
}

func (k *keeper) markEffect(is func(*definition) bool) {
	for _, d := range slices.Backward(k.definitions) {
		if k.t.Spend(1); is(d) {
			d.Effect = true
			return
		}
	}
}

// owner returns the first top-level variable of a module that holds an object, or nil.
func (k *keeper) owner(m *eval.Module, v eval.Value) *eval.Var {
	if k.owners[m] == nil {
		owners := map[eval.Value]*eval.Var{}
		for _, variable := range m.Variables() {
			v := variable.Value
			if o, ok := v.(*output); ok && o.task != nil && o.key == "" {
				v = o.task.value()
			}
			// The text of an unknown value stands for that value wherever it has got to.
			if text, ok := v.(*eval.Text); ok && len(text.Parts) == 1 && variable.Statement != nil && variable.Statement.Holds(k.lastChange(text)) {
				v = text.Parts[0]
			}
			if other := owners[v]; v != nil && (other == nil || variable.Changed < other.Changed) && syntax.IsIdentifier(variable.Name) {
				owners[v] = variable
			}
		}
		k.owners[m] = owners
	}
	return k.owners[m][v]
}

// variableOf returns the top-level name that is only ever that of an object, or "".
func (k *keeper) variableOf(v eval.Value) string {
	if owner := k.owner(k.r.main, v); owner != nil && owner.Born == owner.Changed {
		return owner.Name
	}
	return ""
}

// named returns the name that stands for v, or nil if v is to be written out.
func (k *keeper) named(v eval.Value) dag.Value {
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
		single = k.isVolatile(v)
	default:
		return nil
	}
	if name := k.names[v]; name != "" {
		return dag.Symbol{Name: name}
	}
	if symbol := k.imported(v); symbol != nil {
		return symbol
	}
	if owner := k.owner(k.r.main, v); owner != nil && owner.Imports == nil && (owner.Value == v || k.repeatable(owner.Statement)) {
		k.provide(owner)
		return dag.Symbol{Name: owner.Name}
	}
	u, unknown := v.(*eval.Unknown)
	switch {
	case unknown && u.Label != "" && !u.Pure:
		return dag.Symbol{Name: k.bind(v, u.Label)}
	case unknown && u.Kind == eval.Kept && len(u.Block.Outputs) > 0:
		return dag.Symbol{Name: k.bind(v, u.Block.Outputs[0]+"_scope")}
	case single && unknown && u.Kind == eval.Called:
		return dag.Symbol{Name: k.bind(v, strings.ToUpper(cmp.Or(k.hint, shortName(u.Callee()))))}
	case single && !unknown:
		return dag.Symbol{Name: k.bind(v, strings.ToLower(v.Type()))}
	case single:
		return dag.Symbol{Name: k.bind(v, strings.ToUpper(k.hint))}
	}
	return nil
}

// imported returns how to import an object from another of the user's modules, or nil.
func (k *keeper) imported(v eval.Value) dag.Value {
	var home *eval.Module
	switch v := v.(type) {
	case *eval.Function:
		home = v.Module
	case *eval.Class:
		home = v.Module
	case *eval.Instance:
		home = v.Pos.Module
	case *eval.Unknown:
		if k.summary(v).volatile > 0 {
			home = v.Pos.Module
		}
	}
	if home == nil || home == k.r.main || home.File == nil {
		return nil
	}
	if owner := k.owner(home, v); owner != nil && owner.Value == v {
		k.use(v)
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
func (k *keeper) use(v eval.Value) {
	for pending := []eval.Value{v}; len(pending) > 0; {
		v, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if k.t.Spend(1); !k.used[v] && !isScalar(v) {
			k.used[v], pending = true, slices.AppendSeq(pending, eval.Contents(v))
		}
	}
}

// provide sees to it that the output binds a top-level variable of the source.
func (k *keeper) provide(v *eval.Var) {
	if k.bound[v.Name] != nil {
		return
	}
	if try := k.fallbacks[v.Name]; try != nil {
		k.keepFallback(try)
		return
	}
	// A statement that only passes an object on does not come before all its other uses.
	aliases := k.owner(k.r.main, v.Value) == v && isObject(v.Value) && v.Statement != nil && !v.Statement.Holds(k.lastChange(v.Value))
	if k.repeatable(v.Statement) && !aliases {
		k.keepStatement(v.Statement)
	} else {
		k.define(v.Name, v.Value, v.Changed)
	}
}

// define binds a name to a value that was assigned at the given time.
func (k *keeper) define(name string, v eval.Value, assigned eval.Clock) {
	k.bound[name] = v
	at, pos := k.lastChange(v), k.r.here()
	var value dag.Value
	switch owner := k.owner(k.r.main, v); {
	case !isObject(v):
		at = max(at, assigned)
		value = k.value(v)
	case k.names[v] != "" || k.exports[v].value != nil || owner != nil && owner.Name != name || k.imported(v) != nil:
		value, at = k.value(v), max(at, assigned)
	default:
		defer k.t.Descend()()
		k.names[v] = name
		if value = k.spelled(v); dag.Equal(value, dag.Symbol{Name: name}) {
			return // it is a function or a class, defined under that name
		}
	}
	if symbol, ok := value.(dag.Symbol); ok && symbol.Module != "" && !strings.Contains(symbol.Name, ".") {
		k.source.Imports = append(k.source.Imports, model.Import{Name: name, Symbol: symbol})
		return
	}
	if u, ok := v.(*eval.Unknown); ok {
		pos = k.r.position(u.Pos)
	}
	k.add(model.Definition{Binds: []string{name}, Value: value, Pos: pos}, at)
}

// bind returns a top-level name that holds v, which is like the wanted one.
func (k *keeper) bind(v eval.Value, wanted string) string {
	if name := k.names[v]; name != "" {
		return name
	}
	if k.bound[wanted] == v {
		return wanted
	}
	name := k.fresh(wanted)
	k.define(name, v, 0)
	return name
}

// isFree reports whether a name means nothing in the source or in the output.
func (k *keeper) isFree(name string) bool {
	v := k.r.main.Variable(name)
	return k.bound[name] == nil && (v == nil || v.Value == nil) && !syntax.IsBuiltin(name)
}

// fresh returns a free name like the wanted one.
func (k *keeper) fresh(wanted string) string {
	stem := identifier(wanted)
	name := stem
	for !k.isFree(name) {
		k.numbers[stem] = max(k.numbers[stem], 1) + 1
		name = stem + "_" + dag.Int(k.numbers[stem]).String()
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
func (k *keeper) workflowVariable(w *workflow) string {
	i := slices.Index(k.workflows, w)
	if i < 0 {
		k.t.Unsupported("a use of %s, which Airflow does not find,", w.Describe())
	}
	if k.source.DAGVariables[i] == "" {
		name := k.variableOf(w)
		if name == "" || k.bound[name] != nil {
			name = k.fresh("dag")
		}
		k.source.DAGVariables[i], k.bound[name] = name, w
	}
	return k.source.DAGVariables[i]
}
