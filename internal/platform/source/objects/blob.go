package objects

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/templates/spark"
)

const (
	blobSensor       = "airflow.providers.microsoft.azure.sensors.wasb.WasbBlobSensor"
	blobPrefixSensor = "airflow.providers.microsoft.azure.sensors.wasb.WasbPrefixSensor"
)

// BlobWait returns what a sensor for Azure's blobs waits for, if the task is one. Only its
// connection knows the account, so a conversion cannot tell where its container goes, and does not lift it.
func BlobWait(n dag.Node) (wait spark.WaitForObjects, isWait bool) {
	object := spark.Object{Scheme: "wasbs", Bucket: model.Argument(n, "container_name")}
	switch n.Class.Name() {
	case blobSensor:
		object.Key = model.Argument(n, "blob_name")
	case blobPrefixSensor:
		object.Key = startingWith(model.Argument(n, "prefix"))
		wait.Wildcard = true
	default:
		return wait, false
	}
	wait.Objects, wait.Timing = []spark.Object{object}, timing(n)
	return wait, !model.IsMapped(n.Attrs) && !model.MayBeSet(n, "check_options")
}
