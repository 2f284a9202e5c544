package draw

import (
	"cmp"
	"io"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/command/page"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A File is one input of a [Page], and what became of it.
type File struct {
	Path   string
	Status string // a word such as "converted" or "refused"; may be empty
	// Results holds the rewrite of each of the file's graphs, finished or not.
	Results []*transform.Result
	// Diagnostics holds the file's findings. Those of Results may be among them.
	Diagnostics dag.Diagnostics
}

// Page writes one HTML page that shows each rewrite: source and result side by
// side, each pass by itself, the verdict and the diagnostics. Choosing a node
// lights what it became and names the rules. The page loads nothing, and needs
// no Graphviz.
//
// A rewrite in which some graph has more than 5,000 nodes or 20,000 edges is
// shown without pictures.
func Page(w io.Writer, title string, files ...File) error {
	var view page.View
	for _, f := range files {
		view.Entries = append(view.Entries, entriesOf(f)...)
	}
	return page.Write(w, page.Page{Title: title, Views: []page.View{view}})
}

func entriesOf(f File) (entries []page.Entry) {
	results := slices.DeleteFunc(slices.Clone(f.Results), func(r *transform.Result) bool { return r == nil || r.Source == nil })
	if len(results) == 0 {
		return []page.Entry{{Name: f.Path, Status: f.Status, State: f.Status, Diagnostics: f.Diagnostics}}
	}
	ofAResult := map[dag.Diagnostic]bool{}
	for _, r := range results {
		for _, d := range r.Diagnostics {
			ofAResult[d] = true
		}
	}
	ofTheFile := slices.DeleteFunc(slices.Clone(f.Diagnostics), func(d dag.Diagnostic) bool { return ofAResult[d] })
	for _, r := range results {
		e := page.Entry{
			Name: cmp.Or(f.Path, "graph"), Status: f.Status, State: cmp.Or(string(r.Verdict), f.Status), Verdict: r.Verdict,
			Result: r, Diagnostics: slices.Concat(ofTheFile, r.Diagnostics),
		}
		if name := r.Source.Header().Name; name != "" {
			e.Name, e.Path = name, f.Path
		}
		if f.Status == "refused" || f.Status == "partial" {
			e.State = f.Status
		}
		if f.Status == "refused" && r.Verdict != flow.Broken {
			e.Verdict = ""
		}
		entries = append(entries, e)
	}
	return entries
}
