package dataflow

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/lang/jinja"
)

// A runText is text that may hold the run's date. Its odd pieces are Jinja
// expressions, which the task evaluates.
type runText []string

// literal returns the text, if it holds no date.
func (t runText) literal() (string, bool) { return t[0], len(t) == 1 }

// spec returns the text as runtime/run.py takes it.
func (t runText) spec() dag.Value {
	if text, ok := t.literal(); ok {
		return dag.String(text)
	}
	return t.pieces()
}

func (t runText) pieces() dag.List {
	pieces := make(dag.List, len(t))
	for i, piece := range t {
		pieces[i] = dag.String(piece)
	}
	return pieces
}

// template returns the text as a value that Airflow renders.
func (t runText) template() dag.Value {
	pieces := t.pieces()
	for i := 1; i < len(t); i += 2 {
		pieces[i] = airflow.Jinja(t[i])
	}
	return dag.Join(pieces...)
}

// runText renders a field that is no SQL. Text without tags stays as it is, line ends and all.
func (c *compiler) runText(ctx context.Context, p *part, field, source string, vars dag.Dict) (runText, error) {
	if !strings.Contains(source, "{{") && !strings.Contains(source, "{%") && !strings.Contains(source, mark) {
		return runText{source}, nil
	}
	return c.render(ctx, p, field, source, vars, nil, func(int) string { return "in " + field })
}

// renderSQL renders a field that holds a query.
func (c *compiler) renderSQL(ctx context.Context, p *part, field, source string, vars dag.Dict, functions map[string]jinja.Function) (runText, error) {
	text, err := c.render(ctx, p, field, source, vars, functions, func(line int) string { return fmt.Sprintf("on line %d of the SQL", line) })
	if err != nil {
		return nil, err
	}
	if sql, ok := text.literal(); ok && strings.TrimSpace(sql) == "" {
		return nil, p.refusef(field, "its SQL is empty once it is rendered").WithRemedy("Write a query.")
	}
	if !strings.Contains(source, "endraw") {
		for i := 0; i < len(text); i += 2 {
			c.warnOfJinja(p, field, text[i], "Jinja in a parameter is not rendered. Write it in the SQL itself.")
		}
	}
	return text, nil
}

// mark stands on both sides of an expression in rendered text. SQL cannot hold it.
const mark = "\x00"

// render places its faults at the field, since YAML may have folded the lines or
// taken them from a file.
func (c *compiler) render(ctx context.Context, p *part, field, source string, vars dag.Dict, functions map[string]jinja.Function, where func(line int) string) (runText, error) {
	deferred := map[string]bool{}
	environment := jinja.Environment{Functions: functions, Limits: jinja.Limits(c.options.Limits), Defer: func(code string) string {
		deferred[code] = true
		return mark + code + mark
	}}
	rendered, err := environment.Render(ctx, jinja.Source{Text: source}, vars)
	if d, ok := errors.AsType[dag.Diagnostic](err); ok {
		d.Pos, d.Message = p.origin.Of(field), fmt.Sprintf("%s, %s of %s", d.Message, where(d.Pos.Line), p.address)
		return nil, d
	}
	text := runText(strings.Split(rendered, mark))
	for i := 1; i < len(text); i += 2 {
		if !deferred[text[i]] || i == len(text)-1 {
			return nil, p.refusef(field, "it holds a NUL character, or changes text that has the run's date in it").
				WithRemedy("Remove the character, or apply the filter within the date's own {{ }}.")
		}
		p.dated, p.flow.dated = true, true
		if strings.Contains(text[i], "data_interval_") && p.flow.intervalUser == nil {
			p.flow.intervalUser = p
		}
	}
	return text, err
}

// jinjaTag matches what is likelier to be Jinja than JSON or an array's literal.
var jinjaTag = regexp.MustCompile(`\{\{-?\s*[A-Za-z_][\w.]*(\s*[|(][^{}]*)?\s*-?\}\}|\{%-?\s*\w+[^{}]*%\}`)

// warnOfJinja warns of text that looks like a template, in a place where it is none.
func (c *compiler) warnOfJinja(p *part, field, text, remedy string) {
	if tag := jinjaTag.FindString(text); tag != "" {
		c.report(dag.Warningf(p.origin.Of(field), "jinja-as-text", "%s takes %s as plain text", p.address, tag).WithRemedy("%s", remedy))
	}
}

// warnOfUnrendered looks through the fields that are never templates.
func (c *compiler) warnOfUnrendered(p *part) {
	const remedy = "The run's date can stand in SQL, a filter's value, a location and a pattern."
	container, _ := p.node.Attrs.Get("container").(dag.Dict)
	operator, _ := p.node.Attrs.Get("operator").(dag.Dict)
	for _, field := range (dag.Dict{}).
		With("container", container.Without("query", "location", "python")).
		With("connection", p.node.Attrs.Get("connection")).
		With("records", p.node.Attrs.Get("records")).
		With("bytes", p.node.Attrs.Get("bytes")).
		With("parameters", p.node.Attrs.Get("parameters")) {
		if field.Key == "parameters" && operator.Get("sql") != nil {
			continue // those that are used show in the rendered SQL
		}
		for v := range dag.Walk(field.Value) {
			if text, ok := v.(dag.String); ok {
				c.warnOfJinja(p, field.Key, string(text), remedy)
			}
		}
	}
}
