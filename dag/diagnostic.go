package dag

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Pos is a place in a file. Lines and columns count from 1; 0 is unknown.
type Pos struct {
	File         string
	Line, Column int
}

// String returns "file:line:column", less the parts that are unknown.
func (p Pos) String() string {
	s := p.File
	if p.Line > 0 {
		s += fmt.Sprintf(":%d", p.Line)
		if p.Column > 0 {
			s += fmt.Sprintf(":%d", p.Column)
		}
	}
	return strings.TrimPrefix(s, ":")
}

// A Severity says how much a diagnostic matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // there is no result
	Warning Severity = "warning" // the result may not do what its source did
	Note    Severity = "note"    // worth knowing
)

// A Diagnostic is a finding about an input: where, what, and what to do.
// [Errorf], [Warningf], [Notef] and [Diagnostic.WithRemedy] put *** in place of
// each credential that their arguments hold, as [Redact] does: "--password ***".
type Diagnostic struct {
	Pos      Pos
	Severity Severity
	Code     string // a stable name for this kind of finding, such as "cycle"
	Node     string // the id of the node concerned, if any
	Message  string
	Remedy   string
}

// Errorf returns a diagnostic of severity Error.
func Errorf(pos Pos, code, format string, args ...any) Diagnostic {
	return Diagnostic{Pos: pos, Severity: Error, Code: code, Message: sprintf(format, args...)}
}

// Warningf returns a diagnostic of severity Warning.
func Warningf(pos Pos, code, format string, args ...any) Diagnostic {
	return Diagnostic{Pos: pos, Severity: Warning, Code: code, Message: sprintf(format, args...)}
}

// Notef returns a diagnostic of severity Note.
func Notef(pos Pos, code, format string, args ...any) Diagnostic {
	return Diagnostic{Pos: pos, Severity: Note, Code: code, Message: sprintf(format, args...)}
}

// WithRemedy returns d with advice on what to do about it.
func (d Diagnostic) WithRemedy(format string, args ...any) Diagnostic {
	d.Remedy = sprintf(format, args...)
	return d
}

// At returns d as a finding about n, at n's position unless it has its own.
func (d Diagnostic) At(n Node) Diagnostic {
	d.Node = n.ID
	if d.Pos == (Pos{}) {
		d.Pos = n.Pos
	}
	return d
}

// Error returns "file:line:column: severity: message [code]", with the remedy
// indented on a second line.
func (d Diagnostic) Error() string {
	s := fmt.Sprintf("%s: %s [%s]", d.Severity, d.Message, d.Code)
	if pos := d.Pos.String(); pos != "" {
		s = pos + ": " + s
	}
	if d.Remedy != "" {
		s += "\n  " + d.Remedy
	}
	return s
}

// Diagnostics is a list of findings. Functions that find fault with their
// input return one as their error; [DiagnosticsOf] gets it back.
type Diagnostics []Diagnostic

// Error returns the findings, one below the other.
func (ds Diagnostics) Error() string {
	lines := make([]string, len(ds))
	for i, d := range ds {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}

// Has reports whether any finding has the given severity.
func (ds Diagnostics) Has(severity Severity) bool {
	return slices.ContainsFunc(ds, func(d Diagnostic) bool { return d.Severity == severity })
}

// Err returns ds if any finding is an error, and nil otherwise.
func (ds Diagnostics) Err() error {
	if ds.Has(Error) {
		return ds
	}
	return nil
}

// DiagnosticsOf returns the findings that err holds. Any other error becomes
// one finding with the code "failed" and no position.
func DiagnosticsOf(err error) Diagnostics {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all Diagnostics
		for _, part := range joined.Unwrap() {
			all = append(all, DiagnosticsOf(part)...)
		}
		return all
	}
	if ds, ok := errors.AsType[Diagnostics](err); ok {
		return ds
	}
	if d, ok := errors.AsType[Diagnostic](err); ok {
		return Diagnostics{d}
	}
	return Diagnostics{Errorf(Pos{}, "failed", "%v", err)}
}
