package eval

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// A Module is a file of the user's, or a folder of them.
type Module struct {
	Name string // as it is imported; "" for the main module
	Path string
	File *syntax.File // nil for a folder without __init__.py

	scope  *scope
	folder string     // of a package: where its modules lie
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
	m.scope = &scope{index: map[string]int{}}
	m.frame = &frame{module: m, scope: m.scope}
	t.modules[m.Path] = m
	outer, pos := t.frame, t.pos
	t.pos = Pos{Module: m}
	data, err := t.ReadFile(m.Path)
	if err != nil {
		t.Fail(err)
	}
	m.File, err = syntax.Parse(t.ctx, data, syntax.Limits{Size: t.limits.FileSize, Depth: t.limits.Nesting})
	if err != nil {
		panic(&Refusal{Reason: Invalid, Pos: t.pos, Err: err})
	}
	t.frame = m.frame
	t.block(m.File.Body)
	if outer != nil {
		t.frame, t.pos = outer, pos
	}
}

// ReadFile returns the bytes of a file, and adds it to Files.
func (t *Thread) ReadFile(name string) ([]byte, error) {
	f, err := t.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, int64(min(t.limits.FileSize, 1<<40))+1))
	if err != nil {
		return nil, err
	}
	if len(data) > t.limits.FileSize {
		t.PastLimit("file-size")
	}
	if t.step(len(data) / bytesPerStep); !t.read[name] {
		t.read[name], t.Files = true, append(t.Files, name)
	}
	return data, nil
}

// Stat tells whether there is a file or a folder at a path.
func (t *Thread) Stat(name string) (file, folder bool) {
	t.step(generatorSteps)
	info, err := fs.Stat(t.fsys, name)
	return err == nil && info.Mode().IsRegular(), err == nil && info.IsDir()
}

