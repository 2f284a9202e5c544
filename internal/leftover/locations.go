package leftover

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/runner"
	"github.com/dagmorph/dagmorph/internal/usage"
	"github.com/dagmorph/dagmorph/transform"
)

// Locations finds the locations on S3 that a result still names, and that are not
// meant to stay there. It reports each bucket once.
func Locations(r *transform.Result, stays func(location string) bool) transform.Validation {
	isKept := keptTasks(r)
	if r.Graph == nil || isKept("") {
		return transform.Validation{}
	}
	s := locationSearch{stays: stays, reported: map[string]bool{}}
	header := asNode(r.Graph)
	params, _ := header.Attrs.Get("params").(dag.Dict)
	for _, p := range unmappedParams(r, params) {
		s.value(p.Value, header, "a parameter of the DAG")
	}
	for _, n := range r.Graph.Nodes() {
		for _, e := range runner.WithoutLate(n.Attrs) { // the task maps those by itself
			if !usage.IsProse(e.Key) && !isKept(n.ID) {
				s.value(e.Value, n, "")
			}
		}
	}
	if len(r.Source.Header().Uses) == 0 {
		return s.Validation
	}
	for _, n := range r.Graph.Nodes() {
		if !isKept(n.ID) {
			s.code(r.Source, n)
		}
	}
	header.Attrs = header.Attrs.Without("params")
	s.code(r.Source, header)
	return s.Validation
}

// unmappedParams returns the parameters but for those that only replaced tasks use.
// Those tasks have their locations mapped, even where the default is not.
func unmappedParams(r *transform.Result, params dag.Dict) (unmapped dag.Dict) {
	if len(params) == 0 {
		return nil
	}
	replaced := replacedTasks(r)
	onlyByReplaced := map[string]bool{}
	for _, n := range r.Source.Nodes() {
		for name := range text.ParamsIn(n.Attrs) {
			soFar, seen := onlyByReplaced[name]
			onlyByReplaced[name] = replaced[n.ID] && (soFar || !seen)
		}
	}
	for _, p := range params {
		if !onlyByReplaced[p.Key] {
			unmapped = append(unmapped, p)
		}
	}
	return unmapped
}

type locationSearch struct {
	transform.Validation
	stays    func(location string) bool
	reported map[string]bool // by bucket
}

// value searches an argument of n. User names its owner, unless that is n.
func (s *locationSearch) value(v dag.Value, n dag.Node, user string) {
	search := func(text string) {
		for location := range usage.Locations(text) {
			s.report(location, n.Pos, n, user)
		}
	}
	for part := range dag.Walk(v) {
		switch part := part.(type) {
		case dag.String:
			search(string(part))
		case dag.Expr:
			for _, code := range part.Text {
				search(code)
			}
		}
	}
}

func (s *locationSearch) code(source *dag.Graph, n dag.Node) {
	for c := range cluesOf(source, n) {
		if c.Kind == usage.Location {
			s.report(c.Name, c.Pos, n, "the code of "+subject(n))
		}
	}
}

func (s *locationSearch) report(location string, pos dag.Pos, n dag.Node, user string) {
	bucket, _, _ := strings.Cut(location, "/")
	if s.reported[bucket] || s.stays(location) {
		return
	}
	s.reported[bucket] = true
	if user == "" {
		user = subject(n)
	}
	place := "s3://" + bucket
	d := dag.Warningf(pos, "unmapped-s3", "%s still names %s", user, place).At(n)
	if bucket == "" {
		d.Message += "..."
	}
	s.Diagnostics = append(s.Diagnostics, d.WithRemedy(
		"The configuration's storage key moves the locations of Spark tasks; change any other in the source. If it is to stay, add %q: keep there.", place))
}
