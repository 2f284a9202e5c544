package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"
)

// A usage is what a process takes from start to end.
type usage struct {
	wall, cpu duration
	memory    size // the largest resident size
}

// leastUsage runs a command so many times, and returns the least of each amount.
func leastUsage(runs int, command ...string) usage {
	var least usage
	for run := range runs {
		var u usage
		cmd := exec.Command(must(os.Executable()), append([]string{measureJob}, command...)...)
		cmd.Stderr = os.Stderr
		must(fmt.Sscan(string(must(cmd.Output())), &u.wall, &u.cpu, &u.memory))
		if run == 0 {
			least = u
		}
		least = usage{min(least.wall, u.wall), min(least.cpu, u.cpu), min(least.memory, u.memory)}
	}
	return least
}

// measureJob is the argument with which this program runs a command and prints
// its usage. Linux counts a parent's peak memory as its child's, so the parent
// must be a fresh process.
const measureJob = "measure"

func measure(command []string) {
	var stderr bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		log.Fatalf("%s: %v\n%.2000s", cmd, err, &stderr)
	}
	wall, state := time.Since(start), cmd.ProcessState
	fmt.Printf("%d %d %d\n", wall, state.UserTime()+state.SystemTime(), peakMemory(state))
}
