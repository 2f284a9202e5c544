package assess

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// This file looks into the data from which a file that cannot be read may make its tasks.

var (
	operatorForm = regexp.MustCompile(`\b\w+(\.\w+)+(Operator|Sensor)\b`)
	commentForm  = regexp.MustCompile(`(?m)(^|\s)#.*`)
)

func isData(name string) bool {
	return slices.Contains([]string{".yml", ".yaml", ".json"}, path.Ext(name))
}

// dataOf returns the content of each YAML or JSON file that some code names. If it names
// none and uses dag-factory, which searches folders, that is each file which names an operator.
func dataOf(project fs.FS, folder *reader.Folder, path string, code *usage.Trace) (contents []string) {
	var named []string
	for _, literal := range code.Literals {
		if text := code.Written(literal); isData(text) {
			named = append(named, "/"+text[strings.LastIndexAny(text, "/}")+1:])
		}
	}
	isFactory := strings.Contains(folder.Script(path), "dagfactory")
	if named == nil && !isFactory {
		return nil
	}
	var others []string
	// What cannot be listed shows nothing.
	_ = fs.WalkDir(project, searchRoot(project), func(name string, _ fs.DirEntry, _ error) error {
		switch {
		case !isData(name):
		case slices.ContainsFunc(named, func(end string) bool { return strings.HasSuffix("/"+name, end) }):
			contents = append(contents, commentForm.ReplaceAllString(folder.Script(name), ""))
		case isFactory && operatorForm.MatchString(folder.Script(name)):
			others = append(others, commentForm.ReplaceAllString(folder.Script(name), ""))
		}
		return nil
	})
	if contents == nil {
		return others
	}
	return contents
}

// searchRoot returns "dags" for a project that shows only that folder and its plugins.
func searchRoot(project fs.FS) string {
	if _, err := fs.Stat(project, "."); err != nil {
		return "dags"
	}
	return "."
}
