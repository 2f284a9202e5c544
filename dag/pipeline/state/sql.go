package state

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dagmorph/dagmorph/dag"
)

// schemaVersion covers the tables, the JSON of definitions and the fingerprints.
// Whatever else changes, dagmorph_state keeps its one row and its first column,
// so that every release can tell a newer store from a damaged one.
const schemaVersion = 1

const (
	createState   = `CREATE TABLE dagmorph_state (schema_version INTEGER NOT NULL, revision TEXT NOT NULL)`
	createRecords = `CREATE TABLE dagmorph_records (address TEXT NOT NULL PRIMARY KEY, kind TEXT NOT NULL, definition TEXT NOT NULL, fingerprint TEXT NOT NULL)`
)

// rowsPerStatement saves round trips, and stays far below the limits on parameters.
const rowsPerStatement = 50

// maxLockWait bounds the wait for another process to let go of an SQLite file.
const maxLockWait = time.Minute

// An sqlStore is a Store in either database. Its fields hold all that differs.
type sqlStore struct {
	db               *sql.DB
	name             string // for messages
	file             string // of SQLite
	isCreated        string // counts the tables named dagmorph_state
	lock             string // makes other writers wait, unless starting a transaction does
	reading, writing sql.TxOptions
}

func (s *sqlStore) Close() error { return s.db.Close() }

func (s *sqlStore) Load(ctx context.Context) (snapshot Snapshot, err error) {
	if s.lacksFile() {
		return Snapshot{}, ctx.Err()
	}
	err = s.transact(ctx, "read", &s.reading, func(tx *sql.Tx) error {
		if snapshot.Revision, err = s.revision(ctx, tx); err != nil || snapshot.Revision == "" {
			return err
		}
		snapshot.Records, err = selectRecords(ctx, tx)
		return err
	})
	return snapshot, err
}

func selectRecords(ctx context.Context, tx *sql.Tx) ([]Record, error) {
	var count int
	if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM dagmorph_records`).Scan(&count); err != nil {
		return nil, err
	}
	rows, err := tx.QueryContext(ctx, `SELECT address, kind, definition, fingerprint FROM dagmorph_records`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	records := make([]Record, 0, count)
	for r := new(Record); rows.Next(); {
		if err := rows.Scan(&r.Address, (*string)(&r.Kind), &r.Definition, &r.Fingerprint); err != nil {
			return nil, err
		}
		records = append(records, *r)
	}
	return records, rows.Err()
}

func (s *sqlStore) Commit(ctx context.Context, revision string, put []Record, remove []string) error {
	idle := len(put)+len(remove) == 0
	if s.lacksFile() {
		if revision != "" {
			return ErrStale
		} else if idle {
			return nil
		} else if err := os.MkdirAll(filepath.Dir(s.file), 0o777); err != nil {
			return s.failure("write", err)
		}
	}
	return s.transact(ctx, "write", &s.writing, func(tx *sql.Tx) error {
		w := writer{ctx: ctx, tx: tx}
		if s.lock != "" {
			w.exec(s.lock)
		}
		if w.err != nil {
			return w.err
		}
		switch current, err := s.revision(ctx, tx); {
		case err != nil:
			return err
		case current != revision:
			return ErrStale
		case idle:
			return nil
		case current == "":
			w.exec(createState)
			w.exec(createRecords)
			w.exec(`INSERT INTO dagmorph_state VALUES ($1, '')`, schemaVersion)
		}
		w.put(put)
		w.remove(remove)
		w.exec(`UPDATE dagmorph_state SET revision = $1`, rand.Text())
		return w.err
	})
}

// revision returns the store's revision, which is empty if it has no tables.
func (s *sqlStore) revision(ctx context.Context, tx *sql.Tx) (revision string, err error) {
	var tables, version int
	if err := tx.QueryRowContext(ctx, s.isCreated).Scan(&tables); err != nil {
		return "", err
	}
	if tables == 0 {
		return "", s.requireUnused(ctx, tx)
	}
	if err := tx.QueryRowContext(ctx, `SELECT schema_version FROM dagmorph_state`).Scan(&version); err != nil {
		return "", err
	}
	if version > schemaVersion {
		return "", dag.Errorf(dag.Pos{}, "state-version", "the state in %s has schema version %d, which is newer than the version %d that this dagmorph knows",
			s.name, version, schemaVersion).WithRemedy("Upgrade dagmorph. Nothing was changed.")
	}
	err = tx.QueryRowContext(ctx, `SELECT revision FROM dagmorph_state`).Scan(&revision)
	return revision, err
}

// requireUnused refuses a file that holds something else, before tables are added
// to it. A server's database is often shared, and is not asked.
func (s *sqlStore) requireUnused(ctx context.Context, tx *sql.Tx) error {
	if s.file == "" {
		return nil
	}
	var objects int
	if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_master`).Scan(&objects); err != nil {
		return err
	}
	if objects > 0 {
		return s.wrongFile("is the database of another program")
	}
	return nil
}

