package state_test

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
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
	text := func(content string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(content), 0o666) }
	}
	database := func(statements string) func(string) error {
		return func(path string) error {
			db, err := sql.Open("sqlite", path)
			require.NoError(t, err)
			defer db.Close()
			_, err = db.Exec(statements)
			return err
		}
	}
	for name, create := range map[string]func(string) error{
		"one byte":       text("\n"),
		"two bytes":      text("x\n"),
		"text":           text(strings.Repeat("version: 1\n", 1000)),
		"a table":        database("CREATE TABLE orders (id); INSERT INTO orders VALUES (1)"),
		"a view, in WAL": database("PRAGMA journal_mode = WAL; CREATE VIEW one AS SELECT 1"),
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "wrong")
			require.NoError(t, create(path))
			before := contents(t, dir)
			a := opened(t, path)
			assert.Contains(t, outline(a.Plan(t.Context(), service())), "holds no state")
			assert.ErrorContains(t, a.Store.Commit(t.Context(), "", []state.Record{{Address: "s"}}, nil), "holds no state")
			require.NoError(t, a.Store.Close())
			assert.Equal(t, before, contents(t, dir))
		})
	}
}

func TestAnEmptyFileBecomesAState(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	require.NoError(t, os.WriteFile(path, nil, 0o666))
	assert.Equal(t, "create s", outline(opened(t, path).Apply(t.Context(), service())))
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
