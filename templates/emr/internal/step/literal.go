package step

import (
	"context"
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// Literal returns what EMR's operators make of their steps or overrides. Text,
// or a template file, is rendered and then read as a Python literal. What cannot
// be read before the run is returned as it is.
func Literal(v dag.Value, params text.Params) (dag.Value, error) {
	if name, content, ok := templateFile(v); ok {
		if content == nil {
			return nil, dag.Errorf(dag.Pos{}, "emr-template-missing", "the template file %v is not beside the DAG file or on its template_searchpath", name).
				WithRemedy("Convert the DAG in the folder where its files lie.")
		}
		v = content
	}
	if name, ok := text.Param(v); ok {
		if declared := params.Declared(name); declared != nil {
			return nil, dag.Errorf(dag.Pos{}, "emr-steps-unknown", "the parameter %s stands for a whole list or dict, which each run may replace", name).
				WithRemedy("Write it out in the task, and use parameters only for single values.")
		}
	}
	switch v.(type) {
	case dag.String, dag.Concat:
	default:
		return v, nil
	}
	t := text.Of(v)
	source, ok := quoteHoles(t)
	if !ok || strings.TrimSpace(t.Known) == text.Hole {
		return v, nil
	}
	if strings.TrimSpace(source) == "" {
		return nil, nil
	}
	// The text is within the reader's limit on values, so parsing it is brief.
	expr, _, err := syntax.ParseExpr(context.Background(), source, syntax.Limits{})
	if err == nil {
		v, err = literal(expr, t.Filler())
	}
	if err != nil {
		return nil, invalid("the operator reads its text as a Python literal, which it is not: %v", err)
	}
	return v, nil
}

// quoteHoles returns t with each unknown part that stands outside a string made
// a string of its own. It reports false if such a part may shape the literal.
func quoteHoles(t text.Text) (string, bool) {
	var (
		source strings.Builder
		quote  rune // that of the open string, or '#' in a comment
		escape bool
		holes  = t.Holes()
	)
	for _, r := range t.Known {
		switch {
		case string(r) == text.Hole:
			code, _ := holes[0].(dag.Expr)
			if holes, escape = holes[1:], false; quote == '#' || quote == 0 && code.Lang == model.JinjaTemplate {
				return "", false
			}
			if quote == 0 {
				source.WriteString(`"` + text.Hole + `"`)
				continue
			}
		case escape:
			escape = false
		case quote == '#':
			if r == '\n' {
				quote = 0
			}
		case r == '\\':
			escape = true
		case r == quote:
			quote = 0
		case quote == 0 && strings.ContainsRune(`"'#`, r):
			quote = r
		}
		source.WriteRune(r)
	}
	return source.String(), true
}

func literal(expr syntax.Expr, holes *text.Filler) (dag.Value, error) {
	switch e := expr.(type) {
	case *syntax.String:
		return holes.Fill(e.Value), nil
	case *syntax.Int:
		return dag.Int(e.Value), nil
	case *syntax.Float:
		return dag.Float(e.Value), nil
	case *syntax.Bool:
		return dag.Bool(e.Value), nil
	case *syntax.None:
		return dag.Null{}, nil
	case *syntax.Unary:
		if n, ok := e.X.(*syntax.Int); ok && e.Op == "-" {
			return dag.Int(-n.Value), nil
		}
	case *syntax.List:
		return literals(e.Elts, holes)
	case *syntax.Tuple:
		return literals(e.Elts, holes)
	case *syntax.Dict:
		var dict dag.Dict
		for i, key := range e.Keys {
			pair, err := literals([]syntax.Expr{key, e.Values[i]}, holes)
			if err != nil {
				return nil, err
			}
			name, ok := pair[0].(dag.String)
			if !ok {
				return nil, fmt.Errorf("the key %v is not plain text", pair[0])
			}
			dict = dict.With(string(name), pair[1])
		}
		return dict, nil
	case *syntax.Name:
		return nil, fmt.Errorf("it has the name %s, where Python knows only True, False and None", e.ID)
	}
	return nil, fmt.Errorf("it has an expression")
}

func literals(exprs []syntax.Expr, holes *text.Filler) (list dag.List, err error) {
	list = make(dag.List, len(exprs))
	for i := 0; i < len(exprs) && err == nil; i++ {
		list[i], err = literal(exprs[i], holes)
	}
	return list, err
}

// templateFile takes apart an argument that Airflow loads from a file. The
// content is nil if the file was not found.
func templateFile(v dag.Value) (name, content dag.Value, ok bool) {
	e, ok := text.Only(v).(dag.Expr)
	if !ok || e.Lang != model.TemplateFile {
		return nil, nil, false
	}
	if len(e.Holes) > 1 {
		content = e.Holes[1]
	}
	return e.Holes[0], content, true
}

// unfile returns the text of an argument that has the ending of a template file:
// the file's if there is one, as on EMR, and otherwise its own.
func (r *reader) unfile(v dag.Value) dag.Value {
	name, content, ok := templateFile(v)
	switch {
	case !ok:
		return v
	case content != nil:
		return content
	}
	return name
}

// Items returns the items of a list or a tuple. Nothing is an empty list.
func Items(v dag.Value) ([]dag.Value, bool) {
	switch v := v.(type) {
	case nil, dag.Null:
		return nil, true
	case dag.List:
		return v, true
	case dag.Expr:
		shape := strings.ReplaceAll(strings.Join(v.Text, "$"), " ", "")
		tuple := "(" + strings.Repeat("$,", len(v.Holes))
		return v.Holes, v.Lang == model.Python && (shape == tuple+")" || len(v.Holes) > 1 && shape == tuple[:len(tuple)-1]+")")
	}
	return nil, false
}

// Pairs returns a list of dicts, each with a Key and a Value, as one dict.
func Pairs(v dag.Value) (dag.Dict, bool) {
	items, ok := Items(v)
	var pairs dag.Dict
	for _, item := range items {
		pair, _ := item.(dag.Dict)
		key, named := pair.Get("Key").(dag.String)
		if value := pair.Get("Value"); !named {
			ok = false
		} else if value == nil {
			pairs = pairs.With(string(key), dag.String(""))
		} else {
			pairs = pairs.With(string(key), value)
		}
	}
	return pairs, ok
}
