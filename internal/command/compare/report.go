package compare

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/era"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/message/caption"
	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// A Report is the outcome of a comparison.
type Report struct {
	DAGs []DAG // those that both sides have
	// Findings holds the notes, and then the differences, whose severity is that of an error.
	Findings []Finding

	versions both[[]string] // of Airflow
	secrets  secret.Given
}

// A DAG is one that both sides have.
type DAG struct {
	ID    string `json:"id"`
	NewID string `json:"new_id"`
	// Jobs and Tasks count the work that has been paired.
	Jobs      int  `json:"jobs"`
	Tasks     int  `json:"tasks"`
	Scenarios int  `json:"scenarios"`
	Same      bool `json:"same"`
}

// A Finding is a difference or a note. Its places stand for the position of its Diagnostic.
type Finding struct {
	dag.Diagnostic
	DAG    string       // its id on the old side, or ""
	Places both[*Place] // nil for a side that it does not concern
}

// A Place is one side of a finding.
type Place struct {
	Pos   dag.Pos
	Task  string
	Value string // what that side has, if that can be shown
}

func (f Finding) isDifference() bool { return f.Severity == dag.Error }

func newReport(o reader.Options) *Report {
	r := &Report{}
	for _, given := range []map[string]string{o.Vars, o.Variables, o.Environment} {
		for name, value := range given {
			r.secrets = append(r.secrets, secret.GivenBy(name, value)...)
		}
	}
	slices.Sort(r.secrets)
	return r
}

// Same reports whether the two run the same work in the same way.
func (r *Report) Same() bool { return !slices.ContainsFunc(r.Findings, Finding.isDifference) }

func (r *Report) noteVersion(side, major int) {
	r.versions[side] = slices.Compact(slices.Sorted(slices.Values(append(r.versions[side], era.Name(major)))))
}

func (r *Report) addDAG(m *match) {
	d := DAG{ID: m.sides[before].id(), NewID: m.sides[after].id(), Scenarios: m.scenarios}
	for _, k := range m.sides[before].works {
		if k.twin != nil && k.job != nil {
			d.Jobs++
		} else if k.twin != nil {
			d.Tasks++
		}
	}
	r.DAGs = append(r.DAGs, d)
	r.Findings = append(r.Findings, m.findings...)
}

// finish puts the differences last, where a terminal leaves them in view, and hides the secrets that were given.
func (r *Report) finish() {
	differs := map[string]bool{}
	var notes, differences []Finding
	for _, f := range r.Findings {
		f.Message = r.secrets.Mask(f.Message)
		for side, place := range f.Places {
			if place != nil {
				f.Places[side] = &Place{place.Pos, r.secrets.Mask(place.Task), r.secrets.Mask(place.Value)}
			}
		}
		if f.isDifference() {
			differs[f.DAG] = true
			differences = append(differences, f)
		} else {
			notes = append(notes, f)
		}
	}
	r.Findings = append(notes, differences...)
	for i, d := range r.DAGs {
		r.DAGs[i].Same = !differs[d.ID]
	}
}

// Text returns the report for people. A finding that is the same for several DAGs, as
// for those of a factory, is told once.
func (r *Report) Text() []byte {
	var order []string
	dags := map[string][]string{}
	count := 0
	for _, f := range r.Findings {
		told := f.text()
		if dags[told] == nil {
			order = append(order, told)
		}
		dags[told] = append(dags[told], f.DAG)
		if f.isDifference() {
			count++
		}
	}
	var b bytes.Buffer
	for _, told := range order {
		if ids := dags[told]; len(ids) > 1 && ids[0] != "" {
			fmt.Fprintf(&b, "%s and %s: ", caption.Visible(ids[0]), caption.Count(len(ids)-1, "other DAG"))
		} else if ids[0] != "" {
			fmt.Fprintf(&b, "%s: ", caption.Visible(ids[0]))
		}
		b.WriteString(told)
	}
	var jobs, tasks, scenarios int
	for _, d := range r.DAGs {
		jobs += d.Jobs
		tasks += d.Tasks
		scenarios += d.Scenarios
	}
	if len(r.versions[before]) > 0 && len(r.versions[after]) > 0 {
		fmt.Fprintf(&b, "read for Airflow %s in OLD, and %s in NEW\n", strings.Join(r.versions[before], " and "), strings.Join(r.versions[after], " and "))
	}
	fmt.Fprintf(&b, "compared %s, %s and %s, in %s\n",
		caption.Count(len(r.DAGs), "DAG"), caption.Count(jobs, "job"), caption.Count(tasks, "other task"), caption.Count(scenarios, "run"))
	if count == 0 {
		b.WriteString("same: the two run the same work in the same way\n")
	} else {
		fmt.Fprintf(&b, "different: %s\n", caption.Count(count, "difference"))
	}
	return b.Bytes()
}

func (f Finding) text() string {
	var b strings.Builder
	kind := "note"
	if f.isDifference() {
		kind = "difference"
	}
	fmt.Fprintf(&b, "%s: %s [%s]\n", kind, caption.Visible(f.Message), f.Code)
	for side, place := range f.Places {
		if place == nil {
			continue
		}
		fmt.Fprintf(&b, "  %s %v", sideNames[side], place.Pos)
		if place.Task != "" {
			fmt.Fprintf(&b, " (%s)", caption.Visible(place.Task))
		}
		if place.Value != "" {
			fmt.Fprintf(&b, ": %s", caption.Visible(place.Value))
		}
		b.WriteByte('\n')
	}
	if f.Remedy != "" {
		fmt.Fprintf(&b, "  %s\n", f.Remedy)
	}
	return b.String()
}

type (
	jsonReport struct {
		Version     int           `json:"version"`
		Same        bool          `json:"same"`
		DAGs        []DAG         `json:"dags"`
		Differences []jsonFinding `json:"differences"`
		Notes       []jsonFinding `json:"notes"`
	}
	jsonFinding struct {
		Code    string     `json:"code"`
		DAG     string     `json:"dag"`
		Message string     `json:"message"`
		Remedy  string     `json:"remedy"`
		Old     *jsonPlace `json:"old"`
		New     *jsonPlace `json:"new"`
	}
	jsonPlace struct {
		File   string `json:"file"`
		Line   int    `json:"line"`
		Column int    `json:"column"`
		Task   string `json:"task"`
		Value  string `json:"value"`
	}
)

// JSON returns the report for programs.
func (r *Report) JSON() ([]byte, error) {
	document := jsonReport{Version: 1, Same: r.Same(), DAGs: append([]DAG{}, r.DAGs...), Differences: []jsonFinding{}, Notes: []jsonFinding{}}
	for _, f := range r.Findings {
		finding := jsonFinding{f.Code, f.DAG, f.Message, f.Remedy, f.Places[before].json(), f.Places[after].json()}
		if f.isDifference() {
			document.Differences = append(document.Differences, finding)
		} else {
			document.Notes = append(document.Notes, finding)
		}
	}
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(document)
	return b.Bytes(), err
}

func (p *Place) json() *jsonPlace {
	if p == nil {
		return nil
	}
	return &jsonPlace{filepath.ToSlash(p.Pos.File), p.Pos.Line, p.Pos.Column, p.Task, p.Value}
}
