package eval

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/pyfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A Module is a file of the user's, or a folder of them.
type Module struct {
	Name string // as it is imported; "" for the main module
	Path string
	File *syntax.File // nil for a folder without __init__.py

	scope  *scope
	folder string     // of a package: where its modules lie
	unread bool       // it could not be followed, and counts as a library
	stars  []*Unknown // the library modules from which it imports *

	// Of the main module only.
	frame     *frame
	current   *Statement
	importing int // how many imported modules are being executed
}

// Type returns "module".
func (*Module) Type() string { return "module" }

// Variables returns the module's global variables.
func (m *Module) Variables() []*Var { return m.scope.vars }

// Variable returns the global variable with the given name, or nil.
func (m *Module) Variable(name string) *Var { return m.scope.own(name) }

// Run executes the main module. Imports are looked for in roots, which are
// folders of the Thread's files.
func (t *Thread) Run(file string, roots []string) *Module {
	t.roots = roots
	t.main = &Module{Path: file}
	t.execute(t.main)
	return t.main
}

// addRoot lets imports look in a folder, if it is among the Thread's.
func (t *Thread) addRoot(folder Value) {
	if place := t.Locate(folder); place != "" && !slices.Contains(t.roots, place) {
		t.roots = append(t.roots, place)
	}
}

func (t *Thread) execute(m *Module) {
	m.scope = new(scope)
	m.frame = &frame{module: m, scope: m.scope}
	t.modules[m.Path] = m
	outer, pos := t.frame, t.pos
	t.pos = Pos{Module: m}
	file, err := t.readFile(m.Path)
	if err != nil {
		t.Fail(err)
	}
	m.File, err = file.Parse(t.ctx, t.syntaxLimits())
	if err != nil {
		panic(&Refusal{Reason: Invalid, Pos: t.pos, Err: err})
	}
	t.frame = m.frame
	t.block(m.File.Body)
	if outer != nil {
		t.frame, t.pos = outer, pos
	}
}

func (t *Thread) syntaxLimits() syntax.Limits {
	return syntax.Limits{Size: t.limits.FileSize, Depth: t.limits.Nesting}
}

// ReadFile returns the bytes of a file, and adds it to Files.
func (t *Thread) ReadFile(name string) ([]byte, error) {
	file, err := t.readFile(name)
	if err != nil {
		return nil, err
	}
	return []byte(file.Content()), nil
}

func (t *Thread) readFile(name string) (*pyfile.File, error) {
	file, err := pyfile.Read(t.fsys, name, t.limits.FileSize)
	if errors.Is(err, pyfile.ErrTooLarge) {
		t.PastLimit("file-size")
	}
	if err != nil {
		return nil, err
	}
	size := len(file.Content())
	t.Spend(size / bytesPerStep)
	if !t.read[name] {
		t.read[name] = true
		t.Files = append(t.Files, name)
		t.Grant(stepsPerByte * size)
	}
	return file, nil
}

// Stat tells whether there is a file or a folder at a path.
func (t *Thread) Stat(name string) (file, folder bool) {
	t.Spend(generatorSteps)
	info, err := fs.Stat(t.fsys, name)
	return err == nil && info.Mode().IsRegular(), err == nil && info.IsDir()
}

// implicit returns what a name means in m if no variable has it, or nil.
func (t *Thread) implicit(m *Module, name string) Value {
	switch name {
	case "__name__":
		if m != t.main {
			return Str(m.Name)
		}
		u := t.builtin(name).(*Unknown) // whoever loads the module chooses it, but it is not "__main__"
		u.present = true
		return u
	case "__doc__":
		return Doc(m.File.Body)
	case "__path__":
		if m.folder != "" {
			return t.Symbol(m.Name, name)
		}
	case "__file__":
		u := t.newUnknown(Location, true)
		u.Module = m.Name
		u.Path = m.Path
		u.present = true
		return u
	}
	if used, ok := t.library[name].(*Builtin); ok {
		return used
	}
	if _, ok := exceptionBase(name); ok {
		return t.exceptionClass(name)
	}
	if syntax.IsBuiltin(name) {
		return t.builtin(name)
	}
	for _, star := range slices.Backward(m.stars) {
		if v := t.Symbol(star.Qualified(), name); IsKnown(v) || len(m.stars) == 1 {
			return v
		}
	}
	if len(m.stars) > 1 {
		t.Unsupported("the name %s, which any of several imports of * may bind,", name)
	}
	return nil
}

// Resolve returns what a name means just outside a definition, or nil.
func (t *Thread) Resolve(c *Closure, name string) Value {
	if variable := c.Variable(name); variable != nil && variable.Value != nil {
		return variable.Value
	}
	return t.Implicit(c.Module, name)
}

// Implicit returns what a name means in m if no variable has it, or nil if that is not known.
func (t *Thread) Implicit(m *Module, name string) (v Value) {
	t.catch(func() { v = t.implicit(m, name) })
	return v
}

func (t *Thread) builtin(name string) Value { return t.Symbol("", name) }

// Changing is what [Host.Lookup] returns for a library's variable whose value changes.
// [Thread.Symbol] calls it at each use of the name.
type Changing func() Value

// Type implements Value.
func (Changing) Type() string { return "object" }

// Symbol returns a builtin, or a library's module or member.
func (t *Thread) Symbol(module, name string) Value {
	full := dotted(module, name)
	v := t.library[full]
	if v == nil {
		v = t.host.Lookup(t, full)
		if v == nil && !t.isInstalled(full) {
			v = t.standard(module, name, full)
		}
		if v == nil {
			u := t.newUnknown(Symbol, true)
			u.Module, u.Name = module, name
			v = u
		}
		t.library[full] = v
	}
	if current, changes := v.(Changing); changes {
		return current()
	}
	if u, ok := v.(*Unknown); ok && u.Kind == Symbol && name == "" {
		u.Module = module
		u.Name = ""
		u.present = true
	}
	return v
}

// isInstalled reports whether a qualified name lies in the host's library.
func (t *Thread) isInstalled(name string) bool {
	top, _, _ := strings.Cut(name, ".")
	return t.host.Installed(top)
}

// shortName returns the last part of a qualified name.
func shortName(qualified string) string { return qualified[strings.LastIndexByte(qualified, '.')+1:] }

// dotted returns the qualified name of a module's member. Either part may be empty.
func dotted(module, name string) string {
	if module == "" || name == "" {
		return strings.Trim(module+name, ".")
	}
	return strings.Trim(module+"."+name, ".")
}

// IsStandard reports whether a qualified name lies in a commonly used module of
// Python's standard library.
func IsStandard(name string) bool {
	top, _, _ := strings.Cut(name, ".")
	_, found := slices.BinarySearch(standardModules, top)
	return found
}

// standardModules is sorted.
var standardModules = strings.Fields("" +
	"__future__ abc argparse ast asyncio base64 bisect builtins bz2 calendar codecs collections" +
	" concurrent configparser contextlib copy csv dataclasses datetime decimal email enum errno fnmatch fractions" +
	" ftplib functools getpass glob graphlib gzip hashlib heapq hmac html http importlib inspect io ipaddress itertools json" +
	" locale logging math mimetypes multiprocessing operator os pathlib pickle pkgutil platform posixpath pprint queue random" +
	" re secrets shlex shutil signal smtplib socket sqlite3 ssl stat statistics string struct subprocess sys tarfile" +
	" tempfile textwrap threading time tomllib traceback types typing unicodedata unittest urllib uuid warnings xml zipfile" +
	" zlib zoneinfo")
