package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
)

// A Cause is a set of errors, or of warnings, that one change is likely to mend.
type Cause struct {
	CauseKey
	Findings dag.Diagnostics
	// Outcomes holds the places, in the report's list, of those that it blocks or concerns.
	Outcomes []int
	dags     int // how many of those are no support
}

// A CauseKey tells one cause from another, whatever the target.
type CauseKey struct {
	Severity dag.Severity
	Code     string
	// Wrapper is the user's operator or callable that the findings are about, if they are about one.
	Wrapper string
	// calls parts different functions of one name, and leaves the copies of one together.
	calls  string
	remedy string
}

// IsLeftover reports whether a finding says that something still reaches a source, or may.
func IsLeftover(d dag.Diagnostic) bool {
	return slices.Contains([]string{"emr-left", "emr-probable", "source-left", "source-probable"}, d.Code)
}

// keyOf parts the findings of one code by what has to change: a wrapper needs its own
// rule, and what keeps a file from being read has a remedy that names it.
func keyOf(o Outcome, d dag.Diagnostic) CauseKey {
	key := CauseKey{Severity: d.Severity, Code: d.Code}
	if o.Source == nil && d.Severity == dag.Error {
		key.remedy = d.Remedy
	}
	if !IsLeftover(d) {
		return key
	}
	for _, g := range cmp.Or(o.culprit, &o).Graphs() {
		n, _ := g.Lookup(d.Node)
		if n.Code == nil {
			continue
		}
		key.Wrapper, key.calls = n.Code.Name, strings.Join(n.Code.Calls, " ")
		if own := reader.DefinitionsOf(n); len(own) > 0 && own[0].Alias == n.Code.Name {
			key.Wrapper = own[0].Name
		}
		break
	}
	return key
}

// Causes returns those of the errors and then those of the warnings, each ranked by
// how many DAGs they concern. A DAG file that cannot be read counts as one.
func (r *Report) Causes() []*Cause {
	var causes []*Cause
	byKey, seen := map[CauseKey]*Cause{}, map[dag.Diagnostic]*Cause{}
	for i, o := range r.Outcomes {
		for _, d := range slices.Concat(o.Diagnostics, o.Inherited) {
			if d.Severity == dag.Note {
				continue
			}
			key := keyOf(o, d)
			if byKey[key] == nil {
				byKey[key] = &Cause{CauseKey: key}
				causes = append(causes, byKey[key])
			}
			c := byKey[key]
			if seen[d] != c {
				seen[d] = c
				c.Findings = append(c.Findings, d)
			}
			c.add(i, o)
		}
	}
	rank := map[dag.Severity]int{dag.Warning: 1}
	slices.SortStableFunc(causes, func(a, b *Cause) int {
		return cmp.Or(rank[a.Severity]-rank[b.Severity], b.dags-a.dags, len(b.Outcomes)-len(a.Outcomes))
	})
	return causes
}

func (c *Cause) add(place int, o Outcome) {
	if last := len(c.Outcomes) - 1; last >= 0 && c.Outcomes[last] == place {
		return
	}
	c.Outcomes = append(c.Outcomes, place)
	if !o.IsSupport() {
		c.dags++
	}
}
