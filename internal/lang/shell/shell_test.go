package shell

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
)

func TestAShellReadsEachWordBack(t *testing.T) {
	piece := rapid.SampledFrom(append(strings.Fields(`' " \ $ ( ) { } , % %s # ; & | < * ? [ ] ! ~ - = a HOME é`), " ", "\n", "\t", "`"))
	word := rapid.Map(rapid.SliceOfN(piece, 0, 8), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 1, 4).Draw(t, "words")
		var list dag.List
		for _, w := range words {
			list = append(list, dag.String(w))
		}
		script, err := syntax.NewParser().Parse(strings.NewReader(string(Format("program %s", list).(dag.String))), "")
		require.NoError(t, err)
		require.Len(t, script.Stmts, 1)
		got, err := expand.Fields(&expand.Config{Env: expand.ListEnviron("HOME=/home")}, script.Stmts[0].Cmd.(*syntax.CallExpr).Args[1:]...)
		require.NoError(t, err)
		require.Equal(t, words, got)
	})
}

func TestWhatIsKnownLaterIsEscapedThen(t *testing.T) {
	for want, word := range map[string]dag.Value{
		`"in/" + jinja(ds)`: dag.Join(dag.String("in/"), airflow.Jinja("ds")),
		`"'" + jinja(jinja(params.x) | replace("'", "'\"'\"'")) + "'"`: airflow.Jinja("params.x"),
		`"'" + python(str(X).replace("'", "'\"'\"'")) + "'"`:           dag.Symbol{Name: "X"},
	} {
		assert.Equal(t, want, Quote(word).String())
	}
}

func TestMissingWordsAndCommandsLeaveNoTrace(t *testing.T) {
	command := All(nil, Format("a %s %s %s", nil, dag.List{}, dag.String("")), nil, dag.String("b"))
	assert.Equal(t, dag.String("a '' && b"), command)
}
