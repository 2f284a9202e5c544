package rulefile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
)

// This file checks what a matched task does beside the work that its rule describes:
// in a subclass, and in its hooks.

// A subject is what the conditions on a matched task name of its code.
type subject struct {
	classes  []match.Matcher
	function bool
}

// noteSubject records the conditions by which a rule says whose work it describes.
func (c *compiler) noteSubject(variable string, spec conditionSpec) {
	if c.negated {
		return
	}
	s := subject{function: several(spec.Callable) != nil || several(spec.Calls) != nil}
	for _, n := range several(spec.Class) {
		s.classes = append(s.classes, match.Subclass(className(n.Text())))
	}
	if c.subjects == nil {
		c.subjects = map[string]subject{}
	}
	c.subjects[variable] = s
}

// described returns the class in the lineage of n whose work the rule describes.
func (s subject) described(n dag.Node) string {
	for _, name := range n.Class.Lineage() {
		ancestor := dag.Node{Class: dag.NewClass(name)}
		if slices.ContainsFunc(s.classes, func(m match.Matcher) bool { return m.Matches(ancestor) }) {
			return name
		}
	}
	if operator, ok := catalog.Of(n.Class); ok && s.function && runsCallable(n) {
		return operator.Name
	}
	return n.Class.Name()
}

// checkCode returns an error if the new tasks would lose some of what a matched one does.
func (r *rewrite) checkCode(rw *transform.Rewriter, m member, nodes []dag.Node, next Platform) error {
	variable, n := m.variable, m.Node
	if slices.ContainsFunc(r.tasks, func(t task) bool { return t.copies(m) && t.class == "" }) {
		return nil
	}
	if slices.ContainsFunc(nodes, func(other dag.Node) bool { return other.Class == n.Class }) {
		return nil
	}
	if err := r.checkSubclass(rw, variable, n); err != nil {
		return err
	}
	for _, e := range n.Attrs {
		if !usage.IsHook(e.Key) {
			continue
		}
		if err := r.checkHook(rw, variable, n, e, nodes, next); err != nil {
			return err
		}
	}
	return nil
}

// checkSubclass refuses a task whose class may do other work than the one that the rule names.
func (r *rewrite) checkSubclass(rw *transform.Rewriter, variable string, n dag.Node) error {
	w, described := reader.WrapperOf(n), r.subjects[variable].described(n)
	if w == nil || described == n.Class.Name() {
		return nil
	}
	overrides, err := w.Overrides(described)
	if err != nil {
		return err
	}
	base := dag.NewClass(described).ShortName()
	var lost []string
	for _, o := range overrides {
		isRead, err := r.reads(variable, n, o.Name)
		switch {
		case err != nil:
			return err
		case o.Harmless:
			lost = append(lost, o.Class+"."+o.Name)
		case slices.Contains(usage.RunTimeMethods(), o.Name) || !isRead && !slices.Contains(r.ignored, o.Name):
			return dag.Errorf(dag.Pos{}, "rule-subclass", "the rule %q describes %s, and task %q has another %s, from the class %s at %v", r.name, base, n.ID, o.Name, o.Class, o.Pos).At(n).
				WithRemedy("Write a rule for %s, before the one at %v. If that one is right for it too, list both under its \"class\".", n.Class.Name(), r.start)
		}
	}
	if lost != nil {
		rw.Waive(fmt.Sprintf("task %q is converted as a plain %s, without %s", n.ID, base, strings.Join(lost, " and ")))
	}
	return nil
}

