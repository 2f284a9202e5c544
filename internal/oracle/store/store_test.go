//go:build unix

package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/dag/pipeline/state"
	"github.com/dagmorph/dagmorph/internal/oracle/postgres"
)

// A database makes empty stores.
type database struct {
	driver      string
	newLocation func(*testing.T) string
}

func TestSQLite(t *testing.T) {
	suite(t, database{"sqlite", func(t *testing.T) string { return filepath.Join(t.TempDir(), "state.db") }})
}

func TestPostgreSQL(t *testing.T) {
	url, schemas := postgres.Start(t), 0
	admin := connect(t, "pgx", url)
	suite(t, database{"pgx", func(t *testing.T) string {
		schemas++
		_, err := admin.Exec(fmt.Sprint("CREATE SCHEMA s", schemas))
		require.NoError(t, err)
		return fmt.Sprint(url, "&search_path=s", schemas)
	}})
	t.Run("no error shows the password", func(t *testing.T) {
		for _, wrong := range []string{strings.Replace(url, postgres.Password, postgres.Password+"x", 1), strings.Replace(url, "/postgres?", "/missing?", 1)} {
			_, err := open(t, wrong).Store.Load(t.Context())
			require.ErrorContains(t, err, "[state-unavailable]")
			assert.NotContains(t, err.Error(), postgres.Password)
		}
	})
}

func suite(t *testing.T, d database) {
	t.Run("records", d.records)
	t.Run("a failed commit", d.failedCommit)
	t.Run("a stale plan", d.stalePlan)
	t.Run("version 1", d.version1)
	t.Run("a newer version", d.newerVersion)
	t.Run("kills", d.kills)
	t.Run("interrupts", d.interrupts)
	t.Run("applies at once", d.appliesAtOnce)
}

func open(t *testing.T, location string) state.Applier {
	store, err := state.Open(location)
	require.NoError(t, err)
	t.Cleanup(func() { store.Close() })
	return state.Applier{Store: store}
}

func load(t *testing.T, store state.Store) state.Snapshot {
	s, err := store.Load(t.Context())
	require.NoError(t, err)
	slices.SortFunc(s.Records, func(a, b state.Record) int { return cmp.Compare(a.Address, b.Address) })
	return s
}

func (d database) execute(t *testing.T, location, statements string) {
	_, err := connect(t, d.driver, location).Exec(statements)
	require.NoError(t, err)
}

func (d database) records(t *testing.T) {
	store := open(t, d.newLocation(t)).Store
	require.NoError(t, store.Commit(t.Context(), "", nil, nil))
	require.Zero(t, load(t, store))

	var records []state.Record
	var addresses []string
	for i := range 333 { // more than one statement takes
		r := state.Record{Address: fmt.Sprintf("%03d'; --$1é", i), Kind: "k", Definition: strings.Repeat(`"\😀`, i), Fingerprint: "007"}
		records = append(records, r)
		addresses = append(addresses, r.Address)
	}
	require.NoError(t, store.Commit(t.Context(), "", records, nil))
	first := load(t, store)
	assert.Equal(t, records, first.Records)

	records[0] = state.Record{Address: addresses[0], Kind: "other"}
	require.NoError(t, store.Commit(t.Context(), first.Revision, records[:1], addresses[2:]))
	assert.Equal(t, records[:2], load(t, store).Records)
}

func (d database) failedCommit(t *testing.T) {
	location := d.newLocation(t)
	a := open(t, location)
	_, err := a.Apply(t.Context(), generation(1))
	require.NoError(t, err)
	before := load(t, a.Store)
	d.execute(t, location, `CREATE UNIQUE INDEX fails_late ON dagmorph_records (kind) WHERE kind = 'data_service'`)
	plan, err := a.Plan(t.Context(), generation(2))
	require.NoError(t, err)
	require.NotEmpty(t, plan.Changes)
	var records []state.Record
	for i := range 200 {
		records = append(records, state.Record{Address: fmt.Sprint(i)})
	}
	records[199].Kind = pipeline.KindDataService
	assert.ErrorContains(t, a.Store.Commit(t.Context(), before.Revision, records, nil), "[state-unavailable]")
	assert.Equal(t, before, load(t, a.Store))
	assert.NoError(t, a.Commit(t.Context(), plan), "the plan is still good")
}

func (d database) stalePlan(t *testing.T) {
	location := d.newLocation(t)
	mine, theirs := open(t, location), open(t, location)
	for n := 1; n <= 3; n += 2 { // first without tables, then with them
		plan, err := mine.Plan(t.Context(), generation(n))
		require.NoError(t, err)
		_, err = theirs.Apply(t.Context(), generation(n+1))
		require.NoError(t, err)
		before := load(t, theirs.Store)
		assert.ErrorIs(t, mine.Commit(t.Context(), plan), state.ErrStale)
		assert.Equal(t, before, load(t, theirs.Store))
	}
}

// sample returns a store of version 1 and its definitions. Their files are never
// changed: every later release must read them, and find the same fingerprints.
func (d database) sample(t *testing.T) (location string, defs pipeline.Definitions) {
	dump, err := os.ReadFile("testdata/version1.sql")
	require.NoError(t, err)
	location = d.newLocation(t)
	d.execute(t, location, string(dump))
	defs, err = pipeline.Read(t.Context(), []string{"testdata/version1.yaml"}, pipeline.ReadOptions{})
	require.NoError(t, err)
	return location, defs
}

func (d database) version1(t *testing.T) {
	location, defs := d.sample(t)
	a := open(t, location)
	plan, err := a.Plan(t.Context(), defs)
	require.NoError(t, err)
	assert.Empty(t, plan.Changes)

	defs.DataServices[0].Name = "Renamed"
	plan, err = a.Apply(t.Context(), defs)
	require.NoError(t, err)
	assert.Len(t, plan.Changes, 1)
}

func (d database) newerVersion(t *testing.T) {
	location, _ := d.sample(t)
	a := open(t, location)
	plan, err := a.Plan(t.Context(), generation(1))
	require.NoError(t, err)
	d.execute(t, location, `DROP TABLE dagmorph_records; DROP TABLE dagmorph_state;
		CREATE TABLE dagmorph_state (schema_version INTEGER); INSERT INTO dagmorph_state VALUES (2)`)
	const want = "has schema version 2, which is newer than the version 1"
	assert.ErrorContains(t, a.Commit(t.Context(), plan), want)
	_, err = a.Plan(t.Context(), generation(1))
	assert.ErrorContains(t, err, want)
}

func connect(t *testing.T, driver, location string) *sql.DB {
	db, err := sql.Open(driver, location)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}
