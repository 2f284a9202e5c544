package assess

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"

	"github.com/dagmorph/dagmorph/internal/command/page"
	"github.com/dagmorph/dagmorph/internal/files/outdir"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// Save writes the rule file and the page, if they are asked for. It writes neither if
// another rule file is in the way.
func (a *Assessment) Save(ctx context.Context) error {
	if a.options.Rules != "" {
		if err := a.saveRules(ctx); err != nil {
			return err
		}
	}
	if a.options.Report == "" {
		return nil
	}
	var content bytes.Buffer
	if err := page.Write(&content, a.page()); err != nil {
		return err
	}
	return outdir.Replace(ctx, a.options.Report, content.Bytes()) // the trial has seen that it may
}

// saveRules keeps no record of the file, which is the user's from the start.
func (a *Assessment) saveRules(ctx context.Context) error {
	path, content := a.options.Rules, a.ruleFile()
	folder := outdir.Open(ctx, filepath.Dir(path), outdir.Options{})
	update, err := folder.Compare(outdir.Holding(path, content))
	folder.Close()
	switch {
	case err != nil || update.State == outdir.Current:
		return err
	case update.InTheWay() && !a.options.Force:
		return update.Refusal().WithRemedy("It may hold your rules. Name another file and copy the new entries from there, or replace it with --force.")
	}
	return outdir.Replace(ctx, path, content)
}

func (a *Assessment) page() page.Page {
	isEmpty := func(t page.Table) bool { return t.Rows == nil }
	p := page.Page{
		Title: "dagmorph assess", Trial: true,
		Above: slices.DeleteFunc([]page.Table{a.platformTable()}, isEmpty),
		Below: slices.DeleteFunc([]page.Table{a.wrapperTable(), a.stockTable()}, isEmpty),
	}
	if len(a.dags(isOnSource)) > 0 {
		p.Above = append(p.Above, a.targetTable())
	}
	tags := map[subjectKey][]string{}
	for _, s := range a.subjects {
		for _, platform := range s.platforms() {
			tags[keyOf(s.Outcome)] = append(tags[keyOf(s.Outcome)], usage.Title(platform))
		}
	}
	for _, report := range a.reports {
		for i, o := range report.Outcomes {
			report.View.Entries[i].Tags = tags[keyOf(o)]
		}
		p.Views = append(p.Views, report.View)
	}
	return p
}
