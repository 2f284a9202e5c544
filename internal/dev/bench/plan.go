package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
)

// plan compares `pipeline plan` with the same on a tenth of the components, from
// the YAML file and the SQLite store to the printed plan. The first component has
// changed, so nearly all the others are recomputed.
func (b *bench) plan() {
	for _, shape := range []struct {
		name    string
		perFlow int
	}{{"one dataflow", 100_000}, {"dataflows of 100 joined by feeds", 100}} {
		plan := func(components int) usage {
			path := filepath.Join(b.scratch, "pipeline.yaml")
			store := filepath.Join(b.scratch, fmt.Sprint(shape.perFlow, "-", components, ".db"))
			perFlow := min(shape.perFlow, components)
			must(0, os.WriteFile(path, pipelineFile(components/perFlow, perFlow, "old"), 0o644))
			leastUsage(1, b.dagmorph, "pipeline", "apply", path, "--state", store)
			must(0, os.WriteFile(path, pipelineFile(components/perFlow, perFlow, "new"), 0o644))
			return leastUsage(5, b.dagmorph, "pipeline", "plan", path, "--state", store)
		}
		small, large := plan(10_000), plan(100_000)
		work := fmt.Sprintf("Plan 100,000 components, %s: ", shape.name)
		atMost(13, work+"time", large.wall, "10,000", small.wall)
		atMost(13, work+"memory", large.memory, "10,000", small.memory)
	}
}

// pipelineFile returns a chain of dataflows whose first reads the table. Within
// each, a transform joins the one before it with one far upstream.
func pipelineFile(flows, perFlow int, table string) []byte {
	var out bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	line("version: 1\ndata_service:\n  id: s\n  dataflows:")
	for f := range flows {
		line("    - id: f%d\n      data_feeds: [{id: out, input_id: c%d}]", f, perFlow-1)
		if f == 0 {
			line("      components:\n        - {kind: read_connector, id: c0, container: {connection: db, table: %s}}", table)
		} else {
			line("      data_feed_connectors: [{id: c0, input_data_service_id: s, input_dataflow_id: f%d, input_data_feed_id: out}]\n      components:", f-1)
		}
		for c := 1; c < perFlow; c++ {
			line("        - kind: transform\n          id: c%d\n          input_ids: [c%d, c%d]", c, c-1, c/2)
			line(`          operator: {sql: "SELECT * FROM {{ ref('c%d') }} JOIN {{ ref('c%d') }} USING (id)"}`, c-1, c/2)
		}
	}
	return out.Bytes()
}
