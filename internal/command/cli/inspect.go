package cli

import (
	"bytes"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/draw"
	"github.com/dagmorph/dagmorph/internal/command/listing"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

// inspection holds the flags of inspect.
type inspection struct {
	readingFlags
	format *choice
	dag    string
	closed []string
}

func newInspect() *cobra.Command {
	var in inspection
	cmd := &cobra.Command{
		Use:     "inspect FILE",
		Short:   "Show the DAGs of a file as dagmorph reads them",
		Example: "  dagmorph inspect dags/sales.py --format svg > sales.svg",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			graphs, err := in.choose(cmd, args[0])
			if err != nil {
				return err
			}
			output, err := in.render(cmd, graphs)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(output)
			}
			return err
		}),
	}
	in.addTo(cmd)
	in.format = addChoiceFlag(cmd, "format", "what to print", "text", "json", "dot", "mermaid", "svg")
	cmd.Flags().StringVar(&in.dag, "dag", "", "show only the DAG with this `ID`")
	cmd.Flags().StringArrayVar(&in.closed, "close", nil, "draw this task `GROUP` as one box")
	return cmd
}

// choose returns the DAGs to show.
func (in *inspection) choose(cmd *cobra.Command, path string) ([]*dag.Graph, error) {
	all, err := in.read(cmd, path, true)
	if err != nil {
		return nil, err
	}
	var (
		graphs      []*dag.Graph
		ids, groups []string
	)
	for _, g := range all {
		h := g.Header()
		ids = append(ids, h.Name)
		if in.dag == "" || in.dag == h.Name {
			graphs = append(graphs, g)
		}
		for _, group := range h.Groups {
			groups = append(groups, group.ID)
		}
	}
	if graphs == nil {
		return nil, usagef("%s has no DAG %q. %s", path, in.dag, suggest.Remedy(in.dag, ids))
	}
	for _, id := range in.closed {
		if !slices.Contains(groups, id) {
			return nil, usagef("%s has no task group %q. %s", path, id, suggest.Remedy(id, groups))
		}
	}
	return graphs, nil
}

func (in *inspection) render(cmd *cobra.Command, graphs []*dag.Graph) ([]byte, error) {
	switch in.format.word {
	case "text":
		return listing.Text(graphs), nil
	case "json":
		return listing.JSON(graphs)
	}
	options := draw.Options{Closed: func(g dag.Group) bool { return slices.Contains(in.closed, g.ID) }}
	if in.format.word == "dot" { // a DOT file may hold several graphs
		var output bytes.Buffer
		for _, g := range graphs {
			output.WriteString(draw.DOT(g, options))
		}
		return output.Bytes(), nil
	}
	g, err := sideBySide(graphs)
	if err != nil {
		return nil, err
	}
	if len(graphs) > 1 {
		options.Closed = func(g dag.Group) bool {
			_, id, _ := strings.Cut(g.ID, ".")
			return slices.Contains(in.closed, id)
		}
	}
	if in.format.word == "svg" {
		return draw.SVG(cmd.Context(), g, options)
	}
	return []byte(draw.Mermaid(g, options)), nil
}

// sideBySide returns one graph in which each of several is a group.
func sideBySide(graphs []*dag.Graph) (*dag.Graph, error) {
	if len(graphs) == 1 {
		return graphs[0], nil
	}
	var b dag.Builder
	for _, g := range graphs {
		name := strings.ReplaceAll(g.Header().Name, ".", "·") // so that the first dot ends it
		within := func(id string) string { return strings.TrimSuffix(name+"."+id, ".") }
		b.Header.Groups = append(b.Header.Groups, dag.Group{ID: name})
		for _, group := range g.Header().Groups {
			b.Header.Groups = append(b.Header.Groups, dag.Group{ID: within(group.ID), Parent: within(group.Parent)})
		}
		for _, n := range g.Nodes() {
			n.ID, n.Group = within(n.ID), within(n.Group)
			b.Add(n)
		}
		for e := range g.Edges() {
			e.From, e.To = within(e.From), within(e.To)
			b.AddEdge(e)
		}
	}
	return b.Build()
}