// reads reports whether what the rule makes of a task depends on one of its attributes.
func (r *rewrite) reads(variable string, n dag.Node, attribute string) (bool, error) {
	w := reader.WrapperOf(n)
	for _, ref := range r.read {
		if ref.variable != variable || !slices.Contains([]string{argsField, inputField, selfField}, ref.field) {
			continue
		}
		if len(ref.path) == 0 || attribute == usage.AnyAttribute || ref.path[0] == dag.String(attribute) {
			return true, nil
		}
		if ref.field == inputField && runsCallable(n) && slices.Contains([]string{"op_args", "op_kwargs", "python_callable"}, attribute) {
			return true, nil
		}
		if w == nil || catalog.Known(n.Class.Name()) {
			continue
		}
		// A property is computed from the attribute, or the attribute from an argument.
		name, _ := ref.path[0].(dag.String)
		result, source := "self."+string(name), "self."+attribute
		if ref.field != selfField {
			result = source
			source = string(name)
		}
		sources, err := w.Sources(result)
		if err != nil || slices.Contains(sources, source) {
			return true, err
		}
	}
	return false, nil
}

// checkHook refuses a hook that changes what the rule has read, and warns of one that
// uses an attribute which its new task lacks.
func (r *rewrite) checkHook(rw *transform.Rewriter, variable string, n dag.Node, hook dag.Entry, nodes []dag.Node, next Platform) error {
	g := rw.Source()
	var heirs []dag.Node
	for i, t := range r.tasks {
		given := nodes[i].Attrs.Get(hook.Key)
		if !slices.Contains(t.without, hook.Key) && (given == nil || dag.Equal(given, hook.Value)) {
			heirs = append(heirs, nodes[i])
		}
	}
	if heirs == nil {
		return nil
	}
	refuse := func(use dag.Use, what string) error {
		return dag.Errorf(dag.Pos{}, "rule-hook", "the %s of task %q %s, and the rule %q has settled the task's work by then", hook.Key, n.ID, what, r.name).At(n).
			WithRemedy(`See %v. Give the task that value as an argument, which may hold Jinja. Or do it in the rule, and list %s under "without".`, use.Pos, hook.Key)
	}
	touches := usage.OfHook(g, hook.Value)
	for _, use := range touches {
		if !use.Sure || !usage.RunsBefore(hook.Key) {
			continue
		}
		isRead, err := r.reads(variable, n, use.Name)
		if err != nil {
			return err
		}
		if isRead && !slices.ContainsFunc(r.tasks, func(t task) bool { return t.copy == variable && !t.sets(use.Name) }) {
			return refuse(use, "changes "+use.Name)
		}
	}
	// The lift of a platform checks a hook again, but knows nothing of the old class.
	isLifted := func(heir dag.Node) bool {
		return slices.Contains(next.Sources, usage.PlatformOfClass(heir.Class))
	}
	warn := func(use dag.Use, what string) {
		rw.Report(dag.Warningf(dag.Pos{}, "rule-hook", "the %s of task %q %s", hook.Key, n.ID, what).At(n).
			WithRemedy(`See %v. Change that code, or list %s under "without" in the rule at %v.`, use.Pos, hook.Key, r.start))
	}
	for _, use := range touches {
		isOwnState := usage.IsHookState(g, n, use.Name) && !hasAttribute(n, use.Name) && use.Name != usage.AnyAttribute
		if isOwnState || usage.EveryOperatorHas(use.Name) {
			continue
		}
		if slices.ContainsFunc(heirs, func(heir dag.Node) bool { return !takes(heir, use.Name) && (use.Sure || !isLifted(heir)) }) {
			warn(use, "uses "+use.Name+" of its operator, which the new one may lack")
			return nil
		}
	}
	uses := usage.Of(g, hook.Value)
	i := slices.IndexFunc(uses, func(use dag.Use) bool { return use.Kind == usage.Unseen })
	if i >= 0 && usage.RunsBefore(hook.Key) && !slices.ContainsFunc(heirs, isLifted) {
		warn(uses[i], "hands the task to "+uses[i].Name+", which is not in the DAG folder and may expect the old operator")
	}
	return nil
}

// takes reports whether n has an argument, or its operator takes one, of that name.
func takes(n dag.Node, name string) bool {
	operator, _ := catalog.Of(n.Class)
	_, ok := operator.Arg(name)
	return ok || n.Attrs.Get(name) != nil
}

func hasAttribute(n dag.Node, name string) bool {
	return takes(n, name) || slices.Contains(outlineOf(n).Attributes, name)
}
