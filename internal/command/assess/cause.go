package assess

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/command/convert"
)

// A cause is one of a conversion's, over all the targets that have it.
type cause struct {
	convert.CauseKey
	example  dag.Diagnostic
	targets  []string
	subjects []*subject // the DAGs and the DAG files
	others   []string   // the paths of the other files
}

// gatherCauses ranks the errors before the warnings, and each by the DAGs that they concern.
func (a *Assessment) gatherCauses(subjects map[subjectKey]*subject) {
	type member struct {
		cause *cause
		key   subjectKey
	}
	byKey, counted := map[convert.CauseKey]*cause{}, map[member]bool{}
	for i, report := range a.reports {
		for _, found := range report.Causes() {
			c := byKey[found.CauseKey]
			if c == nil {
				c = &cause{CauseKey: found.CauseKey, example: found.Findings[0]}
				byKey[found.CauseKey] = c
				a.causes = append(a.causes, c)
			}
			c.targets = append(c.targets, a.targets[i])
			for _, place := range found.Outcomes {
				o := report.Outcomes[place]
				m := member{c, keyOf(o)}
				switch {
				case counted[m]:
				case o.IsSupport():
					c.others = append(c.others, o.File.Path)
				default:
					c.subjects = append(c.subjects, subjects[m.key])
				}
				counted[m] = true
			}
		}
	}
	rank := map[dag.Severity]int{dag.Warning: 1}
	slices.SortStableFunc(a.causes, func(x, y *cause) int {
		return cmp.Or(rank[x.Severity]-rank[y.Severity], len(y.subjects)-len(x.subjects), len(y.targets)-len(x.targets))
	})
}

func (a *Assessment) causesOf(severity dag.Severity) []*cause {
	return slices.DeleteFunc(slices.Clone(a.causes), func(c *cause) bool { return c.Severity != severity })
}
