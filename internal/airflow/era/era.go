// Package era tells, from their text, which major version of Airflow some files were
// written for. A spelling that a version cannot load is proof; one that is merely
// unusual there is a hint, and a version taken from hints is a guess.
package era

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
)

// A Sign is a spelling, and where it stands.
type Sign struct {
	Pos  dag.Pos
	What string
}

func (s Sign) String() string { return s.What + " at " + s.Pos.File + ":" + strconv.Itoa(s.Pos.Line) }

// A meaning is what a sign tells.
type meaning int

const (
	only1   meaning = iota // proof of Airflow 1.10
	before3                // proof of 1.10 or 2
	since2                 // proof of 2 or 3
	only3                  // proof of 3
	like1                  // usual in 1.10
	like2                  // usual in 2, and deprecated in 3
	like3                  // usual in 3, and possible in 2.11
	meanings
)

// Signs holds the first sign of each meaning. The zero value holds none.
type Signs struct{ first [meanings]Sign }

// Add adds the signs of further files.
func (s *Signs) Add(more Signs) {
	for m := range meanings {
		s.first[m] = cmp.Or(s.first[m], more.first[m])
	}
}

func (s *Signs) has(m meaning) bool { return s.first[m].What != "" }

// A Decision is the version that some files are taken to be for.
type Decision struct {
	Major int // 1, 2 or 3
	// Proved says that the files can only be on that side of Airflow 3, where the
	// meaning of schedules changes.
	Proved bool
	Reason string // a phrase
}

// Conflict reports whether some signs need Airflow 3, and others an older one.
func (s Signs) Conflict() bool { return s.has(only3) && s.has(before3) }

// AddOlder adds proof that a file is for an Airflow before 3.
func (s *Signs) AddOlder(sign Sign) { s.first[before3] = cmp.Or(s.first[before3], sign) }

// Decide returns the version that the signs point to.
func (s Signs) Decide() Decision {
	switch {
	case s.Conflict():
		return Decision{3, false, fmt.Sprintf("%s needs Airflow 3, and %s an older one", s.first[only3], s.first[before3])}
	case s.has(only3):
		return Decision{3, true, s.first[only3].String()}
	case s.has(before3) && s.has(since2):
		return Decision{2, true, s.first[before3].String()}
	case s.has(only1):
		return Decision{1, true, s.first[only1].String()}
	case s.has(like1):
		return Decision{1, true, s.first[like1].String() + ", with nothing that needs Airflow 2"}
	case s.has(before3):
		return Decision{2, true, s.first[before3].String()}
	case s.has(like3) && !s.has(like2):
		return Decision{3, false, s.first[like3].String() + " suggests it, but Airflow 2.11 has that too"}
	case s.has(like2):
		return Decision{2, false, s.first[like2].String() + " suggests it, but Airflow 3 has that too"}
	}
	return Decision{2, false, "nothing in the sources tells"}
}

// For returns the version that s proves for one of its files, whose own signs are
// given, or 0 if it proves none. Where files conflict, each goes by its own.
func (s Signs) For(own Signs) int {
	if s.Conflict() {
		s = own
	}
	switch d := s.Decide(); {
	case !d.Proved:
		return 0
	case own.has(only1):
		return 1
	default:
		return d.Major
	}
}

// Settled reports whether the signs of one file prove its version so well that [Signs.For]
// gives the same, whatever the other files hold.
func (s Signs) Settled() bool {
	only2 := s.has(before3) && s.has(since2)
	return !s.Conflict() && (s.has(only1) || only2 || s.has(only3))
}

// Name returns a major version as users name it.
func Name(major int) string {
	if major == 1 {
		return "1.10"
	}
	return strconv.Itoa(major)
}
