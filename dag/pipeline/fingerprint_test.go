package pipeline_test

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

func TestWhatChangesAFingerprint(t *testing.T) {
	var (
		defs      pipeline.Definitions
		transform = func(id string) *pipeline.Transform { return part[*pipeline.Transform](defs, id) }
		files     = func() *pipeline.ReadConnector { return part[*pipeline.ReadConnector](defs, "files") }
		tills     = func() pipeline.InputConfiguration { return transform("paid").InputConfiguration["files"] }
	)
	const fromPairs = "archive pairs ranked scored"
	const fromPaid = "archive ledger paid pairs ranked scored"
	for name, c := range map[string]struct {
		edit    func()
		changed string
	}{
		"name":               {func() { transform("paid").Name, files().Description = "x", "y" }, ""},
		"priority":           {func() { transform("paid").AssignedPriority, files().AssignedPriority = new(1), nil }, ""},
		"schedule":           {func() { files().UpdatePeriodical = nil }, ""},
		"runtime":            {func() { transform("pairs").Runtime = pipeline.Runtime{} }, ""},
		"sharing":            {func() { defs.DataServices[0].Dataflows[0].DataFeeds[0].SharedWithAll = true }, ""},
		"order of listing":   {func() { slices.Reverse(defs.DataServices[0].Dataflows[0].Components) }, ""},
		"order of keys":      {func() { slices.Reverse(transform("pairs").Parameters) }, ""},
		"overridden code":    {func() { transform("pairs").Operator.PySpark = "other" }, ""},
		"override":           {func() { transform("pairs").FingerprintOverride = "v2" }, fromPairs},
		"override removed":   {func() { transform("pairs").FingerprintOverride = "" }, fromPairs},
		"parameter":          {func() { transform("pairs").Parameters[1].Value = dag.Int(1) }, fromPairs},
		"one input fewer":    {func() { transform("pairs").InputIDs = []string{"paid"} }, fromPairs},
		"code":               {func() { transform("paid").Operator.SQL += " " }, fromPaid},
		"order of inputs":    {func() { slices.Reverse(transform("paid").InputIDs) }, fromPaid},
		"order of the union": {func() { slices.Reverse(tills().UnionAll) }, fromPaid},
		"filter":             {func() { tills().PartitionFilters[1].Operator = ">" }, fromPaid},
		"partitioning":       {func() { transform("paid").Partitioning = "" }, fromPaid},
		"partitions":         {func() { files().PartitionBy = nil }, "archive files ledger paid pairs ranked scored"},
		"engine":             {func() { files().Container.Engine = "duckdb" }, "archive files ledger paid pairs ranked scored"},
		"metadata":           {func() { tills().Metadata[0] = "run_id" }, fromPaid},
		"language":           {func() { transform("ranked").Operator = pipeline.Operator{Python: "val rank = 1"} }, "archive ranked"},
		"pattern":            {func() { files().Pattern.Glob = "*" }, "archive files ledger paid pairs ranked scored"},
		"manual refresh":     {func() { files().LastManualRefreshTime = time.Now() }, "archive files ledger paid pairs ranked scored"},
		"dataset":            {func() { transform("produce").Operator.Transformer.UID = "other" }, "consume produce"},
		"destination":        {func() { part[*pipeline.WriteConnector](defs, "ledger").Container.Table = "x" }, "ledger"},
	} {
		defs = everything(t)
		before := link(t, defs)
		c.edit()
		after := link(t, defs)
		var changed []string
		for _, n := range after.Graph().Nodes() {
			if n.Class.Is("component") && before.Fingerprint(n.ID) != after.Fingerprint(n.ID) {
				changed = append(changed, path.Base(n.ID))
			}
		}
		slices.Sort(changed)
		assert.Equal(t, c.changed, strings.Join(changed, " "), name)
	}
}

func TestSwappingTheIDsThatSQLReadsIsAChange(t *testing.T) {
	fingerprint := func(first, second string) string {
		return link(t, only(
			&pipeline.ReadConnector{ID: first, Container: pipeline.Container{Table: "old"}},
			&pipeline.ReadConnector{ID: second, Container: pipeline.Container{Table: "new"}},
			&pipeline.Transform{ID: "t", InputIDs: []string{first, second}, Operator: pipeline.Operator{SQL: "{{ ref('a') }} EXCEPT {{ ref('b') }}"}},
		)).Fingerprint("s/f/t")
	}
	assert.NotEqual(t, fingerprint("a", "b"), fingerprint("b", "a"))
}

func TestTheHashedBytes(t *testing.T) {
	hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	const settings = `["transform",{"operator":{"python":"pass"}}]`
	assert.Equal(t, hash(settings+`["input",0,"","`+hash(settings)+`"]`), link(t, only(step("a"), step("b", "a"))).Fingerprint("s/f/b"))
}
