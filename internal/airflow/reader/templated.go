package reader

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/files/textfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// A rendering is a value that several tasks may share, with all that decides how it is split.
type rendering struct {
	value    eval.Value
	class    *class
	workflow *workflow
}

// A template is a string with all that decides how it is split.
type template struct {
	text     dag.String
	workflow *workflow
	era      int
}

// templated returns an argument of a task, taken apart if Airflow renders it.
func (b *graphBuilder) templated(t *task, arg eval.Named) dag.Value {
	if items, ok := eval.Sequence(arg.Value); ok && arg.Name == "op_args" && arg.Value.Type() == "tuple" {
		arg.Value = b.t.NewList(items)
	}
	v := b.argument(arg)
	if !t.class.renders(arg.Name) && arg.Name != model.ExpandKwargs {
		return v
	}
	key := rendering{arg.Value, t.class, t.workflow}
	_, text := v.(dag.String)
	var split dag.Value
	if !text {
		split = b.rendered[key]
	}
	switch {
	case split != nil:
	case t.class.IsTemplated(arg.Name):
		split = b.split(t, v, 0)
	default:
		split = b.splitPulls(t, v)
	}
	if !text {
		b.rendered[key] = split
	}
	if b.r.Verbatim {
		return v
	}
	return split
}

// split takes apart the strings in v, which lies within that many collections.
func (b *graphBuilder) split(t *task, v dag.Value, depth int) dag.Value {
	if t.class.narrows != nil && endsUnknown(v) {
		b.r.report(t.finding(dag.Warningf(b.r.here(), "attribute-dropped", "the template_ext of task %q is left out, and %s may end like the name of a template file", t.id, v).
			WithRemedy("If it can, set template_ext in a subclass.")))
	}
	switch v := v.(type) {
	case dag.List:
		items := make(dag.List, len(v))
		for i, item := range v {
			items[i] = b.split(t, item, depth+1)
		}
		return items
	case dag.Dict:
		entries := slices.Clone(v)
		for i, e := range v {
			entries[i].Value = b.split(t, e.Value, depth+2)
		}
		return entries
	case dag.Null, dag.Bool, dag.Int, dag.Float:
		return v
	case dag.String, dag.Concat:
		if file := b.templateFile(t, v, depth <= 1); file != nil {
			return file
		}
		return b.splitText(t, v)
	case dag.Expr:
		if v.Lang == model.Expand {
			return holding(model.Expand, b.splitMapped(t, v.Holes[0], depth))
		}
	case dag.Call:
		if model.IsLiteral(v) && t.rendersNatively() {
			return v
		}
		if model.IsLiteral(v) {
			return unwrapped(v, v.Args[0])
		}
	}
	return b.splitPulls(t, v)
}

// splitMapped takes apart the values over which an argument is mapped. Airflow renders
// each as if it were the argument, unless they all come from one XComArg.
func (b *graphBuilder) splitMapped(t *task, values dag.Value, depth int) dag.Value {
	if _, isList := values.(dag.List); isList {
		depth--
	}
	return b.split(t, values, depth)
}

// unwrapped returns v, a part of what the call of literal holds, as plain text. What is
// computed when the file loads cannot be escaped, so each such part stays in a call.
func unwrapped(literal dag.Call, v dag.Value) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		_, output := v.(dag.Ref)
		if output || endsUnknown(v) {
			return dag.Call{Func: literal.Func, Args: []dag.Value{v}}
		}
		if _, text := v.(dag.Concat); text {
			return v
		}
		return nil
	})
}

// endsUnknown reports whether v is, or ends with, something that is computed when the file loads.
func endsUnknown(v dag.Value) bool {
	switch v := v.(type) {
	case dag.Concat:
		return endsUnknown(v[len(v)-1])
	case dag.Symbol, dag.Call, dag.Expr:
		return true
	}
	return false
}

// rendersNatively reports whether rendering may turn the task's text into other values.
func (t *task) rendersNatively() bool {
	const key = "render_template_as_native_obj"
	v := cmp.Or(t.args.get(key), t.workflow.args.get(key))
	return v != nil && v != eval.Bool(false)
}

func (b *graphBuilder) splitText(t *task, text dag.Value) dag.Value {
	s, isString := text.(dag.String)
	if !isString {
		split, _ := b.splitTemplate(t, text)
		return split
	}
	b.t.Spend(len(s) / 16)
	if !strings.Contains(string(s), "{") && !strings.Contains(string(s), "\r") {
		return text
	}
	key := template{s, t.workflow, b.r.era.version()}
	if split := b.templates[key]; split != nil {
		return split
	}
	split, isReusable := b.splitTemplate(t, text)
	if isReusable {
		b.templates[key] = split
	}
	return split
}

// splitTemplate takes a template apart, warns of its faults, and loads the files that it includes.
// The result can serve the DAG's other tasks only if there was no fault and no file.
func (b *graphBuilder) splitTemplate(t *task, text dag.Value) (_ dag.Value, isReusable bool) {
	r, w := b.r, t.workflow
	lacksTask := false
	keep := func(id string) bool {
		isMissing := !t.canPull(id)
		lacksTask = lacksTask || isMissing
		return isMissing
	}
	split, err := templating.Split(text, templating.Options{DAG: w.id, Era: r.era.version(), Keep: keep})
	if err != nil {
		r.report(t.finding(dag.Warningf(r.here(), "template-syntax", "a template of task %q is not valid Jinja: %v", t.id, err).
			WithRemedy("The task will fail when Airflow renders it. Correct the template.")))
	}
	included := slices.Collect(templating.Includes(split))
	b.loadIncluded(w, included)
	return split, err == nil && !lacksTask && len(included) == 0
}

