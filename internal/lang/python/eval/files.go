package eval

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Place returns the path among the Thread's files that v is known to name, or
// "". It may lead out of them, with "..".
func Place(v Value) string {
	switch v := v.(type) {
	case *Unknown:
		return v.Path
	case *Text:
		base := Place(v.Parts[0])
		if len(v.Parts) == 1 || base == "" {
			return base
		}
		if rest, ok := v.Parts[1].(Str); ok && len(v.Parts) == 2 && rest[0] == '/' {
			return path.Join(base, string(rest))
		}
	}
	return ""
}

// Locate returns the file or folder among the Thread's that v names, or "".
//
// A path that does not start from __file__, such as "/opt/airflow/dags/a.json",
// is taken to name what follows its folder "dags", if that exists. A relative
// one is looked for nearby.
func (t *Thread) Locate(v Value) string {
	exists := func(name string) bool {
		file, folder := t.Stat(name)
		return file || folder
	}
	written := Place(v)
	if fs.ValidPath(written) {
		if exists(written) {
			return written
		}
		return ""
	}
	written = cmp.Or(written, knownEnd(v))
	_, rest, found := strings.Cut("/"+path.Clean(written)+"/", "/dags/")
	for _, root := range t.roots {
		for _, name := range []string{path.Join(root, "dags", rest), path.Join(root, rest)} {
			if found && fs.ValidPath(name) && exists(name) {
				t.host.Assume(t, SameFile, name)
				return name
			}
		}
	}
	relative, _ := v.(Str)
	if isLiteralPath(v) {
		relative = Str(written)
	}
	return t.nearby(string(relative))
}

