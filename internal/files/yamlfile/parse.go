package yamlfile

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/textfile"
)

const (
	maxDepth = 200
	// What a file's aliases may stand for, all together.
	maxAliased     = 1_000_000 // values
	maxAliasedText = 16 << 20  // bytes
)

// Parse reads a file that holds one document. An empty file gives a Null node.
func Parse(path string, data []byte) (Node, error) {
	documents, err := ParseAll(path, data)
	switch {
	case err != nil:
		return Node{}, err
	case len(documents) == 0:
		return Node{Kind: Null, pos: dag.Pos{File: path, Line: 1, Column: 1}}, nil
	case len(documents) > 1:
		return Node{}, dag.Diagnostics{dag.Errorf(documents[1].pos, "yaml-syntax", "a second document starts here").
			WithRemedy("Remove the --- line before it.")}
	}
	return documents[0], nil
}

// ParseAll reads each document of a file, but for empty ones.
func ParseAll(path string, data []byte) ([]Node, error) {
	text, err := textfile.Decode(data)
	if err != nil || !utf8.ValidString(text) {
		return nil, dag.Diagnostics{dag.Errorf(firstBadByte(path, text), "yaml-syntax", "the file is not UTF-8").
			WithRemedy("Save it as UTF-8.")}
	}
	var documents []Node
	c := converter{path: path}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, c.problems.Err()
		} else if err != nil {
			return nil, dag.Diagnostics{syntaxError(path, text, err)}
		}
		for _, root := range document.Content {
			if n := c.convert(root, 0, false); n.Kind != Null {
				documents = append(documents, n)
			}
		}
	}
}

func firstBadByte(path, text string) dag.Pos {
	pos := dag.Pos{File: path, Line: 1, Column: 1}
	for _, r := range text {
		if r == utf8.RuneError {
			break
		}
		pos.Column++
		if r == '\n' {
			pos.Line, pos.Column = pos.Line+1, 1
		}
	}
	return pos
}

func syntaxError(path, text string, err error) dag.Diagnostic {
	pos, message, remedy := dag.Pos{File: path}, err.Error(), "Check the indentation, and quote text that holds : # { [ or *."
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		pos.Line = load.Mark.Line
		pos.Column = load.Mark.Column
		message = load.Message
	}
	if lines := strings.Split(text, "\n"); 0 < pos.Line && pos.Line <= len(lines) {
		// The parser may stumble only on the line after the fault.
		switch near := strings.Join(lines[max(pos.Line-2, 0):pos.Line], "\n"); {
		case strings.HasPrefix(strings.TrimLeft(lines[pos.Line-1], " "), "\t"):
			remedy = "Indent with spaces: YAML does not allow tabs there."
		case strings.Contains(near, "\u00a0"):
			remedy = "This line or the one before has a no-break space, which YAML takes for text. Type a plain one."
		}
	}
	return dag.Errorf(pos, "yaml-syntax", "invalid YAML: %s", message).WithRemedy("%s", remedy)
}

// A converter turns the library's nodes into ours.
type converter struct {
	path                 string
	aliased, aliasedText int
	stopped              bool // by a limit
	problems             dag.Diagnostics
}

func (c *converter) report(d dag.Diagnostic) { c.problems = append(c.problems, d) }

func (c *converter) convert(y *yaml.Node, depth int, aliased bool) Node {
	n := Node{Kind: Null, pos: dag.Pos{File: c.path, Line: y.Line, Column: y.Column}}
	if aliased {
		c.aliased++
		c.aliasedText += len(y.Value) + len(y.Tag)
	}
	if !c.stopped && c.aliasedText > maxAliasedText {
		c.stopped = true
		c.report(dag.Errorf(n.pos, "yaml-limit", "the file's aliases stand for over %d MiB of text", maxAliasedText>>20).
			WithRemedy("Use this value less often, or shorten it."))
	}
	if !c.stopped && (depth > maxDepth || c.aliased > maxAliased) {
		c.stopped = true
		c.report(dag.Errorf(n.pos, "yaml-limit", "the file nests deeper than %d levels, or its aliases stand for over %d values", maxDepth, maxAliased).
			WithRemedy("Flatten it, and let no alias refer to itself."))
	}
	switch {
	case c.stopped:
	case y.Kind == yaml.AliasNode:
		return c.convert(y.Alias, depth+1, true)
	case !strings.HasPrefix(y.ShortTag(), "!!") || strings.HasPrefix(y.ShortTag(), "!!python"):
		c.report(dag.Errorf(n.pos, "yaml-syntax", "unknown tag %s", y.ShortTag()).WithRemedy("Remove it, or put the text in quotes."))
	case y.Kind == yaml.SequenceNode:
		n.Kind, n.items = List, make([]Node, len(y.Content))
		for i, item := range y.Content {
			n.items[i] = c.convert(item, depth+1, aliased)
		}
	case y.Kind == yaml.MappingNode:
		n.Kind, n.entries = Mapping, c.entries(y.Content, depth+1, aliased)
	default:
		n.Kind = scalarKind(y)
		n.text = y.Value
		n.bare = y.Style == 0
	}
	return n
}

func scalarKind(y *yaml.Node) Kind {
	switch y.ShortTag() {
	case "!!null":
		return Null
	case "!!bool":
		return Bool
	case "!!int", "!!float":
		if _, ok := parseInt(y.Value); ok {
			return Int
		}
		if _, ok := parseFloat(y.Value); ok {
			return Float
		}
	}
	return String
}

// entries converts a mapping's keys and values, which alternate in content.
func (c *converter) entries(content []*yaml.Node, depth int, aliased bool) (entries []Entry) {
	var merged []Node
	lines := make(map[string]int, len(content)/2)
	for i := 0; i+1 < len(content); i += 2 {
		key, value := c.convert(content[i], depth, aliased), c.convert(content[i+1], depth, aliased)
		switch first, repeated := lines[key.text]; {
		case c.stopped:
			return nil
		case content[i].ShortTag() == "!!merge" && value.Kind == List:
			merged = append(merged, value.items...)
		case content[i].ShortTag() == "!!merge":
			merged = append(merged, value)
		case key.Kind == List || key.Kind == Mapping:
			c.report(dag.Errorf(key.pos, "yaml-syntax", "a key must be text, not %s", key.Kind).
				WithRemedy(`Put a value that starts with {{ in quotes: "{{ ds }}".`))
		case repeated:
			c.report(dag.Errorf(key.pos, "duplicate-key", "the key %q is given twice, first on line %d", key.text, first).
				WithRemedy("Remove one of the two."))
		default:
			lines[key.text] = key.pos.Line
			entries = append(entries, Entry{key.text, key.pos, value})
		}
	}
	for _, other := range merged {
		if other.Kind != Mapping {
			c.report(other.Mismatch(Mapping.String()))
		}
		for _, e := range other.entries {
			if _, overridden := lines[e.Key]; !overridden {
				lines[e.Key] = e.Pos.Line
				entries = append(entries, e)
			}
		}
	}
	return entries
}
