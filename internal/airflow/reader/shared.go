package reader

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// A list or a dict that each of many tasks is given would make all later work grow with
// their product. So the first tasks hold its content, and the others only its name.
const (
	minShared   = 200     // values in it
	maxRepeated = 100_000 // values in all its copies
)

// A sharing counts the uses of one such value.
type sharing struct {
	isData   bool
	repeated int
	name     string
}

// passesDataOn reports whether no conversion needs the content of a task's large arguments.
func (t *task) passesDataOn() bool {
	return !strings.Contains(t.class.Name, "Emr")
}

// nameIfShared returns the name by which a further task gets v, or "" if it gets the content.
func (ex *exporter) nameIfShared(v eval.Value, known export) string {
	if !ex.mayShare || known.size < minShared {
		return ""
	}
	s := ex.shared[v]
	if s == nil {
		s = &sharing{isData: isData(known.value)}
		ex.shared[v] = s
	}
	s.repeated += known.size
	if s.name == "" && s.isData && s.repeated > maxRepeated {
		ex.mayShare = false
		s.name = ex.bind(v, strings.ToUpper(ex.hint))
		ex.mayShare = true
	}
	return s.name
}

// isData reports whether v is made of literals in which there is nothing to render.
func isData(v dag.Value) bool {
	for part := range dag.Walk(v) {
		switch part := part.(type) {
		case dag.String:
			if templating.HasTags(string(part)) {
				return false
			}
		case dag.Null, dag.Bool, dag.Int, dag.Float, dag.List, dag.Dict:
		default:
			return false
		}
	}
	return true
}
