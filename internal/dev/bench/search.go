package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/dagmorph/dagmorph/internal/dev/bench/workload"
	"github.com/dagmorph/dagmorph/match"
)

//go:embed peers.py
var peersScript string

// search times the listing of all induced matches. Each side builds its graph first.
func (b *bench) search() {
	for _, c := range workload.MatcherCases() {
		switch {
		case strings.Contains(c.Name, "-100k"):
			b.compareSearch(c, "rustworkx", 400)
			b.compareSearch(c, "networkx", 100)
		case strings.HasPrefix(c.Name, "unlabelled"):
			b.compareSearch(c, "rustworkx", 25)
		case strings.HasPrefix(c.Name, "hub"):
			b.compareSearch(c, "igraph", 2000)
		}
	}
}

func (b *bench) compareSearch(c workload.Case, peer string, goal float64) {
	g, pattern, count := c.Graph.Build(), c.Pattern.Compile(), 0
	ours := fastest(15, func() {
		count = 0
		must(0, pattern.Each(context.Background(), g, func(match.Match) bool { count++; return true }))
	})
	const capSeconds = "120"
	cmd := exec.Command(b.python, "-c", peersScript, peer, capSeconds)
	cmd.Stdin = bytes.NewReader(must(json.Marshal(c)))
	cmd.Stderr = os.Stderr
	var theirs struct {
		Seconds float64
		Count   int
		Mode    string
	}
	must(0, json.Unmarshal(must(cmd.Output()), &theirs))
	if theirs.Count < 0 {
		theirs.Mode += ", stopped unfinished"
	} else if theirs.Count != count {
		log.Fatalf("%s: we count %d matches, and %s %d", c.Name, count, peer, theirs.Count)
	}
	atLeast(goal, "Search "+c.Name, ours, peer+" ("+theirs.Mode+")", duration(theirs.Seconds*float64(time.Second)))
}
