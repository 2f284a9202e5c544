// Package listing shows Airflow DAGs as text and as JSON, for `dagmorph inspect`.
package listing

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// Text returns a table of each DAG's tasks, in topological order.
func Text(graphs []*dag.Graph) []byte {
	var text bytes.Buffer
	for place, g := range graphs {
		if place > 0 {
			text.WriteByte('\n')
		}
		fmt.Fprintf(&text, "DAG %s\n", g.Header().Name)
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "  TASK\tCLASS\tTRIGGER RULE\tAFTER")
		for i, n := range g.Nodes() {
			parents := []string{"-"}
			if len(g.Parents(i)) > 0 {
				parents = nil
			}
			for _, parent := range g.Parents(i) {
				parents = append(parents, g.Node(parent).ID)
			}
			fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", n.ID, n.Class.ShortName(), n.Trigger, strings.Join(parents, ", "))
		}
		table.Flush()
	}
	return text.Bytes()
}

type (
	document struct {
		Version int       `json:"version"`
		DAGs    []jsonDAG `json:"dags"`
	}
	jsonDAG struct {
		ID string `json:"id"`
		arguments
		Tasks []task `json:"tasks"`
		Edges []edge `json:"edges"`
	}
	task struct {
		ID          string `json:"id"`
		Class       string `json:"class"`
		TriggerRule string `json:"trigger_rule"`
		Group       string `json:"group,omitempty"`
		Setup       bool   `json:"setup,omitempty"`
		Teardown    bool   `json:"teardown,omitempty"`
		Line        int    `json:"line"`
		arguments
	}
	arguments struct {
		Literal  map[string]any    `json:"args"`
		Symbolic map[string]string `json:"symbolic_args,omitempty"`
	}
	edge struct {
		From  string `json:"from"`
		To    string `json:"to"`
		Label string `json:"label,omitempty"`
	}
)

// JSON returns the DAGs with their tasks in topological order, and without their secrets.
func JSON(graphs []*dag.Graph) ([]byte, error) {
	all := document{Version: 1}
	for _, g := range graphs {
		d := jsonDAG{ID: g.Header().Name, arguments: argumentsOf(g.Header().Attrs), Tasks: []task{}, Edges: []edge{}}
		for _, n := range g.Nodes() {
			d.Tasks = append(d.Tasks, task{
				ID: n.ID, Class: n.Class.Name(), TriggerRule: n.Trigger.String(), Group: n.Group,
				Setup: n.Role.Has(dag.Setup), Teardown: n.Role.Has(dag.Teardown), Line: n.Pos.Line, arguments: argumentsOf(n.Attrs),
			})
		}
		for e := range g.Edges() {
			d.Edges = append(d.Edges, edge{e.From, e.To, e.Label})
		}
		all.DAGs = append(all.DAGs, d)
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(all)
	return text.Bytes(), err
}

func argumentsOf(attrs dag.Dict) arguments {
	a := arguments{map[string]any{}, map[string]string{}}
	for _, e := range dag.Redact(attrs.Without(model.Constructor)).(dag.Dict) {
		if value, ok := literal(e.Value); ok {
			a.Literal[e.Key] = value
		} else {
			a.Symbolic[e.Key] = e.Value.String()
		}
	}
	return a
}

// literal returns a value for encoding/json, if all of v is known and JSON can hold it.
func literal(v dag.Value) (_ any, ok bool) {
	switch v := v.(type) {
	case dag.Null:
		return nil, true
	case dag.Bool, dag.Int, dag.String:
		return v, true
	case dag.Float:
		return v, !math.IsInf(float64(v), 0) && !math.IsNaN(float64(v))
	case dag.List:
		list := make([]any, len(v))
		for i, item := range v {
			if list[i], ok = literal(item); !ok {
				return nil, false
			}
		}
		return list, true
	case dag.Dict:
		object := make(map[string]any, len(v))
		for _, e := range v {
			if object[e.Key], ok = literal(e.Value); !ok {
				return nil, false
			}
		}
		return object, true
	case dag.Expr:
		if v.Lang == model.TemplateFile {
			return literal(v.Holes[0])
		}
		if items, ok := model.Items(v); ok {
			return literal(items)
		}
	}
	return nil, false
}
