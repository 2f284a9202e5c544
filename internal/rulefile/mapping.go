package rulefile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/transform"
)

var mappedGroups = transform.Analysis[map[string]string]{Run: model.MappedGroups}

// checkMapping returns an error if some work would come to run more or fewer times.
func (p replacement) checkMapping() error {
	if p.waiver != nil {
		return nil
	}
	if err := p.checkStillMapped(); err != nil {
		return err
	}
	groups := mappedGroups.Of(p.rw)
	for place, n := range p.nodes {
		if err := p.checkGroup(n, groups); err != nil {
			return err
		}
		done := p.workOf(place)
		now := mapping{groups[p.groupOf(n)], mappedOver(n)}
		for _, m := range done {
			was := mapping{groups[m.Group], mappedOver(m.Node)}
			isMerged := len(done) > 1
			if was.group != now.group || isMerged && !sameValues(was.over, now.over) {
				return failure(p.pos, "%s runs %v, and its work would run %v as part of %s", m.ID, was, now, n.ID).At(m.Node).
					WithRemedy(`Merge only tasks that are mapped alike: leave the others out of the match, as with not: {id: ...}. Or declare the difference with "waive".`)
			}
		}
	}
	return nil
}

// checkGroup returns an error if the match crosses the edge of a mapped group, and a new
// task would lie on another side of it than its id says.
func (p replacement) checkGroup(n dag.Node, groups map[string]string) error {
	if n.Role.Has(dag.Noop) || n.Group != "" || p.isMatched(n) {
		return nil
	}
	landsIn, named, crosses := groups[p.groupOf(n)], "", false
	for _, m := range p.members {
		group := groups[m.Group]
		crosses = crosses || group != landsIn
		if len(group) > len(named) && strings.HasPrefix(n.ID, group+".") {
			named = group
		}
	}
	if crosses && landsIn != named {
		return failure(p.pos, "the match crosses the edge of a mapped group, and the new task %s would run %v, as the first matched one does", n.ID, mapping{group: landsIn}).
			WithRemedy("Match only the task beside which it is to run.")
	}
	return nil
}

// checkStillMapped returns an error if no new task is mapped as a matched one is.
func (p replacement) checkStillMapped() error {
	var kept []dag.Value
	for _, n := range p.nodes {
		kept = append(kept, mappedOver(n)...)
	}
	for _, m := range p.members {
		for _, over := range mappedOver(m.Node) {
			if count(kept, over) == 0 {
				return failure(p.pos, "%s is mapped over %.80v, and no new task is", m.ID, over.String()).At(m.Node).
					WithRemedy(`Pass the mapped argument on as a whole "${...}", or declare the difference with "waive".`)
			}
		}
	}
	return nil
}

// A mapping says how many times a task runs.
type mapping struct {
	group string // the mapped group around it, or ""
	over  []dag.Value
}

func (m mapping) String() string {
	var rounds []string
	if m.group != "" {
		rounds = append(rounds, "for each instance of the group "+m.group)
	}
	for _, v := range m.over {
		rounds = append(rounds, fmt.Sprintf("for each of %.80v", v.String()))
	}
	if rounds == nil {
		return "once"
	}
	return strings.Join(rounds, " and ")
}

// groupOf returns the group in which Rewriter.Add puts a new task.
func (p replacement) groupOf(n dag.Node) string {
	if n.Group != "" {
		return n.Group
	}
	if namesake, ok := p.rw.Source().Lookup(n.ID); ok {
		return namesake.Group
	}
	return p.earliest().Group
}

func mappedOver(n dag.Node) (values []dag.Value) {
	if v := n.Attrs.Get(model.ExpandKwargs); v != nil {
		values = append(values, v)
	}
	for v := range dag.Walk(n.Attrs) {
		if e, ok := v.(dag.Expr); ok && e.Lang == model.Expand {
			values = append(values, e.Holes...)
		}
	}
	return values
}

// sameValues reports whether two lists differ in their order at most.
func sameValues(a, b []dag.Value) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(v dag.Value) bool { return count(a, v) != count(b, v) })
}

func count(values []dag.Value, v dag.Value) (n int) {
	for _, other := range values {
		if dag.Equal(other, v) {
			n++
		}
	}
	return n
}
