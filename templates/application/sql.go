package application

import (
	"context"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/lang/jinja"
	"github.com/dagmorph/dagmorph/internal/pipeline/pycode"
)

// mark stands on both sides of an input's number, or of an expression with the
// run's date, in rendered text. No template can hold it, and the filters that
// quote SQL refuse it.
const mark = "\x00"

// fillSQL renders an SQL template. The result is a transform's SQL, which is a
// template itself: each ref and each use of the run's date stays one, and all
// else in it is escaped.
func (f *folder) fillSQL(ctx context.Context, member *pipeline.Transform, t *template) error {
	slots := map[string]int{}
	input := func(id string) string {
		if _, ok := slots[id]; !ok {
			slots[id] = len(slots)
			member.InputIDs = append(member.InputIDs, id)
		}
		return mark + strconv.Itoa(slots[id]) + mark
	}
	deferred := map[string]bool{}
	environment := f.environment(f.sqlFunctions(t, input))
	environment.Defer = func(code string) string {
		deferred[code] = true
		return mark + code + mark
	}
	text, err := environment.Render(ctx, t.source, f.values)
	if err != nil {
		return err
	}
	text = strings.TrimSpace(text)
	if text == "" {
		return dag.Errorf(t.source.Pos, "template-error", "the template gives no SQL").
			WithRemedy("Write a query. A file that only holds macros needs a name that starts with _.")
	}
	var sql strings.Builder
	pieces := strings.Split(text, mark)
	for i, piece := range pieces {
		if i%2 == 0 {
			body := strings.TrimRight(piece, "\n") // which is safe before a tag, and reads better bare
			sql.WriteString(jinja.Quote(body) + piece[len(body):])
			continue
		}
		if deferred[piece] && i < len(pieces)-1 {
			sql.WriteString("{{ " + piece + " }}")
			continue
		}
		slot, err := strconv.Atoi(piece)
		if err != nil || slot < 0 || slot >= len(slots) || i == len(pieces)-1 {
			return dag.Errorf(t.source.Pos, "template-error", "the SQL holds a NUL character, or a part of what ref returned").
				WithRemedy("Print the result of ref as it is, and keep NUL out of the parameters.")
		}
		sql.WriteString("{{ ref(" + jinja.Literal(member.InputIDs[slot]) + ") }}")
	}
	member.Operator.SQL = pipeline.Code(sql.String())
	return nil
}

func (f *folder) sqlFunctions(t *template, input func(id string) string) map[string]jinja.Function {
	named := func(params []string, run func(name string, c jinja.Call) (string, error)) jinja.Function {
		return jinja.Function{Params: params, Required: 1, Run: func(c jinja.Call) (string, error) {
			name, ok := idText(c.Args[0])
			if !ok || name == "" {
				return "", dag.Errorf(c.Pos, "bad-ref", "the name of a component must be text, and is %s", c.Args[0]).
					WithRemedy("Check that the parameter is given, with a name in it.")
			}
			return run(name, c)
		}}
	}
	return map[string]jinja.Function{
		"ref": named([]string{"name", "flow"}, func(name string, c jinja.Call) (string, error) {
			flow, ok := idText(c.Args[1])
			if !ok {
				return "", dag.Errorf(c.Pos, "bad-ref", "the flow of a ref must be text, and is %s", c.Args[1]).WithRemedy("Give a dataflow's id.")
			}
			// A name from a parameter is the caller's, who cannot know the members'.
			if c.Literal && flow == "" && name != t.name && f.templates[name] != nil {
				return input(f.Member(name)), nil
			}
			return input(f.Input(name, flow)), nil
		}),
		pycode.SiblingFunc: named([]string{"name"}, func(name string, c jinja.Call) (string, error) {
			id, err := f.sibling(name, c.Pos)
			return input(id), err
		}),
		"fail": {Params: []string{"message"}, Required: 1, Run: func(c jinja.Call) (string, error) {
			message, _ := idText(c.Args[0])
			return "", dag.Errorf(c.Pos, "template-error", "%s", message).WithRemedy("Correct the parameters.")
		}},
		pycode.NameFunc: named([]string{"name"}, func(name string, _ jinja.Call) (string, error) { return f.Member(name), nil }),
	}
}

// idText returns an id as text. YAML reads one of digits alone as a number.
func idText(v dag.Value) (string, bool) {
	switch v := v.(type) {
	case dag.String:
		return string(v), true
	case dag.Int:
		return v.String(), true
	}
	return "", v == dag.Null{}
}
