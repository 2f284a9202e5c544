package connection

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/jsonfile"
)

// faults collects findings. Its methods read JSON of an expected shape, and note
// where it has another.
type faults struct{ dag.Diagnostics }

func (f *faults) add(found ...dag.Diagnostic) { f.Diagnostics = append(f.Diagnostics, found...) }

func (f *faults) expect(n jsonfile.Node, what string, kind jsonfile.Kind) bool {
	if n.Kind() != kind {
		f.add(dag.Errorf(n.Pos(), "json-shape", "%s must be %s, and is %s", what, kind, n.Kind()).
			WithRemedy("docs/connections.md shows a template and a pipeline."))
	}
	return n.Kind() == kind
}

// text returns the value of a key that an object must have. A number counts, since
// uids are often written so.
func (f *faults) text(object jsonfile.Node, key string) string {
	n := object.Get(key)
	if (n.Kind() == jsonfile.Number || f.expect(n, `"`+key+`"`, jsonfile.String)) && strings.TrimSpace(n.Text()) == "" {
		f.add(dag.Errorf(n.Pos(), "json-shape", "%q is empty", key).WithRemedy("Give it a value."))
	}
	return n.Text()
}

func (f *faults) flag(object jsonfile.Node, key string, otherwise bool) bool {
	if n := object.Get(key); n.Kind() != jsonfile.Null && f.expect(n, `"`+key+`"`, jsonfile.Bool) {
		return n.Text() == "true"
	}
	return otherwise
}

// members returns those of the object under a key, which may be left out.
func (f *faults) members(object jsonfile.Node, key string) []jsonfile.Member {
	if n := object.Get(key); n.Kind() != jsonfile.Null && f.expect(n, `"`+key+`"`, jsonfile.Object) {
		return n.Members()
	}
	return nil
}
