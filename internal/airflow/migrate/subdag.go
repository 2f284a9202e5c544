package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// SubDAGCode is that of the findings about SubDAGs. As a warning it waives a difference.
const SubDAGCode = "subdag"

// InlineSubDAG returns parent with a task group in place of each task that runs a SubDAG,
// which Airflow 3 lacks. It finds those by their ids, with subdag. There is a warning for each
// group, or an error where the group would not do the SubDAG's work.
func InlineSubDAG(parent *dag.Graph, subdag func(id string) *dag.Graph) (*dag.Graph, dag.Diagnostics) {
	in := inliner{parent: parent, taken: map[string]bool{}, setups: map[string]bool{}, entries: map[string][]string{}, exits: map[string][]string{}}
	in.Header = parent.Header()
	in.Header.Groups = slices.Clone(in.Header.Groups)
	for _, n := range parent.Nodes() {
		in.taken[n.ID] = true
	}
	for i, n := range parent.Nodes() {
		id, ok := model.SubDAGOf(n)
		if !ok {
			in.Add(n)
			in.entries[n.ID], in.exits[n.ID] = []string{n.ID}, []string{n.ID}
			continue
		}
		child, found := InlineSubDAG(subdag(id), subdag)
		in.found = append(in.found, found...)
		if !found.Has(dag.Error) {
			in.inline(i, child)
		}
	}
	if len(in.found) == 0 || in.found.Has(dag.Error) {
		return parent, in.found
	}
	for e := range parent.Edges() {
		for _, from := range in.exits[e.From] {
			for _, to := range in.entries[e.To] {
				in.AddEdge(dag.Edge{From: from, To: to, Label: e.Label})
			}
		}
	}
	g, err := in.Build()
	if err != nil {
		return parent, append(in.found, dag.Errorf(parent.Header().Pos, SubDAGCode, "the SubDAGs cannot become task groups: %v", err).WithRemedy(byHand))
	}
	return g, in.found
}

const byHand = "Replace it with a TaskGroup in the source, or keep it with --airflow 2."

// An inliner builds one DAG.
type inliner struct {
	dag.Builder
	parent *dag.Graph
	taken  map[string]bool // the ids of tasks
	setups map[string]bool // whether each task of a SubDAG is one
	// entries and exits hold, for each task of the parent, those at which its edges now arrive and leave.
	entries, exits map[string][]string
	found          dag.Diagnostics
}

// inline adds the group that stands for the parent's task i, which runs child.
func (in *inliner) inline(i dag.Index, child *dag.Graph) {
	operator := in.parent.Node(i)
	report := func(d dag.Diagnostic) {
		d.Node = operator.ID
		in.found = append(in.found, d)
	}
	if obstacle := in.obstacle(operator, child); obstacle != "" {
		report(dag.Errorf(operator.Pos, SubDAGCode, "task %q runs a SubDAG, which Airflow 3 dropped, and which cannot become a task group: %s", operator.ID, obstacle).WithRemedy(byHand))
		return
	}
	group, prefix := dag.Group{ID: operator.ID, Parent: operator.Group}, operator.ID+"."
	if namesTasks(child) != "" {
		group.Attrs = dag.Dict{{Key: "prefix_group_id", Value: dag.Bool(false)}}
		prefix = ""
	}
	in.Header.Groups = append(in.Header.Groups, group)
	roots, leaves := in.addMembers(child, group.ID, prefix)
	in.entries[operator.ID], in.exits[operator.ID] = roots, leaves
	if in.needsGates(i, child) {
		in.addGates(operator, prefix, roots, leaves)
	}

	report(dag.Warningf(operator.Pos, SubDAGCode, "Airflow 3 has no SubDAGs, so task %q becomes a task group, and the DAG %q goes%s", operator.ID, child.Header().Name, in.losses(i, child)).
		WithRemedy("Its tasks now share the run, the limits and the skips of the DAG around them, and are not retried as a whole. " +
			"Point whatever waits for that task or that DAG at the group."))
}

// losses says what else changes when child, which the parent's task at runs, becomes a group.
func (in *inliner) losses(at dag.Index, child *dag.Graph) (lost string) {
	if settings := ownSettings(in.parent.Node(at), in.parent.Header(), child); settings != nil {
		lost += "; " + strings.Join(settings, ", ") + " of that task no longer apply"
	}
	if settings := runSettings(child.Header(), in.parent.Header()); settings != nil {
		lost += "; " + strings.Join(settings, ", ") + " of that DAG no longer apply"
	}
	if id := showsOwnID(child); id != "" {
		lost += fmt.Sprintf("; a template of %q uses the id of its DAG or its own, which change", id)
	}
	var unawaited, unguarded string
	for i, n := range child.Nodes() {
		switch {
		case n.Role.Has(dag.Teardown):
			if len(child.Children(i)) == 0 && !decidesRun(child, i) {
				unawaited = fmt.Sprintf("; what follows no longer waits for the teardown %q", n.ID)
			}
		case len(child.Parents(i)) > 0 && n.Trigger != dag.AllSuccess && len(in.parent.Parents(at)) > 0:
			unguarded = fmt.Sprintf("; by its trigger rule, %q may run although the group does not start", n.ID)
		}
	}
	return lost + unawaited + unguarded
}

