package spark

// Traits is what the passes before the lowering must know of a platform. The zero
// Traits is that of one which has nothing in common with the source.
type Traits struct {
	// OnAWS says that it runs in the source's AWS account. Tasks and job files that
	// use AWS's services are then no leftovers, and [Cluster.Access] is filled in.
	OnAWS bool
	// EMRRuntime says that its Spark is EMR's own build, with Amazon's classes, the
	// client of the Glue Data Catalog, and the libraries below /usr/lib and
	// /usr/share/aws. [Cluster.Release] is then filled in.
	EMRRuntime bool
}
