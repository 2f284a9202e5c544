package convert

import (
	"slices"
	"strings"
)

// A wordSet holds words in order, each once.
type wordSet []string

func (s wordSet) has(word string) bool {
	_, found := slices.BinarySearch(s, word)
	return found
}

// importedWords returns each word of the import statements in Python code, at
// any depth. Of an import from Airflow, that is only "airflow". The set is not nil.
func importedWords(code string) wordSet {
	words := wordSet{}
	continued := false
	for line := range strings.Lines(strings.TrimPrefix(code, "\uFEFF")) {
		line = strings.TrimLeft(line, " \t")
		if !continued && !strings.HasPrefix(line, "from ") && !strings.HasPrefix(line, "import ") {
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		fields := strings.FieldsFunc(line, partsImport)
		if !continued && len(fields) > 1 && fields[0] == "from" && fields[1] == "airflow" {
			words = append(words, "airflow")
			continue
		}
		words = append(words, fields...)
		continued = (continued || strings.Contains(line, "(")) && !strings.Contains(line, ")")
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// partsImport reports whether a character stands between the words of an import statement.
func partsImport(r rune) bool {
	switch r {
	case ' ', '\t', '\r', '\n', '.', ',', ';', '(', ')', '\\':
		return true
	}
	return false
}
