package reader

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// A Digest stands for some of the user's code, with all the code and the values that it
// reaches in the DAG folder. It leaves out layout, comments, docstrings, and the place and
// name of the code itself. Code with equal digests does the same.
type Digest struct {
	// Sum leaves out the strings below, which may change when a DAG moves.
	Sum      string
	URLs     []string
	Pulled   []string // the ids that xcom_pull is given
	Returned []string // those that the outermost function spells in a return

	// Dotted holds those strings of the Sum that may name a file.
	Dotted []string
}

// DigestOf returns the digest of what a name stands for, unless that is a library's.
func (r *Result) DigestOf(name dag.Symbol) (_ Digest, isUsers bool) {
	digest := r.digest(func(d *digester) { isUsers = d.symbol(name) })
	return digest, isUsers || digest.Sum == r.undigested()
}

// ClassDigests returns, by id, the digest of the class of each task of a DAG whose class is the user's.
func (r *Result) ClassDigests(dagID string) map[string]Digest {
	byClass, byTask := map[*class]Digest{}, map[string]Digest{}
	for _, t := range r.workflows[dagID].tasks {
		digest, known := byClass[t.class]
		if !known {
			digest = r.digestOfClass(t.class)
			byClass[t.class] = digest
		}
		if digest.Sum != "" {
			byTask[t.id] = digest
		}
	}
	return byTask
}

func (r *Result) digestOfClass(c *class) Digest {
	if c.heir != nil {
		return r.digest(func(d *digester) { d.value(c.heir) })
	}
	if digest, isUsers := r.DigestOf(symbolOf(c.name)); isUsers { // in a module that could not be followed
		return digest
	}
	return Digest{}
}

// Program returns the text of a script that a command names, if that lies in the DAG folder.
func (r *Result) Program(path string) string { return r.builder.surveyor.survey.Program(path) }

// undigested is the Sum of code that cannot be followed. No other file has it.
func (r *Result) undigested() string { return "unread in " + r.Source.Path }

func (r *Result) digest(add func(*digester)) Digest {
	d := &digester{surveyor: r.builder.surveyor, hash: sha256.New(), seen: map[any]int{}, attributes: map[string]bool{}}
	d.roots.Main = d.r.main.Path
	refusal := d.t.Do(func() {
		add(d)
		d.addModules()
		d.addEffects()
		d.addUnevaluated()
	})
	d.Sum = fmt.Sprintf("%x", d.hash.Sum(nil))
	if refusal != nil {
		d.Sum = r.undigested()
	}
	return d.Digest
}

// A digester makes one [Digest].
type digester struct {
	*surveyor
	Digest
	hash hash.Hash
	seen map[any]int // the objects, definitions and names so far, by their numbers

	modules    []*eval.Module  // those that the code holds as values
	attributes map[string]bool // the names that it looks up in anything
	// With needsSurvey, the code may reach more than the evaluation has shown.
	needsSurvey bool
	roots       usage.Roots
	setAside    map[syntax.Node]*[]string // the strings that go into a list of the Digest
}

func (d *digester) write(words ...any) { fmt.Fprintf(d.hash, "%#v\n", words) }

// isNew reports whether something is met for the first time. If not, it writes which it is.
func (d *digester) isNew(thing any) bool {
	number, seen := d.seen[thing]
	if seen {
		d.write("again", number)
	} else {
		d.seen[thing] = len(d.seen)
	}
	return !seen
}

// symbol adds what a name of a graph stands for, and reports whether that is the user's.
func (d *digester) symbol(name dag.Symbol) bool {
	first, rest, _ := strings.Cut(name.Name, ".")
	d.write(rest)
	d.attributes[strings.Split(rest, ".")[0]] = true
	if name.Module != "" {
		m := d.loaded(name.Module)
		if m != nil && first == "" {
			d.value(m)
		} else if m != nil && m.Variable(first) != nil {
			d.value(m.Variable(first).Value)
		} else {
			d.library(name)
			return len(d.t.Unread) > 0 && len(d.survey.Reached(d.roots)) > 0
		}
		return true
	}
	v, isBound := d.bound[first]
	if global := d.r.main.Variable(first); !isBound && global != nil && global.Value != nil {
		v, isBound = global.Value, true
	}
	if isBound && v != eval.None {
		d.value(v)
		return true
	}
	for _, definition := range d.source.Definitions {
		if slices.Contains(definition.Binds, first) && d.isNew(definition.Code) {
			d.generated(definition.Code, definition.Uses)
		}
	}
	return isBound
}

// loaded returns the user's module with a name, if the file has imported it.
func (d *digester) loaded(name string) *eval.Module {
	for _, path := range d.t.Files {
		if m := d.t.Loaded(path); m != nil && m.Name == name {
			return m
		}
	}
	return nil
}

// generated adds a definition that the exporter has made of the user's code.
func (d *digester) generated(code string, uses []string) {
	file, err := syntax.Parse(context.Background(), []byte(code), syntax.Limits{Size: syntax.AnySize})
	if err != nil {
		d.t.Fail(err)
	}
	for _, statement := range file.Body {
		d.code(usage.Definition{Path: d.r.main.Path, Node: statement})
	}
	for _, name := range uses {
		i := slices.IndexFunc(d.source.Imports, func(i model.Import) bool { return i.Name == name })
		if i >= 0 {
			d.symbol(d.source.Imports[i].Symbol)
		} else {
			d.symbol(dag.Symbol{Name: name})
		}
	}
}

func (d *digester) library(name dag.Symbol) {
	d.write(catalog.Canonical(name.String()))
	if len(d.t.Unread) > 0 { // then it may be one of the user's modules
		d.needsSurvey = true
		d.roots.Values = append(d.roots.Values, name)
	}
}

