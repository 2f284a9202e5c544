package convert

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBatchesHoldEachFileOnceAndAreBounded(t *testing.T) {
	for size, most := range map[int]int{0: batchFiles, batchBytes / 4: 4, 2 * batchBytes: 1} {
		info, err := fstest.MapFS{"a.py": {Data: make([]byte, size)}}.Stat("a.py")
		require.NoError(t, err)
		files := make([]*File, 1000)
		for i := range files {
			files[i] = &File{source: &source{info: info}}
		}
		batches := batchesOf(files)
		assert.True(t, slices.Equal(files, slices.Concat(batches...)))
		for _, batch := range batches {
			assert.LessOrEqual(t, len(batch), most)
		}
	}
}
