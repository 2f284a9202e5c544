package reader

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// An Override is a member by which a class differs from an ancestor when its task runs.
type Override struct {
	Class, Name string
	Pos         dag.Pos // of the class
	// Harmless says that the task's work is surely the same without it.
	Harmless bool
}

// Overrides returns those of the task's class over the ancestor with a qualified name.
func (w *Wrapper) Overrides(ancestor string) (found []Override, err error) {
	err = w.inspect(func(t *task) {
		if t.class.heir != nil {
			found = t.overrides(ancestor)
		}
	})
	return found, err
}

func (t *task) overrides(ancestor string) (found []Override) {
	lineage := t.class.heir.Lineage()
	var inherited []*eval.Class
	used := usage.RunTimeMethods()
	if i := slices.IndexFunc(lineage, func(c *eval.Class) bool { return qualifiedName(c) == ancestor }); i >= 0 {
		inherited = lineage[i].Lineage()
		f := newFlow(lineage[i])
		for _, method := range usage.RunTimeMethods() {
			used = append(used, f.fieldsReadBy(method)...)
		}
	}
	for _, c := range lineage {
		if c.Node == nil || slices.Contains(inherited, c) {
			continue
		}
		pos := t.r.position(eval.Pos{Module: c.Module, Offset: c.Node.Extent().Start})
		for _, member := range c.Members() {
			if !slices.Contains(used, member.Name) {
				continue
			}
			hides := slices.ContainsFunc(inherited, func(c *eval.Class) bool { return c.Member(member.Name) != nil })
			found = append(found, Override{c.Name, member.Name, pos, isHarmless(member, hides)})
		}
	}
	return found
}

// isHarmless reports whether a method leaves the work of its task as it is. Hides says
// that an ancestor of the user's has one of that name.
func isHarmless(member *eval.Var, hides bool) bool {
	if member.Name == "on_kill" {
		return true
	}
	f, isFunction := member.Value.(*eval.Function)
	if !isFunction {
		return false
	}
	def, isDef := f.Node.(*syntax.FuncDef)
	if !isDef || def.Name.ID != member.Name || len(def.Decorators) > 0 {
		return false
	}
	calls, isPlain := usage.LogsAndDelegates(def)
	switch member.Name {
	case "execute":
		return isPlain && calls == 1
	case "pre_execute", "post_execute":
		return isPlain && (calls == 1 || calls == 0 && !hides)
	}
	return false
}
