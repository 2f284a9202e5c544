package eval

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v4"
)

// parseYAML is PyYAML's safe_load, which follows YAML 1.1.
func (t *Thread) parseYAML(text string) Value {
	t.Spend(len(text))
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); err != nil && err != io.EOF {
		t.invalidData("YAML", err)
	}
	if decoder.Decode(new(yaml.Node)) != io.EOF {
		t.invalidData("YAML", errors.New("more follows its first document"))
	}
	anchored := map[*yaml.Node]Value{}
	var value func(n *yaml.Node) Value
	value = func(n *yaml.Node) (v Value) {
		defer t.Descend()()
		if n.Style&yaml.TaggedStyle != 0 {
			t.Unsupported("a YAML tag")
		}
		if n.Anchor != "" {
			defer func() { anchored[n] = v }()
		}
		switch n.Kind {
		case yaml.DocumentNode:
			return value(n.Content[0])
		case yaml.AliasNode:
			if anchored[n.Alias] == nil {
				t.Unsupported("a YAML value that holds itself")
			}
			return anchored[n.Alias]
		case yaml.SequenceNode:
			items := make([]Value, len(n.Content))
			for i, item := range n.Content {
				items[i] = value(item)
			}
			return t.NewList(items)
		case yaml.MappingNode:
			merged, own := t.NewDict(), t.NewDict()
			for pair := range slices.Chunk(n.Content, 2) {
				if pair[0].Value != "<<" || pair[0].Style != 0 {
					t.put(own, value(pair[0]), value(pair[1]))
					continue
				}
				source := value(pair[1])
				sources, ok := Sequence(source)
				if !ok {
					sources = []Value{source}
				}
				for _, source := range slices.Backward(sources) {
					t.update(merged, t.Mapping(source, "what << merges"))
				}
			}
			t.update(merged, own)
			return merged
		case yaml.ScalarNode:
			if n.Style != 0 {
				return Str(n.Value)
			}
			return t.plainScalar(n.Value)
		}
		return None
	}
	return value(&document)
}

// yamlNumber has a group for each form that PyYAML does not take as a string: a
// decimal, an octal, a fraction, and those that we leave to it.
var yamlNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:([-+]?(?:0|[1-9][0-9_]*))|([-+]?0[0-7_]+)|` +
		`((?:[-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)(?:[eE][-+][0-9]+)?)|` +
		`([-+]?0[bx][0-9a-fA-F_]+|[-+]?[1-9][0-9_]*(?::[0-5]?[0-9])+|[-+]?[0-9][0-9_]*(?::[0-5]?[0-9])+\.[0-9_]*|` +
		`[-+]?\.(?:inf|Inf|INF|nan|NaN|NAN)|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}[Tt \t]+[0-9]{1,2}:[0-9]{2}:[0-9]{2}.*))$`)
})

func (t *Thread) plainScalar(s string) Value {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return None
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return Bool(true)
	case "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return Bool(false)
	}
	if day, err := time.Parse(time.DateOnly, s); err == nil {
		return t.Call(t.Symbol("datetime", "date"), Args{Pos: []Value{Int(day.Year()), Int(day.Month()), Int(day.Day())}})
	}
	digits := strings.ReplaceAll(s, "_", "")
	switch form := yamlNumber().FindStringSubmatch(s); {
	case form == nil:
		return Str(s)
	case form[2] != "":
		return t.number(digits, 8, false)
	case form[4] == "":
		return t.number(digits, 10, form[3] != "")
	}
	return t.Defer(t.Symbol("yaml", "safe_load"), Args{Pos: []Value{Str(s)}}, true)
}
