package convert

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/dagfile"
	"github.com/dagmorph/dagmorph/internal/platform/capacity"
	"github.com/dagmorph/dagmorph/internal/verdict/leftover"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A Status says what became of a file.
type Status string

// The statuses.
const (
	Converted Status = "converted"
	Unchanged Status = "unchanged" // the template had nothing to change in it
	Partial   Status = "partial"   // some task fails in place of work that could not be converted
	Refused   Status = "refused"   // it has no output
)

// A File is the outcome for one source.
type File struct {
	Path        string // in the report
	Status      Status
	Verdict     flow.Verdict // the worst of its DAGs; "" if it has none, or is refused for another cause
	DAGs        []DAG
	Diagnostics dag.Diagnostics
	Requires    Requirements

	source      *source
	isDAGFile   bool // whether it makes DAGs, or cannot be read and looks as if it did
	destination string
	read        *dagfile.File // until it is written
	edit        *sharedEdit   // until the modules that it asks for are settled
	output      []byte        // nil for a file that is copied from its source
	hasNames    bool          // Requires has all the connections and Variables of its code
	ownCode     string        // until then, its output without the functions that a template wrote
	supporting  []string      // the files that its reading opened
	imports     wordSet       // each word of its output's import statements
	rewrites    []rewrite     // of each DAG, for a page or a trial

	sourceAirflow int // the major version for which a DAG file was read, or 0
	versionProved bool
}

// A DAG is what is remembered of a DAG once its file is written.
type DAG struct {
	ID       string `json:"id"`
	SourceID string `json:"source_id"`
	// Moved holds, by the id of a source task, where its work now starts and ends,
	// unless it is still one task with that id.
	Moved map[string]Span `json:"moved_tasks,omitempty"`
	// Scenarios tells in how many the source and the result were run side by side.
	Scenarios Coverage `json:"scenarios,omitzero"`
	// Clusters gives the size of each before and after.
	Clusters []capacity.Change `json:"clusters,omitempty"`

	pos     dag.Pos // may lie in a module that file imports
	file    string
	cutover *leftover.Cutover // or nil
	// emptied holds the source tasks whose work now ends in a task that cannot fail.
	emptied map[string]bool
	groups  map[string]group // those of the source, by id
	// inlined says that it is a SubDAG, which the output has as a task group.
	inlined bool
}

// A Coverage is a part of a whole.
type Coverage struct {
	Run      int `json:"run"`
	Possible int `json:"possible"`
}

// report records findings. An error refuses the file.
func (f *File) report(found ...dag.Diagnostic) {
	f.Diagnostics = slices.Grow(f.Diagnostics, len(found))
	for _, d := range found {
		if d.Pos.File == "" {
			d.Pos.File = f.source.pos().File
		}
		f.Diagnostics = append(f.Diagnostics, d)
		if d.Severity == dag.Error {
			f.Status = Refused
			f.Requires = Requirements{}
			f.output = nil
			f.read = nil
			if f.Verdict != flow.Broken {
				f.Verdict = ""
			}
		}
	}
}

// guard runs a step. A fault of ours in one file must not cost the user the others.
func (f *File) guard(step func() error) {
	defer func() {
		if fault := recover(); fault != nil {
			f.report(dag.Errorf(dag.Pos{}, "internal", "dagmorph failed: %v", fault).
				WithRemedy("This is a fault in dagmorph. Please report it, with this file."))
		}
	}()
	if f.Status != Refused {
		f.report(dag.DiagnosticsOf(step())...)
	}
}
