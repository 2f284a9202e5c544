package rulefile

import (
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
)

// A text is a string of a rule file: len(references)+1 pieces around references.
type text struct {
	pos        dag.Pos
	pieces     []string
	references []reference
}

func (c *compiler) interpolated(pos dag.Pos, source string) text {
	t := text{pos: pos}
	var piece strings.Builder
	for {
		before, rest, found := strings.Cut(source, "${")
		piece.WriteString(before)
		if !found {
			t.pieces = append(t.pieces, piece.String())
			return t
		}
		if strings.HasSuffix(before, "$") {
			piece.WriteString("{")
			source = rest
			continue
		}
		end := indexOutsideQuotes(rest, '}')
		if end < 0 {
			c.report(dag.Errorf(pos, "rule-invalid", `a "${" has no closing brace`).WithRemedy(`Close it, or write "$${" for the text itself.`))
			return text{pos: pos, pieces: []string{piece.String()}}
		}
		t.pieces, t.references = append(t.pieces, piece.String()), append(t.references, c.reference(pos, rest[:end]))
		piece.Reset()
		source = rest[end+1:]
	}
}

// whole reports whether t is one reference and nothing else.
func (t text) whole() bool { return len(t.references) == 1 && t.pieces[0] == "" && t.pieces[1] == "" }

// standInModule marks the Symbols that stand in for references while Jinja is split.
const standInModule = "\x00"

// of returns the value of t, or nil if an optional reference finds nothing.
//
// Only the rule's own text is read as Jinja. A value that it refers to is already
// text or a template, so unless it is too plain to matter it is kept out of the
// splitter's sight.
func (t text) of(s scope) (dag.Value, error) {
	values := make([]dag.Value, len(t.references))
	parts := []dag.Value{dag.String(t.pieces[0])}
	for i, r := range t.references {
		v, err := r.of(s)
		if v == nil || t.whole() {
			return v, err
		}
		if standsAlone(v) {
			return nil, failure(t.pos, "%s is %.80v, which cannot be part of a longer text", r.source, v.String()).WithRemedy("Let it be the whole value.")
		}
		v = spelled(v)
		values[i] = v
		if s.templated && !isPlain(v) {
			v = dag.Symbol{Module: standInModule, Name: strconv.Itoa(i)}
		}
		parts = append(parts, v, dag.String(t.pieces[i+1]))
	}
	if !s.templated {
		return dag.Join(parts...), nil
	}
	split, err := templating.Split(dag.Join(parts...), templating.Options{})
	if err != nil {
		return nil, failure(t.pos, "its text is not valid Jinja: %v", err).WithRemedy("Correct it, or put it within {%% raw %%}.")
	}
	split = dag.Replace(split, func(v dag.Value) dag.Value {
		switch v := v.(type) {
		case dag.Ref:
			v.Target = s.newIDs[v.Node]
			return v
		case dag.Symbol:
			i, _ := strconv.Atoi(v.Name)
			return values[i]
		case dag.Expr:
			for inner := range dag.Walk(v) {
				if standIn, ok := inner.(dag.Symbol); ok {
					i, _ := strconv.Atoi(standIn.Name)
					err = failure(t.pos, "%s is %.80v, which cannot stand within Jinja's tags", t.references[i].source, values[i].String()).
						WithRemedy("Move it out of the tags.")
				}
			}
		}
		return nil
	})
	return split, err
}

// standsAlone reports whether v has its meaning only as a whole value: it is mapped, or names a template file.
func standsAlone(v dag.Value) bool {
	e, ok := v.(dag.Expr)
	return ok && (e.Lang == model.Expand || e.Lang == model.TemplateFile)
}

// asTemplate returns v, from an argument of n, for a place that Airflow renders.
// The reader leaves text whole where it cannot tell whether the user's operator
// renders it, and there it would now be escaped and lose its meaning.
func (s scope) asTemplate(n dag.Node, argument string, v dag.Value) dag.Value {
	base, _ := catalog.Of(n.Class)
	given, _ := n.Attrs.Get(model.Constructor).(dag.Dict)
	_, known := base.Arg(argument)
	leftWhole := !known || base.IsTemplated(argument) && given.Get(argument) != nil
	if !leftWhole || base.Name == n.Class.Name() {
		return v
	}
	split, err := templating.Split(v, templating.Options{})
	if err != nil || !needsRendering(split) || dag.Equal(split, v) {
		return v
	}
	s.report(dag.Notef(dag.Pos{}, "rule-template-assumed", "the argument %s of %s looks like a template, and is taken for one", argument, n.ID).At(n).
		WithRemedy("If %s does not render it, write the value in the rule, within {%% raw %%}.", n.Class.ShortName()))
	return split
}

// spelled returns a constant as the text that Python's str makes of it, and any other value as it is.
func spelled(v dag.Value) dag.Value {
	if _, isText := v.(dag.String); isText {
		return v
	}
	if text, ok := literal(v); ok {
		return dag.String(text)
	}
	return v
}

// literal returns Python's repr of v, if that is a constant.
func literal(v dag.Value) (text string, ok bool) {
	var parts []string
	switch v := v.(type) {
	case dag.Null:
		return "None", true
	case dag.Bool:
		if v {
			return "True", true
		}
		return "False", true
	case dag.Int:
		return v.String(), true
	case dag.Float:
		return repr.Float(float64(v)), true
	case dag.String:
		return repr.String(string(v)), true
	case dag.Dict:
		for _, e := range v {
			if text, ok = literal(e.Value); !ok {
				return "", false
			}
			parts = append(parts, repr.String(e.Key)+": "+text)
		}
		return "{" + strings.Join(parts, ", ") + "}", true
	}
	items, ok := model.Items(v)
	if !ok {
		return "", false
	}
	for _, item := range items {
		if text, ok = literal(item); !ok {
			return "", false
		}
		parts = append(parts, text)
	}
	text = strings.Join(parts, ", ")
	switch e, isExpr := v.(dag.Expr); {
	case !isExpr:
		return "[" + text + "]", true
	case !strings.HasPrefix(e.Text[0], "("):
		return "", false
	case len(items) == 1:
		return "(" + text + ",)", true
	}
	return "(" + text + ")", true
}

// isPlain reports whether v is known text that means the same anywhere in a template.
func isPlain(v dag.Value) bool {
	known, ok := dag.Join(v).(dag.String)
	return ok && !strings.ContainsAny(string(known), "{}%#'\"\\\r\n")
}