// addMembers adds the groups, tasks and edges of child within a group, with a prefix before each id.
func (in *inliner) addMembers(child *dag.Graph, group, prefix string) (roots, leaves []string) {
	within := func(inner string) string {
		if inner == "" {
			return group
		}
		return prefix + inner
	}
	for _, g := range child.Header().Groups {
		in.Header.Groups = append(in.Header.Groups, dag.Group{ID: within(g.ID), Parent: within(g.Parent), Attrs: prefixed(g.Attrs, prefix)})
	}
	for i, n := range child.Nodes() {
		n.ID, n.Group, n.Attrs = prefix+n.ID, within(n.Group), prefixed(n.Attrs, prefix)
		n.Attrs = withOwnDigests(n.Attrs, group)
		if len(child.Parents(i)) == 0 {
			roots = append(roots, n.ID)
		}
		if len(child.Parents(i)) == 0 && !n.Role.Has(dag.Teardown) {
			n.Trigger = dag.AllSuccess // without parents, its own rule meant nothing
		}
		if decidesRun(child, i) {
			leaves = append(leaves, n.ID)
		}
		in.taken[n.ID] = true
		in.setups[n.ID] = n.Role.Has(dag.Setup)
		in.Add(n)
	}
	for e := range child.Edges() {
		in.AddEdge(dag.Edge{From: prefix + e.From, To: prefix + e.To, Label: e.Label})
	}
	return roots, leaves
}

// decidesRun reports whether the state of a task counts for that of its DAG's run. That of a
// teardown does only if it is meant to fail the run; otherwise the work before it counts.
func decidesRun(g *dag.Graph, i dag.Index) bool {
	counts := func(j dag.Index) bool { return !g.Node(j).Role.Has(dag.Teardown) || g.Node(j).Role.Has(dag.FailsRun) }
	return counts(i) && !slices.ContainsFunc(g.Children(i), counts)
}

// prefixed returns attributes with a prefix before each id that they refer to.
func prefixed(attrs dag.Dict, prefix string) dag.Dict {
	return dag.Replace(attrs, func(v dag.Value) dag.Value {
		switch v := v.(type) {
		case dag.Ref:
			v.Node = prefix + v.Node
			return v
		case dag.Expr:
			if v.Lang == model.GroupArgument {
				v.Holes = []dag.Value{dag.String(prefix) + v.Holes[0].(dag.String), v.Holes[1]}
				return v
			}
		}
		return nil
	}).(dag.Dict)
}

// withOwnDigests returns attributes whose digests stay as they were in the SubDAG that a
// task ran. Otherwise two SubDAGs from one function could give their clusters one name.
func withOwnDigests(attrs dag.Dict, task string) dag.Dict {
	formerID := func(v dag.Value) dag.Value {
		if dag.Equal(v, model.DAGID()) {
			return dag.Join(v, dag.String("."+task))
		}
		return nil
	}
	return model.ReplaceDigests(attrs, func(digest dag.Value) dag.Value { return dag.Replace(digest, formerID) }).(dag.Dict)
}

// needsGates reports whether joining the ends of child straight to the neighbours
// of the parent's task i could change which tasks run.
func (in *inliner) needsGates(i dag.Index, child *dag.Graph) bool {
	hasOwnRule := func(j dag.Index) bool { return in.parent.Node(j).Trigger != dag.AllSuccess }
	branches := func(j dag.Index) bool { return in.parent.Node(j).Role.Has(dag.Branch) }
	if child.Len() == 0 || hasOwnRule(i) || slices.ContainsFunc(in.parent.Children(i), hasOwnRule) || slices.ContainsFunc(in.parent.Parents(i), branches) {
		return true
	}
	for _, n := range child.Nodes() {
		if operator, _ := catalog.Of(n.Class); operator.Skips || n.Role.Has(dag.Branch) || n.Trigger != dag.AllSuccess {
			return true
		}
	}
	return false
}

// addGates gives a group one entry, with the rule of the task that it replaces, and one
// exit. Like that task, the exit succeeds if the entry ran and no leaf failed.
func (in *inliner) addGates(operator dag.Node, prefix string, roots, leaves []string) {
	gate := func(label string, rule dag.TriggerRule) string {
		id := cmp.Or(prefix, operator.ID+"_") + label
		for in.taken[id] {
			id += "_"
		}
		in.taken[id] = true
		n := dag.NewNoop(id)
		n.Group = operator.ID
		n.Trigger = rule
		n.Pos = operator.Pos
		in.Add(n)
		return id
	}
	entry, exit := gate("subdag_start", operator.Trigger), gate("subdag_end", dag.NoneFailedMinOneSuccess)
	in.Chain(entry, exit)
	for _, root := range roots {
		in.Chain(entry, root)
	}
	afterSetups := "" // Airflow lets only the default rule follow a setup
	for _, leaf := range leaves {
		if !in.setups[leaf] {
			in.Chain(leaf, exit)
			continue
		}
		if afterSetups == "" {
			afterSetups = gate("subdag_set_up", dag.AllSuccess)
			in.Chain(afterSetups, exit)
		}
		in.Chain(leaf, afterSetups)
	}
	in.entries[operator.ID], in.exits[operator.ID] = []string{entry}, []string{exit}
}

