package writer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// An importLine imports one name. Without a name it imports the module.
type importLine struct{ module, name, as string }

// binds returns the top-level name that the line binds.
func (l importLine) binds() string { return cmp.Or(l.as, l.name, root(l.module)) }

// imports collects what the output imports.
type imports struct {
	own         map[string][]model.Import // the user's, by the name that they bind
	fromAirflow map[string]string         // the qualified names of those of them that are Airflow's
	kept        map[string]bool           // the names of own that have been dealt with

	lines   map[importLine]bool
	spelled map[dag.Symbol]string // how the output writes each symbol
	local   map[dag.Symbol]string // the names bound to members of modules
	shims   []section
}

func (w *writer) indexImports() {
	w.imports = imports{
		own: map[string][]model.Import{}, fromAirflow: map[string]string{}, kept: map[string]bool{},
		lines: map[importLine]bool{}, spelled: map[dag.Symbol]string{}, local: map[dag.Symbol]string{},
	}
	for _, imp := range w.source.Imports {
		name, qualified := root(imp.Name), qualifiedName(imp.Symbol)
		w.imports.own[name] = append(w.imports.own[name], imp)
		if imp.Name == qualified {
			qualified = name
		}
		if migrate.IsAirflow(qualified) {
			w.imports.fromAirflow[name] = qualified
		}
		if imp.Symbol.Module == "__future__" && imp.Name == "annotations" {
			w.imports.lines[lineOf(imp)] = true
		}
	}
}

func qualifiedName(s dag.Symbol) string {
	if s.Name == "" || s.Module == "" || strings.HasSuffix(s.Module, ".") {
		return s.Module + s.Name
	}
	return s.Module + "." + s.Name
}

func symbolOf(qualified string) dag.Symbol {
	dot := strings.LastIndexByte(qualified, '.')
	return dag.Symbol{Module: qualified[:max(dot, 0)], Name: qualified[dot+1:]}
}

func lineOf(imp model.Import) importLine {
	line := importLine{module: imp.Symbol.Module, name: imp.Symbol.Name}
	if imp.Name != cmp.Or(line.name, line.module) {
		line.as = imp.Name
	}
	return line
}

// keepImport keeps the user's imports of a name, and reports whether there are any.
func (w *writer) keepImport(name string) bool {
	own := w.imports.own[name]
	if own == nil || w.imports.kept[name] {
		return own != nil
	}
	w.imports.kept[name], w.names.taken[name] = true, true
	for i, imp := range own {
		qualified := qualifiedName(imp.Symbol)
		switch dotted := imp.Symbol.Name == "" && imp.Name == qualified; {
		case !dotted && i+1 < len(own): // a later import binds the name again
		case dotted && migrate.Doubtful(qualified, w.major):
			w.imports.lines[importLine{module: name}] = true
		case dotted || !migrate.Known(qualified):
			w.checkDoubtful(qualified)
			w.imports.lines[lineOf(imp)] = true
		default:
			w.bind(qualified, name)
		}
	}
	return true
}

// bind makes name stand for something of Airflow's.
func (w *writer) bind(qualified, name string) {
	home, found := w.home(qualified)
	if !found {
		w.imports.shims = append(w.imports.shims, section{migrate.Shim(qualified, name), 2})
	} else {
		w.imports.lines[lineOf(model.Import{Name: name, Symbol: home})] = true
	}
	if w.imports.local[home] == "" {
		w.imports.local[home] = name
	}
}

// home returns where the chosen Airflow has a name. It reports false if a shim
// must stand in for it.
func (w *writer) home(qualified string) (dag.Symbol, bool) {
	if home, found := migrate.Home(qualified, w.major); found {
		return home, true
	}
	canonical := catalog.Canonical(qualified)
	if migrate.Shim(canonical, "_") != "" {
		return symbolOf(canonical), false
	}
	missing := dag.Errorf(w.pos, "not-in-airflow", "Airflow %d and its current providers have no %s", w.major, canonical).
		WithRemedy("Replace it in the source, or choose the other version with --airflow.")
	if _, in3 := migrate.Home(qualified, 3); w.major == 2 && !in3 && catalog.Provider(canonical) != "" {
		missing = dag.Warningf(w.pos, "old-provider", "only older releases of %s have %s", catalog.Provider(canonical), canonical).
			WithRemedy("Replace it in the source, or keep such a release installed.")
	}
	w.report(missing)
	return symbolOf(canonical), true
}

func (w *writer) checkDoubtful(qualified string) {
	if migrate.Doubtful(qualified, w.major) {
		w.report(dag.Errorf(w.pos, "not-in-airflow", "Airflow 3 has no %s, and dagmorph does not know where it went", qualified).
			WithRemedy("Import it in the source from its provider or from your own module."))
	} else if name := symbolOf(qualified).Name; migrate.Doubtful(qualified, 3) && name != strings.ToLower(name) {
		w.report(dag.Warningf(w.pos, "import-missing", "dagmorph does not know %s, which Airflow 2 may lack", qualified).
			WithRemedy("Import it in the source from its provider or from your own module."))
	} else if module := symbolOf(qualified).Module; catalog.LacksModule(module, w.major) {
		w.report(dag.Warningf(w.pos, "import-missing", "Airflow %d and its current providers have no module %s", w.major, module).
			WithRemedy("Replace it in the source with what took its place."))
	}
}

