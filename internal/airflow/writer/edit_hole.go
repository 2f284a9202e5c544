package writer

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// A hole is an input that holds a plain word, or a count, in each run of a call. The
// conversion passes those on, so new code can name the input in the place of its value.
type hole struct {
	input
	variable string // with which its text starts
	level    int    // how many calls up from the task's it stands
	source   string // how code at that level writes it
}

var plainWord = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

func isWord(v dag.Value) bool {
	word, _ := v.(dag.String)
	return plainWord.MatchString(string(word))
}

func isCount(v dag.Value) bool {
	n, _ := v.(dag.Int)
	return n > 0
}

func every(values []dag.Value, is func(dag.Value) bool) bool {
	return !slices.ContainsFunc(values, func(v dag.Value) bool { return !is(v) })
}

func (e *editor) canBeHole(in input) bool {
	isOrdinary := func(v dag.Value) bool {
		return isWord(v) && !strings.Contains(e.options.Particular, string(v.(dag.String)))
	}
	return every(in.values, isOrdinary) || every(in.values, isCount)
}

// varies reports whether the input differs among some runs, which are given by their indexes.
func (in input) varies(runs []int) bool {
	return slices.ContainsFunc(runs, func(i int) bool { return !dag.Equal(in.values[i], in.values[runs[0]]) })
}

// follows reports whether none of some runs shows which of two holes a value came from.
func (h hole) follows(other hole, runs []int) bool {
	return !slices.ContainsFunc(runs, func(i int) bool {
		if !isCount(h.values[i]) || !isCount(other.values[i]) {
			return !dag.Equal(h.values[i], other.values[i])
		}
		return h.count(i)-other.count(i) != h.count(runs[0])-other.count(runs[0])
	})
}

func (h hole) count(run int) int64 { return int64(h.values[run].(dag.Int)) }

func pythonCode(text string) dag.Value { return dag.Expr{Lang: model.Python, Text: []string{text}} }

// withWords returns v with the holes in the place of the words that they hold in a run.
func withWords(v dag.Value, holes []hole, run int) dag.Value {
	holes = slices.DeleteFunc(slices.Clone(holes), func(h hole) bool { return !isWord(h.values[run]) })
	word := func(h hole) string { return string(h.values[run].(dag.String)) }
	slices.SortStableFunc(holes, func(a, b hole) int { return len(word(b)) - len(word(a)) })
	return replaceText(v, func(v dag.Value) dag.Value {
		parts := partsOf(v)
		for _, h := range holes {
			parts = splitAt(parts, word(h), pythonCode(h.text))
		}
		joined := dag.Join(parts...)
		_, wasKnown := v.(dag.String)
		if only := partsOf(joined); wasKnown && len(only) == 1 {
			return only[0] // it is text already
		}
		return joined
	})
}

// splitAt returns the parts of a text, with a value in the place of each occurrence of a word.
func splitAt(parts []dag.Value, word string, instead dag.Value) (split []dag.Value) {
	for _, part := range parts {
		known, ok := part.(dag.String)
		if !ok {
			split = append(split, part)
			continue
		}
		for i, piece := range strings.Split(string(known), word) {
			if i > 0 {
				split = append(split, instead)
			}
			split = append(split, dag.String(piece))
		}
	}
	return split
}

// replaceNumbers replaces, in order, each number in v and each text that is only one.
// Where change returns "", that stays.
func replaceNumbers(v dag.Value, change func(n int64) (code string)) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		switch v := v.(type) {
		case dag.List, dag.Dict:
			return nil
		case dag.Int:
			if code := change(int64(v)); code != "" {
				return pythonCode(code)
			}
		case dag.String:
			n, err := strconv.ParseInt(string(v), 10, 64)
			if err != nil || strconv.FormatInt(n, 10) != string(v) {
				break
			}
			if code := change(n); code != "" {
				return pythonCode("str(" + code + ")")
			}
		}
		return v
	})
}

// A sum is a number that follows a count.
type sum struct {
	hole   hole
	offset int64
}

func (s sum) String() string {
	switch {
	case s.offset > 0:
		return fmt.Sprintf("%s + %d", s.hole.text, s.offset)
	case s.offset < 0:
		return fmt.Sprintf("%s - %d", s.hole.text, -s.offset)
	}
	return s.hole.text
}

// sumFor returns the sum that gives some numbers, one in each of the runs.
func sumFor(numbers []int64, runs []int, holes []hole) (sum, bool) {
	for _, h := range holes {
		if !isCount(h.values[runs[0]]) {
			continue
		}
		s, fits := sum{h, numbers[0] - h.count(runs[0])}, true
		for j, run := range runs {
			fits = fits && numbers[j] == h.count(run)+s.offset
		}
		if fits {
			return s, true
		}
	}
	return sum{}, false
}

// What is taken unseen. Platforms cut longer names, and treat a single machine apart.
const (
	usualLength = 24
	usualCount  = 2
)

// check returns the statement that rejects what is unlike the values that a hole has in some runs.
func (e *editor) check(h hole, runs []int, sums map[int]sum) *statement {
	if isWord(h.values[runs[0]]) {
		matches := call(e.symbol(dag.Symbol{Module: "re", Name: "fullmatch"}), text(h.pattern(runs)), atom(h.text))
		test := sequence(atom("if not "), matches)
		if particular := e.options.Particular; particular != "" {
			test = sequence(test, atom(" or "+h.text+" in "+quote(particular)))
		}
		return rejection(test, []input{h.input})
	}
	least := int64(usualCount)
	for _, s := range sums {
		if s.hole.text == h.text {
			least = max(least, usualCount-s.offset)
		}
	}
	for _, run := range runs {
		least = min(least, h.count(run))
	}
	return rejection(atom(fmt.Sprintf("if not isinstance(%[1]s, int) or %[1]s < %[2]d", h.text, least)), []input{h.input})
}

func (h hole) pattern(runs []int) string {
	longest, signs := usualLength, ""
	for _, sign := range []string{"_", "-"} {
		for _, run := range runs {
			word := string(h.values[run].(dag.String))
			longest = max(longest, len(word))
			if strings.Contains(word, sign) && !strings.Contains(signs, sign) {
				signs += sign
			}
		}
	}
	return fmt.Sprintf("[a-z][a-z0-9%s]{0,%d}", signs, longest-1)
}
