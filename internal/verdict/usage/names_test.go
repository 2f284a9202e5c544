package usage_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/internal/airflow/reader"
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
		survey := reader.NewFolder(t.Context(), others, ".", reader.Limits{}).Survey("dag.py")
		names := survey.Names("dag.py")
		assert.ElementsMatch(t, connections, names.Connections, code)
		assert.Equal(t, survey.Trace(survey.Running("dag.py")).Names(), names, code)
	}
}
