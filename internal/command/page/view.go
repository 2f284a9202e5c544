package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/capacity"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// This file makes what page.html shows.

type shownView struct {
	Target          string
	Overview        *Overview
	Entries         []*shownEntry
	Listed, Support []*shownEntry
	Totals          []total
	Causes          []shownCause
	// IsSingle says that the overview has no screen of its own, as there is but one entry.
	IsSingle bool
}

type total struct {
	State string
	Count int
}

type shownCause struct {
	Subject        string
	First          dag.Diagnostic
	Others         dag.Diagnostics
	DAGs, Supports []*shownEntry
}

type shownEntry struct {
	Entry
	Address   string
	NewName   string // if it differs
	Words     string // by which it is found
	IsRefused bool
	Causes    []shownError
	Findings  dag.Diagnostics // the rest
	Warnings  int             // among those
	Settings  []setting
	Clusters  []capacity.Change
	Passes    []passRow
	HasSteps  bool
	TooLarge  bool
	Data      entryData
}

// entryData is what the page's script knows of an entry.
type entryData struct {
	Comparison *comparison `json:"comparison,omitempty"`
	Listings   []int       `json:"listings,omitempty"`
}

type shownError struct {
	dag.Diagnostic
	Lines []codeLine
}

type codeLine struct {
	Number  int
	Text    string
	IsCause bool
}

// A setting is an argument of a DAG. It is "" on a side that lacks it.
type setting struct{ Name, Before, After string }

type passRow struct {
	Name                    string
	Verdict                 flow.Verdict
	Before, After, Rewrites int
	Notes                   []string
}

func (b *builder) view(place int, v View) shownView {
	shown := shownView{Target: v.Target, Overview: v.Overview, IsSingle: len(v.Entries) == 1 && !b.trial}
	for i, e := range v.Entries {
		entry := b.entry(e)
		if !shown.IsSingle {
			entry.Needs = abridged(e.Needs)
		}
		entry.Address = fmt.Sprintf("#%d/dag-%d", place, i)
		shown.Entries = append(shown.Entries, entry)
	}
	shown.Listed, shown.Support = partition(shown.Entries)
	shown.Totals = totalsOf(shown.Listed)
	if v.Overview == nil {
		return shown
	}
	for _, c := range v.Overview.Causes {
		var entries []*shownEntry
		for _, i := range c.Entries {
			entries = append(entries, shown.Entries[i])
		}
		cause := shownCause{Subject: c.Subject, First: c.Findings[0], Others: c.Findings[1:]}
		cause.DAGs, cause.Supports = partition(entries)
		shown.Causes = append(shown.Causes, cause)
	}
	return shown
}

// abridged keeps a factory's DAGs from each repeating what all of them need.
func abridged(needs []Needs) []Needs {
	const most = 20
	needs = slices.Clone(needs)
	for i, n := range needs {
		if len(n.Names) > most {
			needs[i] = Needs{fmt.Sprintf("%s: %d of %d; the overview has all", n.Kind, most, len(n.Names)), n.Names[:most]}
		}
	}
	return needs
}

func partition(entries []*shownEntry) (listed, support []*shownEntry) {
	for _, e := range entries {
		if e.IsSupport {
			support = append(support, e)
		} else {
			listed = append(listed, e)
		}
	}
	return listed, support
}

// totalsOf counts the entries in each state, the worst first.
func totalsOf(entries []*shownEntry) (totals []total) {
	counts := map[string]int{}
	for _, e := range entries {
		counts[e.State]++
	}
	delete(counts, "")
	for state, n := range counts {
		totals = append(totals, total{state, n})
	}
	order := []string{"refused", "broken", "partial", "warns", "waived", "converted", "isomorphic", "unchanged"}
	slices.SortFunc(totals, func(a, b total) int {
		return cmp.Or(slices.Index(order, a.State)-slices.Index(order, b.State), cmp.Compare(a.State, b.State))
	})
	return totals
}

