package leftover

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// This file finds what is left on the sources other than EMR. Those are converted only
// when they are named, so a task on any other is no finding.

// tellOfOthers reports a task, or a DAG, that still reaches such a source, and whether it does.
func (s *search) tellOfOthers(n dag.Node, clues []clue) (found bool) {
	first := func(sure bool) (c clue, platform string) {
		for _, c := range clues {
			if c.Kind == usage.Spark && c.Sure == sure && !s.told[c.Use] && s.converts(usage.PlatformOf(c.Use)) {
				s.told[c.Use] = strings.HasSuffix(c.in, "_callback")
				return c, usage.PlatformOf(c.Use)
			}
		}
		return clue{}, ""
	}
	if c, platform := first(true); platform != "" {
		s.refuse(dag.Errorf(n.Pos, "source-left", "%s still reaches %s: %s %s%s", subject(n), usage.Title(platform), c.part(n), c.deed(), c.place(n)).At(n).
			WithRemedy("Do that work with an operator or one plain command that dagmorph converts, or convert it with a rule file. If it is to stay, add %q to keep in the configuration.",
				strings.TrimSuffix(s.source.Header().Name+"."+n.ID, ".")))
		return true
	}
	c, platform := first(false)
	if platform == "" {
		c, platform = s.hintOfOthers(n)
	}
	if platform != "" {
		s.Verdict = flow.Waived
		s.report(dag.Warningf(n.Pos, "source-probable", "%s probably still runs on %s: %s names %s%s", subject(n), usage.Title(platform), c.part(n), c.Name, c.place(n)).At(n).
			WithRemedy("If it does, convert it with a rule file, or list it under keep in the configuration. If not, accept this with --allow source-probable."))
	}
	return platform != ""
}

// hintOfOthers returns the sign of a source in the class of a task, its connection or the image of its pod.
func (s *search) hintOfOthers(n dag.Node) (c clue, platform string) {
	if n.ID == "" || !s.convertsOthers() {
		return c, ""
	}
	c.Use = dag.Use{Name: n.Class.Name(), Pos: n.Pos}
	platform = usage.PlatformOfClass(n.Class) // a resolver of the user's has kept it
	if isUnread := n.Code == nil && !catalog.Known(n.Class.Name()); platform == "" && isUnread {
		platform = usage.GuessPlatform(n.Class.Name())
	}
	if usage.RunsSparkInPod(n) {
		c.Name, platform = "Spark in a pod", "kubernetes"
	}
	if connection, named := usage.PlatformByHTTP(n); named != "" {
		c.Name = string(connection)
		c.in = "http_conn_id"
		platform = named
	}
	if !s.converts(platform) || usage.NamesEMR(platform) {
		return c, ""
	}
	return c, platform
}

// tellOfHadoop warns of a task that works on the Hadoop cluster which the DAG's jobs have left.
func (s *search) tellOfHadoop(n dag.Node, clues []clue) {
	var sign string
	at := slices.IndexFunc(clues, func(c clue) bool { return c.Kind == usage.Hadoop })
	switch {
	case slices.ContainsFunc(n.Class.Lineage(), usage.IsHadoop):
		sign = "its class is " + n.Class.ShortName()
	case at >= 0:
		c := clues[at]
		sign = c.part(n) + " " + c.deed() + c.place(n)
	default:
		return
	}
	s.report(dag.Warningf(n.Pos, "hadoop-task", "task %q still works on the old cluster's HDFS, Hive or YARN: %s", n.ID, sign).At(n).
		WithRemedy("Check that the jobs still reach the same files and tables, or replace it with a rule file."))
}

// deed says what a clue that is sure shows.
func (c clue) deed() string {
	if strings.Contains(c.Name, ".") {
		return "calls " + c.Name
	}
	return "runs " + c.Name
}

// convertsOthers reports whether any source is no kind of EMR.
func (o OnSource) convertsOthers() bool {
	return slices.ContainsFunc(o.Sources, func(name string) bool { return !usage.NamesEMR(name) })
}

// title names the sources in a message.
func (o OnSource) title() string {
	if o.convertsOthers() {
		return "the old platform"
	}
	return "EMR"
}
