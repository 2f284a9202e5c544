package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/exec"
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
	template, count := onnx.Template(), 0
	ours := leastCPU(15, func() {
		count = 0
		for _, g := range networks {
			for _, pass := range must(transform.Apply(context.Background(), g, template)).Passes {
				count += len(pass.Certificate.Blocks)
			}
		}
	})
	var theirs struct {
		Seconds float64
		Count   int
	}
	b.askONNX(&theirs, "time", "15")
	if theirs.Count != count {
		log.Fatalf("our rules fire %d times, and those of onnxscript %d", count, theirs.Count)
	}
	atLeast(20, "Rewrite and check the networks of onnx, CPU", ours, "onnxscript", duration(theirs.Seconds*float64(time.Second)))
}

func (b *bench) askONNX(answer any, args ...string) {
	cmd := exec.Command(b.onnxPython, append([]string{"-c", onnx.Script}, args...)...)
	cmd.Stderr = os.Stderr
	must(0, json.Unmarshal(must(cmd.Output()), answer))
}
