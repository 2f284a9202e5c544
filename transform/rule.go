package transform

import (
	"fmt"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
)

// runRules runs each rule of t once, but repeats those together that say so.
func (a *application) runRules(t Template) error {
	rules := slices.Clone(t.Rules)
	for i := range rules {
		if rules[i].Name == "" {
			rules[i].Name = fmt.Sprintf("rules[%d]", i)
		}
	}
	for len(rules) > 0 {
		repeating := 0
		for repeating < len(rules) && rules[repeating].Repeat {
			repeating++
		}
		var err error
		if repeating > 0 {
			err = a.repeat(t, rules[:repeating])
		} else {
			err = a.runRule(t, rules[0])
		}
		if err != nil {
			return err
		}
		rules = rules[max(repeating, 1):]
	}
	return nil
}

func (a *application) runRule(t Template, rule Rule) error {
	if rule.Pattern == nil || rule.Run == nil {
		return fmt.Errorf("the rule %q needs both a Pattern and a Run", rule.Name)
	}
	return protect("rule", rule.Name, func() error { return a.rulePass(t, rule) })
}

// rulePass rewrites the selected matches of a rule. If the rule keeps some, it
// selects again without those, and starts over if they stood in the way of others.
func (a *application) rulePass(t Template, rule Rule) error {
	selection, err := rule.Pattern.Select(a.ctx, a.Graph)
	if err != nil {
		return fmt.Errorf("the rule %s: %w", rule.Name, err)
	}
	a.noteMatches(rule.Name, len(selection.Matches) > 0)
	var (
		lasting = findings{a.Diagnostics, a.Records} // what starting over does not undo
		isKept  = map[string]bool{}                  // by each match on which the rule has run
	)
	for {
		a.Diagnostics, a.Records = lasting.diagnostics, lasting.records
		if !rule.Repeat {
			a.noteDeclined(rule.Name, selection.Declined)
		}
		if len(selection.Matches) == 0 {
			a.record(unchanged(rule.Name, a.Graph, selection.Declined))
			return nil
		}
		p := newPass(a, t)
		kept, ofKept, err := p.rewriteMatches(rule, selection.Matches)
		if err != nil {
			return err
		}
		if len(kept) == 0 || a.Diagnostics.Has(dag.Error) {
			return a.finish(t, rule.Name, p, selection.Declined)
		}
		for _, m := range selection.Matches {
			isKept[m.String()] = false
		}
		for _, m := range kept {
			isKept[m.String()] = true
		}
		next, hasNew, err := a.selectAround(t, rule, isKept)
		if err != nil {
			return fmt.Errorf("the rule %s: %w", rule.Name, err)
		}
		if !hasNew {
			return a.finish(t, rule.Name, p, selection.Declined)
		}
		selection = next
		lasting = findings{slices.Concat(lasting.diagnostics, ofKept.diagnostics), slices.Concat(lasting.records, ofKept.records)}
	}
}

// findings holds what rules have reported and recorded.
type findings struct {
	diagnostics dag.Diagnostics
	records     []any
}

// noteMatches keeps Result.Unmatched up to date after a search for a rule's pattern.
func (a *application) noteMatches(rule string, found bool) {
	isFirst := !a.searched.has(rule)
	if isFirst {
		a.searched.add(rule)
	}
	if found {
		a.Unmatched = slices.DeleteFunc(a.Unmatched, func(name string) bool { return name == rule })
	} else if isFirst {
		a.Unmatched = append(a.Unmatched, rule)
	}
}

// rewriteMatches runs a rule on its matches, and copies the other nodes. It returns
// the matches that the rule has kept, and what it has said of them.
func (p *pass) rewriteMatches(rule Rule, matches []match.Match) (kept []match.Match, ofKept findings, _ error) {
	p.cert.Blocks = slices.Grow(p.cert.Blocks, len(matches))
	for nodes, m := range contractedOrder(p.source, matches) {
		if err := p.cancelled(); err != nil {
			return nil, findings{}, err
		}
		if m == nil {
			p.copy(nodes[0])
			continue
		}
		diagnostics, records := len(p.Diagnostics), len(p.Records)
		if p.rewrite(rule.Name, nodes, func(rw *Rewriter) error { return rule.Run(rw, *m) }) {
			kept = append(kept, *m)
			ofKept.diagnostics = append(ofKept.diagnostics, p.Diagnostics[diagnostics:]...)
			ofKept.records = append(ofKept.records, p.Records[records:]...)
		}
	}
	return kept, ofKept, nil
}

// selectAround selects among the matches that a rule does not keep, and reports
// whether it has yet to run on any of them. It tries such a match in a pass that
// it throws away, so that one selection passes over any number of kept matches.
func (a *application) selectAround(t Template, rule Rule, isKept map[string]bool) (_ match.Selection, hasNew bool, _ error) {
	trial := newPass(&application{ctx: a.ctx, Result: &Result{Graph: a.Graph}}, t)
	selection, err := rule.Pattern.SelectFunc(a.ctx, a.Graph, func(m match.Match) bool {
		if kept, hasRun := isKept[m.String()]; hasRun {
			return !kept
		}
		rw := trial.begin(rule.Name, slices.Sorted(slices.Values(m.Indexes())))
		if err := rw.run(func(rw *Rewriter) error { return rule.Run(rw, m) }); err == nil && rw.keep {
			return false
		}
		hasNew = true
		return true
	})
	return selection, hasNew, err
}

func (a *application) noteDeclined(rule string, declined []match.Declined) {
	for _, d := range declined {
		at := d.Match.Graph().Node(d.Match.Indexes()[0])
		a.Diagnostics = append(a.Diagnostics, dag.Notef(dag.Pos{}, "match-declined", "the rule %s: %v", rule, d).At(at))
	}
}
