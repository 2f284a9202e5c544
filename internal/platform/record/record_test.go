package record_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/record"
)

type part struct{ Count int }

type whole struct {
	Name   string
	Shared bool
	Value  dag.Value
	Args   dag.List
	Conf   dag.Dict
	Part   part
	Other  *part
	Parts  []part
	Words  []string
}

func TestDecodeUndoesEncode(t *testing.T) {
	for want, fields := range map[string]whole{
		`{}`:                               {},
		`{Name: "a", Shared: true}`:        {Name: "a", Shared: true},
		`{Value: ""}`:                      {Value: dag.String("")},
		`{Args: [], Conf: {}}`:             {Args: dag.List{}, Conf: dag.Dict{}},
		`{Args: [a.output], Conf: {k: 1}}`: {Args: dag.List{dag.Ref{Node: "a"}}, Conf: dag.Dict{{Key: "k", Value: dag.Int(1)}}},
		`{Part: {Count: 1}, Other: {}}`:    {Part: part{1}, Other: &part{}},
		`{Parts: [{}, {Count: 2}]}`:        {Parts: []part{{}, {2}}},
		`{Words: ["", "a"]}`:               {Words: []string{"", "a"}},
	} {
		encoded := record.Encode(fields)
		assert.Equal(t, want, encoded.String())
		assert.Equal(t, fields, record.Decode[whole](encoded), want)
	}
}

func TestDecodeTakesAnyOrderAndSkipsWhatDoesNotFit(t *testing.T) {
	assert.Equal(t, whole{Name: "a", Part: part{1}}, record.Decode[whole](dag.Dict{
		{Key: "Part", Value: dag.Dict{{Key: "Count", Value: dag.Int(1)}}},
		{Key: "Unknown", Value: dag.Int(1)},
		{Key: "Args", Value: dag.Concat{dag.Ref{Node: "a"}}},
		{Key: "Shared", Value: dag.String("yes")},
		{Key: "Name", Value: dag.String("a")},
	}))
	assert.Zero(t, record.Decode[whole](nil))
}
