package pyfile_test

import (
	"io/fs"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/lang/python/pyfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

func TestATreeIsSharedWithinItsLimits(t *testing.T) {
	file := pyfile.New("a = [[1]]")
	first, err := file.Parse(t.Context(), syntax.Limits{})
	require.NoError(t, err)
	again, _ := file.Parse(t.Context(), syntax.Limits{Size: syntax.AnySize})
	assert.Same(t, first, again)

	_, err = file.Parse(t.Context(), syntax.Limits{Depth: 1})
	assert.Error(t, err, "a tighter limit still holds")
	runtime.KeepAlive(first)
}

func TestOverlay(t *testing.T) {
	held := pyfile.New("new")
	below := fstest.MapFS{"a.py": {Data: []byte("old")}, "lib/b.py": {Data: []byte("old")}}
	overlay := pyfile.Overlay{Files: map[string]*pyfile.File{"a.py": held}, Below: below}

	assert.Same(t, held, pyfile.Find(overlay, "a.py", 3))
	assert.Equal(t, "old", pyfile.Find(overlay, "lib/b.py", 3).Content())
	assert.Nil(t, pyfile.Find(overlay, "lib", 3))
	assert.Nil(t, pyfile.Find(overlay, "c.py", 3))
	opened, err := fs.ReadFile(overlay, "a.py")
	require.NoError(t, err)
	assert.Equal(t, "new", string(opened))

	for _, name := range []string{"a.py", "lib/b.py"} {
		_, err := pyfile.Read(overlay, name, 2)
		assert.ErrorIs(t, err, pyfile.ErrTooLarge, name)
		assert.Nil(t, pyfile.Find(overlay, name, 2), name)
	}
}
