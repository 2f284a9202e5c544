package main

import (
	"fmt"
	"math"
	"runtime"
	"time"
)

// An amount is a time or a size.
type amount interface {
	~int64
	String() string
}

type size int64

func (s size) String() string { return fmt.Sprintf("%.0f MiB", float64(s)/(1<<20)) }

type duration time.Duration

func (d duration) String() string {
	digit := math.Pow(10, math.Floor(math.Log10(float64(d))))
	return time.Duration(d).Round(time.Duration(digit / 100)).String()
}

// atLeast prints a row whose goal is that theirs be so many times ours.
func atLeast[A amount](goal float64, work string, ours A, peer string, theirs A) {
	ratio := float64(theirs) / float64(ours)
	row(work, ours, peer, theirs, fmt.Sprintf("%.1f times less", ratio), fmt.Sprintf("at least %g", goal), ratio >= goal)
}

// atMost prints a row whose goal is that ours be within so many times theirs.
func atMost[A amount](goal float64, work string, ours A, peer string, theirs A) {
	ratio := float64(ours) / float64(theirs)
	row(work, ours, peer, theirs, fmt.Sprintf("%.1f times as much", ratio), fmt.Sprintf("at most %g", goal), ratio <= goal)
}

func row(work string, ours fmt.Stringer, peer string, theirs fmt.Stringer, ratio, goal string, met bool) {
	verdict := "met"
	if !met {
		verdict = "**missed**"
	}
	fmt.Printf("| %s | %v | %s | %v | %s | %s | %s |\n", work, ours, peer, theirs, ratio, goal, verdict)
}

// fastest returns the least time that f takes in so many runs.
func fastest(runs int, f func()) duration {
	best := time.Duration(math.MaxInt64)
	for range runs {
		runtime.GC()
		start := time.Now()
		f()
		best = min(best, time.Since(start))
	}
	return duration(best)
}

// leastCPU is fastest for CPU time, that of the collector's threads included.
func leastCPU(runs int, f func()) duration {
	best := duration(math.MaxInt64)
	for range runs {
		runtime.GC()
		start := cpuTime()
		f()
		best = min(best, cpuTime()-start)
	}
	return best
}

// inTurns returns the least of each of two measurements. They take turns, so that
// a busy spell of the machine does not fall on one alone.
func inTurns(turns int, first, second func() duration) (a, b duration) {
	a, b = math.MaxInt64, math.MaxInt64
	for range turns {
		a = min(a, first())
		b = min(b, second())
	}
	return a, b
}

// retained returns the size of what f makes, without its garbage.
func retained(f func() any) size {
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := live()
	made := f()
	after := live()
	runtime.KeepAlive(made)
	return size(after - before)
}
