package eval

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file passes over a statement that can be neither followed nor kept, because
// it changes older objects. All that it may change becomes Hidden, so the evaluation
// stops later only if one of those things matters.

// A Site names a statement in a way that holds from one evaluation to the next.
type Site struct {
	Path   string
	Offset int
}

// mayPassOver reports whether s, at which the evaluation stopped, may be passed over.
// If not, the Refusal offers it.
func (t *Thread) mayPassOver(s syntax.Stmt, stop *Refusal) bool {
	site := Site{t.frame.module.Path, s.Extent().Start}
	if t.PassOver != nil && t.PassOver(site) {
		return true
	}
	stop.Within = append(stop.Within, site)
	return false
}

// passOver skips s if nothing Guarded is within its reach, and reports whether it did.
func (t *Thread) passOver(s syntax.Stmt, stop *Refusal) bool {
	facts := t.factsOf(s)
	if facts.jumps || Undecorated(s) != s || !t.mayPassOver(s, stop) {
		return false
	}
	f := t.newFootprint()
	if method := t.frame.function; facts.super && method != nil && len(method.Params) > 0 {
		f.pending = append(f.pending, t.variable(method.Params[0].Name).Value) // super() leads to it
	}
	if !f.code(s, t.frame.module, t.variable) || !f.settle() {
		return false
	}
	t.at(s)
	skipped := t.hidden(stop)
	for _, name := range facts.reads {
		if v := t.variable(name); v != nil && v.Value != nil {
			skipped.Named = append(skipped.Named, Named{name, v.Value})
		}
	}
	for _, v := range f.reached {
		if u, ok := v.(*Unknown); ok && u.Kind == Symbol {
			skipped.Operands = append(skipped.Operands, u)
		}
	}
	t.Opaque = append(t.Opaque, skipped)
	if t.main.importing == 0 {
		t.Effects = append(t.Effects, skipped)
	}
	t.noteWrites(skipped, f.pieces, skipped.Named)
	f.hide(stop)
	for _, name := range facts.binds {
		result := t.hidden(stop)
		result.reached = f.reached
		result.isNew = facts.sources[name] == made
		t.store(name, result)
	}
	return true
}

// hidden returns a value that the code which was passed over at stop computes.
func (t *Thread) hidden(stop *Refusal) *Unknown {
	u := t.newUnknown(Hidden, false)
	u.Stop = stop
	return u
}

// requireBound stops if v was given by code that was left unread, which may not have assigned it at all.
func (t *Thread) requireBound(v Value, name string) {
	u, ok := v.(*Unknown)
	if !ok {
		return
	}
	if u.Kind == Hidden || u.owner().Kind == Kept {
		t.Undecided(u, "whether "+name+" is defined")
	}
}

// lose makes the content of a list, a dict or a set unknown. Whoever comes upon
// it without asking [Current] finds one Hidden item there.
func (t *Thread) lose(collection Value, stop *Refusal) {
	u := t.hidden(stop)
	switch c := collection.(type) {
	case *List:
		t.mutate(&c.stamp)
		c.lost, c.Items = u, []Value{u}
	case *Dict:
		t.mutate(&c.stamp)
		c.lost = u
		c.entries = []entry{{u, u, u}}
		c.index = nil
		c.removed = 0
	}
}

// Current returns the Unknown that has taken the place of a collection whose
// content is lost, and any other value as it is.
func Current(v Value) Value {
	switch c := v.(type) {
	case *List:
		if c.lost != nil {
			return c.lost
		}
	case *Dict:
		if c.lost != nil {
			return c.lost
		}
	}
	return v
}

// A footprint is what some code can get at, and which of that it may change.
// Of a module, a class or an instance, it holds only the members that the code names.
// Its methods report false on finding something that rules out passing over the code.
type footprint struct {
	t       *Thread
	reached []Value
	seen    map[Value]bool
	pieces  []syntax.Node // the code itself, and the functions that it reaches

	named     map[string]bool    // the attributes that the code mentions
	waiting   map[string][]Value // the members that it reaches if it mentions their name
	pending   []Value
	reflects  bool // it takes attributes by names that it does not spell
	changes   []change
	variables []*Var // the outer ones that it may assign
}

// A change is one to an attribute or, without one, to the content of a collection.
type change struct {
	object    Value // nil for any that is reached
	attribute string
	within    bool // it is not to the object, but to something in it
	toClass   bool // it is made through cls
}

func (t *Thread) newFootprint() *footprint {
	return &footprint{t: t, seen: map[Value]bool{}, named: map[string]bool{}, waiting: map[string][]Value{}}
}

// settle follows all that is pending.
func (f *footprint) settle() bool {
	for len(f.pending) > 0 {
		v := f.pending[len(f.pending)-1]
		f.pending = f.pending[:len(f.pending)-1]
		f.t.Spend(1)
		if v == nil || f.seen[v] {
			continue
		}
		f.seen[v] = true
		f.reached = append(f.reached, v)
		if !f.follow(v) {
			return false
		}
	}
	return true
}

