package convert

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	importsTestLibrary = regexp.MustCompile(`(?m)^(import|from) (pytest|unittest)\b`)
	definesTest        = regexp.MustCompile(`(?m)^[ \t]*def test`)
)

// isTest reports whether a file that was found in a folder is one for pytest. A DAG
// file may have such a name too, so in a folder "dags" its imports must show it.
func (s *source) isTest(limit int) bool {
	name := path.Base(s.path)
	hasTestName := strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py")
	if s.named || !s.mayBeDAGFile() || !hasTestName && name != "conftest.py" {
		return false
	}
	if name == "conftest.py" {
		return true
	}
	code, _ := s.read(limit) // the conversion reports what goes wrong
	absolute, _ := filepath.Abs(s.pos().File)
	folders := strings.Split(filepath.ToSlash(absolute), "/")
	isAmongDAGs := slices.Contains(folders, "dags") && !slices.Contains(folders, "tests")
	return definesTest.Match(code) && (importsTestLibrary.Match(code) || !isAmongDAGs && slices.Contains(folders, "tests"))
}
