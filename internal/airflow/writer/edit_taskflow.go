package writer

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// inputsPatch is taskPatch for the call of a @task function. It returns nil unless
// all that changes is arguments of the function that the call itself spells out.
func (e *editor) inputsPatch(c *callSite, r *run) *patch {
	const positional, named = "op_args", "op_kwargs"
	p, t := newPatch(), r.want
	sameSettings := sameEntries(r.have.Attrs.Without(positional, named), t.Attrs.Without(positional, named)) && t.Trigger == r.have.Trigger
	isStale := func(name string) bool {
		return e.keywordFor(t, r.site.Current(name)) != name && name != positional && name != named
	}
	if !sameSettings || r.isSuperseded || len(r.site.Implied) > 0 || slices.ContainsFunc(r.site.Keywords, isStale) {
		return nil
	}
	display := &syntax.Dict{}
	for _, k := range c.call.Keywords {
		display.Keys = append(display.Keys, &syntax.String{Value: k.Name})
		display.Values = append(display.Values, k.Value)
	}
	written := map[string]syntax.Expr{positional: &syntax.List{Elts: c.call.Args}, named: display}
	for _, key := range []string{positional, named} {
		given, arg := written[key], dag.Entry{Key: key, Value: t.Attrs.Get(key)}
		have := r.have.Attrs.Get(arg.Key)
		if dag.Equal(have, arg.Value) {
			continue
		}
		if parts, _, _ := correspondingParts(given, have, arg.Value); parts == nil {
			return nil
		}
		e.change(p, given, have, arg.Value, t.placeOf(arg).under(arg.Key))
	}
	return p
}
