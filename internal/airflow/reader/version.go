package reader

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/python/eval"
)

// This file answers a file that asks for the version of Airflow.

// pinnedVersion returns the release of a major version from which the catalogue is made.
func pinnedVersion(major int) []int {
	if major == 2 {
		return []int{2, 11, 2}
	}
	return []int{3, 3, 2}
}

func (r *reader) majorVersion() int { return cmp.Or(r.Airflow, r.major) }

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
	module, flag, _ := strings.Cut(name, ".version_compat.AIRFLOW_V_")
	flag, ok = strings.CutSuffix(flag, "_PLUS")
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
	if !r.taken[input{kind: versionInput}] || !isFlag && !isVersionText(name) {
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

// Lacks reports whether the Airflow that the options name is without a module. A file
// may try to import one to tell the versions apart.
func (r *reader) Lacks(module string) bool {
	return r.Airflow == 2 && strings.HasPrefix(module+".", "airflow.sdk.")
}

// tryAirflow3 turns to Airflow 3 if no version was named, and the file proves not to be
// for Airflow 2. It reports whether it did.
func (r *reader) tryAirflow3(refusal *eval.Refusal) bool {
	fails := refusal != nil && refusal.Reason == eval.Raised
	guessedTwo := r.taken[input{kind: versionInput}] && r.Airflow == 0 && r.major == 2
	provesWrong := fails || r.era.version() == 3
	if !guessedTwo || !provesWrong {
		return false
	}
	r.major = 3
	return true
}

// evidence is what tells the version of Airflow that a file was written for.
type evidence struct{ one, two, standard, three bool }

func (e *evidence) noteName(name string) {
	under := func(prefix string) bool { return strings.HasPrefix(name, "airflow."+prefix) }
	core := under("operators.") || under("sensors.") || under("hooks.")
	oldSuffix := strings.Contains(name, "_operator.") || strings.Contains(name, "_sensor.") || strings.Contains(name, "_hook.")
	e.one = e.one || under("contrib.") || core && oldSuffix
	e.two = e.two || core
	e.standard = e.standard || under("providers.standard.")
	e.three = e.three || under("sdk")
}

func (e evidence) version() int {
	switch {
	case e.three:
		return 3
	case e.one:
		return 1
	case e.standard && !e.two:
		return 3
	}
	return 2
}
