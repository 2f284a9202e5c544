package text

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// Literal returns what ast.literal_eval makes of a text once it is rendered. A
// value that is no text, or whose shape only the run tells, is returned as it is.
func Literal(v dag.Value) (dag.Value, error) {
	switch v.(type) {
	case dag.String, dag.Concat:
	default:
		return v, nil
	}
	t := Of(v)
	source, ok := quoteHoles(t)
	if !ok || strings.TrimSpace(t.Known) == Hole {
		return v, nil
	}
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("it is empty")
	}
	// The text is within the reader's limit on values, so parsing it is brief.
	expr, _, err := syntax.ParseExpr(context.Background(), source, syntax.Limits{})
	if err != nil {
		return nil, err
	}
	return literal(expr, t.Filler())
}

// quoteHoles returns t with each unknown part that stands outside a string made
// a string of its own. It reports false if such a part may shape the literal.
func quoteHoles(t Text) (string, bool) {
	var (
		source strings.Builder
		quote  rune // that of the open string, or '#' in a comment
		escape bool
		holes  = t.Holes()
	)
	for _, r := range t.Known {
		switch {
		case string(r) == Hole:
			code, _ := holes[0].(dag.Expr)
			holes, escape = holes[1:], false
			if quote == '#' || quote == 0 && code.Lang == model.JinjaTemplate {
				return "", false
			}
			if quote == 0 {
				source.WriteString(`"` + Hole + `"`)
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

func literal(expr syntax.Expr, holes *Filler) (dag.Value, error) {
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
	return nil, errors.New("it has an expression")
}

func literals(exprs []syntax.Expr, holes *Filler) (list dag.List, err error) {
	list = make(dag.List, len(exprs))
	for i := 0; i < len(exprs) && err == nil; i++ {
		list[i], err = literal(exprs[i], holes)
	}
	return list, err
}

// TemplateFile takes apart an argument that Airflow loads from a file. The
// content is nil if the file was not found.
func TemplateFile(v dag.Value) (name, content dag.Value, ok bool) {
	e, ok := Only(v).(dag.Expr)
	if !ok || e.Lang != model.TemplateFile {
		return nil, nil, false
	}
	if len(e.Holes) > 1 {
		content = e.Holes[1]
	}
	return e.Holes[0], content, true
}
