package era

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

func signsOf(t *testing.T, source string) Signs {
	file, err := syntax.Parse(t.Context(), []byte(source), syntax.Limits{})
	require.NoError(t, err)
	return Of(file, "dag.py")
}

func TestDecide(t *testing.T) {
	for _, c := range []struct {
		source string
		major  int
		proved bool
	}{
		{"from airflow import DAG", 2, false},
		{"from airflow.sdk import DAG", 3, true},
		{"import airflow.sdk", 3, true},
		{"from airflow import sdk", 3, true},
		{"from airflow.providers.standard.operators.bash import BashOperator", 3, false},
		{"from airflow.operators.bash import BashOperator", 2, false},
		{"from airflow.operators.dummy import DummyOperator", 2, true},
		{"from airflow.utils.dates import days_ago", 2, true},
		{"from airflow.operators import BashOperator", 1, true},
		{"from airflow.operators.bash_operator import BashOperator", 1, true},
		{"from airflow.operators.bash_operator import BashOperator\nfrom airflow.decorators import task", 2, true},
		{"models.DAG('d', schedule_interval=None)", 2, true},
		{"make_dag('d', schedule_interval=None)", 2, false},
		{"x = '{{ next_ds }}'", 2, true},
		{"x = '{{ next_ds }}'\nDAG('d', user_defined_macros=m)", 2, false},
		{"try:\n  from airflow.sdk import DAG\nexcept ImportError:\n  from airflow.operators.dummy import DummyOperator", 2, false},
		{"if AIRFLOW_V_3_0_PLUS:\n  from airflow.sdk import DAG", 2, false},
		{"from airflow.sdk import DAG\nfrom airflow.contrib.hooks import x", 3, false},
	} {
		d := signsOf(t, c.source).Decide()
		assert.Equal(t, c.major, d.Major, c.source)
		assert.Equal(t, c.proved, d.Proved, c.source)
	}
}

func TestFor(t *testing.T) {
	one, two, three := signsOf(t, "from airflow.operators import BashOperator"), signsOf(t, "DAG('d', schedule=None, concurrency=1)"), signsOf(t, "import airflow.sdk")
	all := one
	all.Add(two)
	assert.Equal(t, []int{1, 2, 2}, []int{all.For(one), all.For(two), all.For(Signs{})})
	all.Add(three)
	assert.Equal(t, []int{1, 2, 3, 0}, []int{all.For(one), all.For(two), all.For(three), all.For(Signs{})})
}