// airflow returns how to write a name of Airflow's.
func (w *writer) airflow(canonical string) string { return w.importName(symbolOf(canonical), nil) }

// importName returns how to write s, and imports it. If shadowed is not nil, the
// result starts with a name for which it is false.
func (w *writer) importName(s dag.Symbol, shadowed func(string) bool) string {
	if w.editor != nil {
		return w.editor.importName(s)
	}
	spelled, ok := w.imports.spelled[s]
	if !ok {
		spelled = w.spell(s)
		w.imports.spelled[s] = spelled
	}
	if name := root(spelled); shadowed != nil && shadowed(name) {
		alias := w.names.freshAmong("airflow_"+name, func(alias string) bool { return w.names.isFree(alias) && !shadowed(alias) })
		w.bind(qualifiedName(s), alias)
		return alias
	}
	return spelled
}

func (w *writer) spell(s dag.Symbol) string {
	qualified := qualifiedName(s)
	if !isImportable(qualified) {
		return w.unwritable("%q is not a name that Python can import", qualified).text
	}
	if migrate.Known(qualified) {
		return w.spellAirflow(qualified)
	}
	w.checkDoubtful(qualified)
	if spelled := w.spellAsUser(qualified); spelled != "" {
		return spelled
	}
	first := root(s.Name)
	if isUsedThroughModule(s) {
		line := importLine{module: s.Module}
		if !w.imports.lines[line] && !w.mayBind(root(s.Module), root(s.Module)) {
			line.as = w.names.fresh(strings.ReplaceAll(s.Module, ".", "_") + "_module")
		}
		w.imports.lines[line], w.names.taken[line.binds()] = true, true
		return cmp.Or(line.as, s.Module) + qualified[len(s.Module):]
	}
	member := dag.Symbol{Module: s.Module, Name: first}
	if w.imports.local[member] == "" {
		name := w.nameFor(member)
		w.imports.lines[lineOf(model.Import{Name: name, Symbol: member})], w.imports.local[member] = true, name
	}
	return w.imports.local[member] + s.Name[len(first):]
}

func isImportable(qualified string) bool {
	return !slices.ContainsFunc(strings.Split(strings.TrimLeft(qualified, "."), "."), func(part string) bool { return !syntax.IsIdentifier(part) })
}

// isUsedThroughModule reports whether the custom is to import the module of s, as for json.dumps.
func isUsedThroughModule(s dag.Symbol) bool {
	return s.Name == "" || !strings.Contains(s.Module, ".") && s.Module != "datetime" && unicode.IsLower([]rune(s.Name)[0])
}

func (w *writer) spellAirflow(qualified string) string {
	home, _ := w.home(qualified)
	member := dag.Symbol{Module: home.Module, Name: root(home.Name)}
	if w.imports.local[member] == "" {
		if name := w.nameFor(member); w.imports.own[name] != nil {
			w.keepImport(name)
			w.imports.local[member] = name
		} else {
			w.bind(qualifiedName(member), name)
		}
	}
	return w.imports.local[member] + home.Name[len(member.Name):]
}

// nameFor chooses the name under which to import a member of a module.
func (w *writer) nameFor(member dag.Symbol) string {
	if w.mayBind(member.Name, qualifiedName(member)) {
		w.names.taken[member.Name] = true
		return member.Name
	}
	owner := root(strings.TrimLeft(member.Module, "."))
	if unicode.IsUpper([]rune(member.Name)[0]) && owner != "" {
		return w.names.fresh(strings.ToUpper(owner[:1]) + owner[1:] + member.Name)
	}
	return w.names.fresh(owner + "_" + member.Name)
}

// mayBind reports whether name is free, or the user's name for the same thing.
func (w *writer) mayBind(name, qualified string) bool {
	own := w.imports.own[name]
	if own == nil || w.definitions.byName[name] != nil {
		return w.names.isFree(name)
	}
	last := qualifiedName(own[len(own)-1].Symbol)
	if catalog.Canonical(last) == catalog.Canonical(qualified) {
		return true
	}
	if w.names.isFree(name) { // no kept code reads the user's import
		delete(w.imports.own, name)
		return true
	}
	return false
}

// spellAsUser writes a name through the user's import that comes closest to
// it, or returns "".
func (w *writer) spellAsUser(qualified string) string {
	var best *model.Import
	for i := range w.source.Imports {
		imp := &w.source.Imports[i]
		name, imported := root(imp.Name), qualifiedName(imp.Symbol)
		own := w.imports.own[name]
		stands := own != nil && w.definitions.byName[name] == nil && (imp.Name == imported || own[len(own)-1] == *imp)
		if stands && strings.HasPrefix(qualified+".", imported+".") && (best == nil || len(imported) > len(qualifiedName(best.Symbol))) {
			best = imp
		}
	}
	if best == nil || qualifiedName(best.Symbol) == "airflow" {
		return ""
	}
	w.keepImport(root(best.Name))
	return best.Name + qualified[len(qualifiedName(best.Symbol)):]
}
