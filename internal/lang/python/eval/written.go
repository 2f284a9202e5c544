package eval

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file keeps track of the files and the environment variables that the module
// itself changes, so that none is read as it was before.

// A write is the last change to a file. Files are told apart by their base name alone,
// since several paths may lead to one.
type write struct {
	place, text string
	known       bool // the file at place holds just that text
}

// noteWrite notes that the file which v names may now hold anything.
func (t *Thread) noteWrite(v Value) {
	if name := cmp.Or(Place(v), knownEnd(v)); name != "" {
		t.written[path.Base(name)] = write{}
	}
}

// writeText is Path.write_text.
func (t *Thread) writeText(file *Unknown, a Args) Value {
	t.noteWrite(file)
	text, known := a.Get(0, "data").(Str)
	if place := Place(file); known && place != "" && len(a.Pos)+len(a.Named) == 1 && !strings.Contains(string(text), "\r") {
		t.written[path.Base(place)] = write{place, string(text), true}
	}
	return t.Defer(t.Formula("$.write_text", file), a, false)
}

// changesFiles reports whether a function or a method of this name may change the files that it is given.
func changesFiles(name string) bool {
	return slices.Contains([]string{
		"write", "writelines", "write_text", "write_bytes", "dump", "safe_dump", "unlink", "remove", "rename", "touch",
		"copyfile", "copy2", "copy", "move", "urlretrieve", "download_file", "download_to_filename", "to_csv", "to_json",
	}, name)
}

// writesFiles is changesFiles for a name of which nothing else is known: lists have the others too.
func writesFiles(name string) bool { return changesFiles(name) && name != "copy" && name != "remove" }

// noteLibraryWrites notes the files and the environment variables that a call of a library may change.
func (t *Thread) noteLibraryWrites(callee *Unknown, a Args) {
	name := callee.Qualified()
	if callee.Kind == Formula {
		name = callee.Form[len(callee.Form)-1]
	}
	switch {
	case changesFiles(name[strings.LastIndexByte(name, '.')+1:]) || name == "os.replace":
		for _, v := range append(a.values(), callee.Operands...) {
			t.noteWrite(v)
		}
	case name == "os.environ.setdefault" || name == "os.environ.pop":
		t.noteEnvironmentWrite(a.Get(0, "key"))
	case name == "os.environ.update":
		for _, source := range a.Pos {
			if d, ok := source.(*Dict); ok {
				for key := range d.All() {
					t.noteEnvironmentWrite(key)
				}
			} else {
				t.noteEnvironmentWrite(source)
			}
		}
		for _, n := range a.Named {
			t.noteEnvironmentWrite(Str(n.Name))
		}
	case strings.HasSuffix(name, loadDotenv):
		t.noteEnvironmentExtended()
	}
}

// noteWrites notes what code that is not executed may change, given the variables that it reads.
func (t *Thread) noteWrites(pieces []syntax.Node, inputs []Named) {
	if !slices.ContainsFunc(pieces, func(n syntax.Node) bool { return t.factsOf(n).writes }) {
		return
	}
	var names []Value
	writes := false
	for _, piece := range pieces {
		syntax.Inspect(piece, func(n syntax.Node) bool {
			t.Spend(1)
			switch n := n.(type) {
			case *syntax.String:
				names = append(names, Str(n.Value))
			case *syntax.Attribute:
				writes = writes || writesFiles(n.Name)
			case *syntax.Assign:
				t.noteEnvironmentTargets(n.Targets)
			case *syntax.Call:
				t.noteEnvironmentCall(n)
			}
			return true
		})
	}
	if !writes {
		return
	}
	for _, in := range inputs {
		names = append(names, in.Value)
	}
	for _, v := range names {
		t.noteWrite(v)
	}
}

// loadDotenv is the function of python-dotenv that adds a file's variables to the environment.
const loadDotenv = "load_dotenv"

// An environment holds what the module has done to os.environ.
type environment struct {
	changed  map[string]bool
	unsure   bool // any variable may have changed
	extended bool // variables that were not set may be now

	times map[string]Clock // when each last changed; under "", when any may have
}

func (t *Thread) noteEnvironmentTime(name string) {
	if t.environment.times == nil {
		t.environment.times = map[string]Clock{}
	}
	t.environment.times[name] = t.Now()
}

func (t *Thread) noteEnvironmentExtended() {
	t.environment.extended = true
	t.noteEnvironmentTime("")
}

// IsOutdated reports whether u reads an environment variable that the module may change afterwards.
func (t *Thread) IsOutdated(u *Unknown) bool {
	if len(t.environment.times) == 0 || len(u.Operands) < 2 {
		return false
	}
	owner, _ := u.Operands[0].(*Unknown)
	isItem := owner != nil && owner.Qualified() == "os.environ"
	if !isItem && u.Callee() != "os.environ.get" && u.Callee() != "os.getenv" {
		return false
	}
	name, known := u.Operands[1].(Str)
	return !known || max(t.environment.times[""], t.environment.times[string(name)]) > u.born
}

func (t *Thread) noteEnvironmentWrite(key Value) {
	name, ok := key.(Str)
	t.noteEnvironmentTime(string(name))
	if ok {
		t.environment.changed[string(name)] = true
	} else {
		t.environment.unsure = true
	}
}

func (t *Thread) noteEnvironmentTargets(targets []syntax.Expr) {
	for _, target := range targets {
		if item, ok := target.(*syntax.Subscript); ok && lastName(item.X) == "environ" {
			t.noteEnvironmentKey(item.Index)
		}
	}
}

func (t *Thread) noteEnvironmentCall(call *syntax.Call) {
	if lastName(call.Func) == loadDotenv {
		t.noteEnvironmentExtended()
	}
	method, ok := call.Func.(*syntax.Attribute)
	if !ok || lastName(method.X) != "environ" || !isMutator(method.Name) {
		return
	}
	if len(call.Args) > 0 {
		t.noteEnvironmentKey(call.Args[0])
	}
	for _, keyword := range call.Keywords {
		t.environment.changed[keyword.Name] = true
		t.noteEnvironmentTime(keyword.Name)
		t.environment.unsure = t.environment.unsure || keyword.Name == ""
	}
}

// noteEnvironmentKey notes a change to the variable that e names, which is any unless e is a literal.
func (t *Thread) noteEnvironmentKey(e syntax.Expr) {
	var key Value
	if literal, ok := e.(*syntax.String); ok {
		key = Str(literal.Value)
	}
	t.noteEnvironmentWrite(key)
}

// ExtendsEnvironment reports whether the module may have set variables that were not set, from a .env file.
func (t *Thread) ExtendsEnvironment() bool { return t.environment.extended }

// HasSet reports whether the module itself may have set the environment variable with this name.
func (t *Thread) HasSet(name string) bool { return t.environment.changed[name] }

// getenv returns what an environment variable is assumed to hold: a Str, None if it is
// not set, or nil if that is not known.
func (t *Thread) getenv(name string) Value {
	if t.environment.unsure || t.environment.changed[name] {
		return nil
	}
	return t.host.Getenv(t, name)
}
