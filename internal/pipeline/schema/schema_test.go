package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag/pipeline"
)

func TestTheSchemaFollowsTheTypes(t *testing.T) {
	text, err := generate("../../../dag/pipeline")
	require.NoError(t, err)
	require.Equal(t, string(text), pipeline.JSONSchema(), "run go generate ./dag/pipeline")
}
