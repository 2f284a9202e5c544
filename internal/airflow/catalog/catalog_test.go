package catalog

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
)

const (
	bash     = "airflow.providers.standard.operators.bash.BashOperator"
	addSteps = "airflow.providers.amazon.aws.operators.emr.EmrAddStepsOperator"
)

func TestCanonical(t *testing.T) {
	for name, want := range map[string]string{
		"airflow.operators.bash_operator.BashOperator":                                    bash,
		"airflow.operators.bash.BashOperator":                                             bash,
		"airflow.contrib.operators.emr_add_steps_operator.EmrAddStepsOperator":            addSteps,
		"airflow.providers.amazon.aws.operators.emr_add_steps.EmrAddStepsOperator":        addSteps,
		"airflow.operators.dummy.DummyOperator":                                           "airflow.providers.standard.operators.empty.EmptyOperator",
		"airflow.providers.amazon.aws.operators.redshift.RedshiftPauseClusterOperator":    "airflow.providers.amazon.aws.operators.redshift_cluster.RedshiftPauseClusterOperator",
		"airflow.providers.amazon.aws.operators.glue.EmrAddStepsOperator":                 "airflow.providers.amazon.aws.operators.glue.EmrAddStepsOperator",
		"airflow.contrib.operators.sagemaker_training_operator.SageMakerTrainingOperator": "airflow.providers.amazon.aws.operators.sagemaker.SageMakerTrainingOperator",
		"airflow.DAG":                 "airflow.sdk.DAG",
		"airflow.models.Variable.get": "airflow.sdk.Variable.get",
		"acme.operators.BashOperator": "acme.operators.BashOperator",
	} {
		assert.Equal(t, want, Canonical(name), name)
	}
}

func TestImport(t *testing.T) {
	for _, c := range []struct {
		name  string
		major int
		want  dag.Symbol
	}{
		{bash, 2, dag.Symbol{Module: "airflow.operators.bash", Name: "BashOperator"}},
		{"airflow.models.Variable.get", 3, dag.Symbol{Module: "airflow.sdk", Name: "Variable.get"}},
		{"airflow.utils.dates.days_ago", 2, dag.Symbol{Module: "airflow.utils.dates", Name: "days_ago"}},
		{"airflow.utils.dates.days_ago", 3, dag.Symbol{}},
		{"acme.Own", 3, dag.Symbol{Module: "acme", Name: "Own"}},
	} {
		got, ok := Import(c.name, c.major)
		assert.Equal(t, c.want, got)
		assert.Equal(t, c.want != dag.Symbol{}, ok, c.name)
	}
}

func TestOperator(t *testing.T) {
	o, ok := Of(dag.NewClass("acme.Shell", bash, BaseOperator))
	require.True(t, ok)
	assert.True(t, o.IsTemplated("bash_command"))
	assert.Contains(t, o.Extensions, ".sh")
	command, _ := o.Arg("bash_command")
	assert.True(t, command.Required)
	_, inherited := o.Arg("retries")
	assert.True(t, inherited)

	postgres, _ := Lookup("airflow.operators.postgres_operator.PostgresOperator")
	assert.Equal(t, "airflow.providers.common.sql.operators.sql.SQLExecuteQueryOperator", postgres.Name)
	assert.Equal(t, dag.Dict{{Key: "conn_id", Value: dag.String("postgres_default")}}, postgres.Implied)
	now, _ := postgres.Renamed("postgres_conn_id")
	assert.Equal(t, "conn_id", now)

	branch, _ := Decorated("task.branch")
	assert.Equal(t, dag.Branch, branch.Role)
}

func TestProvider(t *testing.T) {
	assert.Equal(t, "apache-airflow-providers-amazon", Provider(addSteps))
	assert.Equal(t, "apache-airflow-providers-apache-livy", Provider("airflow.providers.apache.livy.operators.livy"))
	assert.Empty(t, Provider("airflow.sdk.DAG"))
	assert.True(t, Covers("airflow.providers.amazon.aws.operators.emr.Invented"))
	assert.False(t, Covers("airflow.providers.invented.operators.x.Invented"))
	assert.False(t, Covers("airflow.providers.mysql.transfers.s3_to_mysql.S3ToMySqlOperator"))
	assert.False(t, Covers("acme.Own"))
}

func TestEntriesLeadToTheirListedOwners(t *testing.T) {
	for key := range entries() {
		name := expand(key) + ".member"
		var want []*entry
		for owner := range owners(name) {
			if e := find(owner); e != nil && e.isListed {
				assert.Len(t, owner, e.length)
				want = append(want, e)
			}
		}
		assert.True(t, slices.Equal(want, slices.Collect(nearest(name).listed())), name)
	}
}

func TestTablesAreConsistent(t *testing.T) {
	for _, table := range []string{aliases, imports, operators} {
		for row := range strings.Lines(table) {
			key, _, _ := strings.Cut(row, "\t")
			name := Canonical(expand(key))
			assert.Equal(t, name, Canonical(name), "the canonical form of %s has another", key)
			if o, ok := Lookup(name); ok {
				assert.False(t, slices.ContainsFunc(o.Ancestors, func(a string) bool { return !Known(a) }), "an ancestor of %s is missing", name)
			}
		}
	}
}

func TestANameThatEndsInADotCannotBeImported(t *testing.T) {
	_, found := AsWritten("airflow.datasets.BaseDataset", 2)
	assert.True(t, found)
	_, found = AsWritten("airflow.datasets.BaseDataset.", 2)
	assert.False(t, found)
}
