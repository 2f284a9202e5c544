package schedule

import (
	"github.com/dagmorph/dagmorph/internal/platform/queue"
)

// waiters holds the last task above some node that waits for steps, and the last
// that does so on another cluster. Time passes in those.
type waiters [2]*task

// off returns the last waiter that is not on c, or nil.
func (w waiters) off(c *cluster) *task {
	if w[0] != nil && w[0].cluster == c {
		return w[1]
	}
	return w[0]
}

func (w waiters) with(t *task) waiters {
	switch {
	case t == nil:
	case w[0] == nil || t.index > w[0].index:
		return waiters{t, w.off(t.cluster)}
	case t.cluster != w[0].cluster && (w[1] == nil || t.index > w[1].index):
		w[1] = t
	}
	return w
}

func (f *facts) findLastWaits() {
	f.lastWaits = make([]waiters, f.graph.Len())
	if !f.severalClusters() {
		return
	}
	for i := range f.graph.Nodes() {
		for _, parent := range f.graph.Parents(i) {
			above := f.lastWaits[parent]
			f.lastWaits[i] = f.lastWaits[i].with(above[0]).with(above[1])
			if t := f.tasks[f.graph.Node(parent).ID]; t != nil && t.awaitsSteps() {
				f.lastWaits[i] = f.lastWaits[i].with(t)
			}
		}
	}
}

func (t *task) awaitsSteps() bool {
	switch op := t.op.(type) {
	case queue.AwaitStep:
		return true
	case queue.AwaitCluster:
		return op.Until != queue.Ready
	}
	return t.blocks()
}
