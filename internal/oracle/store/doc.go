// Package store holds the one suite that the SQLite and PostgreSQL stores both
// pass. It starts a PostgreSQL server of its own, on the loopback interface.
package store
