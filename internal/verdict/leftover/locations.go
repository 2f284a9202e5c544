package leftover

import (
	"slices"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/prefilter"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/transform"
)

// Locations finds the locations in a store that a result still names, and that are not
// meant to stay there. It reports each bucket once.
func Locations(r *transform.Result, stays func(in store.Store, location string) bool) transform.Validation {
	isKept := keptTasks(r)
	if r.Graph == nil || isKept("") {
		return transform.Validation{}
	}
	s := locationSearch{stays: stays, reported: map[string]bool{}}
	s.lowered = sync.OnceValue(func() map[string]bool { return loweredTasks(r) })
	header := asNode(r.Graph)
	params, _ := header.Attrs.Get("params").(dag.Dict)
	for _, p := range unmappedParams(r, params) {
		s.value(p.Value, header, "a parameter of the DAG")
	}
	for _, n := range r.Graph.Nodes() {
		if isKept(n.ID) {
			continue
		}
		s.operator(n)
		for _, e := range runner.WithoutLate(n.Attrs) { // the task maps those by itself
			if !usage.IsProse(e.Key) {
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
	stays    func(store.Store, string) bool
	lowered  func() map[string]bool // the tasks that the platform has written, by id
	reported map[string]bool        // by bucket
}

// operator warns of a task whose provider is that of a store whose data moves. AWS's have a warning of their own.
func (s *locationSearch) operator(n dag.Node) {
	for _, provider := range []struct {
		module string
		store  store.Store
	}{
		{"airflow.providers.google.cloud.", store.GCS},
		{"airflow.providers.microsoft.azure.", store.Blob},
	} {
		isTheirs := slices.ContainsFunc(n.Class.Lineage(), func(name string) bool { return strings.HasPrefix(name, provider.module) })
		if isTheirs && !s.lowered()[n.ID] && !s.stays(provider.store, "") {
			s.Diagnostics = append(s.Diagnostics, dag.Warningf(n.Pos, "cloud-operator", "task %q (%s) still works on %s", n.ID, n.Class.ShortName(), provider.store.Owner()).At(n).
				WithRemedy("Keep its connection and check that its data is still there, or replace it with a rule file."))
		}
	}
}

// s3OnTheWeb matches the address of an object at S3's own hosts. Its groups are the bucket,
// unless that starts the path, and the path.
var s3OnTheWeb = prefilter.MustCompile(`https?://(?:([a-z0-9.-]+)\.)?s3(?:[.-][a-z0-9-]+)*\.amazonaws\.com(/[\w./=-]+)`)

// value searches an argument of n. User names its owner, unless that is n.
func (s *locationSearch) value(v dag.Value, n dag.Node, user string) {
	search := func(text string) {
		for in, location := range usage.Locations(text) {
			s.report(in, location, n.Pos, n, user)
		}
		for _, match := range s3OnTheWeb.FindAllStringSubmatch(text, -1) {
			s.report(store.S3, strings.TrimPrefix(match[1]+match[2], "/"), n.Pos, n, user)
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
	for use := range usage.OfPython(source, n) {
		if in, isLocation := usage.StoreOf(use); isLocation {
			s.report(in, use.Name, use.Pos, n, "the code of "+subject(n))
		}
	}
}

func (s *locationSearch) report(in store.Store, location string, pos dag.Pos, n dag.Node, user string) {
	bucket, _, _ := strings.Cut(location, "/")
	place := in.Prefix() + bucket
	if s.reported[place] || s.stays(in, location) {
		return
	}
	s.reported[place] = true
	if user == "" {
		user = subject(n)
	}
	code := "unmapped-location"
	if in == store.S3 {
		code = "unmapped-s3"
	}
	d := dag.Warningf(pos, code, "%s still names %s", user, place).At(n)
	const moves = "The configuration's storage key moves the locations of Spark tasks; change any other in the source."
	d = d.WithRemedy("%s If it is to stay, add %q: keep there.", moves, place)
	if bucket == "" { // an entry for the scheme alone would keep the jobs' locations too
		d.Message += "..."
		d = d.WithRemedy("%s If it is to stay, accept this with --allow %s.", moves, code)
	}
	s.Diagnostics = append(s.Diagnostics, d)
}
