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
	scheme, host := dag.Value(dag.String("wasbs://")), dag.String(".blob.core.windows.net")
	if dataLake {
		scheme, host = dag.String("abfss://"), ".dfs.core.windows.net"
	}
	atHost := dag.Join(dag.String("@"), account, host)
	return func(bucket dag.Value) dag.Value { return dag.Join(scheme, shell.Replace(bucket, ".", "-"), atHost) }
}
