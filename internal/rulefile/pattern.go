package rulefile

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/match"
)

type variableSpec struct {
	conditionSpec
	After    yamlfile.Node `yaml:"after"`
	Closed   bool          `yaml:"closed"`
	Private  bool          `yaml:"private"`
	Context  bool          `yaml:"context"`
	Optional bool          `yaml:"optional"`
	Chain    bool          `yaml:"chain"`
}

// mark returns what follows the variable's name in the text of a pattern.
func (spec variableSpec) mark() string {
	switch {
	case spec.Chain && spec.Optional:
		return "*"
	case spec.Chain:
		return "+"
	case spec.Optional:
		return "?"
	}
	return ""
}

// pattern compiles the "match" of a sub-DAG rule, and declares its variables.
func (c *compiler) pattern(n yamlfile.Node, extraEdges bool) *match.Pattern {
	before := len(c.problems)
	specs := c.declare(n)
	var (
		vars    = match.Vars{}
		parents = map[string][]string{}
		options []match.Option
	)
	for _, name := range c.variables {
		spec := specs[name]
		matcher, guards := c.condition(name, spec.conditionSpec)
		for _, g := range guards {
			if g.readsOnly(name) && !spec.Chain {
				matcher = match.And(matcher, g.matcher())
			} else {
				options = append(options, c.relation(name, g, specs))
			}
		}
		vars[name] = matcher
		for _, parent := range several(spec.After) {
			parents[name] = append(parents[name], c.oneOf(parent, "matched task", c.variables))
		}
		parents[name] = slices.Compact(slices.Sorted(slices.Values(parents[name])))
		if spec.Closed {
			options = append(options, match.Closed(name))
		}
		if spec.Private {
			options = append(options, match.Private(name))
		}
		if spec.Context {
			options = append(options, match.Context(name))
		}
	}
	if extraEdges {
		options = append(options, match.ExtraEdges())
	}
	c.specs = specs
	if len(c.problems) > before {
		return nil
	}
	if len(c.variables) == 0 {
		c.report(n.Mismatch("at least one task to match"))
		return nil
	}
	p, err := match.Compile(c.patternText(parents), vars, append(options, c.patterns...)...)
	if err != nil {
		c.report(dag.Errorf(n.Pos(), "rule-invalid", "%v", errors.Unwrap(err)).
			WithRemedy(`Join the matched tasks by "after" into one graph without a cycle.`))
	}
	return p
}

// declare reads the variables of a "match".
func (c *compiler) declare(n yamlfile.Node) map[string]variableSpec {
	specs, optional := map[string]variableSpec{}, 0
	for _, e := range c.entries(n) {
		c.variables = append(c.variables, e.Key)
		if !isIdentifier(e.Key) {
			c.report(dag.Errorf(e.Pos, "rule-invalid", "%q cannot name a matched task", e.Key).
				WithRemedy("Use letters, digits and underscores, and begin with no digit."))
		}
		if e.Value.Kind > yamlfile.Null && e.Value.Kind != yamlfile.Mapping {
			c.report(e.Value.Mismatch("conditions, as in {class: BashOperator}").
				WithRemedy(`Under "rules", each key of "match" names a task: match: {first: {class: ...}}. Conditions stand directly in "match" only under "operators".`))
			continue
		}
		var spec variableSpec
		c.decode(e.Value, &spec)
		specs[e.Key] = spec
		if spec.Optional {
			optional++
		}
	}
	if optional > maxOptional {
		c.report(dag.Errorf(n.Pos(), "rule-invalid", "%d tasks are optional, and at most %d may be", optional, maxOptional).WithRemedy("Write several rules."))
	}
	return specs
}

// maxOptional bounds the lines of patternText, which multiply with each optional task.
const maxOptional = 4

// relation returns the option for a guard that compares a variable's tasks with
// others. One that needs only two variables prunes the search.
func (c *compiler) relation(variable string, g guard, specs map[string]variableSpec) match.Option {
	description := variable + " " + g.description
	others := slices.DeleteFunc(slices.Clone(g.reads), func(name string) bool { return name == variable })
	others = slices.Compact(slices.Sorted(slices.Values(others)))
	switch len(others) {
	case 0: // a chain, of which each task is compared with the one before
		return match.Compare(description, variable, variable, func(before, n dag.Node) bool { return g.holds(n, only(before)) })
	case 1:
		return match.Compare(description, variable, others[0], func(n, other dag.Node) bool {
			return g.holds(n, func(name string) []dag.Node {
				if name == variable {
					return []dag.Node{n}
				}
				return []dag.Node{other}
			})
		})
	}
	involved := append(others, variable)
	if slices.ContainsFunc(involved, func(name string) bool { return specs[name].Chain }) {
		c.report(dag.Errorf(g.pos, "rule-invalid", "a condition on a chain, or one that refers to a chain, may refer to only one other task").
			WithRemedy("Compare with each task in a condition of its own."))
	}
	return match.Where(description, func(m match.Match) bool {
		lacksOne := slices.ContainsFunc(involved, func(name string) bool { return !m.Has(name) })
		return lacksOne || g.holds(m.Node(variable), m.Nodes)
	})
}

// patternText spells the variables and their edges for match.Compile. That joins the
// neighbours of an absent variable only within a line, so a line goes on through
// optional variables.
func (c *compiler) patternText(parents map[string][]string) string {
	var lines []string
	for _, name := range c.variables {
		lines = append(lines, name+c.specs[name].mark())
	}
	var climb func(path []string)
	climb = func(path []string) {
		for _, parent := range parents[path[0]] {
			longer := append([]string{parent}, path...)
			lines = append(lines, strings.Join(longer, " >> "))
			if c.specs[parent].Optional && !slices.Contains(path, parent) {
				climb(longer)
			}
		}
	}
	for _, name := range c.variables {
		climb([]string{name})
	}
	return strings.Join(lines, "; ")
}

func isIdentifier(s string) bool {
	for i, r := range s {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return s != ""
}
