// Package dagmorph rewrites directed acyclic graphs, and checks that a rewrite
// leaves the flow unchanged. The command in cmd/dagmorph uses it to turn an
// Airflow DAG written for Amazon EMR into the same pipeline for another platform.
//
// This package is only the overview. The core is four packages, which know no
// platform or file format:
//
//   - [github.com/dagmorph/dagmorph/dag] builds immutable graphs.
//   - [github.com/dagmorph/dagmorph/match] finds nodes and sub-DAGs in them.
//   - [github.com/dagmorph/dagmorph/resolve] picks the transformer for a node.
//   - [github.com/dagmorph/dagmorph/transform] applies rules and transformers, and
//     has [github.com/dagmorph/dagmorph/transform/flow] check every pass.
//
// On the core stand:
//
//   - [github.com/dagmorph/dagmorph/dag/airflow], which reads and writes DAG files
//     without running them.
//   - [github.com/dagmorph/dagmorph/templates], which has the built-in conversions.
//   - [github.com/dagmorph/dagmorph/dag/pipeline], for declarative pipelines.
//   - [github.com/dagmorph/dagmorph/dag/draw], for pictures.
package dagmorph
