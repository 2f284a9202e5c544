package syntax

import (
	"fmt"
	"slices"
)

// An Error says where and why a source was refused.
type Error struct {
	Line, Col int // from 1; Col counts characters
	Msg       string
	Limit     bool   // the source may be valid, but is past one of the [Limits]
	Raise     string // the name that users know that limit by, if it can be raised
	Encoding  bool   // the source may be valid, but in an encoding other than UTF-8
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Col, e.Msg) }

// A fault ends a parse, as the value of a panic.
type fault struct {
	err    error
	offset int
	final  bool // no other reading of the source can avoid it
}

// catch runs parse and returns its fault, or nil.
func catch(parse func()) (failed *fault) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *fault:
			failed = r
		default:
			panic(r)
		}
	}()
	parse()
	return nil
}

func (s *scanner) fail(offset int, format string, args ...any) {
	panic(&fault{err: s.errorAt(offset, format, args...), offset: offset})
}

func (s *scanner) failLimit(offset int, raise, format string, args ...any) {
	err := s.errorAt(offset, format, args...)
	err.Limit, err.Raise = true, raise
	panic(&fault{err: err, final: true})
}

func (s *scanner) failEncoding(offset int, format string, args ...any) {
	err := s.errorAt(offset, format, args...)
	err.Encoding = true
	panic(&fault{err: err, final: true})
}

func (s *scanner) errorAt(offset int, format string, args ...any) *Error {
	line, col := s.file.Position(offset)
	return &Error{Line: line, Col: col, Msg: fmt.Sprintf(format, args...)}
}

// unexpected fails at the token, which is not what the grammar wants. It names
// the likelier cause where it can tell one.
func (p *parser) unexpected(wanted string) {
	found := p.tok
	if p.abandoned != nil && p.abandoned.offset > found.Start {
		panic(p.abandoned)
	}
	message := "invalid syntax: expected " + wanted
	switch {
	case found.kind == indentToken:
		message = "unexpected indent"
	case found.kind == newlineToken && wanted == anExpression:
		message = "the line ends before its statement does; to continue it, put it in parentheses"
	case found.kind == asyncKeyword || found.kind == awaitKeyword:
		message += "; " + found.kind.quoted() + " is a keyword since Python 3.7"
	}
	p.failWithinBrackets(found.Start, "%s", message)
}

// failWithinBrackets first skips to the end of the open brackets, since one that
// is never closed explains any fault within it.
func (p *parser) failWithinBrackets(offset int, format string, args ...any) {
	inField := slices.ContainsFunc(p.open, func(b bracket) bool { return b.field })
	for !inField && len(p.open) > 0 {
		p.skip()
	}
	p.fail(offset, format, args...)
}