func (d *digester) value(v eval.Value) {
	v = eval.Current(v)
	if text, isText := v.(eval.Str); isText {
		d.text(string(text))
		return
	}
	if v == nil || isScalar(v) {
		d.write(fmt.Sprintf("%T", v), v)
		return
	}
	if u, ok := v.(*eval.Unknown); ok && u.Kind == eval.Symbol {
		d.library(dag.Symbol{Module: u.Module, Name: u.Name})
		return
	}
	if builtin, ok := v.(*eval.Builtin); ok {
		d.write(builtin.Module, builtin.Name)
		d.value(builtin.Self)
		return
	}
	if d.isNew(v) {
		defer d.t.Descend()()
		d.write(fmt.Sprintf("%T", v))
		d.object(v)
		d.write("end")
	}
}

func (d *digester) text(s string) {
	if strings.Contains(s, "://") {
		d.URLs = append(d.URLs, s)
		s = "://"
	}
	if strings.Contains(s, ".") {
		d.Dotted = append(d.Dotted, s)
	}
	d.write(s)
}

func (d *digester) object(v eval.Value) {
	if parts, isMember := eval.MemberParts(v); isMember { // its kind shows in the code of its class
		d.values(parts...)
		return
	}
	switch v := v.(type) {
	case *eval.Function:
		d.closure(&v.Closure)
		for i := range v.Params {
			d.value(v.Default(i))
		}
		d.variables(v.Fields())
	case *eval.Class:
		if v.Node == nil {
			d.write(v.Name)
		} else {
			d.closure(&v.Closure)
		}
		d.values(v.Bases...)
		d.variables(v.Members())
	case *eval.Instance:
		d.value(v.Class)
		d.variables(v.Fields())
	case *eval.Method:
		d.values(v.Self, v.Func)
	case *eval.Partial:
		d.value(v.Func)
		d.values(v.Args.Pos...)
		d.named(v.Args.Named)
	case *eval.Module:
		d.modules = append(d.modules, v)
	case *eval.Unknown:
		d.unknown(v)
	case *eval.Dict:
		d.write(v.IsSet)
		d.values(slices.Collect(eval.Contents(v))...)
	case *eval.List, *eval.Tuple, *eval.Text:
		d.values(slices.Collect(eval.Contents(v))...)
	case *taskDecorator:
		d.value(v.function)
	case *class:
		d.write(v.name)
	case *function:
		d.write(v.name)
	case workflowClass, groupClass:
	case eval.Guarded:
		d.write(v.Describe())
	default:
		d.value(d.t.Equivalent(v))
	}
}

func (d *digester) values(all ...eval.Value) {
	for _, v := range all {
		d.value(v)
	}
}

func (d *digester) named(all []eval.Named) {
	for _, n := range all {
		d.write(n.Name)
		d.value(n.Value)
	}
}

func (d *digester) variables(all []*eval.Var) {
	for _, v := range all {
		if !slices.Contains([]string{"__doc__", "__name__", "__qualname__", "__module__"}, v.Name) {
			d.write(v.Name)
			d.value(v.Value)
		}
	}
}

func (d *digester) closure(c *eval.Closure) {
	d.code(usage.Definition{Path: c.Module.Path, Node: c.Node})
	for _, name := range d.t.Reads(c) {
		d.value(d.t.Resolve(c, name))
	}
}

func (d *digester) unknown(u *eval.Unknown) {
	d.write(u.Kind, u.Form)
	d.values(u.Operands...)
	d.named(u.Named)
	switch {
	case u.Block != nil:
		d.code(usage.Definition{Path: u.Block.Module.Path, Node: u.Block.Node})
	case u.Kind == eval.Hidden: // any statement of its module may have a part in it
		d.wholeModule(u.Pos.Module)
	}
}

func (d *digester) wholeModule(m *eval.Module) {
	if m == nil || m.File == nil {
		return
	}
	d.needsSurvey = true
	for _, statement := range m.File.Body {
		d.code(usage.Definition{Path: m.Path, Node: statement})
	}
}

// addModules adds what the code may look up in the modules that it holds. Each
// addition may look up more.
func (d *digester) addModules() {
	added := map[*eval.Var]bool{}
	for before := -1; before < len(added); {
		before = len(added)
		for i := 0; i < len(d.modules); i++ {
			d.needsSurvey = true
			if len(d.roots.Code) == 0 { // a lambda holds it, and is not seen here
				d.wholeModule(d.modules[i])
			}
			for _, v := range d.modules[i].Variables() {
				if d.attributes[v.Name] && !added[v] {
					added[v] = true
					d.variables([]*eval.Var{v})
				}
			}
		}
	}
}

// addEffects adds the calls that may have changed a library's object which the code holds.
func (d *digester) addEffects() {
	var holds func(v eval.Value) bool
	holds = func(v eval.Value) bool {
		u, isUnknown := v.(*eval.Unknown)
		if _, seen := d.seen[v]; isUnknown && seen {
			return true
		}
		return isUnknown && u.Kind == eval.Formula && len(u.Operands) > 0 && holds(u.Operands[0])
	}
	for _, effect := range d.t.Effects {
		isInput := func(n eval.Named) bool { return holds(n.Value) }
		if slices.ContainsFunc(effect.Operands, holds) || slices.ContainsFunc(effect.Named, isInput) {
			d.value(effect)
		}
	}
}

// addUnevaluated adds the code that is reached other than through values, as by an
// import within a function.
func (d *digester) addUnevaluated() {
	if !d.needsSurvey {
		return
	}
	for _, definition := range d.survey.Reached(d.roots) {
		if _, seen := d.seen[definition.Node]; !seen && definition.Path != d.r.main.Path {
			d.code(definition)
		}
	}
}
