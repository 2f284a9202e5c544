package writer

import (
	"encoding/binary"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// maxChain bounds the links of one statement, since Python compiles a chain by recursion.
const maxChain = 40

// A bundle is the tasks that have the same parents and the same children. The
// edges between two bundles are complete, so one ">>" writes them all.
type bundle struct {
	tasks []dag.Index
	next  []*bundle // the edges that are still to be written
}

// edgeStatements covers the edges with chains such as "a >> [b, c] >> d".
func (w *writer) edgeStatements(p *plan) []*statement {
	var statements, labelled []*statement
	parents, children := make([][]dag.Index, len(p.tasks)), make([][]dag.Index, len(p.tasks))
	for to := range dag.Index(len(p.tasks)) {
		t := &p.tasks[to]
		slices.Sort(t.producers)
		for _, from := range p.graph.Parents(to) {
			_, implied := slices.BinarySearch(t.producers, from)
			if label := labelOf(p.graph, from, to); label != "" {
				labelled = append(labelled, w.labelledEdge(&p.tasks[from], t, label))
			} else if !implied || t.operator.decorator == "" { // f(x) shows its edge well enough
				parents[to] = append(parents[to], from)
				children[from] = append(children[from], to)
			}
		}
	}
	for _, b := range bundles(parents, children) {
		for len(b.next) > 0 {
			statements = append(statements, &statement{code: w.chainFrom(b, func(i dag.Index) string { return p.tasks[i].variable })})
		}
	}
	statements = append(statements, labelled...)
	if statements != nil {
		statements[0].apart = true
	}
	return statements
}

func labelOf(g *dag.Graph, from, to dag.Index) string {
	if !g.Plain() {
		for e := range g.EdgesBetween(from, to) {
			if e.Label != "" {
				return e.Label
			}
		}
	}
	return ""
}

func (w *writer) labelledEdge(from, to *task, label string) *statement {
	modifier := call(w.airflow("airflow.sdk.Label"), text(label))
	if from.Group != to.Group { // between groups, ">>" would label and join the groups themselves
		return &statement{code: call(from.variable+".set_downstream", atom(to.variable), modifier)}
	}
	return &statement{code: infix(">>", []*code{atom(from.variable), modifier, atom(to.variable)})}
}

// bundles returns the bundles of a graph in topological order.
func bundles(parents, children [][]dag.Index) []*bundle {
	var (
		all   []*bundle
		of    = make([]*bundle, len(parents))
		byKey = map[string]*bundle{}
		key   []byte
	)
	for i := range parents {
		key = binary.AppendUvarint(key[:0], uint64(len(parents[i])))
		for _, neighbours := range [...][]dag.Index{parents[i], children[i]} {
			for _, j := range neighbours {
				key = binary.AppendUvarint(key, uint64(j))
			}
		}
		of[i] = byKey[string(key)]
		if of[i] == nil {
			of[i] = &bundle{}
			byKey[string(key)] = of[i]
			all = append(all, of[i])
		}
		of[i].tasks = append(of[i].tasks, dag.Index(i))
	}
	for _, b := range all {
		for _, child := range children[b.tasks[0]] {
			if of[child].tasks[0] == child {
				b.next = append(b.next, of[child])
			}
		}
	}
	return all
}

// chainFrom writes a path of edges that starts at b, and uses them up.
func (w *writer) chainFrom(b *bundle, name func(dag.Index) string) *code {
	links := []*code{b.code(name)}
	for len(b.next) > 0 && len(links) <= maxChain {
		next := b.next[0]
		crosses := len(b.tasks) > 1 && len(next.tasks) > 1 // Python has no list >> list
		if crosses && len(links) > 1 {
			break
		}
		b.next, b = b.next[1:], next
		links = append(links, next.code(name))
		if crosses {
			return call(w.airflow("airflow.sdk.cross_downstream"), links...)
		}
	}
	return infix(">>", links)
}

func (b *bundle) code(name func(dag.Index) string) *code {
	items := make([]*code, len(b.tasks))
	for i, t := range b.tasks {
		items[i] = atom(name(t))
	}
	if len(items) == 1 {
		return items[0]
	}
	return brackets("[", items, "]")
}
