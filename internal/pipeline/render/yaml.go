package render

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/files/textfile"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

type yamlWriter struct{ *layout }

// text returns a definition or a string as YAML, without a final newline.
func (w yamlWriter) text(definition any) (string, error) {
	value, err := w.value(definition)
	if err != nil {
		return "", err
	}
	out, err := yaml.Dump(yamlNode(value), yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	return strings.TrimSuffix(string(out), "\n"), err
}

func (w yamlWriter) value(definition any) (dag.Value, error) {
	switch d := definition.(type) {
	case string:
		return dag.String(d), nil
	case *pipeline.Site:
		return w.Encode(d), nil
	case *pipeline.DataService:
		return w.Encode(d).With("dataflows", each(d.Dataflows, w.dataflow)), nil
	case *pipeline.Dataflow:
		return w.dataflow(*d), nil
	case pipeline.Dataflow: // as a template's range gives it
		return w.dataflow(d), nil
	case pipeline.DataFeed:
		return plain[pipeline.DataFeed](w)(d), nil
	case pipeline.DataFeedConnector:
		return plain[pipeline.DataFeedConnector](w)(d), nil
	case pipeline.Group:
		return plain[pipeline.Group](w)(d), nil
	case pipeline.Component:
		return w.component(d), nil
	}
	return nil, fmt.Errorf("it takes a definition or a string, not a %T", definition)
}

func (w yamlWriter) dataflow(f pipeline.Dataflow) dag.Dict {
	return w.Encode(&f).
		With("data_feed_connectors", each(f.DataFeedConnectors, plain[pipeline.DataFeedConnector](w))).
		With("components", each(f.Components, w.component)).
		With("data_feeds", each(f.DataFeeds, plain[pipeline.DataFeed](w))).
		With("groups", each(f.Groups, plain[pipeline.Group](w)))
}

func (w yamlWriter) component(c pipeline.Component) dag.Dict {
	kind, _ := c.Identity()
	return append(dag.Dict{{Key: "kind", Value: dag.String(kind)}}, w.EncodeWith(c, func(f codec.Field, code string) dag.Value {
		source := dag.Dict{{Key: "file", Value: dag.String(w.paths[slot{c, f.Name}])}}
		if read, _ := textfile.Decode([]byte(code)); read != code || !utf8.ValidString(code) {
			return source.With("verbatim", dag.Bool(true))
		}
		return source
	})...)
}

// plain returns the encoder of a definition that holds neither code nor others.
func plain[T any](w yamlWriter) func(T) dag.Dict {
	return func(definition T) dag.Dict { return w.Encode(&definition) }
}

// each returns the list of the encoded items, or nil for none.
func each[T any](items []T, encode func(T) dag.Dict) dag.Value {
	if len(items) == 0 {
		return nil
	}
	list := make(dag.List, len(items))
	for i, item := range items {
		list[i] = encode(item)
	}
	return list
}

func yamlNode(v dag.Value) *yaml.Node {
	switch v := v.(type) {
	case dag.String:
		n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: string(v)}
		if !isPlain(n.Value) {
			n.Style = yaml.DoubleQuotedStyle
		}
		return n
	case dag.Float:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: codec.FormatFloat(float64(v))}
	case dag.List:
		n := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, item := range v {
			child := yamlNode(item)
			n.Content = append(n.Content, child)
			if child.Kind != yaml.ScalarNode {
				n.Style = 0
			}
		}
		return n
	case dag.Dict:
		n := &yaml.Node{Kind: yaml.MappingNode}
		for _, e := range v {
			n.Content = append(n.Content, yamlNode(dag.String(e.Key)), yamlNode(e.Value))
		}
		return n
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: v.String()}
}

// isPlain reports whether every version of YAML reads text without quotes as itself.
func isPlain(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	words := []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}
	return unicode.IsLetter(first) && !strings.HasSuffix(text, " ") && !slices.Contains(words, strings.ToLower(text)) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != ' ' && r != '/' && !fitsFileName(r) })
}
