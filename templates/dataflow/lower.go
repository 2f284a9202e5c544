package dataflow

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

// template returns the one pass that turns each part of a dataflow into its task.
func (c *compiler) template(f *flow) transform.Template {
	lowering := func(kind pipeline.Kind, task func(*transform.Rewriter, *part) (dag.Node, error)) transform.Resolver {
		return resolve.Class{string(kind): {Name: string(kind), Run: func(rw *transform.Rewriter, n dag.Node) error {
			p := c.part(f.address + "/" + n.ID)
			if p.refused {
				return nil // reported where it arose
			}
			c.warnOfUnrendered(p)
			lowered, err := task(rw, p)
			if err == nil {
				lowered.Attrs = append(lowered.Attrs, c.settings(p)...)
				rw.Add(lowered)
			}
			return err
		}}}
	}
	return transform.Template{Name: "dataflow", Resolvers: []transform.Resolver{
		lowering(pipeline.KindReadConnector, c.readTask),
		lowering(pipeline.KindTransform, c.transformTask),
		lowering(pipeline.KindWriteConnector, c.writeTask),
		lowering(pipeline.KindDataFeed, func(_ *transform.Rewriter, p *part) (dag.Node, error) {
			n := dag.NewNoop(p.id)
			n.Attrs = dag.Dict{{Key: "outlets", Value: dag.List{asset(p)}}}
			return n, nil
		}),
		lowering(pipeline.KindDataFeedConnector, func(_ *transform.Rewriter, p *part) (dag.Node, error) {
			return dag.NewNoop(p.id), nil
		}),
	}}
}

func (c *compiler) readTask(rw *transform.Rewriter, p *part) (dag.Node, error) {
	if p.result.files != nil {
		return dag.NewNoop(p.id), nil // the Spark jobs below read the files where they lie
	}
	r := p.definition.(*pipeline.ReadConnector)
	if byDuckDB(r.Container) {
		return c.readWithDuckDB(rw.Context(), p, r)
	}
	return c.readTable(rw.Context(), p, r)
}

func (c *compiler) transformTask(rw *transform.Rewriter, p *part) (dag.Node, error) {
	switch t := p.definition.(*pipeline.Transform); {
	case t.Operator.PySpark != "":
		return c.sparkTransform(rw.Context(), p, t)
	case t.Operator.Python != "":
		return c.pythonTransform(rw.Context(), p, t)
	default:
		return c.sqlTransform(rw.Context(), p, t)
	}
}

func (c *compiler) writeTask(rw *transform.Rewriter, p *part) (dag.Node, error) {
	w := p.definition.(*pipeline.WriteConnector)
	if p.result.files != nil {
		return c.writeFiles(p, w)
	}
	if byDuckDB(w.Container) {
		return c.writeWithDuckDB(rw.Context(), p, w)
	}
	return c.writeTable(p, w)
}

// asset returns the Airflow asset of a feed. Its URI must be ASCII.
func asset(feed *part) dag.Value {
	ids := strings.Split(feed.address, "/")
	for i, id := range ids {
		ids[i] = url.PathEscape(id)
	}
	return call("airflow.sdk", "Asset", dag.List{dag.String("dagmorph://" + strings.Join(ids, "/"))}, nil)
}

func call(module, name string, args dag.List, kwargs dag.Dict) dag.Value {
	return dag.Call{Func: dag.Symbol{Module: module, Name: name}, Args: args, Kwargs: kwargs}
}

func operator(id, class string, args dag.Dict) dag.Node {
	return dag.Node{ID: id, Class: airflow.Class(class), Attrs: args}
}

// settings returns the arguments that every task has. The weight is absolute
// because the effective priority has taken in what lies downstream already.
func (c *compiler) settings(p *part) dag.Dict {
	return dag.Dict{
		{Key: "priority_weight", Value: dag.Int(c.system.Priority(p.address))},
		{Key: "weight_rule", Value: dag.String("absolute")},
	}.With("task_display_name", p.node.Attrs.Get("name")).With("doc", p.node.Attrs.Get("description"))
}

func (c *compiler) header(f *flow) dag.Header {
	h := dag.Header{Name: f.dagID, Pos: f.Origin.Pos}
	h.Attrs = h.Attrs.With("dag_display_name", optional(f.Name)).With("description", optional(f.Description))
	parents := map[string]string{}
	for _, g := range f.Groups {
		for _, member := range g.ComponentIDs {
			parents[member] = g.ID
		}
	}
	for _, g := range f.Groups {
		attrs := dag.Dict{{Key: "prefix_group_id", Value: dag.Bool(false)}}
		h.Groups = append(h.Groups, dag.Group{ID: g.ID, Parent: parents[g.ID], Attrs: attrs.With("tooltip", optional(cmp.Or(g.Description, g.Name)))})
	}
	return h
}

func optional(text string) dag.Value {
	if text == "" {
		return nil
	}
	return dag.String(text)
}
