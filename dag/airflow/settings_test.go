package airflow_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
)

func TestEverySettingOfBaseOperatorHasAPlace(t *testing.T) {
	base, _ := catalog.Lookup(catalog.BaseOperator)
	var all []string
	for arg := range base.Args() {
		all = append(all, arg.Name)
	}
	placeless := []string{"task_id", "dag", "task_group", "default_args", "trigger_rule", "do_xcom_push", "multiple_outputs"}
	assert.ElementsMatch(t, all, slices.AppendSeq(placeless, maps.Keys(airflow.Settings())))
}

func ExampleClass() {
	class := airflow.Class("airflow.contrib.sensors.emr_step_sensor.EmrStepSensor")
	fmt.Println(class.Name())
	fmt.Println(class.Is("airflow.sdk.bases.sensor.BaseSensorOperator"))
	// Output:
	// airflow.providers.amazon.aws.sensors.emr.EmrStepSensor
	// true
}
