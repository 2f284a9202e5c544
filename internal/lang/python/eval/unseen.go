package eval

import (
	"slices"
	"strings"
)

// noteUnseenChanges makes unknown what a call of f, which we cannot read, is known to change.
func (t *Thread) noteUnseenChanges(call, f *Unknown, a Args) {
	name := f.Qualified()
	if IsStandard(name) && worksInPlace(shortName(name)) && isOlderCollection(a.Get(0, ""), call.born) {
		t.lose(a.Pos[0], t.changedBy(a.Pos[0], f))
	}
	if inner := wrapped(f); inner != nil {
		t.loseChanged(inner, "", call)
		t.loseChangedArguments(inner, a, call)
		call.isNew = t.factsOf(inner.Node).returnsNew()
	}
	attribute, isMethod := call.method()
	if !isMethod {
		return
	}
	method := strings.TrimPrefix(attribute.Form[1], ".")
	if class := unreadClass(f.owner()); class != nil {
		t.loseChanged(class, method, call)
	}
	if receiver, ok := attribute.Operands[0].(*Unknown); ok {
		t.callOnAliases(receiver, method)
	}
}

// loseChanged deals with a call that runs the user's code unseen: a function within a library's
// decorator, or a method of a class whose instances are unknown. The variables that this code
// assigns, and those of modules that hold a collection which it changes by name, are no longer known.
func (t *Thread) loseChanged(code Value, method string, call *Unknown) {
	f := t.footprintOfCall([]Value{code}, method)
	changed := f.variables
	for _, c := range f.changes {
		if isOlderCollection(c.object, call.born) {
			changed = append(changed, t.globalsHolding(c.object)...)
		}
	}
	t.loseVariables(changed, call)
	t.noteWrites(call, f.pieces, nil)
	if _, isFunction := code.(*Function); isFunction {
		call.reached = f.reached
	}
}

// footprintOfCall returns that of calling any of the callees, or their method with the given name.
// If something rules out passing over that code, it holds only what was found until then.
func (t *Thread) footprintOfCall(callees []Value, method string) *footprint {
	f := t.newFootprint()
	f.pending = callees
	f.mention(method)
	f.settle()
	return f
}

func (t *Thread) globalsHolding(object Value) (holders []*Var) {
	for _, m := range t.modules {
		t.Spend(len(m.scope.vars))
		for _, v := range m.scope.vars {
			if v.Value == object {
				holders = append(holders, v)
			}
		}
	}
	return holders
}

// unreadClass returns the user's class of which u is an instance, or nil.
func unreadClass(u *Unknown) *Class {
	if u.Kind != Called {
		return nil
	}
	class, _ := u.Operands[0].(*Class)
	return class
}

// loseChangedArguments is loseChanged for the collections that f changes through its parameters.
func (t *Thread) loseChangedArguments(f *Function, a Args, call *Unknown) {
	for i, p := range f.Params {
		argument := a.Get(i, p.Name)
		if isOlderCollection(argument, call.born) && slices.Contains(t.factsOf(f.Node).mutates, p.Name) {
			t.loseVariables(t.globalsHolding(argument), call)
		}
	}
}
