package atomicfile_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/files/atomicfile"
)

func contents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := map[string]string{}
	for _, e := range entries {
		data, err := os.ReadFile(filepath.Join(dir, e.Name()))
		require.NoError(t, err)
		files[e.Name()] = string(data)
	}
	return files
}

func TestBatchReplacesAllOrNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	a, b := filepath.Join(dir, "a"), filepath.Join(dir, "b")
	require.NoError(t, atomicfile.Write(a, []byte("old"), 0o666))

	var batch atomicfile.Batch
	require.NoError(t, batch.Add(a, strings.NewReader("new"), 0o666))
	err := batch.Add(b, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(syscall.ENOSPC)), 0o666)
	require.ErrorIs(t, err, syscall.ENOSPC)
	require.ErrorContains(t, err, "cannot write "+b)
	batch.Discard()
	require.Equal(t, map[string]string{"a": "old"}, contents(t, dir))

	require.NoError(t, batch.Add(a, strings.NewReader("new"), 0o666))
	require.NoError(t, batch.Add(b, strings.NewReader("whole"), 0o666))
	require.NoError(t, batch.Commit())
	batch.Discard()
	require.Equal(t, map[string]string{"a": "new", "b": "whole"}, contents(t, dir))
}
