package draw

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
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

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/style.css
	pageStyle string
	//go:embed page/script.js
	pageScript string
)

// Page writes one HTML page that shows each rewrite: source and result side by
// side, each pass by itself, the verdict and the diagnostics. Choosing a node
// lights what it became and names the rules. The page loads nothing, and needs
// no Graphviz.
//
// A rewrite in which some graph has more than 5,000 nodes or 20,000 edges is
// shown without pictures.
func Page(w io.Writer, title string, files ...File) error {
	var entries []entry
	for _, f := range files {
		entries = append(entries, entriesOf(f)...)
	}
	page, err := template.New("page").Parse(pageHTML)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{
		"Title": title, "Entries": entries, "Sides": []string{"Before", "After"},
		"Style": template.CSS(pageStyle), "Script": template.JS(pageScript),
		"Policy": fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", digest(pageStyle), digest(pageScript)),
	})
}

// digest returns the name by which a content security policy allows text.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// An entry is one screen of the page: a rewrite, or a file that has none.
type entry struct {
	Name, Path, Status string
	Verdict            flow.Verdict
	Passes             []passRow
	Diagnostics        dag.Diagnostics
	Comparison         *comparison
	TooLarge           bool
}

type passRow struct {
	Name                    string
	Verdict                 flow.Verdict
	Before, After, Rewrites int
	Notes                   []string
}

func entriesOf(f File) (entries []entry) {
	results := slices.DeleteFunc(slices.Clone(f.Results), func(r *transform.Result) bool { return r == nil || r.Source == nil })
	if len(results) == 0 {
		return []entry{{Name: f.Path, Status: f.Status, Diagnostics: f.Diagnostics}}
	}
	ofAResult := map[dag.Diagnostic]bool{}
	for _, r := range results {
		for _, d := range r.Diagnostics {
			ofAResult[d] = true
		}
	}
	ofTheFile := slices.DeleteFunc(slices.Clone(f.Diagnostics), func(d dag.Diagnostic) bool { return ofAResult[d] })
	for _, r := range results {
		e := entry{Name: f.Path, Status: f.Status, Verdict: r.Verdict, Diagnostics: slices.Concat(ofTheFile, r.Diagnostics)}
		for _, p := range r.Passes {
			e.Passes = append(e.Passes, passRow{p.Name, p.Verdict, p.Source.Len(), p.Target.Len(), len(p.Certificate.Blocks), notesOn(p)})
		}
		if name := r.Source.Header().Name; name != "" {
			e.Name, e.Path = name, f.Path
		}
		e.Comparison = compare(r.Source, r.Passes)
		e.TooLarge = e.Comparison == nil
		e.Name = cmp.Or(e.Name, "graph")
		entries = append(entries, e)
	}
	return entries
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
