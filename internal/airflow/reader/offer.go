package reader

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// Airflow gives each __init__ of an operator the default_args and the params of the call merged
// with those of its DAG and its group. This file does so for the user's, and takes that out
// again before the library's, since a graph's task holds only its own.

// An offer is an argument of an __init__ to which something was added.
type offer struct {
	name      string
	own       eval.Value // as the call gave it, or nil
	inherited eval.Value // a dict, unless it is not known
	merged    eval.Value
}

func (t *task) offerInherited(init *eval.Function, w *workflow, g *group, args *arguments) {
	r := t.r
	if takesKeyword(init, "default_args") {
		t.offer("default_args", r.inheritedDefaults(w, g), args)
	}
	if w != nil && takesKeyword(init, "params") {
		if params := r.resolvedParams(w.args.get("params")); params != nil {
			t.offer("params", params, args)
		}
	}
}

// inheritedDefaults returns the default_args of a DAG and a group together. Each may be nil.
func (r *reader) inheritedDefaults(w *workflow, g *group) *eval.Dict {
	switch layers := r.defaultsOf(w, g, nil); len(layers) {
	case 0:
		return r.t.NewDict()
	case 1:
		return layers[0]
	default:
		return r.merged("default_args", layers[1], layers[0])
	}
}

func takesKeyword(f *eval.Function, name string) bool {
	return slices.ContainsFunc(f.Params, func(p *syntax.Param) bool { return p.Kind == syntax.VarKeyword || p.Name == name })
}

// resolvedParams returns the params of a DAG with the default of each Param in its place, or nil if there are none.
func (r *reader) resolvedParams(params eval.Value) eval.Value {
	declared, isDict := eval.Current(params).(*eval.Dict)
	switch {
	case params == nil || params == eval.None || isDict && declared.Len() == 0:
		return nil
	case !isDict:
		return eval.Current(params)
	}
	resolved := r.t.NewDict()
	for key, v := range declared.All() {
		if u, ok := v.(*eval.Unknown); ok && catalog.Canonical(u.Callee()) == "airflow.sdk.Param" && u.Arguments().Get(0, "default") != nil {
			v = u.Arguments().Get(0, "default")
		}
		r.t.Put(resolved, key, v)
	}
	return resolved
}

// offer merges what is inherited into an argument.
func (t *task) offer(name string, inherited eval.Value, args *arguments) {
	r := t.r
	o := offer{name: name, own: args.take(name), inherited: inherited}
	switch {
	case eval.IsKnown(inherited) && eval.IsKnown(eval.Current(o.own)):
		o.merged = r.merged(name, inherited, o.own)
	case o.own == nil:
		o.merged = inherited
	default:
		o.merged = r.t.Formula("{**$, **$}", inherited, o.own)
	}
	args.set(name, o.merged)
	t.sub.offers = append(t.sub.offers, o)
}

// withdrawOffers takes what was inherited out of the arguments of the library's __init__.
func (t *task) withdrawOffers(args *arguments) {
	for _, o := range slices.Backward(t.sub.offers) {
		passed := args.take(o.name)
		if own := t.r.ownPart(o, passed); own != nil {
			args.set(o.name, own)
		}
	}
	t.sub.offers = nil
}

// ownPart returns what an __init__ has passed on for an offer, less what it inherited; or nil if that is nothing.
// If it has changed nothing, that is the very object which the call gave.
func (r *reader) ownPart(o offer, passed eval.Value) eval.Value {
	entries, isDict := eval.Current(passed).(*eval.Dict)
	inherited, isKnown := o.inherited.(*eval.Dict)
	switch {
	case passed == o.merged && !eval.IsKnown(o.merged):
		return o.own
	case !isDict || !isKnown:
		return passed
	}
	given, _ := o.own.(*eval.Dict)
	if given == nil {
		given = r.t.NewDict()
	}
	own, isAsGiven := r.t.NewDict(), true
	for key, v := range entries.All() {
		name, _ := key.(eval.Str)
		if given.Lookup(string(name)) != nil || inherited.Lookup(string(name)) != v {
			r.t.Put(own, key, v)
			isAsGiven = isAsGiven && given.Lookup(string(name)) == v
		}
	}
	if isAsGiven && own.Len() == given.Len() {
		return o.own
	}
	return own
}
