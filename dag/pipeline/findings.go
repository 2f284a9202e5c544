package pipeline

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

// nowhere is the position of a finding that [findings.add] is yet to locate.
var nowhere dag.Pos

// maxComparisons bounds the letters that all suggestions compare. Without it, many
// unknown ids in a large dataflow would cost the product of the two numbers.
const maxComparisons = 100_000_000

// findings collects what validation finds.
type findings struct {
	list     dag.Diagnostics
	compared int
}

// add records a finding about a field of p, whose address is prefix and its id.
// The message gains the address, since what comes from a store has no position.
func (f *findings) add(prefix string, p part, path string, d dag.Diagnostic) {
	if p.origin.damaged && d.Code == "missing-key" {
		return // the reader has reported why
	}
	d.Pos = p.origin.Of(path)
	d.Node = prefix + p.id
	subject := p.kind.noun()
	if p.id != "" {
		subject += " " + printable(d.Node)
	}
	d.Message = subject + ": " + d.Message
	f.list = append(f.list, d)
}

func printable(text string) string {
	if quoted := strconv.Quote(text); quoted[1:len(quoted)-1] != text {
		return quoted
	}
	return text
}

// advise returns d with the candidate nearest to word as its remedy, or else
// with the fallback.
func (f *findings) advise(d dag.Diagnostic, word string, candidates iter.Seq[string], fallback string) dag.Diagnostic {
	if f.compared < maxComparisons && len(word) <= maxIDLength {
		all := slices.Sorted(candidates)
		f.compared += len(all) * max(len(word)*len(word), 100) // sorting is not free either
		if near, ok := suggest.Closest(word, all); ok {
			return d.WithRemedy("Did you mean %q?", near)
		}
	}
	return d.WithRemedy("%s", fallback)
}

// repeated reports that p has the id that first has.
func (f *findings) repeated(prefix string, p, first part) {
	if p.origin.Pos == nowhere || p.origin.Pos.File == first.origin.Pos.File && p.origin.Pos.Line < first.origin.Pos.Line {
		p, first = first, p
	}
	d := dag.Errorf(nowhere, "duplicate-id", "the id %q is already that of a %s%s", p.id, first.kind.noun(), first.where("id"))
	f.add(prefix, p, "id", d.WithRemedy("Give one of the two another id."))
}

// where returns " at file:line:column" for a field, if that is known.
func (p part) where(path string) string {
	if pos := p.origin.Of(path); pos != nowhere {
		return " at " + pos.String()
	}
	return ""
}

// sorted returns the findings in the order of the files.
func (f *findings) sorted() dag.Diagnostics {
	slices.SortStableFunc(f.list, func(a, b dag.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	return slices.Compact(f.list)
}

func sortedKeys[V any](m map[string]V) []string {
	if len(m) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(m))
}
