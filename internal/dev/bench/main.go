// Command bench runs dagmorph beside its peers, in one run, and prints the ratios
// as a Markdown table. `make bench` runs it.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
)

// A bench holds the programs that the groups run.
type bench struct {
	python, dagmorph string
	onnxPython       string
	scratch          string
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.python, "python", "python3", "a Python that has Airflow and the peers")
	flag.StringVar(&b.onnxPython, "onnx-python", "python3", "a Python that has onnx and onnxscript")
	flag.StringVar(&b.dagmorph, "dagmorph", "dagmorph", "the command to measure")
	flag.Parse()
	switch flag.Arg(0) {
	case millionJob:
		rewriteAMillion()
		return
	case measureJob:
		measure(flag.Args()[1:])
		return
	}
	b.scratch = must(os.MkdirTemp("", "dagmorph-bench"))
	defer os.RemoveAll(b.scratch)

	fmt.Printf("%s %s/%s, %d cores\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Println("| Work | Ours | Beside | Theirs | Ratio | Goal | |\n|---|---|---|---|---|---|---|")
	for _, group := range []struct {
		name string
		run  func()
	}{
		{"search", b.search}, {"build", b.build}, {"rewrite", b.rewrite}, {"merge", b.merge}, {"onnx", b.onnx},
		{"file", b.file}, {"folder", b.folder}, {"scale", b.scale}, {"refusals", b.refusals}, {"plan", b.plan}, {"partitions", b.partitions},
	} {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), group.name) {
			group.run()
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
