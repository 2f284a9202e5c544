package rulefile

import (
	"errors"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/yamlfile"
	"github.com/dagmorph/dagmorph/match"
)

type variableSpec struct {
	conditionSpec
	After  yamlfile.Node `yaml:"after"`
	Closed bool          `yaml:"closed"`
}

// pattern compiles the "match" of a sub-DAG rule, and declares its variables.
func (c *compiler) pattern(n yamlfile.Node, extraEdges bool) *match.Pattern {
	before := len(c.problems)
	entries := c.entries(n)
	for _, e := range entries {
		if c.variables = append(c.variables, e.Key); !isIdentifier(e.Key) {
			c.report(dag.Errorf(e.Pos, "rule-invalid", "%q cannot name a matched task", e.Key).
				WithRemedy("Use letters, digits and underscores, and begin with no digit."))
		}
	}
	var (
		chains  = strings.Join(c.variables, "; ")
		vars    = match.Vars{}
		options []match.Option
	)
	for _, e := range entries {
		var spec variableSpec
		if e.Value.Kind > yamlfile.Null && e.Value.Kind != yamlfile.Mapping {
			c.report(e.Value.Mismatch("conditions, as in {class: BashOperator}").
				WithRemedy(`Under "rules", each key of "match" names a task: match: {first: {class: ...}}. Conditions stand directly in "match" only under "operators".`))
			continue
		}
		c.decode(e.Value, &spec)
		var guards []guard
		vars[e.Key], guards = c.condition(e.Key, spec.conditionSpec)
		for _, g := range guards {
			options = append(options, match.Where(g.description, func(m match.Match) bool { return g.holds(m.Node) }))
		}
		for _, parent := range several(spec.After) {
			chains += "; " + c.oneOf(parent, "matched task", c.variables) + " >> " + e.Key
		}
		if spec.Closed {
			options = append(options, match.Closed(e.Key))
		}
	}
	if extraEdges {
		options = append(options, match.ExtraEdges())
	}
	if len(c.problems) > before {
		return nil
	}
	if len(entries) == 0 {
		c.report(n.Mismatch("at least one task to match"))
		return nil
	}
	p, err := match.Compile(chains, vars, append(options, c.patterns...)...)
	if err != nil {
		c.report(dag.Errorf(n.Pos(), "rule-invalid", "%v", errors.Unwrap(err)).
			WithRemedy(`Join the matched tasks by "after" into one graph without a cycle.`))
	}
	return p
}

func isIdentifier(s string) bool {
	for i, r := range s {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return s != ""
}