// nearby returns the only file that a relative path may name, or "". Where it
// starts from is not known, so any folder from which modules are imported may be it.
func (t *Thread) nearby(relative string) string {
	var found []string
	for _, root := range t.roots {
		name := path.Join(root, relative)
		if isFile, _ := t.Stat(name); isFile && !path.IsAbs(relative) && !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	if len(found) != 1 {
		return ""
	}
	t.host.Assume(t, NearbyFile, found[0])
	return found[0]
}

// knownEnd returns the text with which a path is known to end.
func knownEnd(v Value) string {
	switch v := v.(type) {
	case Str:
		return string(v)
	case *Text:
		return knownEnd(v.Parts[len(v.Parts)-1])
	case *Unknown:
		parts := v.Operands
		if v.Callee() == "os.path.join" || v.Callee() == "pathlib.Path" {
			parts = parts[1:]
		} else if !v.pathlib || !slices.Equal(v.Form, []string{"", " / ", ""}) {
			return ""
		}
		end := ""
		for i, part := range slices.Backward(parts) {
			end = path.Join(knownEnd(part), end)
			if !IsKnown(part) && i > 0 {
				break
			}
		}
		return end
	}
	return ""
}

// missing returns the stop at a path that names none of the Thread's files.
func (t *Thread) missing(v Value) *Refusal {
	if Place(v) == "" && !isLiteralPath(v) && !IsKnown(v) {
		return &Refusal{Reason: Undecided, Pos: t.pos, Message: "the file to read", Cause: v}
	}
	return &Refusal{Reason: Unsupported, Pos: t.pos, Message: "a file that is not here", File: cmp.Or(Place(v), knownEnd(v))}
}

func isPathlib(x Value) bool {
	u, ok := x.(*Unknown)
	return ok && u.pathlib
}

// isLiteralPath reports whether v is a Path made of known strings.
func isLiteralPath(v Value) bool {
	u, ok := v.(*Unknown)
	return ok && u.Callee() == "pathlib.Path" && !slices.ContainsFunc(u.Operands[1:], func(part Value) bool { return !IsKnown(part) })
}

// pathJoin returns u, marked as the path that adds parts to base.
func (t *Thread) pathJoin(u *Unknown, base Value, parts []Value) *Unknown {
	u.Path, u.present, u.pathlib = Place(base), true, isPathlib(base)
	for _, part := range parts {
		if s, ok := part.(Str); ok && u.Path != "" && !strings.HasPrefix(string(s), "/") {
			u.Path = path.Join(u.Path, string(s))
		} else {
			u.Path = Place(part)
		}
	}
	return u
}

// baseName returns the last part of a path, if that is known.
func baseName(v Value) (string, bool) {
	if s, ok := v.(Str); ok {
		return string(s[strings.LastIndexByte(string(s), '/')+1:]), true
	}
	if endsInSlash(v) {
		return "", true
	}
	place := Place(v)
	return path.Base(place), place != "." && fs.ValidPath(place)
}

// endsInSlash reports whether the text of a path is known to. Its Place does not tell.
func endsInSlash(v Value) bool {
	switch v := v.(type) {
	case Str:
		return strings.HasSuffix(string(v), "/")
	case *Text:
		return endsInSlash(v.Parts[len(v.Parts)-1])
	case *Unknown:
		if v.Callee() == "os.path.join" {
			last := v.Operands[len(v.Operands)-1]
			return last == Str("") || endsInSlash(last)
		}
	}
	return false
}

func splitExtension(name string) (stem, extension string) {
	base, _ := baseName(Str(name))
	extension = path.Ext(strings.TrimLeft(base, "."))
	return name[:len(name)-len(extension)], extension
}

// derivePath returns the call of a library's function that adds parts to the path in its first argument.
func (t *Thread) derivePath(name string, a Args, parts ...Value) *Unknown {
	if len(a.Pos) == 0 {
		t.Unsupported("this call of %s", name)
	}
	if slices.Contains(a.Pos, None) {
		t.Raise("TypeError", "expected str, bytes or os.PathLike object, not NoneType")
	}
	return t.pathJoin(t.Defer(t.library[name], a, true), a.Pos[0], parts)
}

// pathFunc returns a function of os.path, pathlib or glob, or nil.
func pathFunc(name string) function {
	text := func(u *Unknown) Value { u.pathlib = false; return u }
	switch name {
	case "pathlib.Path":
		return func(t *Thread, a Args) Value {
			u := t.derivePath(name, a, a.Pos[min(len(a.Pos), 1):]...)
			u.pathlib = true
			return u
		}
	case "os.path.abspath", "os.path.realpath", "os.path.normpath":
		return func(t *Thread, a Args) Value { return text(t.derivePath(name, a)) }
	case "os.path.relpath":
		return func(t *Thread, a Args) Value { t.only(a); return text(t.derivePath(name, a)) }
	case "os.path.dirname":
		return func(t *Thread, a Args) Value {
			s, ok := t.only(a).(Str)
			if !ok && endsInSlash(t.only(a)) {
				return text(t.derivePath(name, a))
			}
			if !ok {
				return text(t.derivePath(name, a, Str("..")))
			}
			head := string(s[:strings.LastIndexByte(string(s), '/')+1])
			return Str(cmp.Or(strings.TrimRight(head, "/"), head))
		}
	case "os.path.join":
		return func(t *Thread, a Args) Value {
			if slices.ContainsFunc(a.Pos, func(v Value) bool { return !IsKnown(v) }) {
				return text(t.derivePath(name, a, a.Pos[1:]...))
			}
			joined := ""
			for _, v := range a.Pos {
				switch part := t.String(v, "a path"); {
				case strings.HasPrefix(part, "/"):
					joined = part
				case joined == "" || strings.HasSuffix(joined, "/"):
					joined += part
				default:
					joined += "/" + part
				}
				t.allocateText(len(joined))
			}
			return Str(joined)
		}
	case "os.path.basename":
		return func(t *Thread, a Args) Value {
			base, ok := baseName(t.only(a))
			if !ok {
				t.Undecided(t.only(a), "the name")
			}
			return Str(base)
		}
	case "os.path.splitext":
		return func(t *Thread, a Args) Value {
			stem, extension := splitExtension(t.String(t.only(a), "the path"))
			return NewTuple(Str(stem), Str(extension))
		}
	case "os.path.exists", "os.path.isfile", "os.path.isdir":
		return func(t *Thread, a Args) Value { return t.exists(t.only(a), name) }
	case "os.listdir":
		return func(t *Thread, a Args) Value { return t.NewList(t.strings(t.list(t.only(a), "*"))) }
	case "glob.glob":
		return func(t *Thread, a Args) Value { return t.NewList(t.glob(t.only(a))) }
	}
	return nil
}

// glob is glob.glob, for a pattern with wildcards only in its last part.
func (t *Thread) glob(written Value) (paths []Value) {
	dirname, join := t.Symbol("os", "path.dirname"), t.Symbol("os", "path.join")
	onlyFolders := endsInSlash(written)
	if onlyFolders {
		written = t.call1(dirname, written)
	}
	pattern, ok := baseName(written)
	if !ok {
		t.Undecided(written, "the pattern")
	}
	folder := t.call1(dirname, written)
	for _, name := range t.list(folder, pattern) {
		if isHidden := name[0] == '.' && pattern[0] != '.'; isHidden {
			continue
		}
		if onlyFolders {
			if _, isFolder := t.Stat(path.Join(t.Locate(folder), name)); !isFolder {
				continue
			}
			name += "/"
		}
		paths = append(paths, t.Call(join, Args{Pos: []Value{folder, Str(name)}}))
	}
	return paths
}

// exists answers only for what is there: what is not may yet be deployed.
func (t *Thread) exists(v Value, question string) Value {
	file, folder := t.Stat(t.Locate(v))
	if last, changed := t.written[path.Base(cmp.Or(Place(v), knownEnd(v)))]; changed && !last.known {
		t.Unsupported("asking for a file that was changed earlier")
	}
	if !file && !folder {
		panic(t.missing(v))
	}
	wantsFolder := strings.HasSuffix(question, "dir") || endsInSlash(v)
	return Bool(!(strings.HasSuffix(question, "file") && folder || wantsFolder && file))
}

// Consult notes that the running code takes a value from outside the source, such as from a data file.
func (t *Thread) Consult() {
	if t.Consulted == nil {
		t.Consulted = map[Pos]bool{}
	}
	t.Consulted[t.Pos()] = true
}

// list returns the names in a folder that match a pattern, in order.
func (t *Thread) list(folder Value, pattern string) (names []string) {
	place := t.Locate(folder)
	t.Consult()
	entries, err := fs.ReadDir(t.fsys, place)
	if err != nil {
		panic(t.missing(folder))
	}
	if strings.ContainsAny(pattern, `/\[`) || strings.Contains(pattern, "**") {
		t.Unsupported("this pattern of file names")
	}
	t.Spend(len(entries) * objectSteps)
	t.host.Assume(t, FolderAsListed, place)
	t.Rely()
	for _, entry := range entries {
		if ok, _ := path.Match(pattern, entry.Name()); ok && entry.Name() != "__pycache__" {
			names = append(names, entry.Name())
		}
	}
	return names
}

// pathAttr returns an attribute of a pathlib.Path if we can tell more of it than a Formula, or else nil.
func (t *Thread) pathAttr(u *Unknown, name string) Value {
	method := func(f function) Value { return &Builtin{Name: name, Self: u, Func: f} }
	base, named := baseName(u)
	if end := knownEnd(u); !named && end != "" && end != "." && path.Base(end) != ".." && (strings.Contains(end, "/") || isLiteralPath(u)) && end != "/" {
		base = path.Base(end)
		named = true
	}
	stem, extension := splitExtension(base)
	splitsByVersion := strings.HasSuffix(base, ".") || strings.HasPrefix(base, "..") // Python 3.14 changed these
	switch {
	case name == "name" && named:
		return Str(base)
	case name == "stem" && named && !splitsByVersion:
		return Str(stem)
	case name == "suffix" && named && !splitsByVersion:
		return Str(extension)
	}
	switch name {
	case "parent":
		return t.pathJoin(t.Formula("$.parent", u), u, []Value{Str("..")})
	case "resolve", "absolute", "joinpath", "as_posix":
		return method(func(t *Thread, a Args) Value {
			result := t.pathJoin(t.Defer(t.Formula("$."+name, u), a, true), u, a.Pos)
			result.pathlib = name != "as_posix"
			return result
		})
	case "write_text":
		return method(func(t *Thread, a Args) Value { return t.writeText(u, a) })
	case "open":
		return method(func(t *Thread, a Args) Value { return open(t, a.prepend(u)) })
	case "read_text":
		return method(func(t *Thread, a Args) Value { return Str(open(t, a.prepend(u, Str("r"))).(*file).unread) })
	case "exists", "is_file", "is_dir":
		return method(func(t *Thread, _ Args) Value { return t.exists(u, name) })
	case "glob", "iterdir":
		return method(func(t *Thread, a Args) Value {
			var paths []Value
			for _, name := range t.list(u, t.String(cmp.Or(a.Get(0, "pattern"), Value(Str("*"))), "the pattern")) {
				paths = append(paths, t.binary("/", u, Str(name)))
			}
			return t.newIterator(slices.Values(paths))
		})
	}
	return nil
}
