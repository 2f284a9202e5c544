package convert

import (
	"context"
	"fmt"
	"slices"

	"github.com/dagmorph/dagmorph/internal/command/page"
	"github.com/dagmorph/dagmorph/internal/message/caption"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// This file prepares a conversion for the page.

func (c *conversion) view(ctx context.Context, r *Report, shown *shownFiles) page.View {
	pairs := map[*File]*shownPair{}
	for _, o := range r.Outcomes {
		pairs[o.File] = &shownPair{}
	}
	c.each(ctx, func(f *File) {
		if pair := pairs[f]; pair != nil {
			c.fill(ctx, pair, f, shown)
		}
	})
	view := page.View{Target: c.Template.title, Overview: r.overview()}
	for _, o := range r.Outcomes {
		view.Entries = append(view.Entries, entryOf(o, pairs[o.File]))
	}
	return view
}

func entryOf(o Outcome, pair *shownPair) page.Entry {
	e := page.Entry{
		Name: o.File.Path, Status: string(o.Status), State: string(o.Status), IsSupport: o.IsSupport(),
		Diagnostics: o.Diagnostics, Inherited: o.Inherited, Needs: o.File.Requires.needs(),
		Before: page.Side{Files: pair.before}, After: page.Side{Files: pair.after},
	}
	if o.Warns() && o.Status != Partial {
		e.State = "warns"
	}
	if o.Source == nil {
		return e
	}
	e.Name = o.Source.Header().Name
	e.Path = o.File.Path
	e.Result = o.rewrite.result
	e.Before.Graph = pair.source[e.Name]
	if o.Inherited != nil {
		e.Remark = fmt.Sprintf("A file is converted whole, so this DAG is refused for its neighbour %s. Mend that one, or move it to a file of its own.", o.culprit.Source.Header().Name)
	}
	if o.Status == Refused {
		if o.rewrite.verdict == flow.Broken {
			e.Verdict = flow.Broken
		}
		return e
	}
	e.Verdict = o.rewrite.verdict
	if slices.ContainsFunc(o.Diagnostics, inlinesSubDAG) {
		e.Verdict = e.Verdict.And(flow.Waived)
	}
	e.After.Graph = pair.written[o.rewrite.target.Header().Name]
	switch {
	case e.After.Graph == nil:
		e.Remark = "The tasks are shown as the template left them, since the output could not be read for this page. Its code is as it is written."
	case o.Status == Unchanged && !slices.Equal(pair.before, pair.after):
		e.Remark = "The template has nothing to change in this DAG, but its code is edited, as for the chosen version of Airflow."
	}
	return e
}

func (r *Report) overview() *page.Overview {
	overview := &page.Overview{Needs: r.Requires.needs(), Diagnostics: r.Diagnostics, Copies: copiesTable(r.copies())}
	files, unread := map[*File]bool{}, 0
	for _, o := range r.Outcomes {
		if o.IsSupport() {
			continue
		}
		files[o.File] = true
		if o.Source == nil {
			unread++
		}
	}
	summary := "in " + caption.Count(len(files), "file")
	if unread > 0 {
		summary += fmt.Sprintf(", with one DAG counted for each that cannot be read (%d)", unread)
	}
	overview.Summary = []string{summary, r.Versions}
	for _, c := range r.Causes() {
		overview.Causes = append(overview.Causes, page.Cause{Subject: c.Wrapper, Findings: c.Findings, Entries: c.Outcomes})
	}
	return overview
}

func (r *Requirements) needs() []page.Needs {
	return slices.DeleteFunc([]page.Needs{
		{Kind: "Providers", Names: r.providersWithVersions()},
		{Kind: "Connections", Names: r.Connections},
		{Kind: "Variables", Names: r.Variables},
		{Kind: "Variables that have a default", Names: r.OptionalVariables},
	}, func(n page.Needs) bool { return len(n.Names) == 0 })
}
