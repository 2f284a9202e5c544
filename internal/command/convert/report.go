package convert

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/era"
	"github.com/dagmorph/dagmorph/internal/command/page"
	"github.com/dagmorph/dagmorph/internal/files/outdir"
	"github.com/dagmorph/dagmorph/internal/message/caption"
	"github.com/dagmorph/dagmorph/internal/verdict/leftover"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A Report is the outcome of a conversion.
type Report struct {
	// Files holds each Python file, and each other file about which there is something to say.
	Files    []*File
	Requires Requirements
	// Diagnostics holds the findings that concern no source.
	Diagnostics dag.Diagnostics
	// Versions is the line of the summary about the sources' Airflow.
	Versions string
	// Outcomes goes DAG by DAG. Only a trial has it, and a conversion with a page, which also has a View.
	Outcomes []Outcome
	View     page.View

	copied int // the files that are not listed
	alone  bool
}

func (c *conversion) newReport(ctx context.Context, others dag.Diagnostics, shown *shownFiles) *Report {
	r := &Report{Diagnostics: others, Versions: c.versionSummary(), alone: c.alone}
	for _, f := range c.files {
		if !f.source.mayBeDAGFile() && f.Status == Unchanged && len(f.Diagnostics) == 0 {
			r.Requires.addFile(f)
			r.copied++
			continue
		}
		f.Diagnostics = inReadingOrder(f.Diagnostics)
		f.Requires.settle(c.Airflow)
		r.Requires.addFile(f)
		r.Files = append(r.Files, f)
	}
	r.Requires.settle(c.Airflow)
	if c.isTrial || c.hasPage {
		r.Outcomes = outcomesOf(r.Files)
	}
	if c.hasPage {
		r.View = c.view(ctx, r, shown)
	}
	return r
}

// inReadingOrder sorts findings by line, with errors last, where a terminal
// leaves them in view, and drops repeats.
func inReadingOrder(found dag.Diagnostics) dag.Diagnostics {
	seen := map[dag.Diagnostic]bool{}
	found = slices.DeleteFunc(found, func(d dag.Diagnostic) bool {
		repeated := seen[d]
		seen[d] = true
		return repeated
	})
	line := func(d dag.Diagnostic) int { return cmp.Or(d.Pos.Line, math.MaxInt32) } // what concerns the whole file sums up
	rank := func(d dag.Diagnostic) int {
		if d.Severity == dag.Error {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(found, func(a, b dag.Diagnostic) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Pos.File, b.Pos.File), line(a)-line(b))
	})
	return found
}

// Failed reports whether any finding is an error.
func (r *Report) Failed() bool {
	return r.Diagnostics.Has(dag.Error) || slices.ContainsFunc(r.Files, func(f *File) bool { return f.Diagnostics.Has(dag.Error) })
}

// Print writes the findings and a summary for people.
func (r *Report) Print(w io.Writer) {
	var text bytes.Buffer
	r.printFindings(&text)
	r.printSummary(&text)
	text.WriteTo(w)
}

// printFindings gives once what several files share: a note, a missing Variable, or a finding in a module.
func (r *Report) printFindings(text *bytes.Buffer) {
	firstWith, repeats := map[dag.Diagnostic]*File{}, 0
	for _, f := range r.Files {
		for _, d := range f.Diagnostics {
			key := d
			if d.Severity == dag.Note || d.Code == guessCode {
				key.Pos, key.Node = dag.Pos{}, ""
			}
			if d.Code == "needs-variable" { // its remedy is the same wherever that Variable is needed
				key.Pos, key.Message = dag.Pos{}, ""
			}
			firstWith[key] = cmp.Or(firstWith[key], f)
			if firstWith[key] == f {
				fmt.Fprintln(text, d)
			} else {
				repeats++
			}
		}
	}
	for _, d := range r.Diagnostics {
		fmt.Fprintln(text, d)
	}
	if repeats > 0 {
		fmt.Fprintln(text, "Findings that several files share are shown once; --report lists them for each.")
	}
}

