package source

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
)

// This file parses texts of which parts are known only later.

var maskedPart = regexp.MustCompile(text.Hole + `\d+` + text.Hole)

// Mask returns a text for a parser, with a numbered mark for each part that is known only
// later. Unmask puts those back into any piece of it, in any order and any number of times.
func Mask(v dag.Value) (masked string, unmask func(piece string) dag.Value) {
	whole := text.Of(v)
	var marked strings.Builder
	for i, known := range strings.Split(whole.Known, text.Hole) {
		if i > 0 {
			marked.WriteString(text.Hole + strconv.Itoa(i-1) + text.Hole)
		}
		marked.WriteString(known)
	}
	return marked.String(), func(piece string) dag.Value {
		var parts []dag.Value
		done := 0
		for _, mark := range maskedPart.FindAllStringIndex(piece, -1) {
			i, err := strconv.Atoi(strings.Trim(piece[mark[0]:mark[1]], text.Hole))
			if err == nil && i < len(whole.Holes()) { // or an escape of the parser's has spelled it
				parts = append(parts, dag.String(piece[done:mark[0]]), whole.Holes()[i])
				done = mark[1]
			}
		}
		return dag.Join(append(parts, dag.String(piece[done:]))...)
	}
}

// Document returns what the value of an argument holds as YAML or JSON, in its text or in a template
// file. Any other value is returned as it is.
func (t *Task) Document(argument string, v dag.Value) dag.Value {
	v = t.loaded(v)
	switch v.(type) {
	case dag.String, dag.Concat:
	default:
		return v
	}
	if model.IsFromFile(t.Node) {
		v = text.WithoutFinalNewlines(v)
	}
	parsed := t.parse(argument, v)
	if usual := dag.Join(t.Usual(v)); parsed != nil && !dag.Equal(usual, v) {
		// Airflow renders the text before it parses it, so the parser reads a parameter too.
		if !dag.Equal(scalarsAsText(t.Usual(parsed)), scalarsAsText(t.parse(argument, usual))) {
			t.Unsupported("Write the value out, or give the parameter a default without quotes, backslashes or brackets.",
				"YAML's parser changes the default of a parameter in its %s", argument)
		}
	}
	return parsed
}

// parse returns what a text holds, or nil after refusing the task.
func (t *Task) parse(argument string, v dag.Value) dag.Value {
	d := document{task: t, argument: argument}
	for _, part := range text.Of(v).Holes() {
		if e, _ := part.(dag.Expr); e.Lang == model.JinjaTemplate && strings.Contains(strings.Join(e.Text, ""), "\n") {
			d.refuseShape(part)
			return nil
		}
	}
	var masked string
	masked, d.unmask = Mask(v)
	root, err := yamlfile.Parse(argument, []byte(masked))
	if err != nil {
		problem := dag.DiagnosticsOf(err)[0]
		t.Unsupported("Jinja may stand only within its values. "+problem.Remedy, "line %d of its %s cannot be read: %s", problem.Pos.Line, argument, problem.Message)
		return nil
	}
	return d.value(root)
}

func scalarsAsText(v dag.Value) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		switch v := v.(type) {
		case nil, dag.List, dag.Dict:
			return nil
		case dag.Null:
			return dag.String("")
		case dag.Bool:
			return dag.String(strconv.FormatBool(bool(v)))
		}
		return dag.Join(v)
	})
}

// loaded returns v with its content in place of each name of a template file.
func (t *Task) loaded(v dag.Value) dag.Value {
	if v == nil {
		return nil
	}
	return dag.Replace(v, func(part dag.Value) dag.Value {
		name, content, isFile := text.TemplateFile(part)
		if isFile && content == nil {
			t.Unsupported("Put it beside the DAG or in its template_searchpath, and write its name out.", "the template file %s is not in the DAG folder", text.Show(name))
		}
		return content
	})
}

type document struct {
	task     *Task
	argument string
	unmask   func(string) dag.Value
}

// writesYAML matches Jinja code whose result has quotes or lines that the parser would read.
var writesYAML = regexp.MustCompile(`(?i)json|yaml|pprint|quote|indent|\{%`)

// value keeps a number as the text that spells it.
func (d document) value(n yamlfile.Node) dag.Value {
	switch n.Kind {
	case yamlfile.Null, yamlfile.Bool:
		return n.Value()
	case yamlfile.List:
		items := dag.List{}
		for _, item := range n.Items() {
			items = append(items, d.value(item))
		}
		return items
	case yamlfile.Mapping:
		entries := dag.Dict{}
		for _, e := range n.Entries() {
			if strings.Contains(e.Key, text.Hole) {
				d.refuseShape(d.unmask(e.Key))
			}
			entries = append(entries, dag.Entry{Key: e.Key, Value: d.value(e.Value)})
		}
		return entries
	}
	scalar := d.unmask(n.Text())
	for _, part := range text.Of(scalar).Holes() {
		if e, _ := part.(dag.Expr); n.Bare() && writesYAML.MatchString(strings.ReplaceAll(strings.Join(e.Text, ""), "var.json.", "")) {
			d.refuseShape(part)
		}
	}
	return scalar
}

func (d document) refuseShape(part dag.Value) {
	d.task.Unsupported(`Use Jinja only within quoted values, as in "{{ ds }}".`,
		"only the run tells the shape of its %s, from %s", d.argument, strings.Join(strings.Fields(text.Show(part)), " "))
}
