package prefilter

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A Regexp gives the results of a [regexp.Regexp]. It derives from the expression some
// strings of which every match holds one, and looks for those first.
type Regexp struct {
	full     *regexp.Regexp
	required *Words // nil if none are known
}

// MustCompile is [regexp.MustCompile].
func MustCompile(expr string) *Regexp {
	full := regexp.MustCompile(expr)
	tree, _ := syntax.Parse(expr, syntax.Perl) // it has just been compiled
	r := &Regexp{full: full}
	if words := required(tree); words != nil {
		r.required = new(NewWords(words))
	}
	return r
}

// required returns strings of which every match holds one, or nil if it knows none.
func required(re *syntax.Regexp) (anyOf []string) {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 && !slices.Contains(re.Rune, utf8.RuneError) { // which any invalid byte matches
			return []string{string(re.Rune)}
		}
	case syntax.OpCharClass:
		return membersOf(re.Rune)
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if other := required(part); shortest(other) > shortest(anyOf) {
				anyOf = other
			}
		}
	case syntax.OpAlternate:
		for _, branch := range re.Sub {
			other := required(branch)
			if other == nil {
				return nil
			}
			anyOf = append(anyOf, other...)
		}
		slices.Sort(anyOf)
		return slices.Compact(anyOf)
	}
	return anyOf
}

// membersOf returns the characters in the ranges of a class, if they are few and in ASCII.
func membersOf(ranges []rune) (members []string) {
	const most = 8
	for bounds := range slices.Chunk(ranges, 2) {
		for r := bounds[0]; r <= bounds[1]; r++ {
			if len(members) == most || r >= utf8.RuneSelf {
				return nil
			}
			members = append(members, string(r))
		}
	}
	return members
}

// shortest returns the length of the shortest text, or 0 if there is none.
func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

func (r *Regexp) mayMatch(text string) bool {
	return r.required == nil || r.required.AnyIn(text)
}

// MatchString is [regexp.Regexp.MatchString].
func (r *Regexp) MatchString(text string) bool { return r.mayMatch(text) && r.full.MatchString(text) }

// FindStringIndex is [regexp.Regexp.FindStringIndex].
func (r *Regexp) FindStringIndex(text string) []int {
	if !r.mayMatch(text) {
		return nil
	}
	return r.full.FindStringIndex(text)
}

// FindStringSubmatch is [regexp.Regexp.FindStringSubmatch].
func (r *Regexp) FindStringSubmatch(text string) []string {
	if !r.mayMatch(text) {
		return nil
	}
	return r.full.FindStringSubmatch(text)
}

// FindAllStringSubmatch is [regexp.Regexp.FindAllStringSubmatch].
func (r *Regexp) FindAllStringSubmatch(text string, n int) [][]string {
	if !r.mayMatch(text) {
		return nil
	}
	return r.full.FindAllStringSubmatch(text, n)
}
