package codec

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
)

// An Input is a scalar, list or mapping to decode. Scalars are read from their
// text, so that the id 007 keeps its zeros.
type Input interface {
	Pos() dag.Pos
	Form() Form
	Text() string
	Items() []Input
	Entries() []Entry
	// Value returns the whole input, for a field that takes any value.
	Value() dag.Value
}

// A Form is the shape of an [Input], as messages name it.
type Form string

// The forms.
const (
	Null    Form = "nothing"
	Scalar  Form = "a single value"
	List    Form = "a list"
	Mapping Form = "a mapping"
)

// An Entry is one field of a mapping.
type Entry struct {
	Key   string
	Pos   dag.Pos // of the key
	Value Input
}

// ValueInput returns v as an Input that stands at pos.
func ValueInput(v dag.Value, pos *dag.Pos) Input { return valueInput{v, pos} }

type valueInput struct {
	value dag.Value
	pos   *dag.Pos
}

func (in valueInput) Pos() dag.Pos     { return *in.pos }
func (in valueInput) Value() dag.Value { return in.value }

func (in valueInput) Form() Form {
	switch in.value.(type) {
	case nil, dag.Null:
		return Null
	case dag.List:
		return List
	case dag.Dict:
		return Mapping
	case dag.String, dag.Bool, dag.Int, dag.Float:
		return Scalar
	}
	return "a value that is known only at run time"
}

func (in valueInput) Text() string {
	if s, ok := in.value.(dag.String); ok {
		return string(s)
	}
	return in.value.String()
}

func (in valueInput) Items() []Input {
	list, _ := in.value.(dag.List)
	items := make([]Input, len(list))
	for i, item := range list {
		items[i] = valueInput{item, in.pos}
	}
	return items
}

func (in valueInput) Entries() []Entry {
	dict, _ := in.value.(dag.Dict)
	entries := make([]Entry, len(dict))
	for i, e := range dict {
		entries[i] = Entry{e.Key, *in.pos, valueInput{e.Value, in.pos}}
	}
	return entries
}

// YAMLInput returns a node of a file as an Input.
func YAMLInput(n yamlfile.Node) Input { return yamlInput{&n} }

type yamlInput struct{ *yamlfile.Node }

func (in yamlInput) Form() Form {
	switch in.Kind {
	case yamlfile.Absent, yamlfile.Null:
		return Null
	case yamlfile.List:
		return List
	case yamlfile.Mapping:
		return Mapping
	}
	return Scalar
}

func (in yamlInput) Items() []Input {
	nodes := in.Node.Items()
	items := make([]Input, len(nodes))
	for i := range nodes {
		items[i] = yamlInput{&nodes[i]}
	}
	return items
}

func (in yamlInput) Entries() []Entry {
	own := in.Node.Entries()
	entries := make([]Entry, len(own))
	for i := range own {
		entries[i] = Entry{own[i].Key, own[i].Pos, yamlInput{&own[i].Value}}
	}
	return entries
}

// Get returns the value under a key of a mapping, or nil if that is absent or empty.
func Get(in Input, key string) Input {
	for _, e := range in.Entries() {
		if e.Key == key && e.Value.Form() != Null {
			return e.Value
		}
	}
	return nil
}
