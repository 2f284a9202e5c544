// Package key has Airflow's rules for the ids of DAGs, tasks and task groups,
// which Airflow calls keys.
package key

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Kind is what an id names.
type Kind string

// The kinds of id, as messages name them.
const (
	DAG   Kind = "DAG"
	Task  Kind = "task"
	Group Kind = "task group"
)

// Longest returns the most characters that an id may have.
func (k Kind) Longest() int {
	if k == Group {
		return 200
	}
	return 250
}

// signs returns what an id may hold besides letters and digits. A dot parts a
// group's id from those of its members.
func (k Kind) signs() string {
	if k == Group {
		return "_-"
	}
	return "_-."
}

// Accepts reports whether Airflow takes id.
func (k Kind) Accepts(id string) bool {
	isForbidden := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune(k.signs(), r)
	}
	return id != "" && utf8.RuneCountInString(id) <= k.Longest() && !strings.ContainsFunc(id, isForbidden)
}

// Rule says which ids Airflow takes, as part of a message.
func (k Kind) Rule() string {
	return fmt.Sprintf("1 to %d letters, digits and the signs %s", k.Longest(), k.signs())
}
