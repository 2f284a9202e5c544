package pipeline

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

// An Origin tells where a definition was written, for diagnostics. It is no
// part of the definition's meaning, and may be left zero.
type Origin struct {
	Pos dag.Pos
	// Stored tells that the definition is in a state already. A secret in it is then
	// a warning, since an error would stop every change to that state.
	Stored bool

	fields  map[string]dag.Pos
	doubts  []codec.Fault // warnings from reading, which [Link] reports
	damaged bool          // a field could not be read, so what seems missing may not be
}

// Of returns the position of a field, given as YAML names and list indexes
// joined by dots: "input_ids.0". For one that was not written, it returns the
// position of the nearest that holds it.
func (o Origin) Of(path string) dag.Pos {
	for path != "" {
		if pos, ok := o.fields[path]; ok {
			return pos
		}
		path = path[:max(0, strings.LastIndexByte(path, '.'))]
	}
	return o.Pos
}

// Equal returns true, so that go-cmp compares definitions by their meaning.
func (Origin) Equal(Origin) bool { return true }
