package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAsWritten(t *testing.T) {
	for name, want := range map[string][2]bool{
		"airflow.models.Variable.get":                                          {true, true},
		"airflow.operators.bash.BashOperator":                                  {true, true},
		"airflow.operators.bash_operator.BashOperator":                         {true, false},
		"airflow.sdk.DAG":                                                      {false, true},
		"airflow.contrib.operators.emr_add_steps_operator.EmrAddStepsOperator": {false, false},
	} {
		_, in2 := AsWritten(name, 2)
		_, in3 := AsWritten(name, 3)
		assert.Equal(t, want, [2]bool{in2, in3}, name)
	}
}

func TestLacksModule(t *testing.T) {
	for module, want := range map[string][2]bool{
		"airflow.www.app":        {false, true},
		"airflow.sdk":            {true, false},
		"airflow.operators.bash": {false, false},
		"airflow.providers.slack.notifications.slack_notifier": {true, true},
		"airflow.providers.slack.notifications.slack":          {false, false},
		"airflow.providers.docker.operators.docker":            {false, false}, // not pinned
		"airflow.providers.apache.beam.operators.beam":         {false, false},
		"airflow.providers.apache.spark":                       {false, false},
		"acme.airflow":                                         {false, false},
	} {
		assert.Equal(t, want, [2]bool{LacksModule(module, 2), LacksModule(module, 3)}, module)
	}
}

// A provider's class keeps its own name for Airflow 2, rather than a younger alias of it.
func TestProvidersKeepTheirNames(t *testing.T) {
	const submit = "airflow.providers.google.cloud.operators.dataproc.DataprocSubmitJobOperator"
	home, _ := Import(submit, 2)
	assert.Equal(t, submit, home.String())
	assert.NotContains(t, imports, "managed_")
}

func TestSince(t *testing.T) {
	assert.Equal(t, "10.0.0", Later("9.5.0", "10.0.0"))
	assert.Equal(t, "1.0.0", Later("1.0.0", ""))
	plain := Since(addSteps, "steps")
	assert.NotEmpty(t, plain)
	assert.NotEqual(t, plain, Later(plain, Since(addSteps, "steps", "deferrable")))
	assert.Empty(t, Since("acme.Own"))
}
