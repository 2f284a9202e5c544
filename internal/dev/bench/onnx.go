package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/oracle/onnx"
	"github.com/dagmorph/dagmorph/transform"
)

// onnx times five rules on the networks that ship with onnx. Each side has read
// the networks first.
func (b *bench) onnx() {
	var names []string
	b.askONNX(&names, "export", b.scratch)
	var networks []*dag.Graph
	for _, name := range names {
		networks = append(networks, must(onnx.Read(b.scratch, name)))
	}
	const turns, runs = 3, 10
	template, count := onnx.Template(), 0
	rewrite := func() {
		count = 0
		for _, g := range networks {
			for _, pass := range must(transform.Apply(context.Background(), g, template)).Passes {
				count += len(pass.Certificate.Blocks)
			}
		}
	}
	timePeer := func() duration {
		var answer struct {
			Seconds float64
			Count   int
		}
		b.askONNX(&answer, "time", strconv.Itoa(runs))
		if answer.Count != count {
			log.Fatalf("our rules fire %d times, and those of onnxscript %d", count, answer.Count)
		}
		return duration(answer.Seconds * float64(time.Second))
	}
	// One rewrite allocates about as much as starts a collection. Several in a row pay
	// the collector its share, on whichever side of that threshold one falls.
	timeOurs := func() duration {
		const inARow = 20
		return leastCPU(runs, func() {
			for range inARow {
				rewrite()
			}
		}) / inARow
	}
	ours, theirs := inTurns(turns, timeOurs, timePeer)
	atLeast(20, "Rewrite and check the networks of onnx, CPU", ours, "onnxscript", theirs)
}

func (b *bench) askONNX(answer any, args ...string) {
	cmd := exec.Command(b.onnxPython, append([]string{"-c", onnx.Script}, args...)...)
	cmd.Stderr = os.Stderr
	must(0, json.Unmarshal(must(cmd.Output()), answer))
}
