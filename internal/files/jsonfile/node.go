package jsonfile

import (
	"bytes"
	"encoding/json"

	"github.com/tailscale/hujson"

	"github.com/dagmorph/dagmorph/dag"
)

// A Kind is the type of a Node, as messages name it.
type Kind string

// The kinds.
const (
	Null   Kind = "missing" // null, or the value of a key that is not there
	Bool   Kind = "true or false"
	Number Kind = "a number"
	String Kind = "text"
	Array  Kind = "a list"
	Object Kind = "an object"
)

// A Node is a value in a file.
type Node struct {
	file   *file
	value  *hujson.Value // nil for a key that is not there
	offset int
}

// A Member is one key of an object, and its value.
type Member struct {
	Key   string
	Value Node
}

func (n Node) content() hujson.ValueTrimmed {
	if n.value == nil {
		return hujson.Literal("null")
	}
	return n.value.Value
}

// Kind returns the node's type.
func (n Node) Kind() Kind {
	switch n.content().Kind() {
	case 't', 'f':
		return Bool
	case '0':
		return Number
	case '"':
		return String
	case '[':
		return Array
	case '{':
		return Object
	}
	return Null
}

// Pos returns where the value starts or, if it is not there, what lacks it.
func (n Node) Pos() dag.Pos { return n.file.pos(n.offset) }

// Text returns a string's text, or a number or boolean as it is written.
func (n Node) Text() string {
	if literal, ok := n.content().(hujson.Literal); ok && n.Kind() != Null {
		return literal.String()
	}
	return ""
}

// SetText makes the value a string, unless it has that text already.
func (n Node) SetText(text string) {
	if n.Text() != text {
		n.value.Value = hujson.String(text)
	}
}

// Items returns the items of an array.
func (n Node) Items() (items []Node) {
	if array, ok := n.content().(*hujson.Array); ok {
		for i := range array.Elements {
			items = append(items, n.child(&array.Elements[i]))
		}
	}
	return items
}

// Members returns the members of an object, in order.
func (n Node) Members() (members []Member) {
	if object, ok := n.content().(*hujson.Object); ok {
		for i := range object.Members {
			m := &object.Members[i]
			members = append(members, Member{n.child(&m.Name).Text(), n.child(&m.Value)})
		}
	}
	return members
}

// Get returns the value under a key of an object, or a Null node.
func (n Node) Get(key string) Node {
	for _, m := range n.Members() {
		if m.Key == key {
			return m.Value
		}
	}
	return Node{n.file, nil, n.offset}
}

func (n Node) child(v *hujson.Value) Node { return Node{n.file, v, v.StartOffset} }

// JSON returns the value as standard, indented JSON. Keys keep their order, and
// numbers and strings their spelling.
func (n Node) JSON() []byte {
	value := n.value.Clone()
	value.Minimize()
	var out bytes.Buffer
	json.Indent(&out, value.Pack(), "", "  ") // what hujson has minimized is valid
	return append(out.Bytes(), '\n')
}
