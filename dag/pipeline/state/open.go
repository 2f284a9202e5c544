package state

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/dagmorph/dagmorph/dag"
)

// Open returns the store at a location: a postgres:// URL, or the path of an
// SQLite file. The empty location is $DAGMORPH_STATE, or else dagmorph.db in the
// working directory. The file or the tables are created by the first commit.
// A file that holds anything else is refused, and left as it was.
// No error of Open or of the store shows a password.
func Open(location string) (Store, error) {
	location = strings.TrimSpace(cmp.Or(location, os.Getenv("DAGMORPH_STATE"), "dagmorph.db"))
	scheme, rest, isURL := strings.Cut(location, "://")
	scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+") // as in postgresql+psycopg2
	if isURL && (scheme == "postgres" || scheme == "postgresql") {
		return openPostgres(rest)
	}
	// A mistyped URL must not become the name of a file, which messages show.
	credentials, _, hasHost := strings.Cut(location[len(filepath.VolumeName(location)):], "@")
	if isURL || hasHost && strings.Contains(credentials, ":") || strings.Contains(strings.ToLower(location), "password=") {
		return nil, badLocation("is neither the path of a file nor a PostgreSQL URL").
			WithRemedy("Give a path, or postgres://USER:PASSWORD@HOST:PORT/DATABASE.")
	}
	return openSQLite(location)
}

func badLocation(problem string) dag.Diagnostic {
	return dag.Errorf(dag.Pos{}, "state-location", "the location of the state %s", problem)
}

func openPostgres(rest string) (Store, error) {
	// The driver's own message quotes the URL, and a password with one of these
	// characters would be taken in part for a host or a database.
	config, err := pgx.ParseConfig("postgres://" + rest)
	if at := strings.LastIndexByte(rest, '@'); err != nil || at >= 0 && strings.ContainsAny(rest[:at], "/?#@") {
		return nil, badLocation("is not a valid PostgreSQL URL").
			WithRemedy("Check its parameters and the files that they name. In a password, write @ / ? # %% as %%40 %%2F %%3F %%23 %%25, or use PGPASSWORD.")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 15*time.Second)
	return &sqlStore{
		db:        stdlib.OpenDB(*config),
		name:      fmt.Sprintf("PostgreSQL at %s:%d/%s", config.Host, config.Port, config.Database),
		isCreated: `SELECT count(*) FROM pg_catalog.pg_tables WHERE tablename = 'dagmorph_state' AND schemaname = ANY (current_schemas(false))`,
		lock:      `SELECT pg_advisory_xact_lock(7233176235543916648)`,
		reading:   sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead},
		writing:   sql.TxOptions{Isolation: sql.LevelReadCommitted}, // to see what was committed while it waited
	}, nil
}

func openSQLite(path string) (Store, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(absolute); err == nil && info.IsDir() {
		return nil, badLocation("is a folder").WithRemedy("Name a file, such as %s.", filepath.Join(path, "dagmorph.db"))
	}
	// An immediate transaction takes the write lock at its start. SQLite's wait for
	// a lock cannot be interrupted, so it is short, and transact repeats it.
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: "_txlock=immediate&_pragma=busy_timeout(1000)"}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	return &sqlStore{
		db:        db,
		name:      path,
		file:      absolute,
		isCreated: `SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name = 'dagmorph_state'`,
		reading:   sql.TxOptions{ReadOnly: true},
	}, nil
}

// lacksFile reports whether the store is an SQLite file that is yet to be made.
// Connecting to it would make it.
func (s *sqlStore) lacksFile() bool {
	_, err := os.Stat(s.file)
	return s.file != "" && errors.Is(err, fs.ErrNotExist)
}

// isOneByte reports whether the store is a file of one byte, which SQLite takes for
// an empty database and overwrites.
func (s *sqlStore) isOneByte() bool {
	info, err := os.Stat(s.file)
	return err == nil && info.Size() == 1
}

// isNoDatabase reports whether SQLite found a file of another kind.
func isNoDatabase(err error) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && cause.Code() == sqlite3.SQLITE_NOTADB
}

// isBusy reports whether another process held an SQLite file for too long.
func isBusy(err error) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && cause.Code()&0xff == sqlite3.SQLITE_BUSY
}
