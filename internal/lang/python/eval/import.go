package eval

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

func (t *Thread) importStmt(s syntax.Stmt) {
	bind := func(name string, v Value, how Import) {
		variable := t.target(name)
		earlier := variable.Imports
		if variable.Value != v {
			earlier = nil
		}
		t.set(variable, v)
		variable.Imports = earlier
		if !slices.Contains(earlier, how) {
			variable.Imports = append(slices.Clip(earlier), how)
		}
		// An import in a try is taken to succeed, and so to differ from a None in its place.
		if u, ok := v.(*Unknown); ok && t.IsGuarded() && strings.ToUpper(name) != name {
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
				v = t.Symbol(top, "")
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
		case as == "*" && ours && !m.unread:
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
				v = t.Symbol(name, alias.Name)
			}
			how := Import{as, name, alias.Name}
			if home := definedIn(v); !ours && home != nil { // the host has led us to the user's code
				how = Import{as, home.Name, Describe(v)}
			}
			bind(as, v, how)
		}
	}
}

// definedIn returns the user's module that defines a class or a function, or nil.
func definedIn(v Value) *Module {
	switch v := v.(type) {
	case *Function:
		return v.Module
	case *Class:
		if v.Node != nil {
			return v.Module
		}
	}
	return nil
}

// Import returns the user's module with an absolute name, or nil if there is none that can be followed.
func (t *Thread) Import(name string) *Module {
	if m, ok := t.importModule(name).(*Module); ok && !m.unread {
		return m
	}
	return nil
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
		m = t.submodule(m, part)
		if m == nil {
			t.Raise("ModuleNotFoundError", "no module named '%s' lies beside %s", s.Module, here.Path)
		}
	}
	return m, m.Name
}

// importModule returns the user's module with an absolute name, or else the library's.
func (t *Thread) importModule(name string) Value {
	top, _, _ := strings.Cut(name, ".")
	if !t.host.Installed(top) && !IsStandard(top) {
		parts := strings.Split(name, ".")
		for _, root := range t.roots {
			if m := t.importFrom(&Module{folder: root, scope: newMembers()}, parts); m != nil {
				return m
			}
		}
		// The folder's own name is not among the files, but a module may be imported through it.
		if top == "dags" {
			if m := t.importFrom(&Module{Name: "dags", folder: ".", scope: newMembers()}, parts[1:]); m != nil {
				return m
			}
		}
	}
	if t.isOptional("ModuleNotFoundError") {
		t.importOptional(name, top)
	}
	for end := range len(name) {
		if name[end] == '.' {
			t.Symbol(name[:end], "")
		}
	}
	return t.Symbol(name, "")
}

// importOptional raises ModuleNotFoundError if a library that the module can do without is known to be absent.
func (t *Thread) importOptional(name, top string) {
	const class = "ModuleNotFoundError"
	message := "No module named '" + name + "'"
	switch {
	case t.host.Lacks(name):
		t.Raise(class, "%s", message)
	case t.settlePresence(class, message):
	case !t.host.Installed(top) && !IsStandard(top):
		t.host.Assume(t, Importable, top)
	}
}

func (t *Thread) importFrom(m *Module, parts []string) *Module {
	for _, part := range parts {
		m = t.submodule(m, part)
		if m == nil {
			return nil
		}
	}
	if m.File == nil && !t.holdsModules(m) { // a mere folder is then no package
		return nil
	}
	return m
}

// holdsModules reports whether a folder holds a module, or one has been imported from below it.
// A folder whose name is no valid pattern holds none.
func (t *Thread) holdsModules(m *Module) bool {
	pattern := path.Join(m.folder, "*.py")
	if len(m.scope.vars) > 0 {
		_, err := path.Match(pattern, "")
		return err == nil
	}
	files, err := fs.Glob(t.fsys, pattern)
	return err == nil && len(files) > 0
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
		runs, _ = t.Stat(base + ".py")
		if runs {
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
		t.runImported(m)
	default:
		m.scope, t.modules[m.Path] = newMembers(), m
	}
	if v := t.declare(parent.scope, name); v.Value == nil {
		v.Value = m
	}
	return m
}

// runImported executes a module for an import. One that cannot be followed, and
// has done nothing for the host so far, is no worse than one that is not there.
func (t *Thread) runImported(m *Module) {
	defer t.Descend()()
	t.main.importing++
	defer func() { t.main.importing-- }()
	if outer := t.importGuards; t.IsGuarded() {
		t.importGuards = append(outer, t.frame.guard)
		defer func() { t.importGuards = outer }()
	}
	acts, pos, impure, setUp := t.acts, t.pos, t.impure, t.setUp
	raised, refusal := t.catch(func() { t.execute(m) })
	t.setUp = setUp + t.impure - impure
	switch {
	case raised != nil:
		delete(t.modules, m.Path)
		panic(raised)
	case refusal == nil:
	case refusal.Reason <= Escape && t.acts == acts && !t.buildsAtImport(m):
		m.unread, m.scope, t.Unread, t.pos = true, newMembers(), append(t.Unread, refusal), pos
	default:
		t.Act() // what it builds is not known, so the import cannot be kept
		panic(refusal)
	}
}

// buildsAtImport reports whether the code of m, outside its functions, names
// something Guarded or looks suspect.
func (t *Thread) buildsAtImport(m *Module) (builds bool) {
	for _, s := range m.File.Body {
		syntax.Inspect(s, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.FuncDef, *syntax.ClassDef:
				return false
			case *syntax.Name:
				if v := m.scope.own(n.ID); v != nil && v.Value != nil {
					builds = builds || t.newReach().guards(v.Value)
				}
			}
			builds = builds || t.host.Suspect(n)
			return !builds
		})
	}
	return builds
}

func (t *Thread) moduleAttr(m *Module, name string) Value {
	if m.unread {
		if sub := t.submodule(m, name); sub != nil {
			return sub
		}
		return t.Symbol(m.Name, name)
	}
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
