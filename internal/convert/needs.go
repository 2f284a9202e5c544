package convert

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// checkNeeds reports each file that an output needs and will not find as its source did.
func checkNeeds(ctx context.Context, files []*File) {
	byName := map[string]*File{}
	for _, f := range files {
		byName[f.source.pos().File] = f
	}
	for _, f := range files {
		var absent []string
		for _, needed := range f.supporting {
			name := f.source.folder.display(needed)
			switch other := byName[name]; {
			case other == f || !f.needs(needed):
			case other == nil:
				absent = append(absent, name)
			case other.Status == Refused:
				f.report(dag.Errorf(dag.Pos{}, "needs-file", "the output needs %s, which is refused", name).
					WithRemedy("Mend that file."))
			case len(other.DAGs) > 0:
				f.report(checkBorrowed(ctx, f, other)...)
			}
		}
		if absent != nil {
			f.report(dag.Notef(dag.Pos{}, "needs-file", "the output needs files that are not copied: %s", strings.Join(absent, ", ")).
				WithRemedy("Deploy them too, or convert the whole DAG folder."))
		}
	}
}

// checkBorrowed reports what an output imports from a DAG file whose conversion,
// which keeps only what its own DAGs use, may have dropped it.
func checkBorrowed(ctx context.Context, f, lender *File) (found dag.Diagnostics) {
	const remedy = "Move what the two share into a module that makes no DAG."
	borrower, err1 := syntax.Parse(ctx, f.output, syntax.Limits{Size: syntax.AnySize})
	lent, err2 := syntax.Parse(ctx, lender.output, syntax.Limits{Size: syntax.AnySize})
	if err := cmp.Or(err1, err2); err != nil {
		return dag.DiagnosticsOf(err)
	}
	module, path, defined := moduleName(lender.source.path), lender.source.pos().File, syntax.Locals(nil, lent.Body)
	isLender := func(name string) bool { return name == module || strings.HasSuffix(name, "."+module) }
	visit := func(n syntax.Node) bool {
		var names []*syntax.Alias
		fromLender := false
		switch n := n.(type) {
		case *syntax.Import:
			names = n.Names
		case *syntax.ImportFrom:
			names, fromLender = n.Names, isLender(n.Module)
		}
		for _, alias := range names {
			if fromLender && alias.Name == "*" || !fromLender && isLender(alias.Name) {
				found = append(found, dag.Warningf(dag.Pos{}, "needs-file", "the output imports the DAG file %s, whose conversion keeps only what its own DAGs use", path).
					WithRemedy(remedy))
			} else if fromLender && !slices.Contains(defined, alias.Name) {
				found = append(found, dag.Errorf(dag.Pos{}, "needs-file", "the output imports %s from the DAG file %s, whose conversion does not keep it", alias.Name, path).
					WithRemedy(remedy))
			}
		}
		return true
	}
	for _, statement := range borrower.Body {
		syntax.Inspect(statement, visit)
	}
	return found
}

// needs reports whether the output still imports or names a file that its source read.
func (f *File) needs(file string) bool {
	if path.Ext(file) == ".py" {
		return f.output != nil && f.imports[moduleName(file)]
	}
	return bytes.Contains(f.output, []byte(path.Base(file)))
}
