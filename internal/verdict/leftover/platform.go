package leftover

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/keep"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// OnSource finds the tasks that still reach a source, and those that still work on AWS.
type OnSource struct {
	// Sources names those that are converted. Work on any other platform stays.
	Sources []string
	// Owns reports whether a task is for one of them to lift.
	Owns func(dag.Node) bool
	// Target names the platform to which they are converted, which may be a kind of EMR too.
	Target string
	Keep   keep.List
	// Partial makes a warning of what would refuse the DAG.
	Partial bool
	// OnHadoop reports whether a DAG has jobs on a cluster whose HDFS and Hive stay behind.
	OnHadoop func(*dag.Graph) bool
	// StaysOnAWS says that the target is on AWS too, so that work there is no leftover.
	StaysOnAWS bool
}

// Check returns the findings on the result of a conversion. If that has failed, it
// looks only at what it would have copied.
func (o OnSource) Check(r *transform.Result) transform.Validation {
	g := r.Graph
	if g == nil {
		g = r.Source
		if len(r.Passes) > 0 {
			g = r.Passes[len(r.Passes)-1].Target
		}
	}
	header := r.Source.Header()
	if o.Keep.DAG(header.Name) {
		return transform.Validation{Diagnostics: dag.Diagnostics{
			dag.Notef(header.Pos, Kept, "the DAG %q stays on its platform, as the configuration says", header.Name),
		}}
	}
	dropped := map[string]bool{} // by a pass that has failed elsewhere
	for _, d := range r.Diagnostics {
		if d.Code == "emr-lookup-dropped" {
			dropped[d.Node] = true
		}
	}
	if slices.ContainsFunc(r.Diagnostics, stopsRules) {
		return transform.Validation{} // which of the wrappers the rules would have replaced is not known
	}
	s := &search{OnSource: o, source: r.Source, lowered: loweredTasks(r), told: map[dag.Use]bool{}}
	s.leftHadoop = slices.ContainsFunc(r.Passes, func(p transform.Pass) bool { return o.OnHadoop(p.Source) })
	for _, n := range g.Nodes() {
		switch {
		case o.Keep.Task(r.Source, n.ID):
			s.report(dag.Notef(n.Pos, Kept, "task %q stays on its platform, as the configuration says", n.ID).At(n))
		case dropped[n.ID]:
		case r.Graph == nil && (slices.ContainsFunc(n.Class.Lineage(), usage.IsEMR) || o.Owns(n)): // it is refused, or yet to be lifted
		default:
			s.task(n)
		}
	}
	clues := cluesOf(usage.OfTask(r.Source, asNode(g)))
	for _, use := range header.Uses[usage.Whole] {
		clues = append(clues, clue{use, ""})
	}
	s.tellOfOthers(asNode(g), slices.DeleteFunc(slices.Clone(clues), func(c clue) bool { return c.in == "" })) // a file may only describe a cluster
	s.tell(asNode(g), clues)
	return s.Validation
}

func (o OnSource) converts(platform string) bool { return slices.Contains(o.Sources, platform) }

// stopsRules reports whether a finding may have ended the pass of a rule file.
func stopsRules(d dag.Diagnostic) bool {
	return d.Severity == dag.Error && (strings.HasPrefix(d.Code, "rule-") || d.Code == "missing-output")
}

// A search goes through one DAG.
type search struct {
	OnSource
	transform.Validation
	source  *dag.Graph
	lowered map[string]bool  // the tasks whose operators the target has chosen
	told    map[dag.Use]bool // those of callbacks, which many tasks may share

	leftHadoop bool // whether the DAG had jobs on a Hadoop cluster
}

func (s *search) report(d dag.Diagnostic) { s.Diagnostics = append(s.Diagnostics, d) }

func (s *search) task(n dag.Node) {
	if s.lowered[n.ID] {
		s.tell(n, append(cluesOf(usage.OfTaskOnAWS(s.source, n)), s.hints(n)...))
		return
	}
	// The sensor is converted, and remains only for objects that stay on S3.
	const keySensor = "airflow.providers.amazon.aws.sensors.s3.S3KeySensor"
	clues := cluesOf(usage.OfTask(s.source, n))
	lineage := n.Class.Lineage()
	switch {
	case slices.ContainsFunc(lineage, usage.IsEMR): // it is not lifted, or a resolver of the user's has kept it
		base := dag.NewClass(lineage[slices.IndexFunc(lineage, usage.IsEMR)])
		clues = append(clues, clue{dag.Use{Kind: usage.EMR, Name: base.ShortName(), Pos: n.Pos}, ""})
	case slices.ContainsFunc(lineage, usage.IsAWS) && n.Class.Name() != keySensor && !s.StaysOnAWS:
		s.report(dag.Warningf(n.Pos, "aws-operator", "task %q (%s) still works on AWS", n.ID, n.Class.ShortName()).At(n).
			WithRemedy("Keep its AWS connection and check that its data is still there, or replace it with a rule file."))
	}
	clues = append(clues, s.hints(n)...)
	if s.tellOfOthers(n, clues) {
		return
	}
	if s.leftHadoop {
		s.tellOfHadoop(n, clues)
	}
	s.tell(n, clues)
}

