package usage_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

func TestNamesAreThoseOfTheRunningCode(t *testing.T) {
	const helper = "def f():\n    Op(conn_id='far')\n"
	others := fstest.MapFS{
		"helper.py":    {Data: []byte(helper)},
		"space/sub.py": {Data: []byte(helper)},
		"plugins/p.py": {Data: []byte(helper + "class P(AirflowPlugin):\n    name = 'p'\n    operators = [f]\n")},
	}
	for code, connections := range map[string][]string{
		"Op(conn_id='a', env={'ssh_conn' '_id': 'b'})":                   {"a", "b"},
		"C = 'a'\nOp(conn_id=C)":                                         {"a"},
		"def f():\n    Op(conn_id='a')":                                  nil,
		"def f(c):\n    Op(conn_id=c)\nf('a')":                           {"a"},
		"with d:\n    def f(c):\n        Op(conn_id=c)\n    f('a')":      {"a"},
		"if x:\n    class C:\n        def m(self): S3Hook('a')\nC().m()": {"a"},
		"def f(conn_id='a'): pass\nf()":                                  {"a"},
		"def g():\n    import helper\n    helper.f()\ng()":               {"far"},
		"import space\nspace.sub.f()":                                    {"far"},
		"from .helper import *\nf()":                                     {"far"},
		"import importlib\nimportlib.import_module('helper')":            {"far"},
		"import airflow\nairflow.operators.p.f()":                        {"far"},
		"from airflow.operators import f\nf()":                           {"far"},
		"syntax error":                                                   nil,
	} {
		others["dag.py"] = &fstest.MapFile{Data: []byte(code + "\n")}
		survey := newSurvey(t, others)
		names := survey.Names("dag.py")
		assert.ElementsMatch(t, connections, names.Connections, code)
		if plain, ok := survey.PlainNames("dag.py"); ok {
			assert.Equal(t, names, plain, code)
		}
	}
}

func TestPlainNamesAgreeWithTheFullSearch(t *testing.T) {
	statements := []string{
		"Op(conn_id='a')",
		"from airflow.models import Variable",
		"from airflow.sdk import Variable as V",
		"x = Variable.get('v')",
		"V.get(key='w', default=1)",
		"with d:\n    S3Hook('b')",
		"args = {'env': {'ssh_conn_id': 'c'}}",
		"def f():\n    Op(conn_id='d')",
		"def g(x):\n    print(x)",
		"if x:\n    def h(): S3Hook('e')",
		"class C:\n    y = S3Hook('f')",
		"k = lambda: S3Hook('g')",
		"f()",
		"Op(python_callable=g, gcp_conn_id=x)",
	}
	random := rand.New(rand.NewPCG(1, 2))
	plainFiles := 0
	for range 2000 {
		var code strings.Builder
		for range 1 + random.IntN(5) {
			code.WriteString(statements[random.IntN(len(statements))] + "\n")
		}
		files := fstest.MapFS{"dag.py": {Data: []byte(code.String())}}
		if plain, ok := newSurvey(t, files).PlainNames("dag.py"); ok {
			plainFiles++
			require.Equal(t, newSurvey(t, files).Names("dag.py"), plain, code.String())
		}
	}
	assert.Greater(t, plainFiles, 200)
}

func TestNamesFollowTheFoldersThatTheSurveyHasLearnt(t *testing.T) {
	survey := newSurvey(t, fstest.MapFS{
		"first.py":      {Data: []byte("import sys\nsys.path.append('lib')\n")},
		"dag.py":        {Data: []byte("import helper\n")},
		"lib/helper.py": {Data: []byte("Op(conn_id='far')\n")},
	})
	survey.File("first.py")
	assert.Equal(t, []string{"far"}, survey.Names("dag.py").Connections)
}

func newSurvey(t *testing.T, files fstest.MapFS) *usage.Survey {
	return reader.NewFolder(t.Context(), files, ".", reader.Limits{}).Survey("dag.py")
}