func (r *Report) printSummary(text *bytes.Buffer) {
	statuses, verdicts := map[Status]int{}, map[flow.Verdict]int{}
	dagFiles, carried, othersRefused := 0, r.copied, 0
	for _, f := range r.Files {
		switch {
		case f.isDAGFile:
			dagFiles++
			statuses[f.Status]++
			verdicts[f.Verdict]++
		case f.Status == Refused:
			othersRefused++
		default:
			carried++
		}
		if !r.alone && (f.Status == Refused || f.Status == Partial) {
			fmt.Fprintf(text, "%s: %s\n", f.source.pos().File, f.Status)
		}
	}
	if r.alone {
		fmt.Fprintf(text, "%s: %s", r.Files[0].Path, r.Files[0].Status)
		if verdict := r.Files[0].Verdict; verdict != "" {
			fmt.Fprintf(text, "; verdict: %s", verdict)
		}
	} else {
		text.WriteString(caption.Count(dagFiles, "DAG file"))
		if dagFiles > 0 {
			fmt.Fprintf(text, ": %s", tally(statuses, Converted, Unchanged, Partial, Refused))
		}
		if carried > 0 {
			fmt.Fprintf(text, "; %s carried along", caption.Count(carried, "other file"))
		}
		if othersRefused > 0 {
			fmt.Fprintf(text, "; %s refused", caption.Count(othersRefused, "other file"))
		}
		if all := tally(verdicts, flow.Isomorphic, flow.Waived, flow.Broken); all != "" {
			fmt.Fprintf(text, "\nverdicts: %s", all)
		}
	}
	text.WriteByte('\n')
	if r.Versions != "" {
		fmt.Fprintln(text, r.Versions)
	}
	printNeeds(text, "providers", r.Requires.providersWithVersions())
	printNeeds(text, "connections", r.Requires.Connections)
	printNeeds(text, "Variables", r.Requires.Variables)
}

func printNeeds(text *bytes.Buffer, what string, names []string) {
	if len(names) > 0 {
		fmt.Fprintf(text, "needs %s: %s\n", what, strings.Join(names, ", "))
	}
}

// tally returns "2 converted, 1 refused".
func tally[K ~string](counts map[K]int, order ...K) string {
	var parts []string
	for _, key := range order {
		if counts[key] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[key], key))
		}
	}
	return strings.Join(parts, ", ")
}

// titlePrefix opens the title of each page, by which a later run knows it.
const titlePrefix = "dagmorph "

// IsPage reports whether a report of this name is a page.
func IsPage(path string) bool {
	return slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(path)))
}

// Save writes the report to a file: the page if its name ends in
// .html, and otherwise JSON.
func (r *Report) Save(ctx context.Context, path string) error {
	var content bytes.Buffer
	write := r.writeJSON
	if IsPage(path) {
		write = r.writePage
	}
	if err := write(&content); err != nil {
		return err
	}
	return outdir.Replace(context.WithoutCancel(ctx), path, content.Bytes()) // the outputs are written, so it is too late to stop
}

func (r *Report) writePage(w io.Writer) error {
	return page.Write(w, page.Page{Title: titlePrefix + "convert", Views: []page.View{r.View}})
}

type (
	jsonReport struct {
		Version     int              `json:"version"`
		Files       []jsonFile       `json:"files"`
		Requires    Requirements     `json:"requires"`
		Locations   []leftover.Copy  `json:"locations"`
		Diagnostics []JSONDiagnostic `json:"diagnostics"`
	}
	jsonFile struct {
		Path          string           `json:"path"`
		Status        Status           `json:"status"`
		Verdict       *flow.Verdict    `json:"verdict"`
		DAGs          []DAG            `json:"dags"`
		Diagnostics   []JSONDiagnostic `json:"diagnostics"`
		Requires      Requirements     `json:"requires"`
		SourceAirflow string           `json:"source_airflow,omitempty"`
	}
	// A JSONDiagnostic is a finding as the JSON documents have it.
	JSONDiagnostic struct {
		Severity dag.Severity `json:"severity"`
		Code     string       `json:"code"`
		File     string       `json:"file"`
		Line     int          `json:"line"`
		Column   int          `json:"column"`
		Task     string       `json:"task"`
		Message  string       `json:"message"`
		Remedy   string       `json:"remedy"`
	}
)

func (r *Report) writeJSON(w io.Writer) error {
	document := jsonReport{Version: 1, Files: []jsonFile{}, Requires: r.Requires, Locations: r.copies(), Diagnostics: ToJSON(r.Diagnostics)}
	for _, f := range r.Files {
		dags := slices.DeleteFunc(append([]DAG{}, f.DAGs...), func(d DAG) bool { return d.inlined })
		file := jsonFile{f.Path, f.Status, nil, dags, ToJSON(f.Diagnostics), f.Requires, ""}
		if f.sourceAirflow != 0 {
			file.SourceAirflow = era.Name(f.sourceAirflow)
		}
		if f.Verdict != "" {
			file.Verdict = &f.Verdict
		}
		document.Files = append(document.Files, file)
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// ToJSON returns findings for encoding/json.
func ToJSON(found dag.Diagnostics) []JSONDiagnostic {
	list := make([]JSONDiagnostic, len(found))
	for i, d := range found {
		list[i] = JSONDiagnostic{d.Severity, d.Code, filepath.ToSlash(d.Pos.File), d.Pos.Line, d.Pos.Column, d.Node, d.Message, d.Remedy}
	}
	return list
}