// implicit returns what a name means in m if no variable has it, or nil.
func (t *Thread) implicit(m *Module, name string) Value {
	switch name {
	case "__name__":
		return Str(strings.TrimSuffix(path.Base(m.Path), ".py"))
	case "__doc__":
		return Doc(m.File.Body)
	case "__file__":
		u := t.newUnknown(Location, true)
		u.Module, u.Path, u.present = m.Name, m.Path, true
		return u
	}
	if _, ok := exceptionBase(name); ok {
		return t.exceptionClass(name)
	}
	if syntax.IsBuiltin(name) {
		return t.builtin(name)
	}
	for _, star := range slices.Backward(m.stars) {
		if v := t.symbol(star.Qualified(), name); IsKnown(v) || len(m.stars) == 1 {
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

// Symbol returns the builtin, or the member of a library, with a qualified name.
func (t *Thread) Symbol(name string) Value {
	dot := strings.LastIndexByte(name, '.')
	return t.symbol(name[:max(dot, 0)], name[dot+1:])
}

func (t *Thread) builtin(name string) Value { return t.symbol("", name) }

// symbol returns a library's module or member.
func (t *Thread) symbol(module, name string) Value {
	full := strings.Trim(module+"."+name, ".")
	v := t.library[full]
	if v == nil {
		if v = t.host.Lookup(t, full); v == nil {
			v = t.standard(module, name, full)
		}
		if v == nil {
			u := t.newUnknown(Symbol, true)
			u.Module, u.Name = module, name
			v = u
		}
		t.library[full] = v
	}
	if u, ok := v.(*Unknown); ok && u.Kind == Symbol && name == "" {
		u.Module, u.Name, u.present = module, "", true
	}
	return v
}

func (t *Thread) importStmt(s syntax.Stmt) {
	bind := func(name string, v Value, how Import) {
		variable := t.target(name)
		earlier := variable.Imports
		if variable.Value != v {
			earlier = nil
		}
		t.set(variable, v)
		if variable.Imports = earlier; !slices.Contains(earlier, how) {
			variable.Imports = append(slices.Clip(earlier), how)
		}
		// An import in a try is taken to succeed, and so to differ from a None in its place.
		if u, ok := v.(*Unknown); ok && t.frame.guarded > 0 && strings.ToUpper(name) != name {
			u.present = true
		}
	}
	if s, ok := s.(*syntax.Import); ok {
		for _, alias := range s.Names {
			v := t.importModule(alias.Name)
			if alias.As != "" {
				bind(alias.As, v, Import{As: alias.As, Module: alias.Name})
				continue
			}
			top, _, _ := strings.Cut(alias.Name, ".")
			if _, ours := v.(*Module); ours {
				v = t.importModule(top)
			} else {
				v = t.symbol(top, "")
			}
			bind(top, v, Import{As: alias.Name, Module: alias.Name})
		}
		return
	}
	from := s.(*syntax.ImportFrom)
	source, name := t.importSource(from)
	for _, alias := range from.Names {
		m, ours := source.(*Module)
		switch as := alias.Name; {
		case as == "*" && ours:
			for _, member := range t.publicNames(m) {
				bind(member, t.Attr(m, member), Import{member, name, member})
			}
			t.frame.module.stars = append(t.frame.module.stars, m.stars...)
		case as == "*":
			t.frame.module.stars = append(t.frame.module.stars, &Unknown{Module: name})
		default:
			if alias.As != "" {
				as = alias.As
			}
			var v Value
			if ours {
				v = t.moduleAttr(m, alias.Name)
			}
			if v == nil && ours && m.File != nil {
				t.Raise("ImportError", "cannot import name '%s' from '%s' (%s)", alias.Name, name, m.Path)
			} else if v == nil {
				v = t.symbol(name, alias.Name)
			}
			bind(as, v, Import{as, name, alias.Name})
		}
	}
}

// importSource returns the module of "from module import", with its absolute name.
func (t *Thread) importSource(s *syntax.ImportFrom) (Value, string) {
	if s.Level == 0 {
		return t.importModule(s.Module), s.Module
	}
	here := t.frame.module
	folder, parts := path.Dir(here.Path), strings.Split(here.Name, ".")
	if here.Name == "" {
		parts = strings.Split(here.Path, "/")
	}
	if here.folder != "" {
		parts = append(parts, "__init__")
	}
	for range s.Level - 1 {
		folder = path.Join(folder, "..")
	}
	name := strings.Join(parts[:max(len(parts)-s.Level, 0)], ".")
	m := t.modules[path.Join(folder, "__init__.py")]
	if m == nil {
		m = &Module{Name: name, folder: folder, scope: newMembers()}
	}
	for part := range strings.FieldsFuncSeq(s.Module, func(r rune) bool { return r == '.' }) {
		if m = t.submodule(m, part); m == nil {
			t.Raise("ModuleNotFoundError", "no module named '%s' lies beside %s", s.Module, here.Path)
		}
	}
	return m, m.Name
}

// importModule returns the user's module with an absolute name, or else the library's.
func (t *Thread) importModule(name string) Value {
	parts := strings.Split(name, ".")
	if !IsStandard(name) && !t.host.Installed(parts[0]) {
		for _, root := range t.roots {
			if m := t.importFrom(&Module{folder: root, scope: newMembers()}, parts); m != nil {
				return m
			}
		}
		// The folder's own name is not among the files, but a module may be imported through it.
		if parts[0] == "dags" {
			if m := t.importFrom(&Module{Name: "dags", folder: ".", scope: newMembers()}, parts[1:]); m != nil {
				return m
			}
		}
	}
	for i := range parts[1:] {
		t.symbol(strings.Join(parts[:i+1], "."), "")
	}
	return t.symbol(name, "")
}

func (t *Thread) importFrom(m *Module, parts []string) *Module {
	for _, part := range parts {
		if m = t.submodule(m, part); m == nil {
			return nil
		}
	}
	if m.File == nil { // a mere folder is a package only if it holds modules
		if files, err := fs.Glob(t.fsys, path.Join(m.folder, "*.py")); err != nil || len(files) == 0 && len(m.scope.vars) == 0 {
			return nil
		}
	}
	return m
}

// submodule returns a module of a package, executing it if this is its first import.
func (t *Thread) submodule(parent *Module, name string) *Module {
	if parent.folder == "" {
		return nil
	}
	base := path.Join(parent.folder, name)
	m := &Module{Name: strings.TrimPrefix(parent.Name+"."+name, "."), Path: path.Join(base, "__init__.py"), folder: base}
	runs, _ := t.Stat(m.Path)
	if !runs {
		if runs, _ = t.Stat(base + ".py"); runs {
			m.Path, m.folder = base+".py", ""
		} else if _, folder := t.Stat(base); !folder {
			return nil
		}
	}
	switch known := t.modules[m.Path]; {
	case known == t.main:
		return nil // a file that is named like a library
	case known != nil:
		m = known
	case runs:
		defer t.descend()()
		t.main.importing++
		defer func() { t.main.importing-- }()
		if raised, refusal := t.catch(func() { t.execute(m) }); raised != nil || refusal != nil {
			delete(t.modules, m.Path)
			if raised != nil {
				panic(raised)
			}
			t.Act() // what it builds is not known, so the import cannot be kept
			panic(refusal)
		}
	default:
		m.scope, t.modules[m.Path] = newMembers(), m
	}
	if v := t.declare(parent.scope, name); v.Value == nil {
		v.Value = m
	}
	return m
}

func (t *Thread) moduleAttr(m *Module, name string) Value {
	if v := m.scope.own(name); v != nil && v.lost != nil {
		t.Undecided(v.lost, "the variable "+name)
	} else if v != nil && v.Value != nil {
		return v.Value
	}
	if m.File != nil && (strings.HasPrefix(name, "__") || len(m.stars) > 0) {
		return t.implicit(m, name)
	}
	if sub := t.submodule(m, name); sub != nil {
		return sub
	}
	return nil
}

func (t *Thread) publicNames(m *Module) (names []string) {
	if all := m.scope.own("__all__"); all != nil && all.Value != nil {
		for _, name := range t.Items(all.Value) {
			names = append(names, t.String(name, "a name in __all__"))
		}
		return names
	}
	for _, v := range m.scope.vars {
		if v.Value != nil && !strings.HasPrefix(v.Name, "_") {
			names = append(names, v.Name)
		}
	}
	return names
}

// IsStandard reports whether a qualified name lies in a commonly used module of
// Python's standard library.
func IsStandard(name string) bool {
	const modules = " __future__ abc argparse ast asyncio base64 bisect builtins bz2 calendar codecs collections" +
		" concurrent configparser contextlib copy csv dataclasses datetime decimal email enum errno fnmatch fractions" +
		" ftplib functools getpass glob gzip hashlib heapq hmac html http importlib inspect io ipaddress itertools json" +
		" locale logging math mimetypes multiprocessing operator os pathlib pickle platform posixpath pprint queue random" +
		" re secrets shlex shutil signal smtplib socket sqlite3 ssl stat statistics string struct subprocess sys tarfile" +
		" tempfile textwrap threading time tomllib traceback types typing unicodedata urllib uuid warnings xml zipfile" +
		" zlib zoneinfo "
	top, _, _ := strings.Cut(name, ".")
	return strings.Contains(modules, " "+top+" ")
}
