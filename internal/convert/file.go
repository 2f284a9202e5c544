package convert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/textfile"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/templates"
	"github.com/dagmorph/dagmorph/transform"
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
	Verdict     flow.Verdict // the worst of its DAGs; "" if it has none or is refused
	DAGs        []DAG
	Diagnostics dag.Diagnostics
	Requires    Requirements

	source      *source
	destination string
	output      []byte        // nil for a file that is copied from its source
	read        *airflow.File // until it is written
	supporting  []string
	results []*transform.Result // only for the before/after page
}

// A DAG is what is remembered of a DAG once its file is written.
type DAG struct {
	ID       string `json:"id"`
	SourceID string `json:"source_id"`

	pos   dag.Pos
	split map[string][]string // what each task became that is no longer one task with its id
}

func (f *File) report(found ...dag.Diagnostic) {
	for _, d := range found {
		if d.Pos.File == "" {
			d.Pos.File = f.source.pos().File
		}
		f.Diagnostics = append(f.Diagnostics, d)
		if d.Severity == dag.Error {
			f.Status, f.Verdict, f.Requires, f.output, f.read = Refused, "", Requirements{}, nil, nil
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

// rewrite takes a source as far as it can go without the others.
func (c *conversion) rewrite(ctx context.Context, f *File) error {
	s := f.source
	if !s.python {
		return nil
	}
	var data []byte
	if !s.named && s.info.Size() <= maxSniffed {
		var err error
		if data, err = s.folder.root.ReadFile(s.path); err != nil {
			return unreadable(s.pos().File, err)
		}
		if !s.parsed || !mayHoldDAG(data) {
			return c.carryModule(ctx, f, data)
		}
	} else if !s.parsed {
		return nil
	}
	file, err := c.readFile(ctx, s)
	if err != nil {
		return err
	}
	if len(file.DAGs) == 0 && c.alone {
		f.report(file.Diagnostics...)
		return noDAG(s)
	}
	if len(file.DAGs) == 0 {
		if data, err = s.folder.root.ReadFile(s.path); err != nil {
			return unreadable(s.pos().File, err)
		}
		return c.carryModule(ctx, f, data)
	}
	f.read, f.supporting, f.Verdict = file, file.Supporting, flow.Isomorphic
	f.report(file.Diagnostics...)
	for i, g := range file.DAGs {
		file.DAGs[i] = c.apply(ctx, f, g)
	}
	if f.Status == Refused || slices.ContainsFunc(file.DAGs, refersToOtherDAGs) {
		return nil
	}
	return c.write(ctx, f)
}

// maxSniffed is the size up to which a module is looked into before it is read.
const maxSniffed = 16 << 20

// mayHoldDAG is the test by which Airflow decides whether to import a file.
func mayHoldDAG(data []byte) bool {
	if bytes.Contains(data, []byte("airflow")) && bytes.Contains(data, []byte("DAG")) {
		return true
	}
	text, _ := textfile.Decode(data)
	text = strings.ToLower(text)
	return strings.Contains(text, "airflow") && (strings.Contains(text, "dag") || strings.Contains(text, "asset"))
}

func noDAG(s *source) dag.Diagnostic {
	return dag.Errorf(s.pos(), "no-dag", "the file makes no DAG").
		WithRemedy("Name a file that makes one when Airflow imports it. If a function makes the DAG, the file must call it.")
}

func (c *conversion) readFile(ctx context.Context, s *source) (*airflow.File, error) {
	options := c.Reading
	options.Dir = s.folder.name
	return airflow.Read(ctx, s.folder.root.FS(), s.path, options)
}

// carryModule prepares a module that makes no DAG for the target's Airflow.
func (c *conversion) carryModule(ctx context.Context, f *File, data []byte) error {
	if !bytes.Contains(data, []byte("airflow")) {
		return nil
	}
	output, found, err := migrate.Module(ctx, f.source.pos().File, data, c.Airflow)
	if !bytes.Equal(output, data) {
		f.output, f.Status = output, Converted
	}
	f.Requires.addCode(string(output))
	f.report(found...)
	return err
}

// apply rewrites one DAG of a file, and returns nil if that refuses the file.
func (c *conversion) apply(ctx context.Context, f *File, g *dag.Graph) *dag.Graph {
	result, err := transform.Apply(ctx, g, c.Template.Template)
	f.report(result.Diagnostics...)
	if errors.Is(err, match.ErrStepLimit) {
		f.report(dag.Errorf(g.Header().Pos, "limit", "%v", err).WithRemedy("Narrow the pattern, or raise --limit search-steps=N."))
	} else if err != nil && f.Status != Refused {
		f.report(dag.DiagnosticsOf(err)...)
	}
	if isPage(c.Report) {
		f.results = append(f.results, result)
	}
	if f.Status == Refused {
		return nil
	}

	from, to := g.Header(), result.Graph.Header()
	d := DAG{ID: to.Name, SourceID: from.Name, pos: from.Pos, split: map[string][]string{}}
	replaced := map[string]bool{}
	changed := c.Template.Title == templates.Identity || from.Name != to.Name || !dag.Equal(from.Attrs, to.Attrs)
	for _, n := range g.Nodes() {
		ids, rules := result.Became(n.ID)
		if len(rules) == 0 {
			continue
		}
		if len(ids) != 1 || ids[0] != n.ID {
			d.split[n.ID] = ids
		}
		now, _ := result.Graph.Lookup(n.ID)
		changed, replaced[n.ID] = true, now.Class != n.Class
	}
	switch {
	case slices.ContainsFunc(f.Diagnostics, func(d dag.Diagnostic) bool { return d.Code == "partial" }):
		f.Status = Partial
	case changed:
		f.Status = Converted
	}
	f.DAGs, f.Verdict = append(f.DAGs, d), f.Verdict.And(result.Verdict)
	f.report(c.Template.advise(result.Graph, replaced)...)
	return result.Graph
}

// write turns a file's rewritten DAGs into its output.
func (c *conversion) write(ctx context.Context, f *File) error {
	file := f.read
	f.read = nil
	output, found, err := airflow.Write(ctx, file, airflow.WriteOptions{
		Airflow: c.Airflow, From: path.Base(f.source.path), Template: c.Template.Title,
	})
	if err != nil {
		return err
	}
	f.output = output
	f.Requires.addCode(string(output))
	for _, g := range file.DAGs {
		f.Requires.addGraph(g)
	}
	f.report(found...)
	return nil
}

// enforceStrict refuses a file that has a warning. A waiver is one.
func (f *File) enforceStrict() {
	warnings := 0
	for _, d := range f.Diagnostics {
		if d.Severity == dag.Warning {
			warnings++
		}
	}
	if warnings > 0 && f.Status != Refused {
		f.report(dag.Errorf(dag.Pos{}, "strict", "--strict refuses this file for %s", count(warnings, "warning")).
			WithRemedy("Follow each warning's remedy, or leave out --strict."))
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
