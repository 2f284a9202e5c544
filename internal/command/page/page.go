// Package page writes the report as one HTML file that loads nothing.
//
// The text of the page comes from page.html. The pictures and the code, which
// are large, are data from which script.js builds them when they are first shown.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/command/excerpt"
	"github.com/dagmorph/dagmorph/internal/message/caption"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A Page is a whole report.
type Page struct {
	Title string
	// Views holds one for each target. They list the same DAGs in the same order.
	Views []View
	// Above and Below stand in each overview, around what concerns its target.
	Above, Below []Table
	// Trial says that nothing was written. The single passes are then not shown.
	Trial bool
}

// A Table is a part of an overview.
type Table struct {
	Title   string
	Columns []string // after the first, which the title heads
	Rows    [][]string
}

// A View is the outcome of one conversion.
type View struct {
	Target   string
	Entries  []Entry
	Overview *Overview // without one, the page opens on the first entry
}

// An Overview sums up the entries of a view.
type Overview struct {
	Summary     []string
	Causes      []Cause // the worst first
	Needs       []Needs
	Copies      *Table          // the data to copy, or nil
	Diagnostics dag.Diagnostics // those that concern no entry
}

// A Cause is what some entries are refused for, or warned of.
type Cause struct {
	Subject  string
	Findings dag.Diagnostics // at least one, all of one code and severity
	Entries  []int
}

// Needs lists the things of one kind that an Airflow must have.
type Needs struct {
	Kind  string
	Names []string
}

// An Entry is one screen of the page: a DAG, or a file that shows none.
type Entry struct {
	Name, Path string
	Status     string
	State      string // by which the list is filtered
	Verdict    flow.Verdict
	Tags       []string // further words by which it is found
	IsSupport  bool     // it is no DAG file, and so is not listed
	Remark     string

	Diagnostics dag.Diagnostics
	// Inherited holds the errors of other DAGs, for which this one is refused too.
	Inherited dag.Diagnostics
	Needs     []Needs

	Result        *transform.Result // or nil
	Before, After Side
}

// A Side is a DAG as some files have it. Either field may be nil.
type Side struct {
	Graph *dag.Graph
	Files []*excerpt.File // its own file first. Both sides have the same paths, if they have any
}

func (s Side) file(path string) *excerpt.File {
	for _, f := range s.Files {
		if f.Path == path {
			return f
		}
	}
	return nil
}

var (
	//go:embed page.html
	pageHTML string
	//go:embed style.css
	pageStyle string
	//go:embed script.js
	pageScript string
)

// Write writes a page. It hides the secrets of the graphs and of the code.
func Write(w io.Writer, p Page) error {
	layout := template.New("page")
	shared := parts{layout: layout, places: map[string]int{}}
	if _, err := layout.Funcs(template.FuncMap{"count": caption.Count, "shared": shared.add, "parts": shared.all}).Parse(pageHTML); err != nil {
		return err
	}
	b := newBuilder()
	b.trial = p.Trial
	b.gatherSecrets(p.Views)
	var views []shownView
	for i, v := range p.Views {
		views = append(views, b.view(i, v))
	}
	return layout.Execute(w, map[string]any{
		"Page": p, "Views": views, "Data": b.data,
		"Style": template.CSS(pageStyle), "Script": template.JS(pageScript),
		"Policy": fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", digest(pageStyle), digest(pageScript)),
	})
}

// parts holds the pieces of the entries' markup, each once however many DAGs and targets
// have it. The script puts them in place when an entry is first opened.
type parts struct {
	layout *template.Template
	places map[string]int
	list   []template.HTML
}

// add returns what stands for the output of one of the layout's templates.
func (p *parts) add(name string, e *shownEntry) (template.HTML, error) {
	var markup strings.Builder
	if err := p.layout.ExecuteTemplate(&markup, name, e); err != nil || markup.Len() == 0 {
		return "", err
	}
	place := intern(p.places, &p.list, markup.String(), func() template.HTML { return template.HTML(markup.String()) })
	return template.HTML(fmt.Sprintf(`<slot name="%d"></slot>`, place)), nil
}

func (p *parts) all() []template.HTML { return p.list }

// digest returns the name by which a content security policy allows text.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
