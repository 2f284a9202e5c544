package assess

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/command/page"
	"github.com/dagmorph/dagmorph/internal/message/caption"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// The bounds that keep the text to two screens, whatever the repository.
const (
	width        = 120
	mostCauses   = 6
	mostWrappers = 5
)

// A printer writes sections with an empty line between them.
type printer struct{ bytes.Buffer }

func (p *printer) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *printer) section(format string, args ...any) { p.line("\n"+format, args...) }

func (p *printer) table(t page.Table) {
	p.WriteByte('\n')
	var text bytes.Buffer
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s\t%s\n", t.Title, strings.Join(t.Columns, "\t"))
	for _, cells := range t.Rows {
		fmt.Fprintf(w, "  %s\t%s\n", caption.Visible(cells[0]), strings.Join(cells[1:], "\t"))
	}
	w.Flush()
	for line := range strings.Lines(text.String()) {
		p.line("%s", strings.TrimRight(line, " \n"))
	}
}

// wrap writes a text on at most so many lines, each after a margin.
func (p *printer) wrap(margin, text string, lines int) {
	var words []string
	for word := range strings.FieldsSeq(text) {
		words = append(words, caption.Visible(word))
	}
	for ; lines > 0 && len(words) > 0; lines-- {
		n := max(fitting(words, width-len(margin)-len(" …"), len(" ")), 1)
		line := strings.Join(words[:n], " ")
		words = words[n:]
		if lines == 1 && len(words) > 0 {
			line += " …"
		}
		p.line("%s%s", margin, line)
	}
}

// fitting returns how many names have room, with a gap between them.
func fitting(names []string, room, gap int) int {
	for i, name := range names {
		room -= utf8.RuneCountInString(name)
		if room < 0 {
			return i
		}
		room -= gap
	}
	return len(names)
}

// some returns as many names as have room, and how many more there are.
func some(names []string, room int) string {
	n := fitting(names, room, len(", "))
	if n < len(names) {
		n = max(fitting(names, room-len(" and 1000 more"), len(", ")), 1)
	}
	var shown []string
	for _, name := range names[:n] {
		shown = append(shown, caption.Visible(name))
	}
	if n < len(names) {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-n)
	}
	return strings.Join(shown, ", ")
}

func namesOf(subjects []*subject) (names []string) {
	for _, s := range subjects {
		names = append(names, s.name())
	}
	return names
}

// Text returns the assessment for people.
func (a *Assessment) Text() []byte {
	var p printer
	a.printTotals(&p)
	a.printPlatforms(&p)
	a.printTargets(&p)
	a.printCauses(&p)
	if stocks := a.stocks(); stocks != nil {
		p.section("In use")
		for _, s := range stocks {
			p.line("  %-18s %s", s.title, some(s.names, width-21))
		}
	}
	a.printNext(&p)
	return p.Bytes()
}

func (a *Assessment) printTotals(p *printer) {
	read := a.dags(func(s *subject) bool { return !isUnread(s) })
	files := slices.CompactFunc(slices.Clone(read), func(x, y *subject) bool { return x.File == y.File })
	summary := fmt.Sprintf("Read: %s in %s.", caption.Count(len(read), "DAG"), caption.Count(len(files), "file"))
	if unread := a.dags(isUnread); len(unread) > 0 {
		summary += fmt.Sprintf(" Not read: %s, each counted below as one DAG, as far as its imports tell.", caption.Count(len(unread), "file"))
	}
	p.line("%s", summary)
	if a.tests > 0 {
		p.line("Left out: %s of tests.", caption.Count(a.tests, "file"))
	}
	p.wrap("", a.reports[0].Versions, 2)
}

func (a *Assessment) printPlatforms(p *printer) {
	t := a.platformTable()
	if t.Rows == nil {
		return
	}
	t.Columns = append(t.Columns, "which")
	for i, platform := range a.platforms() {
		t.Rows[i] = append(t.Rows[i], some(namesOf(a.on(platform.Name)), width-64))
	}
	p.table(t)
	t = a.wrapperTable()
	if t.Rows == nil {
		return
	}
	more := len(t.Rows) - mostWrappers
	t.Rows = t.Rows[:min(len(t.Rows), mostWrappers)]
	p.table(t)
	if more > 0 {
		p.line("  and %d more", more)
	}
}

