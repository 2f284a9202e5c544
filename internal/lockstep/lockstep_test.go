package lockstep_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/internal/lockstep"
)

func TestJobsTakeTurns(t *testing.T) {
	g := lockstep.NewGroup(t.Context(), time.Hour)
	defer g.Close()
	for want, jobs := range map[string][]string{"": nil, "abc": {"abc"}, "a1xb2c": {"abc", "12", "x"}, "a1b": {"", "ab", "1"}} {
		got := ""
		lockstep.Each(g, jobs, func(ctx context.Context, steps string) {
			for _, step := range steps {
				got += string(step)
				lockstep.Pause(ctx)
			}
		})
		assert.Equal(t, want, got)
	}
}

func TestLongJobsEndAlone(t *testing.T) {
	g := lockstep.NewGroup(t.Context(), 0)
	defer g.Close()
	got := ""
	lockstep.Each(g, []string{"abc", "12"}, func(ctx context.Context, steps string) {
		for _, step := range steps {
			got += string(step)
			lockstep.Pause(ctx)
		}
	})
	assert.Equal(t, "abc12", got)
}

func TestPauseOutsideItsJobDoesNothing(t *testing.T) {
	g := lockstep.NewGroup(t.Context(), time.Hour)
	defer g.Close()
	kept := t.Context()
	lockstep.Each(g, []int{1, 2}, func(ctx context.Context, _ int) {
		lockstep.Pause(kept)
		kept = ctx
	})
	lockstep.Pause(kept)
}

func TestPanicReachesTheCaller(t *testing.T) {
	g := lockstep.NewGroup(t.Context(), time.Hour)
	defer g.Close()
	assert.PanicsWithValue(t, 2, func() {
		lockstep.Each(g, []int{1, 2}, func(ctx context.Context, n int) {
			if n == 2 {
				panic(n)
			}
			lockstep.Pause(ctx)
		})
	})
}
