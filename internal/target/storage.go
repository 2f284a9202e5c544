package target

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/shell"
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

// containerOf returns the CONTAINER of CONTAINER@HOST, or nil if no @ is in sight.
func containerOf(bucket dag.Value) dag.Value {
	if bucket == nil {
		return nil
	}
	parts := shell.Parts(bucket)
	for i, part := range parts {
		text, _ := part.(dag.String)
		if before, _, found := strings.Cut(string(text), "@"); found {
			return dag.Join(append(parts[:i:i], dag.String(before))...)
		}
	}
	return nil
}
