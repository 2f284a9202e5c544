package secret

import "strings"

// A quote within quotes is spelled as a run of these, as in '"'"' or \', and each
// further layer makes the run longer.
const quoting = quotes + `\`

// isNested reports whether a run is a quote that a shell has quoted in turn.
func isNested(run string) bool { return len(run)-strings.Count(run, `\`) >= 3 }

// quoted returns what lies within the quotes at an offset. A text that is cut short
// needs no closing one.
func (s *scanner) quoted(at int) (from, to int, ok bool) {
	quote := s.skip(at, `\`)
	if !s.isAt(quote, quotes) {
		return 0, 0, false
	}
	opener, run := s.text[at:quote+1], strings.TrimRight(s.text[at:s.skip(at, quoting)], `\`)
	isEmpty := strings.HasPrefix(run, opener+opener) && s.endsString(at+len(run))
	if isNested(run) && !isEmpty {
		return at + len(run), s.nestedCloser(at + len(run)), true
	}
	return quote + 1, s.closer(quote+1, opener), true
}

// closer returns the offset at which a string that opener began ends.
func (s *scanner) closer(at int, opener string) int {
	for at < len(s.text) {
		if strings.HasPrefix(s.text[at:], opener) {
			end := s.skip(at, quoting)
			isOwnQuote := s.text[at:end] == `'"'"'` || s.text[at:end] == `'\''`
			if s.endsString(end) && !isOwnQuote {
				return at
			}
			at = end
		} else if s.text[at] == '\\' {
			at += 2
		} else {
			at++
		}
	}
	return len(s.text)
}

// nestedCloser is closer for a string that a nested quote began.
func (s *scanner) nestedCloser(at int) int {
	for at < len(s.text) {
		end := s.skip(at, quoting)
		if isNested(s.text[at:end]) && s.endsString(end) {
			return at
		}
		at = max(end, at+1)
	}
	return at
}

// endsString reports whether a quote before this offset can close a string. One
// that a word follows lies within it.
func (s *scanner) endsString(at int) bool { return !s.isAt(at, identifier) }

// openerBefore returns the offset of the quote that stands right before an offset.
func (s *scanner) openerBefore(at int) int {
	if start := s.before(at, quoting) + 1; isNested(s.text[start:at]) {
		return start
	}
	return s.before(at-1, `\`) + 1
}
