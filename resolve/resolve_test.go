package resolve_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

func TestResolvers(t *testing.T) {
	n := dag.Node{
		ID: "n", Class: dag.NewClass("my.Sensor", "lib.Sensor", "lib.Operator"),
		Code: &dag.Code{Name: "jobs.run", Calls: []string{"alerts.page"}},
	}
	right, wrong := transform.Transformer{Name: "right"}, transform.Transformer{Name: "wrong"}
	for i, r := range []transform.Resolver{
		resolve.Class{"my.Sensor": right, "Sensor": wrong},
		resolve.Class{"Sensor": right},
		resolve.Ancestral{"lib.Operator": wrong, "lib.Sensor": right},
		resolve.Call{"alerts.page": wrong, "jobs.run": right},
		resolve.Call{"page": right},
		resolve.When(match.ID("n"), right),
	} {
		got, ok := r.Resolve(n)
		assert.True(t, ok, i)
		assert.Equal(t, "right", got.Name, i)
		_, ok = r.Resolve(dag.Node{})
		assert.False(t, ok, i)
	}
	for i, r := range []transform.Resolver{resolve.Class{"lib.Sensor": wrong}, resolve.Ancestral{"other.Sensor": wrong}, resolve.Call{"other.page": wrong}} {
		_, ok := r.Resolve(n)
		assert.False(t, ok, i)
	}
}
