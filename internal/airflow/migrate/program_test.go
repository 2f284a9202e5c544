package migrate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFunctionOfAnotherModule(t *testing.T) {
	const (
		lookUp    = "def load(**context):\n    return context['execution_date']\n"
		parameter = "def load(execution_date):\n    return execution_date\n"
		imports   = "from pkg.jobs import load\n"
		task      = imports + "PythonOperator(python_callable=load)\n"
	)
	cases := []struct {
		name, module, user string
		translated, warned bool
	}{
		{"imported", lookUp, task, true, false},
		{"renamed", lookUp, "from pkg.jobs import load as f\nPythonOperator(python_callable=f)", true, false},
		{"dotted", lookUp, "import pkg.jobs\nPythonOperator(python_callable=pkg.jobs.load)", true, false},
		{"star", lookUp, "from pkg.jobs import *\nPythonOperator(python_callable=load)", true, false},
		{"exported again", lookUp, "from pkg import load\nPythonOperator(python_callable=load)", true, false},
		{"decorated", "@task\n" + parameter, imports + "load()", true, false},
		{"in a loop", parameter, imports + "for name, f in [('a', load)]:\n    PythonOperator(python_callable=f)", true, false},
		{"a namesake", lookUp, "from other import load\nPythonOperator(python_callable=load)", false, true},
		{"also supplied", lookUp, task + "PythonOperator(python_callable=load, op_kwargs={'execution_date': 1})", false, true},
		{"also called", parameter, task + "load(execution_date=1)", false, true},
		{"also stored", lookUp, task + "ALL = [load]", false, true},
		{"also sought by name", lookUp, task + "from pkg import jobs\ngetattr(jobs, name)()", false, true},
		{"given to a factory", parameter, imports + "def make(f):\n    PythonOperator(python_callable=f)\nmake(load)", false, true},
		{"named for a factory", lookUp, imports + "make(python_callable=load)", false, true},
		{"given the context", parameter, imports + "@task\ndef f(**context):\n    load(**context)", false, true},
		{"given a changed context", lookUp, imports + "@task\ndef f(**c):\n    c['execution_date'] = 1\n    load(**c)", false, true},
		{"only called", parameter, imports + "load(1)", false, false},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			p := NewProgram(t.Context(), map[string][]string{"jobs": {c.module}, "pkg": {"from .jobs import load"}, "dag": {c.user}})
			out, found, err := ModuleOf(t.Context(), p, "jobs", "pkg/jobs.py", []byte(c.module), 2, 3)
			require.NoError(t, err)
			want := c.module
			if c.translated {
				want = strings.ReplaceAll(want, "execution_date", "logical_date")
			}
			assert.Equal(t, want, string(out))
			assert.Equal(t, c.warned, len(found) > 0, "%v", found)
		})
	}
}
