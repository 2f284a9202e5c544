package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/dagmorph/dagmorph/internal/dev/bench/workload"
)

// scale compares the conversion of a DAG file with that of one a tenth its size.
func (b *bench) scale() {
	for _, shape := range workload.Shapes() {
		convert := func(tasks, runs int) usage {
			path := filepath.Join(b.scratch, "scale.py")
			must(0, os.WriteFile(path, shape.File(tasks), 0o644))
			return leastUsage(runs, b.dagmorph, "convert", path, "--to", "dataproc")
		}
		small, large := convert(10_000, 2), convert(100_000, 1)
		work := fmt.Sprintf("Convert 100,000 tasks, %s: ", shape.Name)
		atMost(13, work+"time", large.wall, "10,000", small.wall)
		atMost(13, work+"memory", large.memory, "10,000", small.memory)
	}
}
