//go:build unix

package partitions_test

import (
	"io"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestKilledTask kills a task that has dropped its table and filled a new one.
func TestKilledTask(t *testing.T) {
	onEach(t, func(t *testing.T, _ string, create func() database) {
		db := create()
		db.Alone = true
		db.must(t, firstData...)
		db.mustRun(t, version{}.tasks(t))
		tasks := version{"<value>": 2}.tasks(t)
		before := db.contents(t, tasks)

		doomed := db
		doomed.worker = startWorker(t)
		doomed.FailAfter = math.MaxInt32
		doomed.Kill = true
		i := slices.IndexFunc(tasks, func(each task) bool { return each.id == "scaled" })
		_, _, err := doomed.run(tasks[i:], "2024-01-01")
		require.ErrorIs(t, err, io.EOF)
		doomed.wait()
		require.Equal(t, before, db.contents(t, tasks))

		db.mustRun(t, tasks)
		requireAsFromNothing(t, db, create(), tasks, firstData)
	})
}

// TestRacingTasks has two processes make the first run at once. Each partition is
// computed by one of them.
func TestRacingTasks(t *testing.T) {
	onEach(t, func(t *testing.T, _ string, create func() database) {
		db, tasks := create(), version{}.tasks(t)
		db.Alone = true
		other := db
		other.worker = startWorker(t)
		other.must(t, firstData...)

		var group sync.WaitGroup
		did := make([][]string, 2)
		for i, each := range []database{db, other} {
			group.Go(func() {
				var err error
				did[i], _, err = each.run(tasks, "2024-01-01")
				assert.NoError(t, err)
			})
		}
		group.Wait()

		alone := create()
		alone.must(t, firstData...)
		assert.ElementsMatch(t, alone.mustRun(t, tasks), slices.Concat(did...))
		assert.Equal(t, alone.contents(t, tasks), db.contents(t, tasks))
	})
}
