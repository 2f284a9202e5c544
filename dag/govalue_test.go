package dag_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
)

type limits struct {
	Retries uint8 `json:"retries,omitempty"`
	Name    string
}

type job struct {
	limits
	Name    string
	Scale   float64
	Shape   [2]int
	Tags    map[string][]bool
	Next    *job
	Start   time.Time
	Input   dag.Value
	Other   any
	Skipped int `json:"-"`
}

func TestAGoValueComesBackEqual(t *testing.T) {
	ref := dag.Ref{Node: "a"}
	want := job{
		limits: limits{Retries: 3}, Name: "load", Scale: 2, Shape: [2]int{1, -1}, Tags: map[string][]bool{"z": {true}, "a": {}},
		Start: time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC), Input: ref,
		Other: []any{nil, int64(1), 1.0, "x", true, map[string]any{"k": ref}},
	}
	v, err := dag.ValueOf(&want)
	require.NoError(t, err)
	dict := v.(dag.Dict)
	assert.Equal(t, dag.Float(2), dict.Get("Scale"))
	assert.Equal(t, dag.Int(3), dict.Get("retries"))
	assert.Equal(t, dag.String("2024-01-02T00:00:00Z"), dict.Get("Start"))
	assert.Equal(t, dag.Null{}, dict.Get("Next"))
	assert.Equal(t, "a", dict.Get("Tags").(dag.Dict)[0].Key)
	assert.Nil(t, dict.Get("Skipped"))

	got, err := dag.As[job](dict.With("unknown", dag.Int(1)))
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestEmbeddedPointersGiveTheirFields(t *testing.T) {
	type Size struct{ Cores int }
	type Machine struct {
		*Size
		*limits
		*Machine
	}
	v, err := dag.ValueOf(Machine{Size: &Size{2}, limits: &limits{Retries: 1}})
	require.NoError(t, err)
	assert.Equal(t, `{Cores: 2, retries: 1, Name: ""}`, v.String())

	got, err := dag.As[Machine](dag.Dict{}.With("Cores", dag.Int(2)))
	require.NoError(t, err)
	assert.Equal(t, Machine{Size: &Size{2}}, got)
	back, err := dag.ValueOf(got)
	require.NoError(t, err)
	assert.Equal(t, "{Cores: 2}", back.String())

	_, err = dag.As[Machine](v)
	assert.ErrorContains(t, err, "retries: the embedded *dag_test.limits is not exported")
}

func TestWhatNoValueStandsFor(t *testing.T) {
	loop := &job{}
	loop.Next = loop
	for want, x := range map[string]any{
		"for a func()":         []any{func() {}},
		"for a map[int]string": map[int]string{},
		"for a dag.Class":      dag.NewClass("a"),
		"too large":            uint64(math.MaxUint64),
		"contains itself":      loop,
	} {
		_, err := dag.ValueOf(x)
		assert.ErrorContains(t, err, want)
	}
}

func TestAValueThatDoesNotFit(t *testing.T) {
	for want, v := range map[string]dag.Value{
		"there is no value": nil,
		"retries: this dag.Int does not fit the type uint8":     dag.Dict{}.With("retries", dag.Int(256)),
		"Shape: this dag.List does not fit the type [2]int":     dag.Dict{}.With("Shape", dag.List{dag.Int(1)}),
		"Shape: [1]: this dag.Float does not fit the type int":  dag.Dict{}.With("Shape", dag.List{dag.Int(1), dag.Float(1.5)}),
		"Next: Name: this dag.Ref does not fit the type string": dag.Dict{}.With("Next", dag.Dict{}.With("Name", dag.Ref{Node: "a"})),
		"Scale: this dag.Null does not fit the type float64":    dag.Dict{}.With("Scale", dag.Null{}),
	} {
		_, err := dag.As[job](v)
		assert.EqualError(t, err, want)
	}
}
