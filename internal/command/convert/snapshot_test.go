package convert

import (
	"io/fs"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSnapshot(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{"lib/a.py": {Data: []byte("a = 1")}, "b.sql": {Data: []byte("b")}}))
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	defer root.Close()
	s := &snapshot{root: root}

	for _, name := range []string{"lib/a.py", "b.sql", "lib", "lib/none.py", "b.sql/c.py", "../c.py"} {
		want, wantErr := fs.ReadFile(struct{ fs.FS }{root.FS()}, name)
		got, err := fs.ReadFile(struct{ fs.FS }{s}, name)
		assert.Equal(t, want, got, name)
		assert.Equal(t, wantErr, err, name)
		_, wantErr = fs.Stat(root.FS(), name)
		_, err = s.Stat(name)
		assert.Equal(t, wantErr, err, name)
	}

	require.NoError(t, root.WriteFile("lib/a.py", []byte("a = 2"), 0o666))
	got, err := s.ReadFile("lib/a.py")
	require.NoError(t, err)
	assert.Equal(t, "a = 1", string(got), "each stage sees the same module")
}
