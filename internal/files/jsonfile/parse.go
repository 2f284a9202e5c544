// Package jsonfile reads JSON with comments and trailing commas, knows where each
// value stands, and writes it back as standard JSON. Its errors are
// dag.Diagnostics.
package jsonfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/textfile"
)

const (
	defaultMaxSize = 64 << 20
	maxDepth       = 200
)

// Load returns the bytes of a file, of which there may be maxSize; 0 means 64 MiB.
func Load(path string, maxSize int) ([]byte, error) {
	maxSize = cmp.Or(maxSize, defaultMaxSize)
	file, err := os.Open(path)
	if err != nil {
		return nil, Unreadable(path, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, max(int64(maxSize), int64(maxSize)+1)))
	if err != nil {
		return nil, Unreadable(path, err)
	}
	if len(data) > maxSize {
		return nil, dag.Errorf(dag.Pos{File: path}, "json-limit", "the file is too large (the limit file-size is %d)", maxSize).
			WithRemedy("Split it, or raise the limit with --limit file-size=VALUE.")
	}
	return data, nil
}

// Unreadable returns the diagnostic for a file or folder that cannot be read.
func Unreadable(path string, err error) dag.Diagnostic {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return dag.Errorf(dag.Pos{File: path}, "unreadable", "cannot read it: %v", err).WithRemedy("Check the path.")
}

// Read loads and parses a file.
func Read(path string, maxSize int) (Node, error) {
	data, err := Load(path, maxSize)
	if err != nil {
		return Node{}, err
	}
	return Parse(path, data)
}

// Parse reads the one value of a file. No object may have a key twice.
func Parse(path string, data []byte) (Node, error) {
	text, err := textfile.Decode(data)
	f := newFile(path, text+"\n") // hujson wants even the last comment to end its line
	if err != nil || !utf8.ValidString(text) {
		return Node{}, dag.Errorf(f.pos(max(0, strings.IndexRune(text, utf8.RuneError))), "json-syntax", "the file is not UTF-8").
			WithRemedy("Save it as UTF-8.")
	}
	if offset, deep := tooDeep(text); deep {
		return Node{}, dag.Errorf(f.pos(offset), "json-limit", "the file nests deeper than %d levels", maxDepth).WithRemedy("Flatten it.")
	}
	value, err := hujson.Parse([]byte(f.text))
	if err != nil {
		return Node{}, f.syntaxError(err)
	}
	root := Node{f, &value, value.StartOffset}
	return root, root.repeatedKeys(nil).Err()
}

// A file turns offsets into positions.
type file struct {
	path, text string
	// marks holds the positions of evenly spaced points, so that minified JSON
	// costs no more to locate than any other.
	marks []mark
}

type mark struct{ offset, line, column int }

func newFile(path, text string) *file {
	const bytesPerMark = 256
	at := mark{0, 1, 1}
	f := &file{path, text, []mark{at}}
	for offset, r := range text {
		at.offset = offset
		if offset-f.marks[len(f.marks)-1].offset >= bytesPerMark {
			f.marks = append(f.marks, at)
		}
		at = at.after(r)
	}
	return f
}

func (m mark) after(r rune) mark {
	m.column++
	if r == '\n' {
		m.line, m.column = m.line+1, 1
	}
	return m
}

func (f *file) pos(offset int) dag.Pos {
	i, exact := slices.BinarySearchFunc(f.marks, offset, func(m mark, offset int) int { return m.offset - offset })
	if !exact {
		i--
	}
	at := f.marks[i]
	for _, r := range f.text[at.offset:offset] {
		at = at.after(r)
	}
	return dag.Pos{File: f.path, Line: at.line, Column: at.column}
}

// syntaxError takes the position out of hujson's message, its only place.
func (f *file) syntaxError(err error) dag.Diagnostic {
	pos := dag.Pos{File: f.path}
	fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &pos.Line, &pos.Column)
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return dag.Errorf(pos, "json-syntax", "invalid JSON: %.200s", err).
		WithRemedy("Check the commas and brackets, and put keys and text in straight double quotes.")
}

// tooDeep finds the bracket that passes maxDepth. hujson would recurse until the
// stack gives out.
func tooDeep(text string) (offset int, found bool) {
	skipPast := func(end string) {
		if i := strings.Index(text[offset+2:], end); i >= 0 {
			offset += i + len(end) + 1
		} else {
			offset = len(text)
		}
	}
	for depth := 0; offset < len(text); offset++ {
		switch rest := text[offset:]; {
		case rest[0] == '[' || rest[0] == '{':
			depth++
			if depth > maxDepth {
				return offset, true
			}
		case rest[0] == ']' || rest[0] == '}':
			depth--
		case rest[0] == '"':
			for offset++; offset < len(text) && text[offset] != '"'; offset++ {
				if text[offset] == '\\' {
					offset++
				}
			}
		case strings.HasPrefix(rest, "//"):
			skipPast("\n")
		case strings.HasPrefix(rest, "/*"):
			skipPast("*/")
		}
	}
	return 0, false
}

func (n Node) repeatedKeys(found dag.Diagnostics) dag.Diagnostics {
	for _, item := range n.Items() {
		found = item.repeatedKeys(found)
	}
	seen := map[string]Node{}
	for _, m := range n.Members() {
		if first, repeated := seen[m.Key]; repeated {
			found = append(found, dag.Errorf(m.Value.Pos(), "duplicate-key", "the key %q is given twice, first on line %d", m.Key, first.Pos().Line).
				WithRemedy("Remove one of the two."))
		}
		seen[m.Key] = m.Value
		found = m.Value.repeatedKeys(found)
	}
	return found
}
