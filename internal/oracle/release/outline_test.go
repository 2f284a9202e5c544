package release

import (
	"cmp"
	"fmt"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// An outline spells the API of a module as the declarations of one package, in
// which dag/airflow.File is DagAirflow_File. apidiff follows a type that is renamed
// within a package, but takes one that moves behind an alias for a break, and does
// not look into internal packages. In an outline every move is a renaming.
type outline struct {
	module   string
	packages map[string]*types.Package // all that were met, by path
	imports  map[string]string         // the name of each package of another module
	sealing  map[string]bool           // the unexported methods of interfaces
	queued   map[types.Object]bool
	queue    []types.Object
}

func outlineOf(module string, public []*types.Package) string {
	o := outline{
		module: module, packages: map[string]*types.Package{}, imports: map[string]string{},
		sealing: map[string]bool{}, queued: map[types.Object]bool{},
	}
	for _, p := range public {
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() {
				o.noteSealing(object)
				o.require(object)
			}
		}
	}
	var declarations strings.Builder
	for i := 0; i < len(o.queue); i++ { // which grows by the types that are referred to
		fmt.Fprintln(&declarations, o.declaration(o.queue[i]))
	}
	text := "package api\n\n"
	for _, path := range slices.Sorted(maps.Keys(o.imports)) {
		text += fmt.Sprintf("import %s %q\n", o.imports[path], path)
	}
	return text + "\n" + declarations.String()
}

func (o *outline) require(object types.Object) {
	if !o.queued[object] {
		o.queued[object] = true
		o.queue = append(o.queue, object)
	}
}

func (o *outline) noteSealing(object types.Object) {
	if methods, ok := object.Type().Underlying().(*types.Interface); ok {
		for m := range methods.Methods() {
			o.sealing[m.Name()] = true
		}
	}
}

var word = regexp.MustCompile(`[[:alnum:]]+`)

// name returns the name of one of the module's objects. It is exported if users can spell the object's.
func (o *outline) name(object types.Object) string {
	path := cmp.Or(strings.TrimPrefix(object.Pkg().Path(), o.module), "root")
	var prefix string
	for _, w := range word.FindAllString(path, -1) {
		prefix += strings.ToUpper(w[:1]) + w[1:]
	}
	if !object.Exported() || isInternal(path) {
		prefix = "_" + prefix
	}
	return prefix + "_" + object.Name()
}

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

var (
	qualified     = regexp.MustCompile(`«(.*?)»\.(\w+)`)
	compilersName = regexp.MustCompile(`#\w+ `) // of a result that has none in the source
)

// spell returns a type, and requires each of the module's types within it.
func (o *outline) spell(t types.Type) string {
	text := types.TypeString(t, func(p *types.Package) string {
		o.packages[p.Path()] = p
		return "«" + p.Path() + "»"
	})
	text = compilersName.ReplaceAllString(text, "")
	return qualified.ReplaceAllStringFunc(text, func(reference string) string {
		parts := qualified.FindStringSubmatch(reference)
		path, name := parts[1], parts[2]
		if !strings.HasPrefix(path+"/", o.module+"/") {
			o.imports[path] = strings.Join(word.FindAllString(path, -1), "_")
			return o.imports[path] + "." + name
		}
		object := o.packages[path].Scope().Lookup(name)
		o.require(object)
		return o.name(object)
	})
}

func (o *outline) signature(f *types.Func) string {
	return strings.TrimPrefix(o.spell(f.Type()), "func")
}

func (o *outline) declaration(object types.Object) string {
	name := o.name(object)
	switch object := object.(type) {
	case *types.Const:
		if object.Name() == "Sample" { // its text is documentation, which may be corrected
			return fmt.Sprintf(`const %s = ""`, name)
		}
		if basic, ok := object.Type().(*types.Basic); !ok || basic.Info()&types.IsUntyped == 0 {
			name += " " + o.spell(object.Type())
		}
		return fmt.Sprintf("const %s = %s", name, object.Val().ExactString())
	case *types.Var:
		return fmt.Sprintf("var %s %s", name, o.spell(object.Type()))
	case *types.Func:
		return "func " + name + o.signature(object) + " {}"
	}
	if alias, ok := object.Type().(*types.Alias); ok {
		return fmt.Sprintf("type %s%s = %s", name, o.parameters(alias.TypeParams(), true), o.spell(alias.Rhs()))
	}
	named := object.Type().(*types.Named)
	return fmt.Sprintf("type %s%s %s%s", name, o.parameters(named.TypeParams(), true), o.underlying(named), o.methods(named))
}

func (o *outline) parameters(list *types.TypeParamList, constrained bool) string {
	var all []string
	for p := range list.TypeParams() {
		text := p.Obj().Name()
		if constrained {
			text += " " + o.spell(p.Constraint())
		}
		all = append(all, text)
	}
	if all == nil {
		return ""
	}
	return "[" + strings.Join(all, ", ") + "]"
}

// underlying lists what a struct promotes as its own, since an embedded type has another name here.
func (o *outline) underlying(named *types.Named) string {
	fields, ok := named.Underlying().(*types.Struct)
	if !ok {
		return o.spell(named.Underlying())
	}
	text := "struct {\n"
	for _, f := range fieldsWithin(fields, map[*types.Struct]bool{}) {
		if selected, _, _ := types.LookupFieldOrMethod(named, true, nil, f.Name()); f.Exported() && selected == f {
			text += fmt.Sprintf("\t%s %s\n", f.Name(), o.spell(f.Type()))
		}
	}
	if !types.Comparable(named) {
		text += "\t_ func() // not comparable\n"
	}
	return text + "}"
}

func fieldsWithin(s *types.Struct, seen map[*types.Struct]bool) (fields []*types.Var) {
	seen[s] = true
	for f := range s.Fields() {
		fields = append(fields, f)
		t := f.Type().Underlying()
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem().Underlying()
		}
		if embedded, ok := t.(*types.Struct); ok && f.Embedded() && !seen[embedded] {
			fields = append(fields, fieldsWithin(embedded, seen)...)
		}
	}
	return fields
}

func (o *outline) methods(named *types.Named) (text string) {
	ofValue := types.NewMethodSet(named)
	for selection := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		m := selection.Obj().(*types.Func)
		if !m.Exported() && !o.sealing[m.Name()] {
			continue
		}
		receiver := o.name(named.Obj()) + o.parameters(named.TypeParams(), false)
		if ofValue.Lookup(m.Pkg(), m.Name()) == nil {
			receiver = "*" + receiver
		}
		text += fmt.Sprintf("\nfunc (%s) %s%s {}", receiver, m.Name(), o.signature(m))
	}
	return text
}
