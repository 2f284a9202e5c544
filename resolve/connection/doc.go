// Package connection resolves DATASET connections.
//
// A pipeline may give a connection the type DATASET and a bare name, and leave
// the rest to the [Template] of its transformer, which declares the type of each
// port. A [Resolver] puts that type in its place, completes the name as the [Type]
// says, and checks that the two ends of each dataset agree.
//
// The result depends on nothing but the pipeline and the templates, so it is the
// same at every apply. Resolving it again changes nothing.
package connection
