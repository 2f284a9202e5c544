package sim

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// A Choice is one way in which a task of the user's can steer a run.
type Choice struct {
	kind   choiceKind
	follow []string // the tasks that a branch chooses
}

type choiceKind uint8

const (
	proceed      choiceKind = iota
	branch                  // skip the children that are not chosen
	shortCircuit            // skip all tasks below
	skipItself
)

// String says what the task does, as in "picks load".
func (c Choice) String() string {
	switch {
	case c.kind == proceed:
		return "succeeds"
	case c.kind == skipItself:
		return "is skipped"
	case len(c.follow) == 0:
		return "skips the tasks below it"
	}
	return "picks " + strings.Join(c.follow, " and ")
}

// Choices returns the ways in which a task can steer a run. The first is the usual one.
func (p *Program) Choices(i dag.Index) []Choice { return p.choices[i] }

func choicesOf(g *dag.Graph, i dag.Index) []Choice {
	n := g.Node(i)
	if n.Role.Has(dag.Branch) {
		return choicesOfBranch(g, i)
	}
	if operator, _ := catalog.Of(n.Class); !operator.Skips {
		return choicesOfSensor(n)
	}
	if n.Attrs.Get("ignore_downstream_trigger_rules") == dag.Bool(false) {
		return []Choice{{kind: proceed}, {kind: branch}}
	}
	return []Choice{{kind: proceed}, {kind: shortCircuit}}
}

func choicesOfSensor(n dag.Node) []Choice {
	if set, _ := model.Flag(n, "soft_fail"); set {
		return []Choice{{kind: proceed}, {kind: skipItself}}
	}
	return nil
}

// choicesOfBranch returns what the code of a branch may return. Where that is not
// known, the branch is taken to choose any one child.
func choicesOfBranch(g *dag.Graph, i dag.Index) (choices []Choice) {
	seen := map[string]bool{}
	add := func(ids ...string) {
		if key := strings.Join(ids, " "); !seen[key] {
			seen[key] = true
			choices = append(choices, Choice{branch, ids})
		}
	}
	code := g.Node(i).Code
	allKnown := code != nil && len(code.Returns) > 0
	if code != nil {
		for _, returned := range code.Returns {
			ids, known := chosenBy(g, i, returned)
			if known {
				add(ids...)
			}
			allKnown = allKnown && known
		}
	}
	if !allKnown {
		for _, child := range g.Children(i) {
			add(g.Node(child).ID)
		}
	}
	return choices
}

// chosenBy returns the tasks that a branch chooses by returning a value: None, or
// one or more ids of tasks or of task groups.
func chosenBy(g *dag.Graph, branch dag.Index, returned dag.Value) (ids []string, known bool) {
	if _, none := returned.(dag.Null); none {
		return nil, true
	}
	items, isList := returned.(dag.List)
	if !isList {
		items = dag.List{returned}
	}
	for _, item := range items {
		id, isText := item.(dag.String)
		if _, isTask := g.Index(string(id)); isText && isTask {
			ids = append(ids, string(id))
			continue
		}
		before := len(ids)
		for _, child := range g.Children(branch) {
			n := g.Node(child)
			if isText && (n.Group == string(id) || strings.HasPrefix(n.Group, string(id)+".")) {
				ids = append(ids, n.ID)
			}
		}
		if len(ids) == before {
			return nil, false
		}
	}
	return ids, true
}

// A decision is a task with the number of its choice.
type decision struct {
	task   dag.Index
	choice int
}

// skippedBy returns the tasks that a decision skips if they are still waiting.
func (p *Program) skippedBy(d decision) []dag.Index {
	if skipped, ok := p.skipped[d]; ok {
		return skipped
	}
	g, children := p.Graph, p.Graph.Children(d.task)
	var skipped []dag.Index
	switch choice := p.choices[d.task][d.choice]; {
	case choice.kind == shortCircuit:
		for i := range reachable(children, g.Children, func(dag.Index) bool { return true }) {
			skipped = append(skipped, i)
		}
	case choice.kind == branch && len(children) > 0:
		var chosen []dag.Index
		for _, id := range choice.follow {
			if i, ok := g.Index(id); ok {
				chosen = append(chosen, i)
			}
		}
		// A child that follows a chosen task is left to its trigger rule.
		last := children[len(children)-1]
		followed := reachable(chosen, g.Children, func(i dag.Index) bool { return i < last })
		skipped = slices.DeleteFunc(slices.Clone(children), func(child dag.Index) bool { return followed[child] })
	}
	skipped = slices.DeleteFunc(skipped, func(i dag.Index) bool { return g.Node(i).Role.Has(dag.Teardown) })
	p.skipped[d] = skipped
	return skipped
}
