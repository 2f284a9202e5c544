package target

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
)

// OnGCS returns the Cloud Storage bucket that has an S3 bucket's name.
func OnGCS(bucket dag.Value) dag.Value { return dag.Join(dag.String("gs://"), bucket) }

// OnAzure returns a function that gives the container, in Blob Storage or in
// Data Lake Gen2, that has an S3 bucket's name. A container's name has no dots.
func OnAzure(account dag.Value, dataLake bool) func(bucket dag.Value) dag.Value {
	scheme, host := "wasbs://", ".blob.core.windows.net"
	if dataLake {
		scheme, host = "abfss://", ".dfs.core.windows.net"
	}
	return func(bucket dag.Value) dag.Value {
		return dag.Join(dag.String(scheme), shell.Replace(bucket, ".", "-"), dag.String("@"), account, dag.String(host))
	}
}
