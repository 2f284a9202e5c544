package state_test

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag/pipeline/state"
)

func TestABadLocationShowsNoPassword(t *testing.T) {
	for _, location := range []string{
		"postgres://me:hunter2@127.0.0.1:port/db",
		"postgres://me:hunter2/3@127.0.0.1/db",
		"postgres:/me:hunter2@127.0.0.1/db",
		"mysql://me:hunter2@127.0.0.1/db",
		"host=127.0.0.1 password=hunter2",
		t.TempDir(),
	} {
		_, err := state.Open(location)
		require.ErrorContains(t, err, "[state-location]", location)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func opened(t *testing.T, path string) state.Applier {
	store, err := state.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { store.Close() })
	return state.Applier{Store: store}
}

func TestOnlyAnApplyCreatesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "état #1 100%?.db")
	t.Setenv("DAGMORPH_STATE", path)
	a := opened(t, "")
	assert.Equal(t, "create s", outline(a.Plan(t.Context(), service())))
	assert.NoDirExists(t, filepath.Dir(path))
	assert.Equal(t, "create s", outline(a.Apply(t.Context(), service())))
	assert.FileExists(t, path)
}

func TestAnotherKindOfFileIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.txt")
	require.NoError(t, os.WriteFile(path, []byte("version: 1\n"), 0o666))
	assert.Contains(t, outline(opened(t, path).Apply(t.Context(), service())), "not a database")
	left, _ := os.ReadFile(path)
	assert.Equal(t, "version: 1\n", string(left))
}

func TestWaitingForALockCanBeInterrupted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	db, err := sql.Open("sqlite", path+"?_txlock=immediate")
	require.NoError(t, err)
	defer db.Close()
	holder, err := db.Begin()
	require.NoError(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	a := opened(t, path)
	_, err = a.Apply(ctx, service())
	assert.ErrorIs(t, err, context.DeadlineExceeded)

	time.AfterFunc(1200*time.Millisecond, func() { holder.Rollback() }) // longer than SQLite itself waits
	assert.Equal(t, "create s", outline(a.Apply(t.Context(), service())))
}
