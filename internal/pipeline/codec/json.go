package codec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// AppendJSON appends a literal value as compact JSON. A Float always has a
// point or an exponent, so that it is read back as one.
//
// Fingerprints hash these bytes, so their spelling is fixed here rather than
// left to a library.
func AppendJSON(b []byte, v dag.Value) []byte { return appendJSON(b, v, false) }

// AppendSortedJSON is like AppendJSON, with the keys of each Dict in order.
func AppendSortedJSON(b []byte, v dag.Value) []byte { return appendJSON(b, v, true) }

func appendJSON(b []byte, v dag.Value, sorted bool) []byte {
	switch v := v.(type) {
	case dag.String:
		return appendString(b, string(v))
	case dag.Bool, dag.Int:
		return append(b, v.String()...)
	case dag.Float:
		return append(b, FormatFloat(float64(v))...)
	case dag.List:
		b = append(b, '[')
		for i, item := range v {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendJSON(b, item, sorted)
		}
		return append(b, ']')
	case dag.Dict:
		byKey := func(a, b dag.Entry) int { return cmp.Compare(a.Key, b.Key) }
		if sorted && !slices.IsSortedFunc(v, byKey) {
			v = slices.Clone(v)
			slices.SortFunc(v, byKey)
		}
		b = append(b, '{')
		for i, e := range v {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendJSON(append(appendString(b, e.Key), ':'), e.Value, sorted)
		}
		return append(b, '}')
	}
	return append(b, "null"...)
}

// FormatFloat returns the shortest text that JSON, YAML and Go all read as f,
// and as no integer.
func FormatFloat(f float64) string {
	if f == 0 {
		return "0.0" // also for -0, which equals it
	}
	text := strconv.FormatFloat(f, 'g', -1, 64)
	if mantissa, _, _ := strings.Cut(text, "e"); !strings.Contains(mantissa, ".") {
		return mantissa + ".0" + text[len(mantissa):]
	}
	return text
}

func appendString(b []byte, s string) []byte {
	b = append(b, '"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			b = append(b, '\\', c)
		case c == '\n':
			b = append(b, `\n`...)
		case c < ' ':
			b = fmt.Appendf(b, `\u%04x`, c)
		default:
			b = append(b, c)
		}
	}
	return append(b, '"')
}

// ParseJSON returns the object in data, with its keys in their order.
func ParseJSON(data []byte) (dag.Dict, error) {
	if !json.Valid(data) { // which also bounds the nesting
		return nil, errors.New("it is not valid JSON")
	}
	p := jsonParser{rest: data}
	object, ok := p.value().(dag.Dict)
	if !ok && p.err == nil {
		return nil, errors.New("it is not a JSON object")
	}
	return object, p.err
}

// A jsonParser reads JSON that is known to be valid. It exists because
// encoding/json keeps the order of keys only through Decoder.Token, which would
// be most of the cost of a plan.
type jsonParser struct {
	rest []byte
	err  error
}

// peek skips to the next token, which valid JSON always has, and returns its first byte.
func (p *jsonParser) peek() byte {
	for c := p.rest[0]; c <= ' ' || c == ',' || c == ':'; c = p.rest[0] {
		p.rest = p.rest[1:]
	}
	return p.rest[0]
}

func (p *jsonParser) take(n int) []byte {
	token := p.rest[:n]
	p.rest = p.rest[n:]
	return token
}

func (p *jsonParser) value() dag.Value {
	switch p.peek() {
	case '"':
		return dag.String(p.text())
	case '[':
		list := dag.List{}
		for p.take(1); p.peek() != ']'; {
			list = append(list, p.value())
		}
		p.take(1)
		return list
	case '{':
		dict := make(dag.Dict, 0, 4)
		for p.take(1); p.peek() != '}'; {
			dict = append(dict, dag.Entry{Key: p.text(), Value: p.value()})
		}
		p.take(1)
		return dict
	}
	end := bytes.IndexAny(p.rest, ",]} \t\r\n")
	if end < 0 {
		end = len(p.rest)
	}
	switch word := string(p.take(end)); {
	case word == "null":
		return dag.Null{}
	case word == "true" || word == "false":
		return dag.Bool(word == "true")
	case strings.ContainsAny(word, ".eE"):
		f, err := strconv.ParseFloat(word, 64)
		p.err = cmp.Or(p.err, err)
		return dag.Float(f)
	default:
		n, err := strconv.ParseInt(word, 10, 64)
		p.err = cmp.Or(p.err, err)
		return dag.Int(n)
	}
}

func (p *jsonParser) text() (s string) {
	end, escaped := 1, false
	for ; p.rest[end] != '"'; end++ {
		if p.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	quoted := p.take(end + 1)
	if !escaped {
		return string(quoted[1:end])
	}
	var unescaped string
	p.err = cmp.Or(p.err, json.Unmarshal(quoted, &unescaped))
	return unescaped
}