func (s *sqlStore) wrongFile(problem string) error {
	return dag.Errorf(dag.Pos{}, "state-unavailable", "%s holds no state: it %s, and is left as it was", s.name, problem).
		WithRemedy("Name the file of the state, or a new file.")
}

// transact runs body in a transaction, again while the database is busy.
func (s *sqlStore) transact(ctx context.Context, verb string, options *sql.TxOptions, body func(*sql.Tx) error) error {
	if s.isOneByte() {
		return s.wrongFile("is not a database")
	}
	committing, err := s.attempt(ctx, options, body)
	for deadline := time.Now().Add(maxLockWait); isBusy(err) && time.Now().Before(deadline); {
		committing, err = s.attempt(ctx, options, body)
	}
	_, explained := errors.AsType[dag.Diagnostic](err)
	switch {
	case err == nil, explained, errors.Is(err, ErrStale):
		return err
	case isNoDatabase(err):
		return s.wrongFile("is not a database")
	case committing && !options.ReadOnly:
		return s.failure(verb, err).WithRemedy("The commit itself failed, and may have taken effect. Run plan to see.")
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return s.failure(verb, err)
}

// attempt runs body in one transaction, and reports whether it came to the commit.
// From there on ctx cannot stop it: the database might commit all the same, and the
// caller would be told that it had not.
func (s *sqlStore) attempt(ctx context.Context, options *sql.TxOptions, body func(*sql.Tx) error) (committing bool, _ error) {
	life, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	detach := context.AfterFunc(ctx, abort)
	defer detach()
	tx, err := s.db.BeginTx(life, options)
	if err != nil {
		return false, err
	}
	defer tx.Rollback()
	if err := body(tx); err != nil {
		return false, err
	}
	if !detach() {
		return false, ctx.Err()
	}
	return true, tx.Commit()
}

func (s *sqlStore) failure(verb string, err error) dag.Diagnostic {
	cause := strings.Join(strings.Fields(err.Error()), " ")
	return dag.Errorf(dag.Pos{}, "state-unavailable", "cannot %s the state in %s: %s", verb, s.name, cause).
		WithRemedy("Check the location of the state, and your access to it.")
}

// A writer runs statements until one fails.
type writer struct {
	ctx context.Context
	tx  *sql.Tx
	err error
}

func (w *writer) exec(statement string, args ...any) {
	if w.err == nil {
		_, w.err = w.tx.ExecContext(w.ctx, statement, args...)
	}
}

func (w *writer) put(records []Record) {
	for chunk := range slices.Chunk(records, rowsPerStatement) {
		var rows []string
		var args []any
		for _, r := range chunk {
			n := len(args)
			rows = append(rows, fmt.Sprintf("($%d, $%d, $%d, $%d)", n+1, n+2, n+3, n+4))
			args = append(args, r.Address, string(r.Kind), r.Definition, r.Fingerprint)
		}
		w.exec(`INSERT INTO dagmorph_records (address, kind, definition, fingerprint) VALUES `+strings.Join(rows, ", ")+
			` ON CONFLICT (address) DO UPDATE SET kind = excluded.kind, definition = excluded.definition, fingerprint = excluded.fingerprint`, args...)
	}
}

func (w *writer) remove(addresses []string) {
	for chunk := range slices.Chunk(addresses, rowsPerStatement) {
		var marks []string
		var args []any
		for i, address := range chunk {
			marks = append(marks, fmt.Sprintf("$%d", i+1))
			args = append(args, address)
		}
		w.exec(`DELETE FROM dagmorph_records WHERE address IN (`+strings.Join(marks, ", ")+`)`, args...)
	}
}
