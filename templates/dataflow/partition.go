package dataflow

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// placePartitions notes whether the result of a part has partitions, and refuses
// those that no task would keep.
func (c *compiler) placePartitions(p *part) error {
	switch d := p.definition.(type) {
	case *pipeline.ReadConnector:
		p.result.partitioned = d.PartitionBy != nil
		if p.result.partitioned && p.result.table == "" {
			return p.refusef("partition_by", "Spark reads these files, and keeps no partitions").WithRemedy("Give its container a connection and engine: duckdb.")
		}
	case *pipeline.Transform:
		return c.placeMap(p, d)
	case *pipeline.WriteConnector:
		p.result.partitioned = d.Records != nil && d.Records.Mode == "replace_partitions"
		if p.result.partitioned && !p.parents[0].result.partitioned {
			return p.refusef("records.mode", "its input %q has no partitions to replace", d.InputID).
				WithRemedy("Give the read connector partition_by, and each transform between them partitioning: map; or use the mode replace.")
		}
	}
	return nil
}

// partitionedTables lets a task tell the table of a component that is gone from those in use.
func (f *flow) partitionedTables() dag.List {
	var tables dag.List
	for _, p := range f.parts {
		if p.result.partitioned {
			tables = append(tables, dag.String(p.result.table))
		}
	}
	return tables
}

func (c *compiler) placeMap(p *part, t *pipeline.Transform) error {
	isSpark := t.Operator.PySpark != ""
	p.result.bySpark = isSpark && p.result.table != ""
	c.ignore(p, "fingerprint_override", isSpark && t.FingerprintOverride != "")
	if t.Partitioning != "map" {
		return nil
	}
	if isSpark {
		return p.refusef("partitioning", "a Spark job computes all of its result at once").WithRemedy("Remove partitioning, or write it in SQL or Python.")
	}
	hasPartitions := func(id string) bool {
		return c.input(p, id).result.partitioned || len(t.InputConfiguration[id].UnionAll) > 0
	}
	if slices.IndexFunc(t.InputIDs, hasPartitions) != 0 {
		return p.refusef("partitioning", "it maps the partitions of its first input, and that has none").
			WithRemedy("List first an input that has partition_by or partitioning: map.")
	}
	if slices.Contains(t.InputIDs[1:], t.InputIDs[0]) {
		return p.refusef("input_ids", "it maps the partitions of %q, so it cannot also see all of its rows", t.InputIDs[0]).
			WithRemedy("Compute what it needs of all rows in a transform of its own, and list that instead.")
	}
	p.result.partitioned = true
	return nil
}
