// Package rulefile turns a rule file, a template written in YAML, into a
// transform.Template. Whatever can be checked without a graph is checked when
// the file is read. What a rule needs of the user's code, it asks of a
// reader.Wrapper as it runs. docs/rule-files.md describes the format.
package rulefile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
	"github.com/dagmorph/dagmorph/internal/platform/keep"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

// A File is a rule file that has been read.
type File struct {
	Name    string
	Extends string // the built-in template that runs after its rules, or ""

	rules, operators []*rule
}

// A rule is an entry of "rules" or of "operators".
type rule struct {
	*rewrite
	pattern *match.Pattern
	repeat  bool
	matcher match.Matcher // of an operator rule, whose pattern is that one task
}

type fileSpec struct {
	Name      string         `yaml:"name"`
	Extends   yamlfile.Node  `yaml:"extends"`
	Rules     []ruleSpec     `yaml:"rules"`
	Operators []operatorSpec `yaml:"operators"`
	Pos       dag.Pos
}

type operatorSpec struct {
	Name  string        `yaml:"name"`
	Match yamlfile.Node `yaml:"match,required"`
	rewriteSpec
	Pos dag.Pos
}

type ruleSpec struct {
	operatorSpec `yaml:",inline"`
	ExtraEdges   bool `yaml:"extra_edges"`
	Repeat       bool `yaml:"repeat"`
	Pos          dag.Pos
}

// operatorVariable is the name of the one task that an operator rule matches.
const operatorVariable = "task"

// A compiler collects the mistakes of one file. What it returns is of use only
// if it found none.
type compiler struct {
	patterns []match.Option // for every pattern
	problems dag.Diagnostics
	ruleState
}

// ruleState is what the compiler knows of the rule in hand.
type ruleState struct {
	variables []string
	specs     map[string]variableSpec // by variable, once the conditions are compiled
	read      []reference             // what it takes from the matched tasks, or tests of them
	tested    []test
	subjects  map[string]subject // by variable
	namings   []*naming
	negated   bool // within "not"
	loops     int  // how many "$each" are open
}

// Parse reads a rule file that may extend one of the given templates. Its error
// is a dag.Diagnostics.
func Parse(path string, data []byte, builtIn []string, patterns ...match.Option) (*File, error) {
	root, err := yamlfile.Parse(path, data)
	if err != nil {
		return nil, err
	}
	var spec fileSpec
	if err := root.Decode(&spec); err != nil {
		return nil, err
	}
	c := compiler{patterns: patterns}
	f := &File{Name: cmp.Or(spec.Name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))}
	if spec.Extends.Kind > yamlfile.Null {
		f.Extends = c.oneOf(spec.Extends, "built-in template", builtIn)
	} else if len(spec.Rules)+len(spec.Operators) == 0 {
		c.report(dag.Errorf(spec.Pos, "rule-invalid", "the file has no rules").WithRemedy(`Add "rules" or "operators".`))
	}
	named := map[string]bool{}
	name := func(given, kind string, i int, pos dag.Pos) string {
		name := cmp.Or(given, fmt.Sprintf("%s.%s[%d]", f.Name, kind, i+1))
		if named[name] {
			c.report(dag.Errorf(pos, "rule-invalid", "two rules are called %q", name).WithRemedy("Rename one of them."))
		}
		named[name] = true
		return name
	}
	for i, r := range spec.Rules {
		f.rules = append(f.rules, c.rule(name(r.Name, "rules", i, r.Pos), r))
	}
	for i, o := range spec.Operators {
		f.operators = append(f.operators, c.operator(name(o.Name, "operators", i, o.Pos), o))
	}
	if len(c.problems) > 0 {
		slices.SortStableFunc(c.problems, func(a, b dag.Diagnostic) int {
			return cmp.Or(a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
		})
		return nil, slices.Compact(c.problems)
	}
	return f, nil
}

// A Platform tells of the conversion that follows the rules. The zero Platform is none.
type Platform struct {
	Sources []string // those whose tasks it converts
	Keep    keep.List
}

