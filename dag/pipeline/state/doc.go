// Package state keeps pipeline definitions in a database, and shows what a
// change will do before it is made.
//
// [Open] returns a [Store]: an SQLite file, or PostgreSQL for a team. An
// [Applier] compares definitions with it, and commits the resulting [Plan] in
// one transaction. [Download] writes stored definitions out as YAML or Go.
package state
