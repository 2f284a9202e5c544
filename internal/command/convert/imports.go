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
	words := make([]string, 0, 32) // on the stack
	continued := false
	for line := range strings.Lines(code) {
		line = strings.TrimLeftFunc(unindented(line), isIndentOrMark)
		if !continued && !strings.HasPrefix(line, "from ") && !strings.HasPrefix(line, "import ") {
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		first := len(words)
		isFromAirflow := false
		for word := range strings.FieldsFuncSeq(line, partsImport) {
			isFromAirflow = !continued && len(words) == first+1 && words[first] == "from" && word == "airflow"
			if isFromAirflow {
				words[first] = word
				break
			}
			words = append(words, word)
		}
		continued = !isFromAirflow && (continued || strings.Contains(line, "(")) && !strings.Contains(line, ")")
	}
	slices.Sort(words)
	return append(wordSet{}, slices.Compact(words)...)
}

// unindented returns a line without the spaces and tabs that start it.
func unindented(line string) string {
	for line != "" && (line[0] == ' ' || line[0] == '\t') {
		line = line[1:]
	}
	return line
}

func isIndentOrMark(r rune) bool { return r == ' ' || r == '\t' || r == '\uFEFF' }

// partsImport reports whether a character stands between the words of an import statement.
func partsImport(r rune) bool {
	switch r {
	case ' ', '\t', '\r', '\n', '.', ',', ';', '(', ')', '\\':
		return true
	}
	return false
}
