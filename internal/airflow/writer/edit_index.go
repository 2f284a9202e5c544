package writer

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A fileIndex tells of the names and the imports of a file. It looks for each when it is first asked.
type fileIndex struct {
	file     *syntax.File
	counts   *nameCounts
	imported []topImport
}

// index returns the index of the module's current text.
func (m *module) index() *fileIndex {
	if m.indexed == nil || m.indexed.file != m.file {
		m.indexed = &fileIndex{file: m.file}
	}
	return m.indexed
}

// A topImport is a name that a top-level statement imports.
type topImport struct {
	importedName
	canonical  string
	statement  syntax.Stmt
	isFirst    bool // of its statement
	isOperator bool
}

// imports returns the top-level imports in the order of the source.
func (x *fileIndex) imports() []topImport {
	if x.imported != nil {
		return x.imported
	}
	count := 0
	for _, s := range x.file.Body {
		count += len(syntax.Aliases(s))
	}
	x.imported = make([]topImport, 0, count)
	for _, s := range x.file.Body {
		for i, a := range syntax.Aliases(s) {
			imp := importOf(s, a)
			canonical, operator := catalog.Resolve(imp.qualified)
			x.imported = append(x.imported, topImport{importedName: imp, canonical: canonical, statement: s, isFirst: i == 0, isOperator: operator != nil})
		}
	}
	return x.imported
}

// importsAbove returns the imports whose statements start before an offset.
func (x *fileIndex) importsAbove(offset int) []topImport {
	all := x.imports()
	n, _ := slices.BinarySearchFunc(all, offset, func(imp topImport, at int) int { return imp.statement.Extent().Start - at })
	return all[:n]
}

// occurrences returns how often a name is an expression or a target.
func (x *fileIndex) occurrences(name string) int { return x.names().occurrences[name] }

// bindings returns how many places bind a name, in any scope.
func (x *fileIndex) bindings(name string) int { return x.names().bindings[name] }

// has reports whether a name occurs or is bound. x may be nil.
func (x *fileIndex) has(name string) bool {
	return x != nil && (x.occurrences(name) > 0 || x.bindings(name) > 0)
}

// hasString reports whether a string of the file is a name and nothing else.
func (x *fileIndex) hasString(name string) bool { return x.names().quoted[name] }

func (x *fileIndex) names() *nameCounts {
	if x.counts == nil {
		x.counts = countNames(x.file)
	}
	return x.counts
}

type nameCounts struct {
	occurrences, bindings map[string]int
	quoted                map[string]bool // the strings that could name a variable
}

func countNames(f *syntax.File) *nameCounts {
	const room = 28 // for the names of a small file
	x := &nameCounts{occurrences: make(map[string]int, room), bindings: make(map[string]int, room), quoted: make(map[string]bool, room)}
	bind := func(targets ...syntax.Expr) {
		for _, name := range targetNames(targets...) {
			x.bindings[name]++
		}
	}
	visit := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			x.occurrences[n.ID]++
		case *syntax.String:
			if len(n.Value) < lineWidth && syntax.IsIdentifier(n.Value) {
				x.quoted[n.Value] = true
			}
		case *syntax.Param:
			x.bindings[n.Name]++
		case *syntax.Alias:
			x.bindings[n.Binds()]++
		case *syntax.Assign:
			bind(n.Targets...)
		case *syntax.AnnAssign:
			bind(n.Target)
		case *syntax.AugAssign:
			bind(n.Target)
		case *syntax.For:
			bind(n.Target)
		case *syntax.Clause:
			bind(n.Target)
		case *syntax.WithItem:
			bind(n.Target)
		case *syntax.Named:
			bind(n.Target)
		case *syntax.FuncDef:
			bind(n.Name)
		case *syntax.ClassDef:
			bind(n.Name)
		}
		return true
	}
	for _, s := range f.Body {
		syntax.Inspect(s, visit)
	}
	return x
}

// targetNames returns the variables that assigning to the targets binds.
func targetNames(targets ...syntax.Expr) (names []string) {
	for _, target := range targets {
		switch target := target.(type) {
		case *syntax.Name:
			names = append(names, target.ID)
		case *syntax.Starred:
			names = append(names, targetNames(target.X)...)
		case *syntax.Tuple:
			names = append(names, targetNames(target.Elts...)...)
		case *syntax.List:
			names = append(names, targetNames(target.Elts...)...)
		}
	}
	return names
}
