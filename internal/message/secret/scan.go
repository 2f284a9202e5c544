package secret

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/charset"
)

const (
	capitals       = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits         = "0123456789"
	lowerCase      = "abcdefghijklmnopqrstuvwxyz"
	identifier     = lowerCase + capitals + digits + "_"
	nameCharacters = identifier + ".-"
	quotes         = `"'`
	blanks         = " \t"
	spaces         = blanks + "\r\n"
)

var (
	httpSchemes = strings.Fields("Basic Bearer OAuth Token token") // which come before the secret in a header
	noValues    = strings.Fields("true false none null *** ... … %s VALUE")
)

var inName = charset.Of(nameCharacters)

// A scanner finds the secrets of one text, in time that is linear in its length.
// It looks at each name in turn, and asks whether a secret follows it.
type scanner struct {
	text  string // with a Hole for each byte of a template
	found []Span

	whole string // the text with its templates, or "" if the text is the code of one
	lists *bool  // the answer of listsSettings, once it is asked
}

func newScanner(text string) scanner {
	s := scanner{text: text, whole: text}
	if strings.Contains(text, "{") {
		s.blankTemplates("{{", "}}")
		s.blankTemplates("{%", "%}")
		s.blankTemplates("${", "}")
	}
	return s
}

// listsSettings reports whether the text is JAAS or libpq's, whose settings are parted by spaces.
func (s *scanner) listsSettings() bool {
	if s.lists == nil {
		s.lists = new(containsAny(s.whole, []string{"LoginModule", "host=", "dbname="}))
	}
	return *s.lists
}

// blankTemplates makes holes of the tags that open and close so. A tag is code,
// and is searched by itself.
func (s *scanner) blankTemplates(opener, closer string) {
	var blanked strings.Builder
	rest := s.text
	for {
		before, tag, _ := strings.Cut(rest, opener)
		code, after, isClosed := strings.Cut(tag, closer)
		if !isClosed {
			break
		}
		blanked.Grow(len(rest))
		blanked.WriteString(before)
		inner := scanner{text: code}
		inner.scan()
		start := blanked.Len() + len(opener)
		for _, span := range inner.found {
			s.found = append(s.found, Span{start + span.Start, start + span.End, span.Name, Likely})
		}
		blanked.WriteString(strings.Repeat(Hole, len(opener)+len(code)+len(closer)))
		rest = after
	}
	if blanked.Len() > 0 {
		blanked.WriteString(rest)
		s.text = blanked.String()
	}
}

func (s *scanner) scan() {
	for at := 0; at < len(s.text); {
		end := inName.Skip(s.text, at)
		if end == at {
			at++
			continue
		}
		span := s.after(at, end)
		if span.Level >= Likely {
			s.add(span)
			end = max(end, span.End)
		}
		at = end
	}
}

// after returns the secret, if any, that the name at [start, end) announces.
func (s *scanner) after(start, end int) Span {
	name, rest := s.text[start:end], s.text[end:]
	switch {
	case strings.HasPrefix(rest, "://"):
		return s.userInfo(name, end+len("://"))
	case strings.HasPrefix(rest, ":") && strings.EqualFold(name, "oracle"):
		return s.oracleLogin(end + 1)
	case name == "-----BEGIN":
		return s.privateKey(end)
	}
	return s.setting(start, end)
}

// add records the known parts of a secret, unless it only stands for one.
func (s *scanner) add(span Span) {
	if isPlaceholder(s.text[span.Start:span.End]) {
		return
	}
	at := span.Start
	for part := range strings.SplitSeq(s.text[span.Start:span.End], Hole) {
		if strings.Trim(part, spaces) != "" && part != Stars {
			s.found = append(s.found, Span{at, at + len(part), span.Name, span.Level})
		}
		at += len(part) + len(Hole)
	}
}

func (s *scanner) spans() []Span {
	slices.SortFunc(s.found, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	return s.found
}

// isPlaceholder reports whether a value is filled in later, or says that there is none.
func isPlaceholder(value string) bool {
	if scheme, rest, ok := strings.Cut(value, " "); ok && slices.Contains(httpSchemes, scheme) {
		value = rest
	}
	value = strings.TrimSpace(value)
	variable, hasDollar := strings.CutPrefix(value, "$")
	isVariable := hasDollar && variable != "" && strings.Trim(variable, capitals+digits+"_") == ""
	isCommand := strings.HasPrefix(value, "$(") || strings.HasPrefix(value, "`")
	isTemplate := strings.HasPrefix(value, Hole) || strings.HasPrefix(value, "{{") || strings.HasPrefix(value, "${")
	isFormatField := strings.HasPrefix(value, "{") && strings.Trim(value[1:], lowerCase+"_.") == "}"
	if value == "" || isVariable || isCommand || isTemplate || isFormatField {
		return true
	}
	return slices.ContainsFunc(noValues, func(word string) bool { return strings.EqualFold(value, word) })
}

func isName(text string) bool { return text != "" && inName.Skip(text, 0) == len(text) }

func isFlag(text string) bool { return strings.HasPrefix(text, "-") && isName(text) }

// skip returns the first offset from at on whose character is not in set.
func (s *scanner) skip(at int, set string) int {
	for at < len(s.text) && strings.IndexByte(set, s.text[at]) >= 0 {
		at++
	}
	return at
}

// isAt reports whether the character at an offset is in set.
func (s *scanner) isAt(at int, set string) bool {
	return 0 <= at && at < len(s.text) && strings.IndexByte(set, s.text[at]) >= 0
}

// before returns the offset of the last character before at that is not in set, or -1.
func (s *scanner) before(at int, set string) int {
	return len(strings.TrimRight(s.text[:at], set)) - 1
}