// hints returns the signs of EMR in the class and the arguments of a task that has kept its class.
func (s *search) hints(n dag.Node) (clues []clue) {
	if was, existed := s.source.Lookup(n.ID); !existed || was.Class != n.Class {
		return nil
	}
	hint := func(name, in string) {
		clues = append(clues, clue{dag.Use{Kind: usage.EMR, Name: name, Pos: n.Pos}, in})
	}
	isUnread := n.Code == nil && !catalog.Known(n.Class.Name())
	if isUnread && usage.NamesEMR(n.Class.Name()) {
		hint(n.Class.Name(), "")
	}
	for _, e := range n.Attrs {
		if usage.IsProse(e.Key) {
			continue
		}
		names := strings.HasSuffix(e.Key, "conn_id") || strings.HasSuffix(e.Key, "host")
		switch {
		case names && usage.NamesEMR(text.Show(e.Value)):
			hint(withoutLogin(text.Show(e.Value)), e.Key)
		case isUnread && slices.Contains([]string{"job_flow_id", "job_flow_overrides", "emr_conn_id", "release_label"}, e.Key):
			hint(text.Show(e.Value), e.Key)
		}
	}
	if script, argument := usage.Command(n); strings.Contains(script, "/home/hadoop") || strings.Contains(script, "hadoop@") {
		hint("EMR's user hadoop", argument)
	}
	return clues
}

// withoutLogin returns a host without the user and the password before it.
func withoutLogin(host string) string {
	return strings.Trim(host[strings.LastIndexByte(host, '@')+1:], `"`)
}

// tell reports the most telling of the clues about a task, or about a DAG.
func (s *search) tell(n dag.Node, clues []clue) {
	first := func(kind string, sure bool) (clue, bool) {
		i := slices.IndexFunc(clues, func(c clue) bool { return c.Kind == kind && (c.Sure || !sure) && !s.told[c.Use] })
		if i < 0 {
			return clue{}, false
		}
		if strings.HasSuffix(clues[i].in, "_callback") {
			for _, c := range clues {
				s.told[c.Use] = s.told[c.Use] || c.in == clues[i].in
			}
		}
		return clues[i], true
	}
	clues = s.withoutOtherSources(n, clues)
	if c, found := first(usage.EMR, true); found {
		s.reaches(n, c, clues)
	} else if c, found := first(usage.EMR, false); found {
		s.Verdict = flow.Waived
		s.report(dag.Warningf(n.Pos, "emr-probable", "%s probably still runs on EMR: %s names %s%s", subject(n), c.part(n), c.Name, c.place(n)).At(n).
			WithRemedy("If it does, convert it with a rule file, or list it under keep in the configuration. If not, accept this with --allow emr-probable."))
	} else if c, found := first(usage.AWS, true); found && !s.StaysOnAWS {
		s.report(dag.Warningf(n.Pos, "aws-code", "%s still works on AWS: %s uses %s%s", subject(n), c.part(n), c.Name, c.place(n)).At(n).
			WithRemedy("Keep AWS credentials for it and check that its data is still there, or rewrite it for the new platform."))
	} else if c, found := first(usage.Unread, false); found {
		s.told[c.Use] = true
		s.report(dag.Notef(n.Pos, "code-not-read", "%s runs %s, which is not in the DAG folder, so nothing shows whether it reaches %s", subject(n), c.Name, s.title()).At(n).
			WithRemedy("If that code is yours, name a folder that holds it too with --dag-folder."))
	}
}

// withoutOtherSources returns the clues but for those of the kinds of EMR that are
// not converted. It notes that a task which has no others of EMR stays.
func (s *search) withoutOtherSources(n dag.Node, clues []clue) []clue {
	isOther := func(c clue) bool { return c.Kind == usage.EMR && !s.converts(usage.EMRService(c.Name)) }
	other := slices.IndexFunc(clues, isOther)
	if other < 0 {
		return clues
	}
	rest := slices.DeleteFunc(slices.Clone(clues), isOther)
	if n.ID == "" || slices.ContainsFunc(rest, func(c clue) bool { return c.Kind == usage.EMR && c.Sure }) {
		return rest
	}
	if service := usage.EMRService(clues[other].Name); service == s.Target {
		s.report(dag.Notef(n.Pos, Kept, "task %q is on %s already, and stays as it is", n.ID, service).At(n))
	} else {
		s.report(dag.Notef(n.Pos, Kept, "task %q stays on its platform, since --from does not name %s", n.ID, service).At(n))
	}
	return nil
}

// reaches reports a task that is sure to reach EMR, by the clue c and maybe by others.
func (s *search) reaches(n dag.Node, c clue, all []clue) {
	const most = 3
	var calls []string
	for _, other := range all {
		if other.Kind == usage.EMR && other.Sure && other.in == c.in && len(calls) < most {
			calls = append(calls, other.Name)
		}
	}
	d := dag.Errorf(n.Pos, "emr-left", "%s still reaches EMR: %s calls %s%s", subject(n), c.part(n), strings.Join(calls, ", "), c.place(n)).At(n)
	if strings.HasSuffix(c.in, "_callback") {
		d = d.WithRemedy("Remove that call. To end a cluster after a failure, use EmrTerminateJobFlowOperator with trigger_rule=\"all_done\".")
	} else {
		d = d.WithRemedy("Do that work with EMR's operators, or convert it with a rule file. If it is to stay on EMR, add %q to keep in the configuration.",
			strings.TrimSuffix(s.source.Header().Name+"."+n.ID, "."))
	}
	s.refuse(d)
}

// refuse reports an error, or a warning if the conversion is partial.
func (s *search) refuse(d dag.Diagnostic) {
	if s.Partial {
		d.Severity = dag.Warning
		s.Verdict = flow.Waived
	}
	s.report(d)
}

func subject(n dag.Node) string {
	if n.ID == "" {
		return "the DAG"
	}
	return fmt.Sprintf("task %q", n.ID)
}

// part names the part of n in which the clue was found.
func (c clue) part(n dag.Node) string {
	if c.in == "" && n.ID == "" {
		return "its file"
	}
	return "its " + cmp.Or(c.in, "class")
}

// place tells where the clue is, unless that is where n is.
func (c clue) place(n dag.Node) string {
	if c.Pos == n.Pos {
		return ""
	}
	return " at " + c.Pos.String()
}
