package writer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// jinjaTag finds the code of a tag, also where a format string doubles the braces.
var jinjaTag = regexp.MustCompile(`\{[{%]+-?\s*([^{}]*?)\s*-?[%}]+\}`)

// editTemplates edits the Jinja tags that the upgrade changes, in the strings where they
// stand: those may be constants, or parts that the source puts together. What it
// misses, editCalls finds.
func (e *editor) editTemplates() {
	if e.major < 3 || e.source.Era >= 3 {
		return
	}
	successors := map[string]string{}
	modules := []*module{e.modules[e.origin.Path]}
	for _, p := range e.plans {
		_, sites := e.current(p)
		for i := range p.tasks {
			t := &p.tasks[i]
			if t.original != nil && noteChangedTags(successors, t) {
				if m := e.moduleOf(sites.Task(t.ID)); !slices.Contains(modules, m) {
					modules = append(modules, m)
				}
			}
		}
	}
	if len(successors) == 0 {
		return
	}
	for _, m := range modules {
		for _, s := range m.file.Body {
			syntax.Inspect(s, func(n syntax.Node) bool { return m.replaceTags(n, successors) })
		}
		m.commit()
	}
}

// noteChangedTags records what becomes of the tags of a task, and reports whether any changes.
func noteChangedTags(successors map[string]string, t *task) (changes bool) {
	for _, arg := range t.Attrs {
		old := t.original.Attrs.Get(arg.Key)
		if old == nil || dag.Equal(old, arg.Value) {
			continue
		}
		before, after := tagsIn(old), tagsIn(arg.Value)
		if len(before) != len(after) {
			continue
		}
		for i, tag := range before {
			if tag != after[i] {
				successors[tag], changes = after[i], true
			}
		}
	}
	return changes
}

// tagsIn returns the code of each Jinja tag that a value is written with.
func tagsIn(v dag.Value) (tags []string) {
	dag.Replace(v, func(v dag.Value) dag.Value {
		if file, ok := v.(dag.Expr); ok && file.Lang == model.TemplateFile {
			return v
		}
		if _, isText := v.(dag.String); !isText && !isRunTime(v) {
			return nil
		}
		for _, part := range partsOf(templateOf(partsOf(v), false)) {
			text, _ := part.(dag.String)
			for _, match := range jinjaTag.FindAllStringSubmatch(string(text), -1) {
				tags = append(tags, match[1])
			}
		}
		return v
	})
	return tags
}

// replaceTags edits a string, and reports whether the parts of n are still to be visited.
func (m *module) replaceTags(n syntax.Node, successors map[string]string) bool {
	switch n := n.(type) {
	case *syntax.ExprStmt:
		_, isDoc := n.X.(*syntax.String)
		return !isDoc
	case *syntax.String, *syntax.FString:
		literal := m.file.Text(n)
		for _, match := range jinjaTag.FindAllStringSubmatchIndex(literal, -1) {
			code, changes := successors[literal[match[2]:match[3]]]
			if changes && !strings.HasSuffix(literal, `"""`) && !strings.HasSuffix(literal, "'''") {
				own := literal[len(literal)-1:]
				other := strings.Trim(`"'`, own)
				changes = !strings.Contains(code, own) || !strings.Contains(code, other)
				code = strings.ReplaceAll(code, own, other)
			}
			if start := n.Extent().Start; changes {
				m.replace(syntax.Span{Start: start + match[2], End: start + match[3]}, code)
			}
		}
		return false
	}
	return true
}