// obstacle returns why the tasks of child would not work within the parent, or "".
func (in *inliner) obstacle(operator dag.Node, child *dag.Graph) string {
	for _, name := range []string{
		"params", "user_defined_macros", "user_defined_filters", "template_searchpath", "template_undefined",
		"jinja_environment_kwargs", "render_template_as_native_obj",
	} {
		if own := child.Header().Attrs.Get(name); own != nil && !dag.Equal(own, in.parent.Header().Attrs.Get(name)) {
			return "its " + name + " differs from that of the DAG around it"
		}
	}
	if operator.Attrs.Get("propagate_skipped_state") != nil {
		return "it has propagate_skipped_state"
	}
	if operator.Role.Has(dag.Setup) || operator.Role.Has(dag.Teardown) {
		return "it is a setup or a teardown"
	}
	namer := namesTasks(child)
	for _, n := range child.Nodes() {
		if namer != "" && in.taken[n.ID] {
			return fmt.Sprintf("the code of %q names tasks, so they must keep their ids, and %q is taken", namer, n.ID)
		}
		if mentions(n, "parent_dag") {
			return fmt.Sprintf("%q uses parent_dag", n.ID)
		}
	}
	for _, n := range in.parent.Nodes() {
		if mentions(n, "'"+child.Header().Name+"'") || mentions(n, `"`+child.Header().Name+`"`) {
			return fmt.Sprintf("a template of %q names it", n.ID)
		}
	}
	return ""
}

// namesTasks returns a task whose code may name others of its DAG by their ids, or "".
func namesTasks(g *dag.Graph) string {
	for _, n := range g.Nodes() {
		if n.Role.Has(dag.Branch) || n.Code != nil && slices.Contains(n.Code.Calls, ".xcom_pull") || mentions(n, "xcom_pull") || pullsInFile(n) {
			return n.ID
		}
	}
	return ""
}

// pullsInFile reports whether a template file of a task pulls an output.
func pullsInFile(n dag.Node) bool {
	for v := range dag.Walk(n.Attrs) {
		if file, ok := v.(dag.Expr); ok && file.Lang == model.TemplateFile {
			for part := range dag.Walk(file) {
				if _, pulls := part.(dag.Ref); pulls {
					return true
				}
			}
		}
	}
	return false
}

// showsOwnID returns a task whose templates use the id of the DAG or of the task, or "".
func showsOwnID(g *dag.Graph) string {
	for _, n := range g.Nodes() {
		n.Attrs = model.ReplaceDigests(n.Attrs, func(dag.Value) dag.Value { return dag.String("") }).(dag.Dict)
		if mentions(n, ".dag_id") || mentions(n, ".task_id") || mentions(n, "task_instance_key_str") {
			return n.ID
		}
	}
	return ""
}

// mentions reports whether the Jinja code of a task holds some text.
func mentions(n dag.Node, text string) bool {
	for v := range dag.Walk(n.Attrs) {
		e, ok := v.(dag.Expr)
		isJinja := ok && (e.Lang == model.Jinja || e.Lang == model.JinjaTemplate)
		if isJinja && slices.ContainsFunc(e.Text, func(piece string) bool { return strings.Contains(piece, text) }) {
			return true
		}
	}
	return false
}

// ownSettings returns the arguments of the task that runs child, but for those from the
// default_args of its DAG which the tasks of child have too.
func ownSettings(operator dag.Node, parent dag.Header, child *dag.Graph) (names []string) {
	defaults, _ := parent.Attrs.Get("default_args").(dag.Dict)
	for _, arg := range operator.Attrs.Without("subdag") {
		isShared := dag.Equal(arg.Value, defaults.Get(arg.Key))
		for _, n := range child.Nodes() {
			isShared = isShared && (arg.Key == "start_date" || dag.Equal(arg.Value, n.Attrs.Get(arg.Key)))
		}
		if !isShared {
			names = append(names, arg.Key)
		}
	}
	return names
}

// runSettings returns the arguments that bear on the runs of a SubDAG, and that its parent does not have alike.
func runSettings(child, parent dag.Header) (names []string) {
	for _, name := range []string{"on_failure_callback", "on_success_callback", "end_date", "dagrun_timeout", "max_active_tasks"} {
		if own := child.Attrs.Get(name); own != nil && !dag.Equal(own, parent.Attrs.Get(name)) {
			names = append(names, name)
		}
	}
	return names
}