// Template returns the file's own rules. Those that describe a wrapper for a
// platform leave it as it is if it is to stay on EMR.
func (f *File) Template(next Platform) transform.Template {
	t := transform.Template{Name: f.Name, Settings: airflow.Settings()}
	for _, r := range f.rules {
		t.Rules = append(t.Rules, transform.Rule{Name: r.name, Pattern: r.pattern, Repeat: r.repeat, Run: func(rw *transform.Rewriter, m match.Match) error {
			return r.run(rw, m.Nodes, next)
		}})
	}
	for _, r := range f.operators {
		t.Resolvers = append(t.Resolvers, resolve.When(r.matcher, transform.Transformer{Name: r.name, Run: func(rw *transform.Rewriter, n dag.Node) error {
			return r.run(rw, only(n), next)
		}}))
	}
	return t
}

// Unused returns a note for each rule that has matched no task of any graph so far.
func (f *File) Unused() (notes dag.Diagnostics) {
	for _, r := range slices.Concat(f.rules, f.operators) {
		if !r.matched.Load() {
			notes = append(notes, dag.Notef(r.start, "rule-unused", "the rule %q matched no task", r.name).
				WithRemedy("Check its conditions. To see why a task does not match, convert its file with --explain TASK."))
		}
	}
	return notes
}

func (c *compiler) rule(name string, spec ruleSpec) *rule {
	c.ruleState = ruleState{}
	pattern := c.pattern(spec.Match, spec.ExtraEdges)
	return &rule{rewrite: c.rewrite(name, spec.Pos, spec.rewriteSpec), pattern: pattern, repeat: spec.Repeat}
}

func (c *compiler) operator(name string, spec operatorSpec) *rule {
	c.ruleState = ruleState{variables: []string{operatorVariable}}
	var condition conditionSpec
	c.decode(spec.Match, &condition)
	matcher, guards := c.condition(operatorVariable, condition)
	for _, g := range guards {
		matcher = match.And(matcher, g.matcher())
	}
	pattern := match.MustCompile(operatorVariable, match.Vars{operatorVariable: matcher})
	return &rule{rewrite: c.rewrite(name, spec.Pos, spec.rewriteSpec), pattern: pattern, matcher: matcher}
}

func (c *compiler) report(d dag.Diagnostic) { c.problems = append(c.problems, d) }

func (c *compiler) decode(n yamlfile.Node, target any) bool {
	err := n.Decode(target)
	c.problems = append(c.problems, dag.DiagnosticsOf(err)...)
	return err == nil
}

// text returns a scalar as it was written.
func (c *compiler) text(n yamlfile.Node) string {
	if n.Kind <= yamlfile.Null || n.Kind >= yamlfile.List || n.Text() == "" {
		c.report(n.Mismatch("some text"))
	}
	return n.Text()
}

// oneOf returns the text of n, which must be among known.
func (c *compiler) oneOf(n yamlfile.Node, what string, known []string) string {
	word := c.text(n)
	if word != "" {
		c.known(n.Pos(), word, what, known)
	}
	return word
}

func (c *compiler) known(pos dag.Pos, word, what string, known []string) bool {
	ok := slices.Contains(known, word)
	if !ok {
		c.report(dag.Errorf(pos, "rule-unknown-name", "there is no %s %q", what, word).WithRemedy("%s", suggest.Remedy(word, known)))
	}
	return ok
}

// entries returns those of a mapping that may be left out.
func (c *compiler) entries(n yamlfile.Node) []yamlfile.Entry {
	if n.Kind > yamlfile.Null && n.Kind != yamlfile.Mapping {
		c.report(n.Mismatch("a mapping"))
	}
	return n.Entries()
}

// several returns the items of a list, which may be left out, or written as its
// only item.
func several(n yamlfile.Node) []yamlfile.Node {
	if n.Kind <= yamlfile.Null || n.Kind == yamlfile.List {
		return n.Items()
	}
	return []yamlfile.Node{n}
}

func (c *compiler) triggerRule(n yamlfile.Node) dag.TriggerRule {
	var names []string
	for rule := range dag.Always + 1 {
		names = append(names, rule.String())
	}
	rule, _ := dag.ParseTriggerRule(c.oneOf(n, "trigger rule", names))
	return rule
}