// canPull reports whether there is a task with the given id to pull from, and warns if not.
func (t *task) canPull(id string) bool {
	if t.workflow.byID[id] != nil {
		return true
	}
	d := dag.Warningf(t.r.position(t.pos), "missing-task", "task %q pulls from %q, which is not a task of its DAG", t.id, id).
		WithRemedy("The pull gives None. Correct the id.")
	if full := t.group.childID(id); t.workflow.byID[full] != nil {
		d = d.WithRemedy("The pull gives None. Within a group, the id is %q.", full)
	}
	t.r.report(t.finding(d))
	return false
}

// splitPulls takes apart the strings in v that pull, where the writer puts text
// back without escapes: in calls, in tuples and in what may or may not be rendered.
func (b *graphBuilder) splitPulls(t *task, v dag.Value) dag.Value {
	has := func(v dag.Value, any ...string) bool {
		parts, ok := v.(dag.Concat)
		if !ok {
			parts = dag.Concat{v}
		}
		return slices.ContainsFunc(parts, func(part dag.Value) bool {
			s, _ := part.(dag.String)
			return slices.ContainsFunc(any, func(sought string) bool { return strings.Contains(string(s), sought) })
		})
	}
	return dag.Replace(v, func(v dag.Value) dag.Value {
		switch v := v.(type) {
		case dag.Expr:
			if v.Lang != model.Python && v.Lang != model.Expand {
				return v
			}
		case dag.String, dag.Concat:
			if has(v, "xcom_pull") && !b.r.Verbatim {
				if split := b.splitText(t, v); !has(split, "{{", "{%", "{#") {
					return split
				}
			}
			return v
		}
		return nil
	})
}

// extensions returns the endings by which the task knows the name of a template file.
func (t *task) extensions() []string {
	given := t.args.get("templates_exts")
	if given == nil {
		return t.class.Extensions
	}
	items, _ := eval.Sequence(given)
	var endings []string
	for _, item := range items {
		if ending, ok := item.(eval.Str); ok {
			endings = append(endings, string(ending))
		}
	}
	if endings == nil {
		return t.class.Extensions
	}
	return endings
}

// templateFile returns text as the name of a template, or nil if it is none. A
// name that is not found counts as one only where names usually stand.
func (b *graphBuilder) templateFile(t *task, text dag.Value, usual bool) dag.Value {
	r, end := b.r, text
	if parts, ok := text.(dag.Concat); ok {
		end = parts[len(parts)-1]
	}
	name, _ := end.(dag.String)
	if !slices.ContainsFunc(t.extensions(), func(ext string) bool { return strings.HasSuffix(string(name), ext) }) {
		return nil
	}
	if _, whole := text.(dag.String); whole {
		if content, file := b.loadTemplate(t.workflow, string(name)); file != "" {
			return dag.Expr{Lang: model.TemplateFile, Text: []string{"", "", ""}, Holes: []dag.Value{text, b.splitText(t, dag.String(content))}}
		}
	}
	if !usual || strings.Contains(text.String(), "://") {
		return nil
	}
	r.report(t.finding(dag.Warningf(r.here(), "template-not-found", "Airflow takes %s for the name of a template file, and the DAG folder has none", text).
		WithRemedy("Put the file beside the DAG or in its template_searchpath. If the text is not a file's name, end it with a space.")))
	return dag.Expr{Lang: model.TemplateFile, Text: []string{"", ""}, Holes: []dag.Value{text}}
}

// loadIncluded loads the template files with the given names, and those that they include.
func (b *graphBuilder) loadIncluded(w *workflow, names []string) {
	for queue := names; len(queue) > 0; queue = queue[1:] {
		key := [2]string{w.id, queue[0]}
		if _, loaded := b.source.Included[key]; loaded {
			continue
		}
		content, file := b.loadTemplate(w, queue[0])
		if file == "" {
			continue
		}
		if b.source.Included == nil {
			b.source.Included = map[[2]string]model.IncludedFile{}
		}
		b.source.Included[key] = model.IncludedFile{Path: b.r.fileName(file), Content: content}
		queue = slices.AppendSeq(queue, templating.Includes(templating.Unsplit(dag.String(content))))
	}
}

// loadTemplate returns the content and the path of a template file, or nothing if it is not found.
func (b *graphBuilder) loadTemplate(w *workflow, name string) (content, file string) {
	defer b.t.MoveTo(b.t.Pos())
	b.t.MoveTo(w.pos)
	folders := []string{path.Dir(b.r.path)}
	if more := w.args.get("template_searchpath"); more != nil {
		items, several := eval.Sequence(more)
		if !several {
			items = []eval.Value{more}
		}
		for _, item := range items {
			if folder := b.t.Locate(item); folder != "" {
				folders = append(folders, folder)
			}
		}
	}
	for _, folder := range folders {
		file := path.Join(folder, name)
		if isFile, _ := b.t.Stat(file); !isFile || slices.Contains(strings.Split(name, "/"), "..") {
			continue
		}
		data, err := b.t.ReadFile(file)
		if err == nil {
			content, err = textfile.Decode(data)
		}
		if err != nil {
			b.t.Fail(err)
		}
		return content, file
	}
	return "", ""
}