func (f *footprint) follow(v Value) bool {
	switch v := v.(type) {
	case *Unknown, *Text:
		forgetFields(v)
		inner := wrapped(v)
		return inner == nil || !f.t.newReach().guards(inner)
	case Guarded, *iterator, *file:
		return false
	case *Function:
		for _, n := range v.Early {
			f.pending = append(f.pending, n.Value)
		}
		f.pending = append(f.pending, v.defaults...)
		return f.code(Undecorated(v.Node), v.Module, v.scope.resolve)
	case *Module:
		f.offer(v.scope)
	case *Class:
		f.pending = append(f.pending, v.Bases...)
		for _, field := range v.fields {
			f.pending = append(f.pending, field.factory)
		}
		f.offer(v.members)
	case *Instance:
		f.pending = append(f.pending, v.Class, v.native)
		f.offer(v.members)
	case *descriptor:
		f.pending = append(f.pending, v.function)
	default:
		if b, ok := v.(*Builtin); ok && b.Acts && b.Self != nil {
			f.changes = append(f.changes, change{object: b.Self})
		}
		f.pending = slices.AppendSeq(f.pending, Contents(v))
	}
	return true
}

// offer reaches the members that the code names, now or later, and those that Python calls by itself.
func (f *footprint) offer(members *scope) {
	f.t.Spend(len(members.vars))
	for _, m := range members.vars {
		if f.reflects || f.named[m.Name] || strings.HasPrefix(m.Name, "__") {
			f.pending = append(f.pending, m.Value)
		} else {
			f.waiting[m.Name] = append(f.waiting[m.Name], m.Value)
		}
	}
}

func (f *footprint) mention(attribute string) {
	f.named[attribute] = true
	f.pending = append(f.pending, f.waiting[attribute]...)
	delete(f.waiting, attribute)
}

// code adds a statement or a function, whose outer names resolve gives.
func (f *footprint) code(n syntax.Node, m *Module, resolve func(string) *Var) bool {
	t := f.t
	facts, uses := t.factsOf(n), t.usageOf(n)
	if facts.suspect || uses.rewrites {
		return false
	}
	f.pieces = append(f.pieces, n)
	for _, s := range facts.imports {
		imported, ok := t.importedBy(s, m)
		if !ok {
			return false
		}
		f.pending = append(f.pending, imported...)
	}
	outer := map[string]Value{}
	for _, name := range facts.reads {
		v := t.Implicit(m, name)
		if variable := resolve(name); variable != nil && variable.Value != nil {
			v = variable.Value
		}
		outer[name] = v
		if _, guarded := Native(v).(Guarded); !guarded || !uses.onlyIdentifies(name) {
			f.pending = append(f.pending, v)
		}
	}
	for _, name := range facts.declared {
		if v := resolve(name); v != nil {
			f.variables = append(f.variables, v)
		} else {
			f.variables = append(f.variables, t.declare(m.scope, name))
		}
	}
	for _, attribute := range uses.attributes {
		f.mention(attribute)
	}
	if uses.reflects && !f.reflects {
		f.reflects = true
		for attribute := range f.waiting {
			f.mention(attribute)
		}
	}
	for _, store := range uses.stores {
		object := outer[store.root]
		fresh, assigned := uses.fresh[store.root]
		switch {
		case object != nil && !assigned:
			f.changes = append(f.changes, change{object: object, attribute: store.attribute, within: store.within})
		case fresh && !store.within:
			if object != nil {
				f.changes = append(f.changes, change{object: object, attribute: store.attribute})
			}
		default:
			f.changes = append(f.changes, change{attribute: store.attribute, toClass: store.root == "cls"})
		}
	}
	return true
}

// hide makes all that the code may change unknown.
func (f *footprint) hide(stop *Refusal) {
	t := f.t
	objects := make([][]Value, len(f.changes))
	for i, c := range f.changes {
		switch {
		case c.object == nil:
			objects[i] = f.reached
		case c.within:
			objects[i] = t.parts(c.object)
		default:
			objects[i] = []Value{c.object}
		}
	}
	for i, c := range f.changes {
		t.Spend(len(objects[i]))
		for _, object := range objects[i] {
			if u, ok := object.(*Unknown); ok && c.object != nil {
				t.changeAliases(u, c)
			} else if c.attribute == "" {
				t.loseIfCollection(object, stop)
			} else if hasPlaceFor(object, c.attribute, object == c.object || c.toClass) {
				t.setAttr(object, c.attribute, t.hidden(stop))
			}
		}
	}
	for _, v := range f.variables {
		t.set(v, t.hidden(stop))
	}
}

func (t *Thread) loseIfCollection(v Value, stop *Refusal) {
	switch Current(v).(type) {
	case *List, *Dict:
		t.lose(v, stop)
	}
}

// hasPlaceFor reports whether an assignment to an attribute may concern an object. Unless
// it names a class or a module outright, it is taken to add nothing to those.
func hasPlaceFor(object Value, attribute string, named bool) bool {
	switch object := object.(type) {
	case *Instance:
		return !object.IsMember()
	case *Class:
		return named || object.members.own(attribute) != nil
	case *Module:
		return named || object.scope.own(attribute) != nil
	case *Function:
		return named
	}
	return false
}

// parts returns v and the data within it, at any depth.
func (t *Thread) parts(v Value) []Value {
	parts, seen := []Value{v}, map[Value]bool{v: true}
	for i := 0; i < len(parts); i++ {
		inner, _ := children(parts[i])
		switch part := parts[i].(type) {
		case *Instance:
			inner = append(inner, part.Class)
		case *Class:
			inner = append(inner, part.Bases...)
		}
		t.Spend(len(inner))
		for _, v := range inner {
			if !seen[v] {
				seen[v] = true
				parts = append(parts, v)
			}
		}
	}
	return parts
}
