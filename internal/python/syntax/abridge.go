package syntax

import "bytes"

// An abridgement is the masked source in the fewest bytes that have its trees.
// tree-sitter takes nearly all the time of a parse, and the statements of a DAG
// file repeat a few shapes, so each shape is given to it only once.
type abridgement struct {
	text   []byte
	lines  []shapedLine // in order
	shapes int
}

// A shapedLine is a line that holds one simple statement.
type shapedLine struct {
	start int // in the source
	shape int
}

// placeholder stands for a statement whose shape an earlier one has.
const placeholder = "x"

func abridge(masked []byte) abridgement {
	var (
		a      abridgement
		shapes = map[string]int{}
		at     int
	)
	for line := range bytes.Lines(masked) {
		start := at + len(line) - len(bytes.TrimLeft(line, " "))
		indent, code := masked[at:start], bytes.TrimRight(masked[start:at+len(line)], " \n")
		if at += len(line); len(code) == 0 {
			continue
		}
		a.text = append(a.text, indent...)
		mark := len(a.text)
		for i, c := range code {
			if i == 0 || c != code[i-1] || c != 'x' && c != ' ' {
				a.text = append(a.text, c)
			}
		}
		if isSimple(a.text[mark:]) {
			shape, seen := shapes[string(a.text[mark:])]
			if seen {
				a.text = append(a.text[:mark], placeholder...)
			} else {
				shape = len(shapes)
				shapes[string(a.text[mark:])] = shape
			}
			a.lines = append(a.lines, shapedLine{start, shape})
		}
		a.text = append(a.text, '\n')
	}
	a.shapes = len(shapes)
	return a
}

// isSimple reports whether a masked line is one statement without a block.
func isSimple(line []byte) bool {
	starts := line[0] == 'x' || line[0] == '[' || bytes.HasPrefix(line, []byte("from ")) || bytes.HasPrefix(line, []byte("import "))
	return starts && !bytes.Contains(line, []byte(";"))
}
