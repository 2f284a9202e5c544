package rulefile

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform"
)

// Explain says of each rule in turn why it does or does not match a task, in the
// graph as the rules before it leave it.
func (f *File) Explain(ctx context.Context, g *dag.Graph, id string) (string, error) {
	var out strings.Builder
	t := f.Template(Platform{})
	first, before := 0, g // the first of the rules that run together, and the graph that it sees
	for i, rule := range slices.Concat(f.rules, f.operators) {
		why := "there is no task " + id + " at this point"
		if _, ok := g.Index(id); ok {
			var err error
			if why, err = rule.pattern.Explain(ctx, g, id); err != nil {
				return out.String(), err
			}
		}
		fmt.Fprintf(&out, "%s\n  %s\n", rule.name, strings.ReplaceAll(why, "\n", "\n  "))
		if i < len(t.Rules) {
			if repeatsWithLast := i > 0 && rule.repeat && t.Rules[i-1].Repeat; !repeatsWithLast {
				first, before = i, g
			}
			result, err := transform.Apply(ctx, before, transform.Template{Rules: t.Rules[first : i+1], Settings: t.Settings})
			if err != nil {
				return out.String(), err
			}
			g = result.Graph
		}
	}
	return out.String(), nil
}
