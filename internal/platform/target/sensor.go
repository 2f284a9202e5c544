package target

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/templates/spark"
)

const (
	s3Sensor         = "airflow.providers.amazon.aws.sensors.s3.S3KeySensor"
	gcsSensor        = "airflow.providers.google.cloud.sensors.gcs.GCSObjectExistenceSensor"
	gcsPrefixSensor  = "airflow.providers.google.cloud.sensors.gcs.GCSObjectsWithPrefixExistenceSensor"
	blobSensor       = "airflow.providers.microsoft.azure.sensors.wasb.WasbBlobSensor"
	blobPrefixSensor = "airflow.providers.microsoft.azure.sensors.wasb.WasbPrefixSensor"
	pythonSensor     = "airflow.providers.standard.sensors.python.PythonSensor"
)

// The stores, named by their schemes.
const (
	s3    = "s3"
	gcs   = "gs"
	blob  = "wasbs"
	lake  = "abfss"
	files = "file"
)

// Stores holds the ids of the connections through which sensors reach each
// kind of store. An empty id is the provider's default.
type Stores struct{ GCS, Blob, DataLake string }

// Wait writes the sensor for w: a provider's own where that means exactly the
// same, and otherwise a function that lists the objects.
func (s Stores) Wait(t Task, w spark.WaitForObjects) error {
	var stores []string
	var urls dag.List
	for _, o := range w.Objects {
		store, ok := storeOf(o)
		if !ok {
			return t.Refuse("has no sensor for "+o.Scheme+":// locations",
				"Map the bucket to an s3, gs, wasbs, abfss or file location under storage.")
		}
		if !slices.Contains(stores, store) {
			stores = append(stores, store)
		}
		if store == blob || store == lake {
			_, account, _ := text.Of(o.Bucket).Cut("@")
			t.Needs("the connection %s must reach the storage account at %s", Describe(s.connection(t, w, store)), Describe(account.Value()))
		}
		urls = append(urls, o.URL())
	}
	if slices.Equal(stores, []string{s3}) {
		keys := dag.Value(urls)
		if len(urls) == 1 {
			keys = urls[0]
		}
		return t.Write(s3Sensor,
			"bucket_key", keys, "wildcard_match", w.Wildcard, "aws_conn_id", sourceConnection(w, s3), w.Timing)
	}
	if len(w.Objects) == 1 {
		if class, args := providerSensor(w, stores[0], s.connection(t, w, stores[0])); class != "" {
			return t.Write(class, args, w.Timing)
		}
	}

	if slices.Contains(stores, "") {
		stores = []string{s3, gcs, blob, lake}
	}
	connections := dag.Dict{}
	for _, store := range stores {
		connection := s.connection(t, w, store)
		connections = connections.With(store, connection)
		if id, known := connection.(dag.String); known {
			t.declare(usage.Connection, string(id))
			t.declare(usage.Provider, providerOf(store))
		}
	}
	timing := w.Timing.Without("deferrable")
	if dag.Equal(w.Timing.Get("deferrable"), dag.Bool(true)) {
		t.Changed("this sensor cannot be deferred, so it frees its slot by rescheduling")
		timing = timing.With("mode", dag.String("reschedule"))
	}
	return t.Write(pythonSensor,
		"python_callable", ObjectsExist(),
		"op_kwargs", dag.Dict{{Key: "urls", Value: urls}, {Key: "wildcard", Value: dag.Bool(w.Wildcard)}, {Key: "conn_ids", Value: connections}},
		timing)
}

// providerOf returns the package with the hook for a store.
func providerOf(store string) string {
	switch store {
	case s3:
		return "apache-airflow-providers-amazon"
	case gcs:
		return "apache-airflow-providers-google"
	}
	return "apache-airflow-providers-microsoft-azure"
}

// storeOf returns the store that holds o, which is "" if only the run tells.
func storeOf(o spark.Object) (store string, ok bool) {
	switch o.Scheme {
	case "s3", "s3a", "s3n":
		return s3, true
	case "wasb", "abfs":
		return o.Scheme + "s", true
	case gcs, blob, lake, files, "":
		return o.Scheme, true
	}
	return "", false
}

// sourceConnection returns the source's connection if that is to the store, and otherwise nil.
func sourceConnection(w spark.WaitForObjects, store string) dag.Value {
	if cmp.Or(w.Store, s3) != store {
		return nil
	}
	return w.Connection
}

func (s Stores) connection(t Task, w spark.WaitForObjects, store string) dag.Value {
	if own := sourceConnection(w, store); own != nil {
		return own
	}
	switch store {
	case s3:
		return dag.String("aws_default")
	case gcs:
		return dag.String(cmp.Or(s.GCS, "google_cloud_default"))
	case lake:
		return dag.String(cmp.Or(s.DataLake, "adls_default"))
	case blob:
		if s.Blob == "" && t.HasParam("wasb_conn_id") {
			return airflow.Jinja("params.wasb_conn_id")
		}
		return dag.String(cmp.Or(s.Blob, "wasb_default"))
	}
	return nil
}

// providerSensor returns the provider's sensor for the one object of w, if
// there is one. The providers know exact keys and prefixes; GCS's globs differ
// from fnmatch in their * and their braces.
func providerSensor(w spark.WaitForObjects, store string, connection dag.Value) (class string, args dag.Dict) {
	bucket, key, isPrefix := w.Objects[0].Bucket, w.Objects[0].Key, false
	if w.Wildcard {
		isPrefix = strings.HasSuffix(Tail(key), "*")
		if isPrefix {
			key = Trim(key, 0, 1)
		}
		if shell.MayHold(key, "*?[") {
			return "", nil
		}
	}
	container, _, inAccount := text.Of(bucket).Cut("@")
	switch {
	case store == gcs && isPrefix:
		return gcsPrefixSensor, Dict("bucket", bucket, "prefix", key, "google_cloud_conn_id", connection)
	case store == gcs:
		return gcsSensor, Dict("bucket", bucket, "object", key, "google_cloud_conn_id", connection)
	case store != blob || !inAccount:
		return "", nil
	case isPrefix:
		return blobPrefixSensor, Dict("container_name", container.Value(), "prefix", key, "wasb_conn_id", connection)
	default:
		return blobSensor, Dict("container_name", container.Value(), "blob_name", key, "wasb_conn_id", connection)
	}
}
