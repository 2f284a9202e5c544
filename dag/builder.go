package dag

import "slices"

// A Builder collects the nodes and edges of a graph, in any order. The zero
// Builder is empty and ready for use.
type Builder struct {
	Header Header

	nodes []*Node
	added []Node // the memory of the latest nodes, and room for the next
	edges []edgeByID
	links []link
	ports []portedEdge // of the first links; the others are plain
	names nameTable
}

// An edgeByID is a call of Builder.AddEdge.
type edgeByID struct {
	From, To string
	ports    portedEdge
}

// Builder returns a builder that holds g's header, nodes and edges, to which more
// can be added. The Handle of each node equals its Index.
func (g *Graph) Builder() *Builder {
	b := &Builder{Header: g.header, nodes: slices.Clip(g.nodes)}
	for e := range g.Edges() {
		b.AddEdge(e)
	}
	return b
}

// A Handle identifies a node to the Builder that it was added to. Handles count
// from 0 in the order of adding.
type Handle int32

// Grow makes room for that many more nodes, and edges added by [Builder.Link].
func (b *Builder) Grow(nodes, links int) {
	b.nodes = slices.Grow(b.nodes, nodes)
	b.links = slices.Grow(b.links, links)
}

// Add adds a node.
func (b *Builder) Add(n Node) Handle {
	const smallest, largest = 4, 1024
	if len(b.added) == cap(b.added) {
		b.added = make([]Node, 0, min(max(2*len(b.added), smallest), largest))
	}
	b.added = append(b.added, n)
	b.nodes = append(b.nodes, &b.added[len(b.added)-1])
	return Handle(len(b.nodes) - 1)
}

// Share adds node i of g, without its edges. It copies nothing: both graphs hold the one node.
func (b *Builder) Share(g *Graph, i Index) Handle {
	b.nodes = append(b.nodes, g.nodes[i])
	return Handle(len(b.nodes) - 1)
}

// Chain adds a plain edge from each of the given nodes to the next.
func (b *Builder) Chain(ids ...string) {
	for i := 1; i < len(ids); i++ {
		b.AddEdge(Edge{From: ids[i-1], To: ids[i]})
	}
}

// AddEdge adds an edge. Adding the same edge again changes nothing.
func (b *Builder) AddEdge(e Edge) { b.edges = append(b.edges, edgeByID{e.From, e.To, b.portsOf(e)}) }

// Link adds a plain edge without the cost of looking up two ids.
func (b *Builder) Link(from, to Handle) {
	b.links = append(b.links, link{Index(from), Index(to)})
}

// LinkEdge is Link for an edge with the ports, the slot and the label of e.
func (b *Builder) LinkEdge(from, to Handle, e Edge) {
	if ports := b.portsOf(e); !ports.plain() {
		b.ports = slices.Grow(b.ports, cap(b.links)-len(b.ports))
		b.ports = append(b.ports[:len(b.links)], ports)
	}
	b.Link(from, to)
}

func (b *Builder) portsOf(e Edge) portedEdge {
	return portedEdge{names: b.names.number(edgeNames{e.Out, e.In, e.Label}), slot: e.Slot}
}

// Build returns the graph, in time linear in its size but for sorting the parents of
// each node. Its error is a [Diagnostics] that names each empty or repeated id and
// each missing endpoint, or else one cycle. The Builder stays usable.
func (b *Builder) Build() (*Graph, error) {
	g := &Graph{header: b.Header, nodes: slices.Clip(b.nodes), ids: newIDTable(len(b.nodes))}
	problems := g.indexIDs()
	links, missing := b.resolveEdges(g)
	problems = append(problems, missing...)
	if len(problems) > 0 {
		return nil, problems
	}
	if slices.ContainsFunc(links, func(l link) bool { return l.from >= l.to }) {
		rank, cycle := topologicalRanks(group(len(g.nodes), links).compact())
		if cycle != nil {
			return nil, Diagnostics{g.cycleError(cycle)}
		}
		links = g.renumber(rank, links)
	}
	g.parents = group(len(g.nodes), links).compact()
	g.children = g.parents.transpose()
	g.ported = newPortTable(len(g.nodes), links, b.allPorts(), b.names)
	g.indexClasses()
	return g, nil
}

func (g *Graph) indexIDs() (problems Diagnostics) {
	for i := range Index(len(g.nodes)) {
		n := g.nodes[i]
		if n.ID == "" {
			problems = append(problems, Errorf(n.Pos, "empty-id", "a node of class %q has no id", n.Class).
				WithRemedy("Give it an id."))
		} else if first := g.ids.insert(g.nodes, i); first != i {
			d := Errorf(n.Pos, "duplicate-id", "the id %q is used twice", n.ID)
			if pos := g.nodes[first].Pos; pos.Line > 0 {
				d.Message += ", first at " + pos.String()
			}
			problems = append(problems, d.At(*n).WithRemedy("Give one of the two another id."))
		}
	}
	return problems
}

// resolveEdges returns a link for each of b.edges, followed by b.links.
func (b *Builder) resolveEdges(g *Graph) (links []link, problems Diagnostics) {
	if len(b.edges) == 0 {
		return b.links, nil
	}
	links = make([]link, 0, len(b.edges)+len(b.links))
	for _, e := range b.edges {
		from, fromOK := g.Index(e.From)
		to, toOK := g.Index(e.To)
		if fromOK && toOK {
			links = append(links, link{from, to})
			continue
		}
		missing, present := e.From, e.To
		if fromOK {
			missing, present = e.To, e.From
		}
		n, _ := g.Lookup(present)
		problems = append(problems,
			Errorf(n.Pos, "missing-node", "the edge %s -> %s names %q, which is not in the graph", e.From, e.To, missing).
				At(n).WithRemedy("Add that node, or correct the id."))
	}
	return append(links, b.links...), problems
}

// allPorts returns the ports of the links that resolveEdges returns, as far as any has some.
func (b *Builder) allPorts() []portedEdge {
	if len(b.edges) == 0 {
		return b.ports
	}
	ports := make([]portedEdge, len(b.edges), len(b.edges)+len(b.ports))
	for i, e := range b.edges {
		ports[i] = e.ports
	}
	return append(ports, b.ports...)
}

// renumber moves each node i to rank[i], and returns links in the new numbers.
func (g *Graph) renumber(rank []Index, links []link) []link {
	nodes := make([]*Node, len(g.nodes))
	for i, r := range rank {
		nodes[r] = g.nodes[i]
	}
	g.nodes = nodes
	g.ids.renumber(rank)
	moved := make([]link, len(links))
	for i, l := range links {
		moved[i] = link{rank[l.from], rank[l.to]}
	}
	return moved
}

func (g *Graph) indexClasses() {
	places := map[Class]int32{}
	g.classOf = make([]int32, len(g.nodes))
	for i := range g.nodes {
		class := g.nodes[i].Class
		place, ok := places[class]
		if !ok {
			place = int32(len(g.classes))
			places[class] = place
			g.classes = append(g.classes, class)
		}
		g.classOf[i] = place
	}
	members := newAdjacency(len(g.classes), len(g.nodes))
	for _, class := range g.classOf {
		members.count(Index(class))
	}
	members.allot()
	for node, class := range g.classOf {
		members.put(Index(class), Index(node))
	}
	g.members = members.finished()
}
