package reader

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// arguments are keyword arguments, in order.
type arguments []eval.Named

func (as arguments) index(name string) int {
	return slices.IndexFunc(as, func(n eval.Named) bool { return n.Name == name })
}

// get returns an argument, or nil.
func (as arguments) get(name string) eval.Value {
	if i := as.index(name); i >= 0 {
		return as[i].Value
	}
	return nil
}

func (as *arguments) set(name string, v eval.Value) {
	if i := as.index(name); i >= 0 {
		(*as)[i].Value = v
	} else {
		*as = append(*as, eval.Named{Name: name, Value: v})
	}
}

// take removes an argument and returns it. It returns nil for one that is left out or None.
func (as *arguments) take(name string) eval.Value {
	i := as.index(name)
	if i < 0 {
		return nil
	}
	v := (*as)[i].Value
	*as = slices.Delete(*as, i, i+1)
	if v == eval.None {
		return nil
	}
	return v
}

// with returns a copy of as in which others take the place of those with their names.
func (as arguments) with(others arguments) arguments {
	as = slices.Clone(as)
	for _, n := range others {
		as.set(n.Name, n.Value)
	}
	return as
}

// keywords returns the arguments of a call of callee, whose positional
// parameters have the given names.
func (r *reader) keywords(callee string, a eval.Args, positional ...string) arguments {
	if len(a.Pos) > len(positional) {
		r.reject("%s takes these arguments only by keyword", callee)
	}
	r.t.Spend(len(a.Named) * len(a.Named) / 16)
	args := make(arguments, 0, len(a.Pos)+len(a.Named))
	for i, v := range a.Pos {
		args = append(args, eval.Named{Name: positional[i], Value: v})
	}
	return append(args, a.Named...)
}

// flag returns an argument as a condition.
func (r *reader) flag(v eval.Value, name string, otherwise bool) bool {
	if v == nil {
		return otherwise
	}
	return r.t.Truth(v, name)
}

// dictOf returns the arguments as a dict.
func (r *reader) dictOf(args arguments) *eval.Dict {
	d := r.t.NewDict()
	for _, n := range args {
		r.t.Put(d, eval.Str(n.Name), n.Value)
	}
	return d
}

// merged returns a new dict with the entries of each of the dicts that is not nil.
func (r *reader) merged(what string, dicts ...eval.Value) *eval.Dict {
	all := r.t.NewDict()
	for _, d := range dicts {
		if d != nil {
			for key, v := range r.t.Mapping(d, what).All() {
				r.t.Put(all, key, v)
			}
		}
	}
	return all
}
