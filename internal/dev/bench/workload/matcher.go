// Package workload makes the seeded inputs of the benchmarks, and of the tests
// that compare match counts with those of other solvers.
package workload

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
)

// A Labelled is a DAG in the form that every subgraph solver can read.
type Labelled struct {
	Labels []string `json:"labels"`
	Edges  [][2]int `json:"edges"`
}

// A Case is a graph, and a pattern to find in it.
type Case struct {
	Name    string   `json:"name"`
	Graph   Labelled `json:"graph"`
	Pattern Labelled `json:"pattern"`
}

// Build returns the graph, with the labels as classes.
func (l Labelled) Build() *dag.Graph {
	var b dag.Builder
	for i, label := range l.Labels {
		b.Add(dag.Node{ID: "n" + strconv.Itoa(i), Class: dag.NewClass(label)})
	}
	for _, e := range l.Edges {
		b.Link(dag.Handle(e[0]), dag.Handle(e[1]))
	}
	g, err := b.Build()
	if err != nil {
		panic(err)
	}
	return g
}

// Compile returns the DAG as a pattern over the variables v0, v1 and so on.
func (l Labelled) Compile(options ...match.Option) *match.Pattern {
	vars := match.Vars{}
	for i, label := range l.Labels {
		vars["v"+strconv.Itoa(i)] = match.Class(label)
	}
	var text strings.Builder
	for _, e := range l.Edges {
		fmt.Fprintf(&text, "v%d >> v%d;", e[0], e[1])
	}
	return match.MustCompile(text.String(), vars, options...)
}

// MatcherCases returns the matcher's workloads.
func MatcherCases() []Case {
	var cases []Case
	for _, size := range []int{1, 10, 100} {
		cases = append(cases, Case{fmt.Sprintf("pipeline-%dk", size), Pipeline(size * 1000), Diamond()})
		r := splitMix(1)
		graph := r.layered(size*1000, 8)
		for _, vars := range []int{4, 8, 12} {
			cases = append(cases, Case{fmt.Sprintf("layered-%dk-p%d", size, vars), graph, r.sample(graph, vars)})
		}
	}
	r := splitMix(1)
	plain := r.layered(2000, 1)
	return append(cases, Case{"hub-1k", Hub(1000), Hub(2)}, Case{"unlabelled-2k-p6", plain, r.sample(plain, 6)})
}

// A splitMix is the state of SplitMix64, which any language can repeat.
type splitMix uint64

func (r *splitMix) below(bound int) int {
	*r += 0x9E3779B97F4A7C15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return int((z ^ z>>31) % uint64(bound))
}

// Diamond returns the pattern that most blocks of a [Pipeline] hold.
func Diamond() Labelled {
	return Labelled{[]string{"check", "create", "exists", "get"}, [][2]int{{0, 1}, {0, 2}, {1, 3}, {2, 3}}}
}

// Pipeline returns blocks of ten nodes that each use a cluster, and follow a
// recent block. One in ten lacks the diamond, and one in ten has an extra edge in it.
func Pipeline(nodes int) Labelled {
	var g Labelled
	r := splitMix(1)
	for block := range nodes / 10 {
		base, variant := block*10, r.below(10)
		g.Labels = append(g.Labels, "start", "check", "create", "exists", "get", "job", "job", "job", "delete", "end")
		edges := [][2]int{{0, 1}, {1, 2}, {1, 3}, {2, 4}, {3, 4}, {4, 5}, {4, 6}, {4, 7}, {5, 8}, {6, 8}, {7, 8}, {8, 9}}
		switch variant {
		case 0:
			g.Labels[base+3] = "wait"
		case 1:
			edges = append(edges, [2]int{1, 4})
		}
		if block > 0 {
			edges = append(edges, [2]int{-1 - 10*r.below(min(block, 8)), 0})
		}
		for _, e := range edges {
			g.Edges = append(g.Edges, [2]int{base + e[0], base + e[1]})
		}
	}
	return g
}

// Hub returns a split, that many equal workers, and a join.
func Hub(width int) Labelled {
	g := Labelled{Labels: slices.Concat([]string{"split"}, slices.Repeat([]string{"work"}, width), []string{"join"})}
	for worker := 1; worker <= width; worker++ {
		g.Edges = append(g.Edges, [2]int{0, worker}, [2]int{worker, width + 1})
	}
	return g
}

// layered returns layers of fifty nodes, each with up to four children in the
// next two layers.
func (r *splitMix) layered(nodes, labels int) Labelled {
	const width = 50
	var g Labelled
	for range nodes {
		g.Labels = append(g.Labels, "L"+strconv.Itoa(r.below(labels)))
	}
	for from := range nodes {
		var children []int
		for range 2 + r.below(3) {
			layer := from/width + 1
			if r.below(5) == 0 {
				layer++
			}
			if to := layer*width + r.below(width); to < nodes && !slices.Contains(children, to) {
				children = append(children, to)
				g.Edges = append(g.Edges, [2]int{from, to})
			}
		}
	}
	return g
}

// sample returns a connected induced subgraph of g, which so has a match.
func (r *splitMix) sample(g Labelled, size int) Labelled {
	neighbours := make([][]int, len(g.Labels))
	for _, e := range g.Edges {
		neighbours[e[0]], neighbours[e[1]] = append(neighbours[e[0]], e[1]), append(neighbours[e[1]], e[0])
	}
	var picked []int
	for frontier := map[int]bool{}; len(picked) < size; {
		var next int
		if len(frontier) == 0 {
			picked = nil
			next = r.below(len(g.Labels))
		} else {
			next = slices.Sorted(maps.Keys(frontier))[r.below(len(frontier))]
		}
		picked = append(picked, next)
		for _, node := range neighbours[next] {
			frontier[node] = true
		}
		maps.DeleteFunc(frontier, func(node int, _ bool) bool { return slices.Contains(picked, node) })
	}
	var sub Labelled
	for _, node := range picked {
		sub.Labels = append(sub.Labels, g.Labels[node])
	}
	for _, e := range g.Edges {
		if from, to := slices.Index(picked, e[0]), slices.Index(picked, e[1]); from >= 0 && to >= 0 {
			sub.Edges = append(sub.Edges, [2]int{from, to})
		}
	}
	return sub
}
