package reader

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/era"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// This file tells which version of Airflow a file was written for, and answers one that asks for it.

// pinnedVersion returns the release of a major version from which the catalogue is made.
func pinnedVersion(major int) []int {
	if major == 2 {
		return []int{2, 11, 2}
	}
	return []int{3, 3, 2}
}

// majorVersion returns the version that a file is told: that which will run it, or else that which it was written for.
func (r *reader) majorVersion() int { return cmp.Or(r.Airflow, max(r.SourceAirflow, r.major)) }

func (r *reader) version() string {
	v := pinnedVersion(r.majorVersion())
	return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2])
}

// isVersion reports whether u tells the version of Airflow.
func isVersion(u *eval.Unknown) bool {
	name := u.Qualified()
	if u.Kind == eval.Called {
		name = u.Callee()
	}
	_, isFlag := versionFlag(name)
	isText := isVersionText(name) || isVersionText(symbolOf(name).Module)
	isQuery := u.Kind == eval.Called && asksForVersion(name, u.Arguments())
	return isFlag || isText || isQuery
}

func isVersionText(name string) bool {
	return name == "airflow.__version__" || name == "airflow.version.version"
}

func asksForVersion(callee string, a eval.Args) bool {
	return callee == "importlib.metadata.version" && a.Get(0, "distribution_name") == eval.Str("apache-airflow")
}

// versionFlag returns the version from which on a provider's constant, such as AIRFLOW_V_3_1_PLUS, is true.
func versionFlag(name string) (least []int, ok bool) {
	name, ok = strings.CutSuffix(name, "_PLUS")
	if !ok {
		return nil, false
	}
	module, flag, ok := strings.Cut(name, ".version_compat.AIRFLOW_V_")
	if !ok || !strings.HasPrefix(module, "airflow.providers.") {
		return nil, false
	}
	for part := range strings.SplitSeq(flag, "_") {
		n, err := strconv.Atoi(part)
		if err != nil {
			return nil, false
		}
		least = append(least, n)
	}
	return least, true
}

// versionValue returns the value of a name that tells the version, if that is taken, or else nil.
func (r *reader) versionValue(name string) eval.Value {
	least, isFlag := versionFlag(name)
	if !isFlag && !isVersionText(name) || !r.taken[input{kind: versionInput}] {
		return nil
	}
	if !r.toldVersion {
		r.toldVersion = true
		r.report(dag.Notef(r.here(), "assumed-version", "the file is read as it is on Airflow %s", r.version()))
	}
	if isFlag {
		return eval.Bool(slices.Compare(pinnedVersion(r.majorVersion()), least) >= 0)
	}
	return eval.Str(r.version())
}

// checkOwnVersion warns if a file that was told another version of Airflow than its own makes other tasks there.
// Its tests may not know of that version, as when all but "2" counts as 1.10.
func (r *Result) checkOwnVersion(ctx context.Context, fsys fs.FS, path string, opts Options) {
	told := slices.IndexFunc(r.Diagnostics, func(d dag.Diagnostic) bool { return d.Code == "assumed-version" })
	if told < 0 || opts.Airflow == 0 || opts.Airflow == max(2, r.Source.Era) {
		return
	}
	opts.Airflow = max(2, r.Source.Era)
	opts.Suffice = func([]*dag.Graph) bool { return true }
	own, err := settle(ctx, fsys, path, opts, newPremises(r.Premises))
	if err != nil || slices.EqualFunc(r.DAGs, own.DAGs, haveSameShape) {
		return // if it fails, it is not for that version either
	}
	note := r.Diagnostics[told]
	r.Diagnostics[told] = dag.Warningf(note.Pos, note.Code, "%s, where it makes other tasks, edges or trigger rules than on Airflow %d", note.Message, opts.Airflow).
		WithRemedy("Check that its tests of the version allow for both.")
}

func haveSameShape(a, b *dag.Graph) bool {
	if a.Header().Name != b.Header().Name || a.Len() != b.Len() {
		return false
	}
	for i, n := range a.Nodes() {
		j, found := b.Index(n.ID)
		isMissing := func(parent dag.Index) bool {
			from, found := b.Index(a.Node(parent).ID)
			return !found || !b.HasEdge(from, j)
		}
		if !found || n.Trigger != b.Node(j).Trigger || len(a.Parents(i)) != len(b.Parents(j)) || slices.ContainsFunc(a.Parents(i), isMissing) {
			return false
		}
	}
	return true
}

// Lacks reports whether the Airflow that the options name is without a module. A file
// may try to import one to tell the versions apart.
func (r *reader) Lacks(module string) bool {
	major := cmp.Or(r.Airflow, r.SourceAirflow)
	return 0 < major && major < 3 && strings.HasPrefix(module+".", "airflow.sdk.")
}

// tryAirflow3 turns to Airflow 3 if no version was named, and the file proves not to be
// for Airflow 2. It reports whether it did.
func (r *reader) tryAirflow3(refusal *eval.Refusal) bool {
	fails := refusal != nil && refusal.Reason == eval.Raised
	guessedTwo := r.taken[input{kind: versionInput}] && r.Airflow == 0 && r.SourceAirflow == 0 && r.major == 2
	provesWrong := fails || r.era.version() == 3
	if !guessedTwo || !provesWrong {
		return false
	}
	r.major = 3
	return true
}

// evidence is what tells the version of Airflow that a file was written for.
type evidence struct {
	given   int // or 0
	signs   era.Signs
	decided int // by the signs; 0 until it is asked for
	scanned map[*eval.Module]bool
	two     bool // a DAG was given an argument that Airflow 3 lacks, be it through **
}

// noteModule takes in the signs of a module, which may be nil.
func (r *reader) noteModule(m *eval.Module) {
	e := &r.era
	if e.given != 0 || m == nil || m.File == nil || e.scanned[m] {
		return
	}
	if e.scanned == nil {
		e.scanned = map[*eval.Module]bool{}
	}
	e.scanned[m] = true
	e.signs.Add(era.Of(m.File, r.fileName(m.Path)))
	e.decided = 0
}

func (e *evidence) version() int {
	if e.given != 0 {
		return e.given
	}
	if e.decided == 0 {
		e.decided = e.signs.Decide().Major
	}
	return e.decided
}

// writtenFor returns the version that the file is taken to be for and, if that is a guess, why.
func (r *reader) writtenFor() (major int, doubt string) {
	if r.era.given != 0 {
		return r.era.given, ""
	}
	r.noteModule(r.main)
	signs := r.era.signs
	if r.era.two && len(r.workflows) > 0 && !r.taken[input{kind: versionInput}] {
		signs.AddOlder(era.Sign{Pos: r.position(r.workflows[0].pos), What: "the DAG's arguments"})
	}
	d := signs.Decide()
	if d.Proved {
		return d.Major, ""
	}
	return d.Major, d.Reason
}
