// Package objects lifts the sensors that wait for objects in a store to those of package spark.
package objects

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// Resolvers returns what lifts the sensors of the stores.
func Resolvers(o source.Options, stores []store.Store) (all []transform.Resolver) {
	if slices.Contains(stores, store.S3) {
		all = append(all, resolve.When(match.Func("waits for objects on S3", isS3Sensor), o.UnlessKept(liftS3Sensor)))
	}
	if slices.Contains(stores, store.GCS) {
		all = append(all, resolve.When(match.Func("waits for objects in Cloud Storage", isPlainGCSSensor), o.UnlessKept(liftGCSSensor)))
	}
	return all
}

func timing(n dag.Node) (arguments dag.Dict) {
	for _, name := range append(source.SensorArguments(), "deferrable") {
		arguments = arguments.With(name, n.Attrs.Get(name))
	}
	return arguments
}

const (
	gcsSensor       = "airflow.providers.google.cloud.sensors.gcs.GCSObjectExistenceSensor"
	gcsPrefixSensor = "airflow.providers.google.cloud.sensors.gcs.GCSObjectsWithPrefixExistenceSensor"
)

// isPlainGCSSensor reports whether a neutral task can say what a sensor does. Any other stays
// on Google Cloud, and the search for leftovers tells of it.
func isPlainGCSSensor(n dag.Node) bool {
	if name := n.Class.Name(); name != gcsSensor && name != gcsPrefixSensor {
		return false
	}
	// Google's globs are not those of fnmatch.
	return !model.IsMapped(n.Attrs) && !model.MayBeSet(n, "use_glob") && model.Argument(n, "impersonation_chain") == nil
}

func liftGCSSensor(rw *transform.Rewriter, n dag.Node) error {
	object := spark.Object{Scheme: string(store.GCS), Bucket: model.Argument(n, "bucket"), Key: model.Argument(n, "object")}
	wait := spark.WaitForObjects{Timing: timing(n), Connection: model.Argument(n, "google_cloud_conn_id"), Store: object.Scheme}
	if prefix := model.Argument(n, "prefix"); n.Class.Name() == gcsPrefixSensor {
		object.Key = startingWith(prefix)
		wait.Wildcard = true
	}
	if retry := model.Argument(n, "retry"); retry != nil {
		rw.Report(dag.Notef(n.Pos, "source-dropped", "the retry of task %q only concerns Google's client, and is left out", n.ID))
	}
	wait.Objects = []spark.Object{object}
	rw.Add(wait.Node(n.ID))
	return nil
}

// startingWith returns the wildcard for the keys that start with a prefix.
func startingWith(prefix dag.Value) dag.Value {
	if text.Of(prefix).Complete() {
		prefix = shell.Replace(text.Of(prefix).Value(), "[", "[[]", "*", "[*]", "?", "[?]")
	}
	return dag.Join(prefix, dag.String("*"))
}
