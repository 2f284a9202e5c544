package platforms

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// words returns arguments that a shell, Pig, Jinja, Kubernetes or an operator's
// template extensions could each take for their own: chosen ones, and seeded
// random ones.
func words() []string {
	chosen := []string{
		"two words", "it's", `"quoted"`, "$HOME", "$(HOME)", "$$", "$$(HOME)", "`id`", `back\slash`, `\u0041`, "a;b", "*", "~",
		"--flag=a b", "{{ ds }}", "{% raw %}", "{#", "two\nlines", "ends\n", "é✓", "json", "a.yaml", "b.json-tpl", "10", "None", "", "run.sh",
	}
	piece := rapid.SampledFrom(strings.Split(`' " \ $ ( ) { } % # ; & | < * ! - a n u0024 é`+" \n \r \t `", " "))
	random := rapid.SliceOfN(rapid.OneOf(piece, rapid.Just(" ")), 1, 12)
	var all []string
	for seed := range 12 {
		all = append(all, strings.Join(random.Example(seed), ""))
	}
	return append(all, chosen...)
}

func wordParams() (params dag.Dict) {
	for i, word := range words() {
		params = append(params, dag.Entry{Key: fmt.Sprint("word", i), Value: dag.String(word)})
	}
	return params
}

// hardArguments returns each word as it is known at each time: when the task
// runs, as an expression and as a block; when Airflow parses the file; and now.
func hardArguments() (arguments dag.List, want []string) {
	for i, word := range words() {
		param := fmt.Sprint("params.word", i)
		arguments = append(arguments,
			dag.Join(airflow.Jinja(param)),
			dag.Join(dag.String("<"), dag.Expr{Lang: model.JinjaTemplate, Text: []string{"{% for _ in 'ab' %}{{ " + param + " }}{% endfor %}"}}))
		want = append(want, word, "<"+word+word)
		// What a file computes is itself a template, in any DAG.
		if !strings.ContainsAny(word, "{\r") {
			parsed := dag.Call{Func: dag.Symbol{Module: "os", Name: "getenv"}, Args: []dag.Value{dag.String(fmt.Sprint("WORD", i))}}
			arguments = append(arguments, dag.Join(parsed, dag.String(">")))
			want = append(want, word+">")
		}
		arguments = append(arguments, dag.String(word))
		want = append(want, word)
	}
	return arguments, want
}

// hard returns the arguments of [hardArguments].
func hard() dag.List {
	arguments, _ := hardArguments()
	return arguments
}

// unchangedAt checks that the list at a path ends with the hard arguments.
func unchangedAt(path string) func(*testing.T, outcome) {
	return func(t *testing.T, o outcome) {
		_, want := hardArguments()
		assertEndsWith(t, want, texts(o.at(path)))
	}
}

func assertEndsWith(t *testing.T, want, got []string) {
	assert.Equal(t, want, got[max(0, len(got)-len(want)):])
}
