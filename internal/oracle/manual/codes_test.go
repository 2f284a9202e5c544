package manual

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	documentedCode = regexp.MustCompile("(?m)^\\| `([a-z0-9-]+)` \\|")
	codeShape      = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)
)

func documentedCodes(t *testing.T) map[string]bool {
	documented := map[string]bool{}
	for _, page := range files(t, ".md") {
		if strings.HasPrefix(page, "docs/diagnostics/") {
			for _, m := range documentedCode.FindAllStringSubmatch(read(t, page), -1) {
				documented[m[1]] = true
			}
		}
	}
	return documented
}

// Scripts and --allow name codes, so none of a release may go.
func TestTheReleasedCodesAreKept(t *testing.T) {
	documented := documentedCodes(t)
	for code := range strings.FieldsSeq(read(t, "internal/oracle/manual/testdata/released_codes.txt")) {
		if !documented[code] {
			t.Errorf("the released code %s is gone from docs/diagnostics", code)
		}
	}
}

func TestEveryDiagnosticCodeIsDocumented(t *testing.T) {
	documented := documentedCodes(t)
	src := readSource(t)
	if len(src.codes) == 0 {
		t.Fatal("found no code in the source")
	}
	for code, pos := range src.codes {
		if !documented[code] {
			t.Errorf("%s: docs/diagnostics lacks the code %s", pos, code)
		}
	}
	for code := range documented {
		// The checker's codes are "flow-" and the name of a condition.
		if !src.literals[code] && !src.literals[strings.TrimPrefix(code, "flow-")] {
			t.Errorf("docs/diagnostics has the code %s, which nothing reports", code)
		}
	}
}

// A source holds the string literals of the product that have the shape of a code.
type source struct {
	literals map[string]bool
	codes    map[string]token.Position // those given for a parameter or field named code
}

func readSource(t *testing.T) source {
	fset := token.NewFileSet()
	var trees []*ast.File
	for _, path := range files(t, ".go") {
		if strings.HasSuffix(path, "_test.go") || strings.Contains(path, "testdata/") || strings.HasPrefix(path, "examples/") {
			continue
		}
		tree, err := parser.ParseFile(fset, path, read(t, path), parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		trees = append(trees, tree)
	}
	places := codeParameters(trees)
	src := source{map[string]bool{}, map[string]token.Position{}}
	addCode := func(e ast.Expr) {
		if text, ok := codeLike(e); ok {
			src.codes[text] = fset.Position(e.Pos())
		}
	}
	for _, tree := range trees {
		for n := range ast.Preorder(tree) {
			switch n := n.(type) {
			case *ast.BasicLit:
				if text, ok := codeLike(n); ok {
					src.literals[text] = true
				}
			case *ast.KeyValueExpr:
				if strings.EqualFold(lastName(n.Key), "code") {
					addCode(n.Value)
				}
			case *ast.CallExpr:
				name := lastName(n.Fun)
				at, ok := places[tree.Name.Name+"."+name]
				if !ok && ast.IsExported(name) {
					at, ok = places[name]
				}
				if ok && at < len(n.Args) {
					addCode(n.Args[at])
				}
			}
		}
	}
	return src
}

// codeParameters returns the place of the parameter named code in each function
// that has one, by name, both with and without the package's.
func codeParameters(trees []*ast.File) map[string]int {
	places := map[string]int{}
	for _, tree := range trees {
		for _, decl := range tree.Decls {
			f, ok := decl.(*ast.FuncDecl)
			if !ok {
				continue
			}
			var names []*ast.Ident
			for _, field := range f.Type.Params.List {
				names = append(names, field.Names...)
			}
			if at := slices.IndexFunc(names, func(name *ast.Ident) bool { return name.Name == "code" }); at >= 0 {
				places[f.Name.Name], places[tree.Name.Name+"."+f.Name.Name] = at, at
			}
		}
	}
	return places
}

func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

func codeLike(e ast.Expr) (string, bool) {
	literal, ok := e.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return "", false
	}
	text, err := strconv.Unquote(literal.Value)
	return text, err == nil && codeShape.MatchString(text)
}
