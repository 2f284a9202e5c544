package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryDAGIsRewritten(t *testing.T) {
	summary, err := summarize(t.Context(), os.DirFS("../dags"))
	require.NoError(t, err)
	assert.Regexp(t, `(?s)^legacy_clicks: .*\nsales_report: 6 tasks became \d+, isomorphic\nshared_cluster: `, summary)
}