func (a *Assessment) printTargets(p *printer) {
	switch unread := a.dags(isUnread); {
	case len(a.dags(isOnSource)) > 0:
		p.table(a.targetTable())
		if flag := a.fromFlag(); flag != "" {
			p.line("These are the results of convert %s.", flag)
		}
	case len(unread) > 0:
		p.section("No DAG is found on %s, but %s that cannot be read may have some.", a.sourceTitles(), caption.Count(len(unread), "file"))
	default:
		p.section("No DAG is found on %s, so there is nothing to convert to another platform.", a.sourceTitles())
	}
	if names := a.untried(); names != nil {
		var titles []string
		for _, name := range names {
			titles = append(titles, usage.Title(name))
		}
		p.line("A conversion leaves the tasks on %s as they are. To try those too, give --from all.", strings.Join(titles, ", "))
	}
}

func (a *Assessment) printCauses(p *printer) {
	errors := a.causesOf(dag.Error)
	if len(errors) > 0 {
		p.section("Why DAGs are refused, with an example of each cause")
	}
	const margin = "           "
	for _, c := range errors[:min(len(errors), mostCauses)] {
		title := c.title()
		if len(c.targets) < len(a.targets) {
			title += ", only to " + strings.Join(c.targets, ", ")
		}
		p.line("  %-8s %s", c.reach(), caption.Visible(title))
		p.wrap(margin, c.example.Pos.String()+": "+c.example.Message, 2)
		p.wrap(margin, c.example.Remedy, 2)
	}
	if len(errors) > mostCauses {
		p.line("  also     %s", some(tallies(errors[mostCauses:]), width-len(margin)))
	}
	if warnings := a.causesOf(dag.Warning); len(warnings) > 0 {
		p.section("Warnings:  %s", some(tallies(warnings), width-len(margin)))
	}
}

func (c *cause) title() string {
	if c.Wrapper == "" {
		return c.Code
	}
	return c.Code + " through " + c.Wrapper
}

func (c *cause) reach() string {
	if len(c.subjects) == 0 {
		return caption.Count(len(c.others), "file")
	}
	return caption.Count(len(c.subjects), "DAG")
}

// tallies returns each code once, with the DAGs of all its causes.
func tallies(causes []*cause) (all []string) {
	var merged []*cause
	for _, c := range causes {
		i := slices.IndexFunc(merged, func(m *cause) bool { return m.Code == c.Code })
		if i < 0 {
			i = len(merged)
			merged = append(merged, &cause{CauseKey: c.CauseKey})
		}
		merged[i].subjects = union(merged[i].subjects, c.subjects)
		merged[i].others = union(merged[i].others, c.others)
	}
	for _, c := range merged {
		all = append(all, c.Code+" ("+c.reach()+")")
	}
	return all
}

func union[T comparable](a, b []T) []T {
	return slices.Concat(a, slices.DeleteFunc(slices.Clone(b), func(x T) bool { return slices.Contains(a, x) }))
}

func (a *Assessment) printNext(p *printer) {
	var steps []string
	if slices.ContainsFunc(a.causes, func(c *cause) bool { return c.Code == "needs-variable" }) {
		steps = append(steps, "Give the values that the files need with --vars FILE or --var-defaults, and assess again.")
	}
	switch needing := a.needsRules(); {
	case needing && a.options.Rules == "":
		steps = append(steps, "--rules rules.yaml writes a rule file to start from, for your own operators and callables.")
	case needing:
		steps = append(steps, fmt.Sprintf("Fill in each todo of %s, and convert with --to %[1]s.", a.options.Rules))
	}
	if a.options.Report == "" {
		steps = append(steps, "--report assessment.html shows each DAG on each target; --format json lists everything.")
	} else {
		steps = append(steps, fmt.Sprintf("%s shows each DAG on each target.", a.options.Report))
	}
	p.section("Next\n  %s", strings.Join(steps, "\n  "))
}
