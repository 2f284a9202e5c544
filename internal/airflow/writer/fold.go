package writer

import (
	"context"
	"fmt"
	"strings"
	"testing/fstest"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
)

// folded returns v with the result for each piece of Python that the reader can
// compute by itself, since that is how it reads the output.
func folded(ctx context.Context, v dag.Value) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		var p closedPython
		if !isLoadTime(v) {
			return nil
		}
		expression := p.spell(v)
		if p.open {
			return nil
		}
		source := fmt.Sprintf("%sfrom airflow.sdk import DAG\ndag = DAG('d', user_defined_macros={'v': %s})\n", p.imports, expression)
		result, err := reader.Read(ctx, fstest.MapFS{"d.py": {Data: []byte(source)}}, "d.py", reader.Options{})
		if err != nil || len(result.DAGs) != 1 {
			return nil
		}
		macros, _ := result.DAGs[0].Header().Attrs.Get("user_defined_macros").(dag.Dict)
		if computed := macros.Get("v"); !isLoadTime(computed) {
			return computed
		}
		return nil
	})
}

// A closedPython spells a value as Python that needs nothing of the DAG file.
type closedPython struct {
	imports string
	open    bool // whether some part cannot be spelled so
}

func (p *closedPython) spell(v dag.Value) string {
	var parts []string
	switch v := v.(type) {
	case dag.Null:
		return "None"
	case dag.Bool:
		if v {
			return "True"
		}
		return "False"
	case dag.Int:
		return v.String()
	case dag.Float:
		return floatText(float64(v))
	case dag.String:
		return quote(string(v))
	case dag.Symbol:
		if v.Module != "" {
			p.imports += "import " + v.Module + "\n"
		}
		return v.String()
	case dag.List:
		for _, item := range v {
			parts = append(parts, p.spell(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case dag.Dict:
		for _, e := range v {
			parts = append(parts, quote(e.Key)+": "+p.spell(e.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case dag.Call:
		return fmt.Sprintf("%s(*%s, **%s)", p.spell(v.Func), p.spell(dag.List(v.Args)), p.spell(v.Kwargs))
	case dag.Expr:
		p.open = p.open || v.Lang != model.Python
		for i, hole := range v.Holes {
			parts = append(parts, v.Text[i], "(", p.spell(hole), ")")
		}
		return "(" + strings.Join(parts, "") + v.Text[len(v.Holes)] + ")"
	}
	p.open = true
	return ""
}
