package main

import (
	"bytes"
	"log"
	"os/exec"
	"syscall"
	"time"
)

// A usage is what a process takes from start to end.
type usage struct {
	wall, cpu duration
	memory    size // the largest resident size
}

// leastUsage runs a command so many times, and returns the least of each amount.
func leastUsage(runs int, program string, args ...string) usage {
	var least usage
	for run := range runs {
		var stderr bytes.Buffer
		cmd := exec.Command(program, args...)
		cmd.Stderr = &stderr
		start := time.Now()
		if err := cmd.Run(); err != nil {
			log.Fatalf("%s: %v\n%.2000s", cmd, err, &stderr)
		}
		wall, state := time.Since(start), cmd.ProcessState
		u := usage{duration(wall), duration(state.UserTime() + state.SystemTime()), size(state.SysUsage().(*syscall.Rusage).Maxrss << 10)}
		if run == 0 {
			least = u
		}
		least = usage{min(least.wall, u.wall), min(least.cpu, u.cpu), min(least.memory, u.memory)}
	}
	return least
}
