package compare

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// checkCall adds a signal for each argument that keeps a task of a platform's from loading.
// The lift passes over those that concern no job.
func (w *workflow) checkCall(i dag.Index) {
	n, _ := w.written.Lookup(w.graph.Node(i).ID)
	operator, isKnown := catalog.Lookup(n.Class.Name())
	if !isKnown || model.IsMapped(n.Attrs) {
		return
	}
	for arg := range operator.Args() {
		if arg.IsNeeded() && n.Attrs.Get(arg.Name) == nil {
			w.addSignal(i, "a call of "+n.Class.ShortName()+" without its required argument "+arg.Name, nil, asFault)
		}
	}
	for _, e := range n.Attrs {
		if _, takes := operator.Arg(e.Key); !takes {
			w.addSignal(i, "a call of "+n.Class.ShortName()+" with the unknown argument "+e.Key, nil, asFault)
		}
	}
}
