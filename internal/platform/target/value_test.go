package target_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
)

func TestMergeReplacesTheLastOfARepeatedKey(t *testing.T) {
	base := dag.Dict{{Key: "k", Value: dag.Int(1)}, {Key: "k", Value: dag.Int(2)}}
	want := dag.Dict{{Key: "k", Value: dag.Int(1)}, {Key: "k", Value: dag.Int(3)}}
	assert.Equal(t, want, target.Merge(base, target.Dict("k", 3)))
	assert.Equal(t, dag.Int(2), base[1].Value)
}
