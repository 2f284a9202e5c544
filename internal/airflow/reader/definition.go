package reader

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// A Definition is a function or a class of the user's. Its place tells it from others of its name.
type Definition struct {
	// Name has the module, unless that is the DAG file, and the class of a method.
	Name string
	// Alias is the name that dag.Code and dag.Class have for it.
	Alias   string
	IsClass bool
	Pos     dag.Pos
	Path    string // within the folder that was read
	Offset  int
}

// DefinitionsOf returns the function that n runs, and then its class and the
// ancestors of that, as far as they are the user's.
func DefinitionsOf(n dag.Node) []Definition {
	if w := WrapperOf(n); w != nil {
		return w.definitions
	}
	return nil
}

func (t *task) definitions() (all []Definition) {
	add := func(d Definition, c *eval.Closure) {
		d.Path, d.Offset = c.Module.Path, c.Node.Extent().Start
		d.Pos = t.r.position(eval.Pos{Module: c.Module, Offset: d.Offset})
		all = append(all, d)
	}
	callable := t.args.get("python_callable")
	if f := t.r.functionWithin(callable); f != nil {
		name := qualifiedName(f)
		if f.Owner != nil {
			name = strings.TrimSuffix(name, f.Name) + f.Owner.Name + "." + f.Name
		}
		add(Definition{Name: name, Alias: qualifiedName(callable)}, &f.Closure)
	}
	if t.class.heir == nil {
		return all
	}
	for _, c := range t.class.heir.Lineage() {
		if c.Node != nil {
			add(Definition{Name: qualifiedName(c), Alias: qualifiedName(c), IsClass: true}, &c.Closure)
		}
	}
	return all
}

// functionWithin returns the one that a callable binds or decorates, or nil.
func (r *reader) functionWithin(callable eval.Value) *eval.Function {
	for range r.Limits.Nesting {
		switch f := callable.(type) {
		case *eval.Function:
			i := slices.IndexFunc(f.Fields(), func(field *eval.Var) bool { return field.Name == "__wrapped__" })
			if i < 0 {
				return f
			}
			callable = f.Fields()[i].Value
		case *eval.Partial:
			callable = f.Func
		case *eval.Method:
			callable = f.Func
		case *taskDecorator:
			callable = f.function
		default:
			return nil
		}
	}
	return nil
}
