package assess

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/internal/command/page"
	"github.com/dagmorph/dagmorph/internal/message/caption"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// This file makes the tables that the text and the page share.

func (a *Assessment) on(platform string) []*subject {
	return a.dags(func(s *subject) bool { return s.ways[platform] != nil })
}

func (a *Assessment) countBy(platform string, by way) int {
	return len(a.dags(func(s *subject) bool { return slices.Contains(s.ways[platform], by) }))
}

// platforms returns those that some DAG reaches.
func (a *Assessment) platforms() []usage.Platform {
	return slices.DeleteFunc(usage.Platforms(), func(p usage.Platform) bool { return len(a.on(p.Name)) == 0 })
}

func row(first string, numbers ...int) []string {
	cells := []string{first}
	for _, n := range numbers {
		cells = append(cells, strconv.Itoa(n))
	}
	return cells
}

func (a *Assessment) platformTable() page.Table {
	t := page.Table{Title: "Platform", Columns: []string{"DAGs", "by operator", "by your code", "unread"}}
	for _, p := range a.platforms() {
		t.Rows = append(t.Rows, row(p.Title, len(a.on(p.Name)), a.countBy(p.Name, byOperator), a.countBy(p.Name, byCode), a.countBy(p.Name, byImport)))
	}
	if n := len(a.dags(func(s *subject) bool { return len(s.ways) == 0 })); n > 0 {
		t.Rows = append(t.Rows, append(row("none found", n), "", "", ""))
	}
	return t
}

func tally(subjects []*subject, target string) map[Result]int {
	counts := map[Result]int{}
	for _, s := range subjects {
		counts[s.results[target]]++
	}
	return counts
}

// sourceTitles names the sources that are tried, or those of them that some DAG reaches. EMR's kinds count as one.
func (a *Assessment) sourceTitles() string {
	var all, reached []string
	for _, name := range a.sources {
		title := usage.Title(name)
		if usage.NamesEMR(name) {
			title = "EMR"
		}
		all = append(all, title)
		if len(a.on(name)) > 0 {
			reached = append(reached, title)
		}
	}
	if reached == nil {
		reached = all
	}
	return strings.Join(slices.Compact(reached), " or ")
}

// fromFlag returns the flag with which convert does what was tried, or "" if it needs none.
func (a *Assessment) fromFlag() string {
	if a.options.From == nil {
		return ""
	}
	return "--from " + strings.Join(a.options.From, ",")
}

// targetTable goes by the DAGs on a source. The others have nothing to convert, but may be refused.
func (a *Assessment) targetTable() page.Table {
	moving, staying := a.dags(isOnSource), a.dags(func(s *subject) bool { return !isOnSource(s) })
	t := page.Table{Title: caption.Count(len(moving), "DAG") + " on " + a.sourceTitles() + ", to", Columns: []string{"converts", "warns", "refused"}}
	if len(staying) > 0 {
		t.Columns = append(t.Columns, "other DAGs refused")
	}
	for _, target := range a.targets {
		counts := tally(moving, target)
		cells := row(target, counts[Converts], counts[Warns], counts[Refused])
		if len(staying) > 0 {
			cells = append(cells, fmt.Sprintf("%d of %d", tally(staying, target)[Refused], len(staying)))
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

func (a *Assessment) wrapperTable() page.Table {
	t := page.Table{Title: "Your code that reaches a platform", Columns: []string{"kind", "platform", "DAGs", "tasks"}}
	for _, w := range a.wrappers {
		tasks := strconv.Itoa(len(w.ids))
		if w.ids == nil {
			tasks = "not known"
		} else if slices.ContainsFunc(w.subjects, isUnread) {
			tasks += " or more"
		}
		t.Rows = append(t.Rows, []string{w.title(), w.kind(), usage.Title(w.platform), strconv.Itoa(len(w.subjects)), tasks})
	}
	return t
}

// A stock is the items of one kind, as people read them.
type stock struct {
	title string
	names []string
}

func (a *Assessment) stocks() (stocks []stock) {
	titles := [...]string{
		location: "Buckets", variable: "Variables", connection: "Connections",
		machine: "Machines", release: "Spark versions", bootstrap: "Bootstrap actions",
	}
	for k, title := range titles {
		s := stock{title: title}
		for _, it := range a.inventory.of(kind(k)) {
			if version := sparkOf(it); version != "" && version != it.name {
				it.name = version + " (" + it.name + ")"
			}
			s.names = append(s.names, it.name)
		}
		if s.names != nil {
			stocks = append(stocks, s)
		}
	}
	return stocks
}

// sparkForm is Spark's own version, as a SparkApplication has it. Databricks's runtimes have an x.
var sparkForm = regexp.MustCompile(`^\d\.\d(\.\d+)?$`)

// sparkOf returns the version of Spark that a release has, or "" if that is not known.
func sparkOf(it item) string {
	switch {
	case it.kind != release:
		return ""
	case sparkForm.MatchString(it.name):
		return it.name
	}
	return emr.SparkVersion(it.name)
}

func (a *Assessment) stockTable() page.Table {
	t := page.Table{Title: "In use", Columns: []string{""}}
	for _, s := range a.stocks() {
		t.Rows = append(t.Rows, []string{s.title, strings.Join(s.names, ", ")})
	}
	return t
}
