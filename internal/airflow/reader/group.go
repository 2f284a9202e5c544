package reader

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/key"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// A group is an instance of TaskGroup. The root of a DAG has no parent and no id.
type group struct {
	r        *reader
	workflow *workflow
	parent   *group
	id       string // in full
	pos      eval.Pos
	prefixes bool
	args     arguments
	defaults *eval.Dict // its default_args over those of its parents, or nil
	members  []node     // tasks and groups
	record   *record    // children, or nil

	mapping   arguments  // what expand() was given
	kwargs    eval.Value // what expand_kwargs() was given
	producers []*task    // of the outputs among those

	upstream, downstream []*task        // what was set before and after the group itself
	suffixes             map[string]int // of the root: like a workflow's, for the ids of groups
}

// groupClass is the class TaskGroup.
type groupClass struct{ r *reader }

func (groupClass) Type() string     { return "type" }
func (groupClass) Describe() string { return "TaskGroup" }

func (groupClass) Has(v eval.Value) bool { _, ok := v.(*group); return ok }

func (c groupClass) Call(_ *eval.Thread, a eval.Args) eval.Value {
	g := &group{r: c.r}
	g.init(c.r.keywords("TaskGroup", a, "group_id", "prefix_group_id"))
	return g
}

func (c groupClass) New(_ *eval.Thread, self *eval.Instance, _ *eval.Args) eval.Value {
	c.r.refuseOverrides(self.Class, "add", "child_id", "get_roots", "get_leaves")
	c.r.refuseOverrides(self.Class, edgeHooks()...)
	return &group{r: c.r}
}

func (g *group) init(args arguments) {
	r, t := g.r, g.r.t
	t.Act()
	t.Spend(64)
	id := args.take("group_id")
	if id == nil {
		r.reject("the TaskGroup has no group_id")
	}
	label := t.String(id, "the group's id")
	if !key.Group.Accepts(strings.ReplaceAll(label, ".", "_")) { // some versions of Airflow 2 take dots
		r.checkID(key.Group, label)
	}
	g.pos = t.Pos()
	g.workflow, g.parent = r.placement(args.take("dag"), args.take("parent_group"))
	if g.workflow == nil {
		r.reject("the group %q is in no DAG", label)
	}
	w := g.workflow
	suffixed := r.flag(args.take("add_suffix_on_collision"), "add_suffix_on_collision", false)
	g.id = g.parent.childID(label)
	if w.groupIDs[g.id] || w.byID[g.id] != nil {
		if !suffixed {
			r.reject("the id %q of this group is used twice", g.id)
		}
		// Airflow looks for the stem among full ids, so within a prefix it always finds none.
		stem, _ := cutSuffix(label)
		if n := max(w.root.suffixes[stem], w.suffixes[stem]); n > 0 {
			label = stem + "__" + strconv.Itoa(n+1)
		} else {
			label += "__1"
		}
		g.id = g.parent.childID(label)
		if w.groupIDs[g.id] {
			r.reject("the id %q of this group is used twice", g.id)
		}
	}
	if stem, n := cutSuffix(g.id); n > 0 {
		if w.root.suffixes == nil {
			w.root.suffixes = map[string]int{}
		}
		w.root.suffixes[stem] = max(w.root.suffixes[stem], n)
	}
	g.defaults = g.parent.defaults
	if args.get("default_args") != nil {
		var inherited eval.Value
		if g.defaults != nil {
			inherited = g.defaults
		}
		g.defaults = r.merged("default_args", inherited, args.take("default_args"))
	}
	g.prefixes = r.flag(args.get("prefix_group_id"), "prefix_group_id", true)
	g.args = args
	if g.depth() > r.Limits.Nesting {
		t.PastLimit("nesting")
	}
	w.groupIDs[g.id] = true
	w.groups = append(w.groups, g)
	g.parent.add(g)
}

// placement returns where a task or a group goes, given its arguments for the
// DAG and the group, which may be nil. Both results are nil if there is no DAG.
func (r *reader) placement(inWorkflow, inGroup eval.Value) (*workflow, *group) {
	w := r.workflowOf(inWorkflow)
	g := last(r.openGroups)
	if inGroup != nil {
		var ok bool
		if g, ok = eval.Native(inGroup).(*group); !ok || g.workflow == nil {
			r.mistyped(inGroup, "the group", "a TaskGroup")
		}
	}
	switch {
	case g != nil && (w == nil || w == g.workflow):
		return g.workflow, g
	case w == nil:
		return nil, nil
	case inGroup != nil:
		r.reject("%s is not in %s", g.Describe(), w.Describe())
	}
	return w, w.root
}

func (g *group) depth() (n int) {
	for ; g.parent != nil; g = g.parent {
		n++
	}
	return n
}

// childID returns the full id of a member. The group may be nil.
func (g *group) childID(label string) string {
	if g == nil || !g.prefixes {
		return label
	}
	return g.id + "." + label
}

// cutSuffix splits an id such as "load__2". Without a suffix, n is 0.
func cutSuffix(id string) (stem string, n int) {
	rest := strings.TrimRightFunc(id, func(c rune) bool { return '0' <= c && c <= '9' })
	stem, found := strings.CutSuffix(rest, "__")
	if !found {
		return id, 0
	}
	n, err := strconv.Atoi(id[len(rest):])
	if err != nil {
		return id, 0
	}
	return stem, n
}

func (*group) Type() string       { return "TaskGroup" }
func (g *group) Describe() string { return fmt.Sprintf("the group %q", g.id) }

