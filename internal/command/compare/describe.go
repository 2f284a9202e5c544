package compare

import (
	"strings"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// This file puts a mismatch into words.

// describe says how a facet differs, and returns what each side has.
func (d mismatch) describe(spell both[speller]) (message string, values both[string]) {
	f := d.either()
	was, is := spell[before].shown(d[before]), spell[after].shown(d[after])
	if d[before] != nil && d[after] != nil {
		was = hideTwins(d[after].value, was)
		is = hideTwins(d[before].value, is)
	}
	const context = 30
	values[before], values[after] = differingParts(was, is, context)
	switch {
	case d[before] == nil:
		return "has " + f.name + " only in NEW", values
	case d[after] == nil:
		return "has " + f.name + " only in OLD", values
	case was == is && f.name != callableFacet:
		return "differs in " + f.name + ": in code, in a secret, or in the task from which a value comes", values
	}
	return "differs in " + f.name, values
}

// isOnlyInBuckets reports whether two values would be the same if the starts of their URLs were.
func (d mismatch) isOnlyInBuckets(spell both[speller]) bool {
	if d[before] == nil || d[after] == nil {
		return false
	}
	was, is := spell[before].exactly(d[before].value), spell[after].exactly(d[after].value)
	return placeOfData.ReplaceAllString(was, "") == placeOfData.ReplaceAllString(is, "")
}

// hideTwins hides the words that are secrets in the other side's list, where their flags tell.
func hideTwins(other dag.Value, shown string) string {
	list, _ := other.(dag.List)
	for i, redacted := range dag.Redact(list).(dag.List) {
		if word := text.Of(list[i]); redacted == dag.String("***") && word.Complete() {
			shown = strings.ReplaceAll(shown, `"`+word.Known+`"`, `"***"`)
		}
	}
	return shown
}

// differingParts returns two texts without most of what they have in common at their
// ends, if they are long. It keeps so many bytes of context.
func differingParts(a, b string, context int) (_, _ string) {
	const short = 100
	if context > 0 && len(a) <= short && len(b) <= short {
		return a, b
	}
	start, rest := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for rest < min(len(a), len(b))-start && a[len(a)-1-rest] == b[len(b)-1-rest] {
		rest++
	}
	cut := func(s string) string {
		from, to := max(start-context, 0), min(len(s)-rest+context, len(s))
		for from > 0 && from < len(s) && !utf8.RuneStart(s[from]) {
			from--
		}
		for to < len(s) && !utf8.RuneStart(s[to]) {
			to++
		}
		part := s[from:to]
		if from > 0 && context > 0 {
			part = "…" + part
		}
		if to < len(s) && context > 0 {
			part += "…"
		}
		return part
	}
	return cut(a), cut(b)
}
