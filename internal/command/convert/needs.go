package convert

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// checkNeeds reports each file that an output needs and will not find as its source did.
func (c *conversion) checkNeeds(ctx context.Context) {
	lenders := map[string][]*File{} // the DAG files, by their names as modules
	for _, f := range c.files {
		if len(f.DAGs) > 0 && f.Status != Refused {
			lenders[moduleName(f.source.path)] = append(lenders[moduleName(f.source.path)], f)
		}
	}
	for _, f := range c.files {
		for _, name := range f.imports {
			for _, lender := range lenders[name] {
				if f != lender && f.Status != Refused && lender.Status != Refused {
					f.report(c.checkBorrowed(ctx, f, lender)...)
				}
			}
		}
		var absent []string
		for _, needed := range f.supporting {
			name := f.source.folder.display(needed)
			switch other := c.byName[name]; {
			case other == f || !f.needs(needed):
			case other == nil:
				absent = append(absent, name)
			case other.Status == Refused:
				f.report(dag.Errorf(dag.Pos{}, "needs-file", "the output needs %s, which is refused", name).
					WithRemedy("Mend that file."))
			}
		}
		if absent != nil {
			f.report(dag.Notef(dag.Pos{}, "needs-file", "the output needs files that are not copied: %s", strings.Join(absent, ", ")).
				WithRemedy("Deploy them too, or convert the whole DAG folder."))
		}
	}
}

// checkBorrowed reports what an output imports from a DAG file whose conversion has dropped it.
func (c *conversion) checkBorrowed(ctx context.Context, f, lender *File) (found dag.Diagnostics) {
	const remedy = "Move what the two share into a module that makes no DAG."
	parse := func(f *File, data []byte) []syntax.Stmt {
		if data == nil {
			data, _ = f.source.read(c.fileSize())
		}
		file, err := syntax.Parse(ctx, data, syntax.Limits{Size: syntax.AnySize})
		if err != nil {
			return nil // that has been reported
		}
		return file.Body
	}
	kept := syntax.Locals(nil, parse(lender, lender.output))
	dropped := slices.DeleteFunc(syntax.Locals(nil, parse(lender, nil)), func(name string) bool { return slices.Contains(kept, name) })
	if len(dropped) == 0 {
		return nil
	}
	module, path := moduleName(lender.source.path), lender.source.pos().File
	isLender := func(name string) bool { return name == module || strings.HasSuffix(name, "."+module) }
	visit := func(n syntax.Node) bool {
		var names []*syntax.Alias
		fromLender := false
		switch n := n.(type) {
		case *syntax.Import:
			names = n.Names
		case *syntax.ImportFrom:
			names = n.Names
			fromLender = isLender(n.Module)
		}
		for _, alias := range names {
			if takesAll := fromLender && alias.Name == "*" || !fromLender && isLender(alias.Name); takesAll && c.hasRead(f, lender) {
				found = append(found, dag.Warningf(dag.Pos{}, "needs-file", "the output imports the DAG file %s, whose conversion drops %s", path, strings.Join(dropped, ", ")).
					WithRemedy(remedy))
			} else if fromLender && slices.Contains(dropped, alias.Name) {
				found = append(found, dag.Errorf(dag.Pos{}, "needs-file", "the output imports %s from the DAG file %s, whose conversion does not keep it", alias.Name, path).
					WithRemedy(remedy))
			}
		}
		return true
	}
	for _, statement := range parse(f, f.output) {
		syntax.Inspect(statement, visit)
	}
	return found
}

// needs reports whether the output still imports or names a file that its source read.
func (f *File) needs(file string) bool {
	if path.Ext(file) == ".py" {
		return f.output != nil && f.imports.has(moduleName(file))
	}
	return bytes.Contains(f.output, []byte(path.Base(file)))
}
