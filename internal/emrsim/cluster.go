package emrsim

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// The states of steps and of clusters that matter.
const (
	completed  = "COMPLETED"
	failed     = "FAILED"
	cancelled  = "CANCELLED"
	terminated = "TERMINATED"
	withErrors = "TERMINATED_WITH_ERRORS"
)

type cluster struct {
	id                 string
	created, keepAlive bool
	places             int // how many steps run at once
	steps              []*step
	end                string // its final state, once it has one
}

type step struct {
	name, action string
	ticks        int    // for how long it has run
	end          string // its final state, once it has one
}

func (s *step) state() string { return cmp.Or(s.end, "PENDING") }

func (c *cluster) state() string {
	if c.end == "" && (len(c.unfinished()) > 0 || !c.keepAlive) {
		return "RUNNING"
	}
	return cmp.Or(c.end, "WAITING")
}

func (c *cluster) unfinished() []*step {
	return slices.DeleteFunc(slices.Clone(c.steps), func(s *step) bool { return s.end != "" })
}

func (c *cluster) cancel() {
	for _, s := range c.unfinished() {
		s.end = cancelled
	}
}

func (c *cluster) terminate(state string) {
	c.cancel()
	c.end = cmp.Or(c.end, state)
}

// tick lets one unit of time pass, and reports whether anything happened in it.
func (r *run) tick() (busy bool) {
	for _, id := range slices.Sorted(maps.Keys(r.clusters)) {
		c := r.clusters[id]
		queue := c.unfinished()
		if len(queue) == 0 && !c.keepAlive && c.end == "" {
			c.end, busy = terminated, true
		}
		for _, s := range queue[:min(len(queue), c.places)] {
			busy = true
			r.work(c, s)
		}
	}
	return busy
}

func (r *run) work(c *cluster, s *step) {
	if s.ticks++; s.ticks == 1 {
		r.Steps[c.id] = append(r.Steps[c.id], s.name)
	}
	if s.ticks < r.Durations[s.name] {
		return
	}
	if s.end, r.ended = completed, append(r.ended, s.name); s.name != r.Failing {
		return
	}
	switch s.end = failed; {
	case c.places > 1 || s.action == "CONTINUE":
	case strings.HasPrefix(s.action, "TERMINATE") || s.action == "":
		c.terminate(withErrors)
	default:
		c.cancel()
	}
}
