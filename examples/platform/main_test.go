package main

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestConvert(t *testing.T) {
	source, err := convert(t.Context(), "testdata/words.py")
	require.NoError(t, err)
	for _, want := range []string{"DataprocCreateBatchOperator(", `"gs://lake/text/{{ ds }}"`, `"spark.executor.memory": "8g"`, "retries=2"} {
		assert.Contains(t, string(source), want)
	}
	_, err = convert(t.Context(), "../dags/shared_cluster.py")
	assert.ErrorContains(t, err, "[not-pyspark]")
}

func TestTheGuideShowsThisCode(t *testing.T) {
	read := func(path string) string {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(data)
	}
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("../../docs/add-a-platform.md"), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		assert.Contains(t, read("platform.go")+read("main.go"), block[1])
	}
}
