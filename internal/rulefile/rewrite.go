package rulefile

import (
	"slices"
	"sync/atomic"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// rewriteSpec holds the keys that both kinds of rule have for what they do.
type rewriteSpec struct {
	Replace yamlfile.Node `yaml:"replace"`
	Ignore  yamlfile.Node `yaml:"ignore"`
	Todo    yamlfile.Node `yaml:"todo"`
	Wire    yamlfile.Node `yaml:"wire"`
	Outputs yamlfile.Node `yaml:"outputs"`
	Waive   yamlfile.Node `yaml:"waive"`
}

// A rewrite is what a rule does with a match. Tasks are known by their places.
type rewrite struct {
	name      string
	start     dag.Pos // of the rule
	pos       dag.Pos // of its replacement
	matched   atomic.Bool
	todo      string // why the rule refuses what it matches, or ""
	variables []string
	replaced  []string // the variables that are not context
	tested    []test
	subjects  map[string]subject
	namings   []*naming
	read      []reference
	ignored   []string
	tasks     []task
	edges     [][2]int
	wires     []wire
	forwards  map[string]int // by variable
	outputs   []output
	waiver    *flow.Waiver
}

type wire struct {
	variable string
	in, out  []int
}

type output struct {
	variable, key string
	value         value
}

func (c *compiler) rewrite(name string, start dag.Pos, spec rewriteSpec) *rewrite {
	r := &rewrite{name: name, start: start, pos: spec.Replace.Pos(), variables: c.variables, tested: c.tested, subjects: c.subjects, namings: c.namings, forwards: map[string]int{}}
	r.replaced = slices.DeleteFunc(slices.Clone(c.variables), func(variable string) bool { return c.specs[variable].Context })
	if spec.Todo.Kind != yamlfile.Absent {
		r.pos, r.todo = spec.Todo.Pos(), c.text(spec.Todo)
		return r
	}
	if spec.Replace.Kind <= yamlfile.Null {
		c.report(dag.Errorf(start, "missing-key", `"replace" is missing`).WithRemedy("Add it."))
		return r
	}
	for _, argument := range several(spec.Ignore) {
		r.ignored = append(r.ignored, c.text(argument))
	}
	var specs []taskSpec
	if !c.decode(spec.Replace, &specs) {
		return r
	}
	before := len(c.problems)
	var (
		labels []string
		places = map[string]int{}
		shape  dag.Builder // finds repeated ids and cycles
	)
	for i, s := range specs {
		t := c.task(s)
		r.tasks = append(r.tasks, t)
		labels = append(labels, t.label)
		places[t.label] = i
		shape.Add(dag.Node{ID: t.label, Pos: t.pos})
	}
	place := func(n yamlfile.Node) int {
		i, ok := places[n.Text()]
		if !ok {
			c.oneOf(n, "new task with the id", labels)
		}
		return i
	}
	placesOf := func(n yamlfile.Node) (list []int) {
		for _, item := range several(n) {
			list = append(list, place(item))
		}
		return list
	}
	for i, s := range specs {
		for _, parent := range placesOf(s.After) {
			r.edges = append(r.edges, [2]int{parent, i})
			shape.Link(dag.Handle(parent), dag.Handle(i))
		}
	}
	if len(c.problems) == before {
		_, err := shape.Build()
		for _, d := range dag.DiagnosticsOf(err) {
			d.Node = ""
			c.report(d)
		}
	}
	for _, e := range c.byVariable(spec.Wire) {
		var ends struct {
			In  yamlfile.Node `yaml:"in"`
			Out yamlfile.Node `yaml:"out"`
		}
		c.decode(e.Value, &ends)
		r.wires = append(r.wires, wire{e.Key, placesOf(ends.In), placesOf(ends.Out)})
	}
	for _, e := range c.byVariable(spec.Outputs) {
		if e.Value.Kind != yamlfile.Mapping {
			r.forwards[e.Key] = place(e.Value)
		}
		for _, provided := range e.Value.Entries() {
			if provided.Key == "return_value" {
				provided.Key = ""
			}
			r.outputs = append(r.outputs, output{e.Key, provided.Key, c.value(provided.Value)})
		}
	}
	r.waiver = c.waiver(spec.Waive)
	r.read = c.read
	return r
}

// byVariable returns the entries of a mapping whose keys name matched tasks.
func (c *compiler) byVariable(n yamlfile.Node) []yamlfile.Entry {
	for _, e := range c.entries(n) {
		c.known(e.Pos, e.Key, "matched task", c.variables)
		if c.specs[e.Key].Context {
			c.report(dag.Errorf(e.Pos, "rule-invalid", "%q is context, so it keeps its edges and its outputs", e.Key).WithRemedy("Remove this entry."))
		}
	}
	return n.Entries()
}

func (c *compiler) waiver(n yamlfile.Node) *flow.Waiver {
	if n.Kind == yamlfile.Absent {
		return nil
	}
	var spec struct {
		Reason     yamlfile.Node `yaml:"reason,required"`
		Conditions yamlfile.Node `yaml:"conditions"`
	}
	if !c.decode(n, &spec) {
		return nil
	}
	var waivable []string
	for _, condition := range []flow.Condition{flow.Edges, flow.Paths, flow.TriggerRules, flow.Branches, flow.Values, flow.RunState} {
		waivable = append(waivable, string(condition))
	}
	w := &flow.Waiver{Reason: c.text(spec.Reason)}
	for _, item := range several(spec.Conditions) {
		w.Conditions = append(w.Conditions, flow.Condition(c.oneOf(item, "condition to waive called", waivable)))
	}
	return w
}

func (r *rewrite) run(rw *transform.Rewriter, b binding, next Platform) (err error) {
	r.matched.Store(true)
	members := b.members(r.replaced)
	if r.staysOnSource(rw.Source(), members, next) {
		rw.Keep()
		return nil
	}
	for _, g := range r.namings {
		for _, n := range b(g.variable) {
			g.note(n)
		}
	}
	if err := r.checkMatch(b, members[0].ID); err != nil {
		return err
	}
	s := scope{binding: b, first: members[0].Node, templated: true, newIDs: map[string]bool{}, report: rw.Report}
	ids := make([]string, len(r.tasks))
	for i, t := range r.tasks {
		if ids[i], err = t.idFor(s); err != nil {
			return err
		}
		s.newIDs[ids[i]] = true
	}
	idsOf := func(places []int) (list []string) {
		for _, i := range places {
			list = append(list, ids[i])
		}
		return list
	}
	nodes, first, last := make([]dag.Node, len(r.tasks)), r.ends(1), r.ends(0)
	settled := make([][]string, len(r.tasks))
	for i, t := range r.tasks {
		s := s
		s.lifted = slices.Contains(next.Sources, usage.PlatformOfImport(className(t.class)))
		if nodes[i], settled[i], err = t.node(ids[i], s, rw.Source()); err != nil {
			return err
		}
		if r.wires == nil && len(members) == 1 && t.trigger == nil && !nodes[i].Role.Has(dag.Teardown) && !slices.Contains(first, i) {
			nodes[i].Trigger = dag.AllSuccess // a copy's rule was about the parents of what it replaces
		}
		if r.wires == nil && t.trigger == nil && slices.Contains(first, i) && r.repeatsTrigger(members) {
			nodes[i].Trigger = members[0].Trigger // as sealing would
		}
		nodes[i].Code = codeOf(nodes[i], b.members(r.variables))
		rw.Omit(ids[i], settled[i]...)
		if t.class != "" || !slices.Contains(r.replaced, t.copy) {
			continue
		}
		old := b.first(t.copy)
		if !s.newIDs[old.ID] {
			rw.Forward(old.ID, ids[i]) // it is the same task under another id
		}
		if len(members) == 1 && !slices.Equal(last, []int{i}) {
			r.keepOwnSettings(rw, t, old, nodes[i])
		}
	}
	rw.Add(nodes...)
	for _, e := range r.edges {
		rw.Chain(ids[e[0]], ids[e[1]])
	}
	for _, w := range r.wires {
		for _, n := range b(w.variable) {
			rw.Wire(n.ID, idsOf(w.in), idsOf(w.out))
		}
	}
	if r.wires == nil && !r.isSealed(members) {
		rw.Wire(members[0].ID, idsOf(first), idsOf(last))
	}
	if err := r.provideOutputs(rw, s, ids); err != nil {
		return err
	}
	made := replacement{r, rw, members, nodes, settled}
	for _, m := range members {
		if err := made.checkSkips(m); err != nil {
			return err
		}
		if err := r.checkCode(rw, m, nodes, next); err != nil {
			return err
		}
		if err := made.reportLost(m); err != nil {
			return err
		}
	}
	if r.waiver != nil {
		rw.Waive(r.waiver.Reason, r.waiver.Conditions...)
	}
	return made.review()
}

// waives reports whether the rule declares that it breaks a condition.
func (r *rewrite) waives(condition flow.Condition) bool {
	return r.waiver != nil && slices.Contains(r.waiver.Conditions, condition)
}

// provideOutputs says what stands for the outputs of the matched tasks. Those of a
// chain are its last task's.
func (r *rewrite) provideOutputs(rw *transform.Rewriter, s scope, ids []string) error {
	for variable, to := range r.forwards {
		if nodes := s.binding(variable); len(nodes) > 0 {
			rw.Forward(nodes[len(nodes)-1].ID, ids[to])
		}
	}
	for _, o := range r.outputs {
		nodes := s.binding(o.variable)
		if len(nodes) == 0 {
			continue
		}
		v, err := o.value.of(s)
		if err != nil {
			return err
		}
		if v != nil {
			rw.Provide(dag.Ref{Node: nodes[len(nodes)-1].ID, Key: o.key}, v)
		}
	}
	return nil
}

// staysOnSource reports whether the rule makes a source's operators, or is yet to, of a match
// that the platform will not convert. A rule need say only what the new platform takes
// over, which is too little for the source.
func (r *rewrite) staysOnSource(g *dag.Graph, members []member, next Platform) bool {
	isKept := slices.ContainsFunc(members, func(m member) bool { return next.Keep.Task(g, m.ID) })
	if r.todo != "" {
		return isKept
	}
	return next.Sources != nil && slices.ContainsFunc(r.tasks, func(t task) bool {
		class := className(t.class)
		if !usage.IsEMR(class) { // any other platform's operator may be meant for the output
			return isKept && slices.Contains(next.Sources, usage.PlatformOfImport(class))
		}
		return isKept || !slices.Contains(next.Sources, usage.EMRService(class))
	})
}

// checkMatch returns an error if the rule is unfinished, or may not be meant for the match.
func (r *rewrite) checkMatch(b binding, id string) error {
	if r.todo != "" {
		return dag.Errorf(dag.Pos{}, "rule-todo", "the rule for task %q is not finished: %s", id, r.todo).
			WithRemedy(`Write its "replace", and remove "todo" at %v.`, r.pos)
	}
	for _, t := range r.tested {
		for _, n := range b(t.subject.variable) {
			if _, err := t.on(n); err != nil {
				return err
			}
		}
	}
	return nil
}

// ends returns the tasks that are on the given side of no edge.
func (r *rewrite) ends(side int) (places []int) {
	for i := range r.tasks {
		if !slices.ContainsFunc(r.edges, func(e [2]int) bool { return e[side] == i }) {
			places = append(places, i)
		}
	}
	return places
}

// isSealed reports whether the engine gives the new tasks one entry and one exit.
func (r *rewrite) isSealed(members []member) bool {
	return r.wires == nil && !r.resetsTrigger(members) && !r.repeatsTrigger(members)
}

// repeatsTrigger reports whether a later task asks for the rule that the first matched
// one had. Sealing would take that for a mere copy and reset it, so it is turned off.
func (r *rewrite) repeatsTrigger(members []member) bool {
	first := r.ends(1)
	for i, t := range r.tasks {
		asksForOld := t.trigger != nil && *t.trigger == members[0].Trigger && *t.trigger != dag.AllSuccess
		if asksForOld && !slices.Contains(first, i) {
			return true
		}
	}
	return false
}

// resetsTrigger reports whether a first task asks for all_success in place of
// another rule. Sealing would take that for no wish at all, so it is turned off.
func (r *rewrite) resetsTrigger(members []member) bool {
	return slices.ContainsFunc(members, func(m member) bool { return m.Trigger != dag.AllSuccess }) &&
		slices.ContainsFunc(r.ends(1), func(i int) bool { return r.tasks[i].trigger != nil && *r.tasks[i].trigger == dag.AllSuccess })
}

// codeOf returns what is known of the function that a new task runs.
func codeOf(n dag.Node, matched []member) *dag.Code {
	const argument = "python_callable"
	function := n.Attrs.Get(argument)
	for _, old := range matched {
		if dag.Equal(old.Attrs.Get(argument), function) && (function != nil || old.Class == n.Class) {
			return old.Code
		}
	}
	if symbol, ok := function.(dag.Symbol); ok {
		return &dag.Code{Name: symbol.String()}
	}
	return nil
}
