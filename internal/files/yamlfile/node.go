// Package yamlfile reads users' YAML strictly, and knows where each value stands.
// Its errors are dag.Diagnostics.
package yamlfile

import (
	"math"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// A Kind is the type of a Node.
type Kind uint8

// The kinds. A date is a String.
const (
	Absent Kind = iota // the zero Node, as Get returns for a missing key
	Null
	Bool
	Int
	Float
	String
	List
	Mapping
)

// String names the kind as messages do.
func (k Kind) String() string {
	return [...]string{"nothing", "nothing", "true or false", "a whole number", "a number", "text", "a list", "a mapping"}[k]
}

// A Node is a value in a file, with aliases and merge keys resolved.
type Node struct {
	Kind    Kind
	bare    bool
	pos     dag.Pos
	text    string
	items   []Node
	entries []Entry
}

// An Entry is one key of a mapping, and its value.
type Entry struct {
	Key   string
	Pos   dag.Pos // of the key
	Value Node
}

// Pos returns where the value starts.
func (n Node) Pos() dag.Pos { return n.pos }

// Text returns a scalar as it was written, without quotes: "1.10" stays so.
func (n Node) Text() string { return n.text }

// Bare reports whether a scalar was written with no quotes, block or tag.
func (n Node) Bare() bool { return n.bare }

// Items returns the items of a list.
func (n Node) Items() []Node { return n.items }

// Entries returns the entries of a mapping, in order.
func (n Node) Entries() []Entry { return n.entries }

// Get returns the value under a key of a mapping, or an Absent node.
func (n Node) Get(key string) Node {
	for _, e := range n.entries {
		if e.Key == key {
			return e.Value
		}
	}
	return Node{}
}

// Value returns the node as a literal value, or nil if it is Absent.
func (n Node) Value() dag.Value {
	switch n.Kind {
	case Null:
		return dag.Null{}
	case Bool:
		return dag.Bool(strings.EqualFold(n.text, "true"))
	case Int:
		i, _ := parseInt(n.text)
		return dag.Int(i)
	case Float:
		f, _ := parseFloat(n.text)
		return dag.Float(f)
	case String:
		return dag.String(n.text)
	case List:
		list := make(dag.List, len(n.items))
		for i, item := range n.items {
			list[i] = item.Value()
		}
		return list
	case Mapping:
		dict := make(dag.Dict, len(n.entries))
		for i, e := range n.entries {
			dict[i] = dag.Entry{Key: e.Key, Value: e.Value.Value()}
		}
		return dict
	}
	return nil
}

// plain returns the node as nil, bool, int, float64, string, []any or map[string]any.
func (n Node) plain() any {
	switch n.Kind {
	case List:
		list := make([]any, len(n.items))
		for i, item := range n.items {
			list[i] = item.plain()
		}
		return list
	case Mapping:
		mapping := make(map[string]any, len(n.entries))
		for _, e := range n.entries {
			mapping[e.Key] = e.Value.plain()
		}
		return mapping
	}
	switch v := n.Value().(type) {
	case dag.Bool:
		return bool(v)
	case dag.Int:
		return int(v)
	case dag.Float:
		return float64(v)
	case dag.String:
		return string(v)
	}
	return nil
}

// parseInt refuses a leading zero, which versions of YAML read differently and
// which users write in ids and months: such a scalar stays text.
func parseInt(text string) (int64, bool) {
	if hasLeadingZero(text) {
		return 0, false
	}
	i, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 0, 64)
	return i, err == nil
}

func hasLeadingZero(text string) bool {
	digits := strings.TrimLeft(text, "+-")
	return len(digits) > 1 && digits[0] == '0' && '0' <= digits[1] && digits[1] <= '9'
}

// parseFloat refuses digits alone: an id too long for an integer stays text.
func parseFloat(text string) (float64, bool) {
	switch strings.ToLower(text) {
	case ".inf", "+.inf":
		return math.Inf(1), true
	case "-.inf":
		return math.Inf(-1), true
	case ".nan":
		return math.NaN(), true
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	return f, err == nil && strings.ContainsAny(text, ".eE")
}
