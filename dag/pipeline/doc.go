// Package pipeline describes data pipelines declaratively.
//
// A [DataService] holds dataflows. A [Dataflow] is a graph of components that
// read, transform and write data. A [DataFeed] publishes a component's result,
// and a [DataFeedConnector] in another dataflow subscribes to it.
//
// Write [Definitions] as Go values, or [Read] them from YAML, where each field
// has the name in its tag. [Link] validates them and joins them into one graph,
// with a fingerprint and the effective settings of each component.
// [Dataflow.Graph] and [FromGraph] open a dataflow to matchers, rules and
// pictures. Package [github.com/dagmorph/dagmorph/dag/pipeline/state] plans and
// applies definitions.
//
// An address names a definition by the ids that lead to it: "sales",
// "sales/orders", "sales/orders/totals". The address of the site is "/".
package pipeline