func (b *builder) entry(e Entry) *shownEntry {
	shown := &shownEntry{Entry: e, IsRefused: e.Status == "refused"}
	for _, d := range slices.Concat(e.Diagnostics, e.Inherited) {
		if d.Severity == dag.Error {
			shown.Causes = append(shown.Causes, shownError{d, b.linesAround(e.Before, d.Pos)})
		} else {
			shown.Findings = append(shown.Findings, d)
		}
		if d.Severity == dag.Warning {
			shown.Warnings++
		}
	}
	for i, after := range e.After.Files {
		if before := e.Before.Files[i]; i == 0 || before != after {
			shown.Data.Listings = append(shown.Data.Listings, b.listing(before, after))
		}
	}
	if e.Result != nil {
		b.addRewrite(shown)
	}
	if e.Before.Graph != nil && e.After.Graph != nil {
		shown.Settings = b.settings(e.Before.Graph.Header(), e.After.Graph.Header())
	}
	if g := e.After.Graph; g != nil && g.Header().Name != e.Name {
		shown.NewName = g.Header().Name
	}
	shown.Words = strings.Join(append([]string{e.Name, shown.NewName, e.Path}, e.Tags...), "\n")
	return shown
}

func (b *builder) addRewrite(e *shownEntry) {
	if !e.IsRefused {
		e.Clusters = capacity.Of(e.Result)
	}
	passes := e.Result.Passes
	if e.IsRefused && e.Verdict != flow.Broken { // they lead to nothing that is written
		passes = nil
	}
	for _, p := range passes {
		e.Passes = append(e.Passes, passRow{p.Name, p.Verdict, p.Source.Len(), p.Target.Len(), len(p.Certificate.Blocks), notesOn(p)})
	}
	e.HasSteps = !b.trial && slices.ContainsFunc(e.Passes, func(p passRow) bool { return p.Rewrites > 0 })
	e.Data.Comparison = b.compare(e.Entry, passes)
	e.TooLarge = e.Data.Comparison == nil
}

// notesOn returns what the checker took on trust in a pass, each thing once.
func notesOn(p transform.Pass) (notes []string) {
	for _, b := range p.Certificate.Blocks {
		for _, w := range b.Waivers {
			notes = append(notes, "Waived: "+w.Reason)
		}
	}
	for _, d := range p.Certificate.Added {
		notes = append(notes, "Added edges: "+d.Reason)
	}
	slices.Sort(notes)
	return slices.Compact(notes)
}

func (b *builder) linesAround(side Side, at dag.Pos) (lines []codeLine) {
	f := side.file(at.File)
	if f == nil || at.Line == 0 {
		return nil
	}
	const margin = 3
	around := f.Around(at.Line, margin)
	place := b.text(f)
	for n := around.First; n <= around.Last; n++ {
		lines = append(lines, codeLine{n, b.data.Values[b.data.Texts[place].Lines[n-1]], n == at.Line})
	}
	return lines
}

// settings returns the schedule of a DAG, and each other argument that has changed.
func (b *builder) settings(before, after dag.Header) (settings []setting) {
	old, now := b.settingsOf(before), b.settingsOf(after)
	names := []string{"dag_id", "schedule"}
	for _, e := range slices.Concat(old, now) {
		if !slices.Contains(names, e.Key) {
			names = append(names, e.Key)
		}
	}
	for _, name := range names {
		s := setting{name, spell(old.Get(name)), spell(now.Get(name))}
		if s.Before != s.After || name == "schedule" && s.After != "" {
			settings = append(settings, s)
		}
	}
	return settings
}

// settingsOf returns the arguments of a DAG, with each of its default_args as one.
func (b *builder) settingsOf(h dag.Header) dag.Dict {
	all := b.redact(h.Attrs).With("dag_id", dag.String(h.Name))
	defaults, ok := all.Get("default_args").(dag.Dict)
	if !ok {
		return all
	}
	for _, e := range defaults {
		all = all.With("default_args."+e.Key, e.Value)
	}
	return all.Without("default_args")
}
