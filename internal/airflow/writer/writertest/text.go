package writertest

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"pgregory.net/rapid"
)

// Text draws text that is rich in what Python, Jinja or Airflow could take for code.
func Text() *rapid.Generator[string] {
	awkward := rapid.SampledFrom([]string{
		`"`, `'`, `"""`, `'''`, `\`, `\n`, "\n", "\n\n", "\r", "\r\n", "\t", "\x00", "\f", " ", "#", "%s", "$", "\u2028", "\u202e", "\uFFFC", "é", "😀",
		"{", "}", "{{", "}}", "{%", "%}", "{#", "#}", "{{ ds }}", "{% raw %}", "{% endraw %}", "{{ ti.xcom_pull('first') }}", "-",
		".sh", ".bash", "coding: ascii", "a stretch of words that is long enough to be cut in two ",
	})
	return rapid.Custom(func(t *rapid.T) (text string) {
		for _, piece := range rapid.SliceOfN(rapid.OneOf(awkward, awkward, rapid.StringN(0, 4, -1)), 0, 7).Draw(t, "pieces") {
			text += piece
		}
		return text
	})
}

// ID draws ids that Airflow accepts, and Python might not as names.
func ID() *rapid.Generator[string] {
	return rapid.OneOf(
		rapid.SampledFrom([]string{"class", "None", "print", "dag", "DAG", "BashOperator", "str", "_", "__x", "l", "ﬁ", "fi", "²", "a.b", "a-b", "a_b", "-", "1"}),
		rapid.StringMatching(`[-.\w\x{c0}-\x{d6}\x{391}-\x{3a1}\x{4e00}-\x{4e10}]{1,6}`).Filter(func(id string) bool { return !strings.Contains(id, "..") && id != "first" }),
	)
}

// TextGraph returns a DAG in which the task with the i-th id, which follows a
// task "first", holds the i-th text in each kind of place.
func TextGraph(ids, texts []string) (*dag.Graph, error) {
	bash := airflow.Class("airflow.operators.bash.BashOperator")
	b := dag.Builder{Header: dag.Header{Name: "text", Attrs: dag.Dict{{Key: "description", Value: dag.String(texts[0])}}}}
	b.Add(dag.Node{ID: "first", Class: bash, Attrs: dag.Dict{{Key: "bash_command", Value: dag.String("true")}}})
	for i, id := range ids {
		text := dag.String(texts[i])
		b.Add(dag.Node{ID: id, Class: bash, Attrs: dag.Dict{
			{Key: "bash_command", Value: text},
			{Key: "doc", Value: text},
			{Key: "env", Value: dag.Dict{
				{Key: "key" + texts[i], Value: dag.String("")},
				{Key: "around", Value: dag.Join(text, dag.Ref{Node: "first"}, text)},
				{Key: "operand", Value: dag.Join(airflow.Jinja("$ ~ ds", text))},
				{Key: "loaded", Value: dag.Join(text, dag.Call{Func: dag.Symbol{Module: "os", Name: "getenv"}, Args: []dag.Value{dag.String("LANG")}}, text)},
			}},
		}})
		b.AddEdge(dag.Edge{From: "first", To: id, Label: texts[i]})
	}
	return b.Build()
}
