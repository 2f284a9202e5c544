package state

import (
	"context"
	"errors"

	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// A Store holds records, and changes them all at once or not at all. Its methods
// are safe for concurrent use, also by several processes.
type Store interface {
	// Load returns everything, as of one moment. It stores nothing.
	Load(ctx context.Context) (Snapshot, error)
	// Commit adds or replaces the records in put, removes those at the addresses
	// in remove and, unless both are empty, starts a new revision. If the store is
	// no longer at the given revision, it returns [ErrStale] instead.
	Commit(ctx context.Context, revision string, put []Record, remove []string) error
	Close() error
}

// ErrStale refuses a plan because the store has changed since it was made.
var ErrStale = errors.New("the plan is stale: another apply has changed the state since it was made")

// A Snapshot is the content of a store at one moment.
type Snapshot struct {
	// Revision differs for each commit to any store. Before the first, it is empty.
	Revision string
	Records  []Record // in any order
}

// A Record is one stored definition, without those that it holds.
type Record struct {
	Address string
	Kind    pipeline.Kind
	// Definition is a JSON object with the fields that are set, named as in YAML.
	Definition string
	// Fingerprint is that of a component when it was last applied.
	Fingerprint string
}
