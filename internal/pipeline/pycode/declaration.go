package pycode

import (
	"context"
	"maps"
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// Read is Parse, and then fills in Name and Inputs from the decorator's arguments.
// These must be written out, or be constants of the file.
func Read(ctx context.Context, source Text) (*File, error) {
	f, err := Parse(ctx, source)
	if err != nil || f.function == nil {
		return f, err
	}
	f.Name = Text{f.function.Name.ID, f.pos(f.function.Name.Start)}
	i := slices.IndexFunc(f.function.Decorators, func(d syntax.Expr) bool { return d.Extent() == f.declaration })
	call, ok := f.function.Decorators[i].(*syntax.Call)
	if !ok {
		return f, nil
	}
	f.forgetChangedConstants()
	args, err := f.arguments(call, "name", "inputs")
	if err != nil {
		return nil, err
	}
	if args[0] != nil {
		if f.Name, err = f.name(args[0]); err != nil {
			return nil, err
		}
	}
	f.Inputs, err = f.inputs(args[1])
	return f, err
}

// forgetChangedConstants keeps the names that are sure to have the value of their
// assignment when the decorator runs: text that is bound once, and anything else
// that nothing mentions but its assignment and the decorator.
func (f *File) forgetChangedConstants() {
	bindings, mentions := map[string]int{}, map[string]int{}
	for _, s := range f.tree.Body {
		for _, name := range syntax.Locals(nil, []syntax.Stmt{s}) {
			bindings[name]++
		}
		syntax.Inspect(s, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Global:
				for _, name := range n.Names {
					bindings[name.ID]++
				}
			case *syntax.Name:
				mentions[n.ID]++
			}
			return n.Extent() != f.declaration
		})
	}
	maps.DeleteFunc(f.constants, func(name string, value syntax.Expr) bool {
		_, isText := value.(*syntax.String)
		return bindings[name] > 1 || !isText && mentions[name] > 1
	})
}

// value returns what e stands for, through any constants.
func (f *File) value(e syntax.Expr) syntax.Expr {
	for range len(f.constants) {
		name, ok := e.(*syntax.Name)
		if !ok || f.constants[name.ID] == nil {
			break
		}
		e = f.constants[name.ID]
	}
	return e
}

// arguments returns the value of each parameter, or nil where it is left out or None.
func (f *File) arguments(call *syntax.Call, params ...string) ([]syntax.Expr, error) {
	if len(call.Args) > len(params) {
		return nil, f.faultf(call, "%s has too many arguments", f.callee(call)).WithRemedy("It takes %q.", params)
	}
	args := append(slices.Clone(call.Args), make([]syntax.Expr, len(params)-len(call.Args))...)
	for _, keyword := range call.Keywords {
		i := slices.Index(params, keyword.Name)
		if i < 0 || args[i] != nil {
			return nil, f.faultf(keyword, "%s cannot take the argument %s", f.callee(call), f.tree.Text(keyword)).WithRemedy("It takes %q, each once.", params)
		}
		args[i] = keyword.Value
	}
	for i := range args {
		args[i] = f.value(args[i])
		if _, none := args[i].(*syntax.None); none {
			args[i] = nil
		}
	}
	return args, nil
}

func (f *File) unknown(e syntax.Expr, want string) error {
	return f.faultf(e, "only running the code would tell what %.80s is", f.tree.Text(e)).
		WithRemedy(`Write out %s. Text in a declaration may hold a parameter, as "{{ name }}".`, want)
}

func (f *File) text(e syntax.Expr) (Text, error) {
	if e == nil {
		return Text{}, nil
	}
	if s, ok := e.(*syntax.String); ok && !s.Bytes {
		return Text{s.Value, f.pos(s.Start)}, nil
	}
	return Text{}, f.unknown(e, "the text")
}

func (f *File) name(e syntax.Expr) (Text, error) {
	call, ok := e.(*syntax.Call)
	if !ok || f.callee(call) != NameFunc {
		return f.text(e)
	}
	args, err := f.arguments(call, "name")
	if err != nil {
		return Text{}, err
	}
	if args[0] == nil {
		return Text{}, f.unknown(e, "the name")
	}
	return f.text(args[0])
}

func (f *File) inputs(e syntax.Expr) (inputs []Input, err error) {
	var items []syntax.Expr
	switch e := e.(type) {
	case nil:
	case *syntax.List:
		items = e.Elts
	case *syntax.Tuple:
		items = e.Elts
	default:
		return nil, f.unknown(e, "the list")
	}
	inputs = make([]Input, len(items))
	for i, item := range items {
		if inputs[i], err = f.input(f.value(item)); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

func (f *File) input(e syntax.Expr) (in Input, err error) {
	call, ok := e.(*syntax.Call)
	in.Sibling = f.callee(e) == SiblingFunc
	if !ok || !in.Sibling && f.callee(e) != refFunc {
		return in, f.unknown(e, SiblingFunc+`("name") or ref("name")`)
	}
	params, fields := []string{"name", "flow", "alias"}, []*Text{&in.Name, &in.Flow, &in.Alias}
	if in.Sibling {
		params = slices.Delete(params, 1, 2)
		fields = slices.Delete(fields, 1, 2)
	}
	args, err := f.arguments(call, params...)
	if err != nil {
		return in, err
	}
	if args[0] == nil {
		return in, f.unknown(e, "the name")
	}
	for i, arg := range args {
		if *fields[i], err = f.text(arg); err != nil {
			return in, err
		}
	}
	return in, nil
}
