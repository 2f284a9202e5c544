// Package charset offers sets of ASCII characters, for scanners that look up each byte of a text.
package charset

// A Set tells, for each byte, whether it is a member.
type Set [256]bool

// Of returns the set of the given characters, which are in ASCII.
func Of(characters string) *Set {
	var set Set
	for _, c := range []byte(characters) {
		set[c] = true
	}
	return &set
}

// Next returns the offset of the first member in text[from:], or the length of text if there is none.
func (s *Set) Next(text string, from int) int {
	for from < len(text) && !s[text[from]] {
		from++
	}
	return from
}

// Skip returns the offset at which the members that start text[from:] end.
func (s *Set) Skip(text string, from int) int {
	for from < len(text) && s[text[from]] {
		from++
	}
	return from
}

// OccursIn reports whether text holds a member.
func (s *Set) OccursIn(text string) bool { return s.Next(text, 0) < len(text) }