func (g *group) Enter(t *eval.Thread) eval.Value {
	if g.workflow == nil {
		g.r.reject("the group is used before TaskGroup.__init__ has run")
	}
	t.Act()
	g.r.openGroups = append(g.r.openGroups, g)
	return g
}

func (g *group) Exit(*eval.Thread) { g.r.openGroups = closed(g.r, g.r.openGroups, g) }

func (g *group) Binary(_ *eval.Thread, op string, other eval.Value, reflected bool) eval.Value {
	return g.r.shift(g, op, other, reflected)
}

func (g *group) Iterate(*eval.Thread) []eval.Value { return g.r.listOf(g.tasks(nil)).Items }

func (g *group) Attr(t *eval.Thread, name string) eval.Value {
	r := g.r
	if name == "__init__" {
		return method(g, name, func(a eval.Args) eval.Value {
			g.init(r.keywords("TaskGroup", a, "group_id", "prefix_group_id"))
			return eval.None
		})
	}
	if g.workflow == nil {
		return nil
	}
	switch name {
	case "group_id", "node_id":
		return eval.Str(g.id)
	case "dag":
		return g.workflow
	case "roots":
		return r.listOf(g.ends(false))
	case "leaves":
		return r.listOf(g.ends(true))
	case "get_roots", "get_leaves":
		return method(g, name, func(eval.Args) eval.Value { return r.listOf(g.ends(name == "get_leaves")) })
	case "get_direct_relatives":
		return r.relativesMethod(g, &g.upstream, &g.downstream)
	case "child_id":
		return method(g, name, func(a eval.Args) eval.Value {
			return eval.Str(g.childID(t.String(t.Unpack(a, 1, "label")[0], "the label")))
		})
	case "children":
		return g.children()
	case "get_child_by_label":
		return method(g, name, func(a eval.Args) eval.Value {
			id := g.childID(t.String(t.Unpack(a, 1, "label")[0], "the label"))
			child := g.children().Lookup(id)
			if child == nil {
				t.Raise("KeyError", "%q", id)
			}
			return child
		})
	}
	return cmp.Or(r.edgeMethod(g, name), managerMethod(g, name), g.args.get(name))
}

func (g *group) SetAttr(t *eval.Thread, name string, v eval.Value) {
	t.Act()
	switch name {
	case "tooltip", "ui_color", "ui_fgcolor", "doc_md", "group_display_name":
		g.args.set(name, v)
	case "prefix_group_id", "default_args", "children", "_group_id":
		if g.workflow != nil {
			t.Unsupported("setting %s after the group is made", name)
		}
	}
}

// tasks appends the tasks within g, at any depth.
func (g *group) tasks(list []*task) []*task {
	g.r.t.Spend(len(g.members))
	for _, member := range g.members {
		if inner, ok := member.(*group); ok {
			list = inner.tasks(list)
		} else {
			list = append(list, member.(*task))
		}
	}
	return list
}

func (g *group) holds(t *task) bool {
	g.r.t.Spend(1)
	for in := t.group; in != nil; in = in.parent {
		if in == g {
			return true
		}
	}
	return false
}

// ends returns the group's roots or its leaves. In place of a teardown, the work
// before it is a leaf.
func (g *group) ends(leaves bool) (ends []*task) {
	passed := map[*task]bool{}
	var passOver func(teardown *task)
	passOver = func(teardown *task) {
		passed[teardown] = true
		for _, up := range teardown.upstream {
			switch {
			case !g.holds(up) || passed[up]:
			case up.role.Has(dag.Teardown):
				passOver(up)
			case !up.role.Has(dag.Setup) && !slices.ContainsFunc(up.downstream, func(t *task) bool { return g.holds(t) && !t.role.Has(dag.Teardown) }):
				ends = append(ends, up)
			}
		}
	}
	for _, t := range g.tasks(nil) {
		switch {
		case !leaves && slices.ContainsFunc(t.upstream, g.holds), leaves && slices.ContainsFunc(t.downstream, g.holds):
		case leaves && t.role.Has(dag.Teardown):
			passOver(t)
		default:
			ends = append(ends, t)
		}
	}
	return ends
}

func (g *group) notice(other node, upstream bool) {
	switch _, isGroup := other.(*group); {
	case isGroup:
	case upstream:
		g.upstream = append(g.upstream, other.ends(false)...)
	default:
		g.downstream = append(g.downstream, other.ends(false)...)
	}
}

func (g *group) relate(others []node, upstream bool, by *label) {
	ends := g.ends(!upstream)
	if len(ends) == 0 && !upstream {
		ends = g.standIns()
	}
	for _, other := range others {
		g.notice(other, upstream)
	}
	for _, t := range ends {
		t.relate(others, upstream, by)
	}
}

// standIns returns the tasks from which the edges of a group without leaves start.
// Airflow 2 has none. Airflow 3 takes what comes before the group, or else asks its parent.
func (g *group) standIns() (tasks []*task) {
	for in := g; in != nil && len(tasks) == 0; in = in.parent {
		tasks = in.ends(true)
		if len(tasks) == 0 {
			tasks = in.upstream
		}
	}
	if r := g.r; len(tasks) > 0 && r.era.version() < 3 {
		r.report(dag.Warningf(r.here(), "empty-group", "%s has no tasks, so as in Airflow 2 nothing comes before what follows it", g.Describe()).
			WithRemedy("Airflow 3 would join the two sides. Put an EmptyOperator in the group to have that in both."))
		return nil
	}
	return tasks
}
