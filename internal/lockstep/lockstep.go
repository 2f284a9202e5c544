// Package lockstep runs like jobs in turns on one core. The code of a conversion outgrows a
// core's cache, so a step is faster if it runs for several files in a row. A job marks the
// ends of its steps with [Pause], which changes when it runs and nothing else.
package lockstep

import (
	"context"
	"iter"
	"slices"
	"time"
)

// A Group runs jobs as coroutines, which it keeps with their grown stacks until it is closed.
// It serves one goroutine.
type Group struct {
	ctx     context.Context
	long    time.Duration
	members []*member
}

type member struct {
	ctx       context.Context // by which Pause finds it
	job       func(context.Context)
	isRunning bool
	spent     time.Duration // on the job so far

	resume func() (isPaused, ok bool)
	yield  func(isPaused bool) bool
	stop   func()
}

type memberKey struct{}

// NewGroup returns a group whose jobs get contexts that descend from ctx. A job that has run
// for long goes on to its end alone, since the memory of all that wait adds up.
func NewGroup(ctx context.Context, long time.Duration) *Group { return &Group{ctx: ctx, long: long} }

// Each calls do for every item. Each call runs up to its next [Pause] in turn, until all have returned.
func Each[T any](g *Group, items []T, do func(context.Context, T)) {
	if len(items) == 1 {
		do(g.ctx, items[0])
		return
	}
	for len(g.members) < len(items) {
		g.members = append(g.members, newMember(g.ctx))
	}
	waiting := slices.Clone(g.members[:len(items)])
	for i, m := range waiting {
		m.job = func(ctx context.Context) { do(ctx, items[i]) }
		m.spent = 0
	}
	for len(waiting) > 0 {
		paused := waiting[:0]
		for _, m := range waiting {
			if m.takeTurn(g.long) {
				paused = append(paused, m)
			}
		}
		waiting = paused
	}
}

// Close ends the group's coroutines.
func (g *Group) Close() {
	for _, m := range g.members {
		m.stop()
	}
	g.members = nil
}

func newMember(ctx context.Context) *member {
	m := &member{}
	m.ctx = context.WithValue(ctx, memberKey{}, m)
	m.resume, m.stop = iter.Pull(m.serve)
	return m
}

// serve runs one job after another.
func (m *member) serve(yield func(isPaused bool) bool) {
	m.yield = yield
	for more := true; more; more = yield(false) {
		m.job(m.ctx)
	}
}

// takeTurn runs the job for a step or, once it has run for long, to its end.
func (m *member) takeTurn(long time.Duration) (isPaused bool) {
	isPaused = m.step()
	for isPaused && m.spent >= long {
		isPaused = m.step()
	}
	return isPaused
}

// step runs the job until it pauses or returns.
func (m *member) step() (isPaused bool) {
	start := time.Now()
	m.isRunning = true
	isPaused, _ = m.resume()
	m.isRunning = false
	m.spent += time.Since(start)
	return isPaused
}

// Pause gives the other jobs their turn, if ctx is that of a running job. It must be called
// on the job's own goroutine, and with no lock held that another job may want.
func Pause(ctx context.Context) {
	if m, _ := ctx.Value(memberKey{}).(*member); m != nil && m.isRunning {
		m.yield(true)
	}
}
