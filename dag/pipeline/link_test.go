package pipeline_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/dev/golden"
)

// Each archive holds definitions, and what reading and linking them finds.
func TestFaults(t *testing.T) {
	golden.Run(t, "testdata/faults", func(t *testing.T, c golden.Case) {
		dir, _ := filepath.EvalSymlinks(t.TempDir())
		require.NoError(t, txtar.Write(c.Archive, dir))

		defs, unread := pipeline.Read(t.Context(), []string{dir}, pipeline.ReadOptions{})
		_, unlinked := pipeline.Link(t.Context(), defs)
		found := append(dag.DiagnosticsOf(unread), dag.DiagnosticsOf(unlinked)...)
		got := strings.NewReplacer(dir+string(filepath.Separator), "", dir, "DIR").Replace(found.Error())
		c.Expect(t, "want", got)
		assert.NotContains(t, got, "hunter2")
	})
}

func everything(t testing.TB) pipeline.Definitions {
	defs, err := pipeline.Read(t.Context(), []string{"testdata/everything.yaml"}, pipeline.ReadOptions{})
	require.NoError(t, err)
	return defs
}

func link(t testing.TB, defs pipeline.Definitions) *pipeline.System {
	system, err := pipeline.Link(t.Context(), defs)
	require.NoError(t, err)
	return system
}

func only(components ...pipeline.Component) pipeline.Definitions {
	return pipeline.Definitions{DataServices: []pipeline.DataService{{ID: "s", Dataflows: []pipeline.Dataflow{{ID: "f", Components: components}}}}}
}

func step(id string, inputs ...string) *pipeline.Transform {
	return &pipeline.Transform{ID: id, InputIDs: inputs, Operator: pipeline.Operator{Python: "pass"}}
}

// part returns the component with an id, from whichever dataflow has it.
func part[T pipeline.Component](defs pipeline.Definitions, id string) T {
	for _, s := range defs.DataServices {
		for _, f := range s.Dataflows {
			for _, c := range f.Components {
				if _, own := c.Identity(); own == id {
					return c.(T)
				}
			}
		}
	}
	panic("no component " + id)
}

func TestPriorityLiftsWhatIsUpstream(t *testing.T) {
	system := link(t, everything(t))
	for address, want := range map[string]int{
		"finance/books/ledger": 20,
		"shop/orders/paid":     20, // across the feed
		"shop/orders/files":    20, // despite its own -5
		"shop/orders/custom":   20, // through a union
		"shop/orders/pairs":    10,
		"shop/orders/ranked":   0,
		"shop/orders/archive":  -1,
	} {
		assert.Equal(t, want, system.Priority(address), address)
	}

	postponed := step("postponed")
	postponed.AssignedPriority = new(-3)
	assert.Equal(t, -3, link(t, only(postponed, step("after", "postponed"))).Priority("s/f/postponed"))
}

func TestRuntimeComesFromTheNearestThatSetsIt(t *testing.T) {
	defs := everything(t)
	assert.Equal(t, pipeline.Runtime{
		ContainerImage: &pipeline.Image{URL: "registry.example/geo:2", Runtime: "3.4"},
		DriverSize:     pipeline.XLarge, ExecutorSize: pipeline.Medium, NumberOfExecutors: 2,
	}, link(t, defs).Runtime("shop/orders/pairs"))
	assert.Equal(t, pipeline.Runtime{
		ContainerImage: &pipeline.Image{Native: true, Runtime: "3.5"},
		DriverSize:     pipeline.Small, ExecutorSize: pipeline.Medium, NumberOfExecutors: 2,
	}, link(t, defs).Runtime("shop/orders/scored"))

	defs.DataServices[0].ContainerImage = &pipeline.Image{URL: "shop:1"}
	assert.Equal(t, "shop:1", link(t, defs).Runtime("shop/orders/scored").ContainerImage.URL)
}

func TestCron(t *testing.T) {
	for cron, valid := range map[string]bool{
		"*/15 0-6,22 L JAN-jun mon#2": true, "0 0 1 * ?": true, "5/10 * * * 7": true, "@daily": true,
		"60 * * * *": false, "* * 0 * *": false, "*/0 * * * *": false, "* * * *": false, "a b c d e": false,
		"1, * * * *": false, "1#2 * * * *": false, "daily": false,
	} {
		_, err := pipeline.Link(t.Context(), only(&pipeline.ReadConnector{
			ID: "r", Container: pipeline.Container{Table: "t"}, UpdatePeriodical: &pipeline.Periodical{Cron: cron},
		}))
		assert.Equal(t, valid, err == nil, cron)
	}
}

func TestMistakesThatOnlyGoCanMake(t *testing.T) {
	symbolic, garbled := step("symbolic"), step("garbled")
	symbolic.Parameters = dag.Dict{{Key: "f", Value: dag.Symbol{Name: "f"}}}
	garbled.Name = "\xff"
	_, err := pipeline.Link(t.Context(), only(nil, (*pipeline.Transform)(nil), symbolic, garbled, &pipeline.Application{ID: "app", ApplicationID: "simple"}))
	for _, want := range []string{"a component is nil", "parameters.f must be a literal", "name is not UTF-8", "s/f/app: it has not been expanded"} {
		assert.ErrorContains(t, err, want)
	}
}

func TestManyFaultsInALargeDataflow(t *testing.T) {
	const n = 20_000
	var components []pipeline.Component
	for i := range n {
		components = append(components, step(fmt.Sprint("c", i), fmt.Sprint("c", (i+1)%n), fmt.Sprint("missing_", i)))
	}
	_, err := pipeline.Link(t.Context(), only(components...))
	found := dag.DiagnosticsOf(err)
	require.Len(t, found, n+1)
	assert.Contains(t, found[n].Message, "c19991 -> ... -> c9 ")
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := pipeline.Link(ctx, everything(t))
	assert.ErrorIs(t, err, context.Canceled)
	_, err = pipeline.Read(ctx, []string{"testdata/everything.yaml"}, pipeline.ReadOptions{})
	assert.ErrorIs(t, err, context.Canceled)
}
