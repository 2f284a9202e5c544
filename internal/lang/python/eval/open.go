package eval

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/files/textfile"
)

// A file is one that is open for reading.
type file struct {
	stamp
	unread string
}

func (*file) Type() string          { return "file" }
func (f *file) Enter(*Thread) Value { return f }
func (*file) Exit(*Thread)          {}

func (f *file) read(t *Thread) string {
	t.mutate(&f.stamp)
	text := f.unread
	f.unread = ""
	return text
}

func (f *file) readLine(t *Thread) string {
	t.mutate(&f.stamp)
	end := cmp.Or(strings.IndexByte(f.unread, '\n')+1, len(f.unread))
	line := f.unread[:end]
	f.unread = f.unread[end:]
	return line
}

// lines returns an iterator that reads no further than it is asked to.
func (f *file) lines(t *Thread) *iterator {
	return t.newIterator(func(yield func(Value) bool) {
		for f.unread != "" {
			yield(Str(f.readLine(t)))
		}
	})
}

func (f *file) method(name string) function {
	switch name {
	case "read":
		return func(t *Thread, a Args) Value { t.Unpack(a, 0); return Str(f.read(t)) }
	case "readlines":
		return func(t *Thread, a Args) Value { t.Unpack(a, 0); return t.NewList(t.Items(f)) }
	case "readline":
		return func(t *Thread, a Args) Value { t.Unpack(a, 0); return Str(f.readLine(t)) }
	case "close":
		return func(*Thread, Args) Value { return None }
	}
	return nil
}

func open(t *Thread, a Args) Value {
	args := t.Unpack(a, 1, "file", "mode", "encoding", "newline")
	mode, encoding := cmp.Or(args[1], Value(Str("r"))), cmp.Or(args[2], Value(Str("utf-8")))
	name, reads := "", mode == Str("r") || mode == Str("rt")
	// Line endings are left as they are only for the sake of csv, which takes any.
	if reads && len(a.Pos) <= 3 && strings.HasPrefix(strings.ToLower(t.String(encoding, "the encoding")), "utf") {
		name = t.Locate(args[0])
	}
	spelled := cmp.Or(Place(args[0]), knownEnd(args[0]))
	if s, ok := mode.(Str); !ok || strings.ContainsAny(string(s), "wax+") {
		t.noteWrite(args[0])
		t.Unsupported("writing a file")
	}
	if last, changed := t.written[path.Base(spelled)]; changed {
		if !reads || !last.known || last.place != spelled {
			t.Unsupported("reading a file that was changed earlier")
		}
		return &file{t.newStamp(), last.text}
	}
	if !reads {
		t.Unsupported("reading a file as bytes")
	}
	if isFile, _ := t.Stat(name); !isFile {
		t.openMissing(args[0], spelled)
	}
	t.Consult()
	data, err := t.ReadFile(name)
	if err != nil {
		t.Fail(err)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		t.Fail(err)
	}
	t.origins[text] = origin{args[0], args[2]}
	return &file{t.newStamp(), text}
}

// openMissing stops at a file that is not among the Thread's, unless the host settles that an optional one is absent.
func (t *Thread) openMissing(file Value, spelled string) {
	stop := t.missing(file)
	if stop.File != "" && t.isOptional("FileNotFoundError") {
		stop.Condition = !t.settlePresence("FileNotFoundError", "No such file or directory")
	}
	if slices.Contains([]string{".json", ".yaml", ".yml"}, path.Ext(spelled)) {
		t.host.Assume(t, FileElsewhere, spelled)
	}
	panic(stop)
}
