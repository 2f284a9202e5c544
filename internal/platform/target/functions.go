package target

import (
	_ "embed"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
)

// This file has the functions that targets write into a DAG's file. They stand
// together so that a comparison can know them by their code.

var (
	//go:embed use_cluster.py
	useCluster string
	//go:embed outlast_faults.py
	outlastFaults string
	//go:embed create_application.py
	createApplication string
	//go:embed delete_application.py
	deleteApplication string
	//go:embed objects_exist.py
	objectsExist string
)

// UseCluster returns the hook that runs before each LivyOperator on HDInsight. A
// cluster's name differs from run to run, but of that operator only the job is
// templated, so the name travels as one of the job's properties.
func UseCluster() dag.Value { return runner.Function(useCluster) }

// OutlastFaults returns the hook that keeps a task watching its job when Kubernetes' API falters.
func OutlastFaults() dag.Value { return runner.Function(outlastFaults) }

// CreateApplication returns the callable that makes an application of EMR Serverless.
func CreateApplication() dag.Value { return airflow.Function(createApplication) }

// DeleteApplication returns the callable that deletes one.
func DeleteApplication() dag.Value { return airflow.Function(deleteApplication) }

// ObjectsExist returns the callable of a sensor for objects in any store.
func ObjectsExist() dag.Value { return airflow.Function(objectsExist) }
