package eval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
)

// dataFunc returns a function of json, yaml or ast, or nil.
func dataFunc(name string) function {
	source := func(t *Thread, v Value) string {
		if f, ok := v.(*file); ok {
			return f.read(t)
		}
		return t.String(v, "the text to parse")
	}
	switch name {
	case "json.load", "json.loads":
		return func(t *Thread, a Args) Value { return t.parseText(source(t, t.only(a)), "json", "loads", t.ParseJSON) }
	case "ast.literal_eval":
		return func(t *Thread, a Args) Value { return t.parseLiteral(t.String(t.only(a), "the text to parse")) }
	case "json.dumps":
		return dumps
	case "yaml.safe_load", "yaml.full_load", "yaml.load":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 1, "stream", "Loader")
			if args[1] != nil && (strings.Contains(qualified(args[1]), "Base") || !strings.HasPrefix(qualified(args[1]), "yaml.")) {
				t.Unsupported("this YAML loader")
			}
			return t.parseText(source(t, args[0]), "yaml", "safe_load", t.parseYAML)
		}
	}
	return nil
}

// ParseJSON is json.loads.
func (t *Thread) ParseJSON(text string) Value {
	t.Spend(len(text) / 4)
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	token := func() json.Token {
		token, err := d.Token()
		if err != nil {
			t.invalidData("JSON", fmt.Errorf("line %d: %w", 1+strings.Count(text[:d.InputOffset()], "\n"), err))
		}
		return token
	}
	var value func() Value
	value = func() Value {
		defer t.Descend()()
		switch first := token().(type) {
		case bool:
			return Bool(first)
		case string:
			return Str(first)
		case json.Number:
			return t.number(string(first), 10, strings.ContainsAny(string(first), ".eE"))
		case json.Delim:
			var collection Value
			if first == '[' {
				var items []Value
				for d.More() {
					items = append(items, value())
				}
				collection = t.NewList(items)
			} else {
				entries := t.NewDict()
				for d.More() {
					t.put(entries, value(), value())
				}
				collection = entries
			}
			token()
			return collection
		}
		return None
	}
	v := value()
	if _, err := d.Token(); err != io.EOF {
		t.invalidData("JSON", fmt.Errorf("more follows its value"))
	}
	return v
}

// invalidData stops at a parse error, whose class in Python is a library's.
func (t *Thread) invalidData(format string, err error) {
	t.stopAtError(fmt.Sprintf("an error for invalid %s (%v)", format, err))
}

func (t *Thread) number(digits string, base int, fractional bool) Value {
	if fractional {
		f, _ := strconv.ParseFloat(digits, 64) // which gives an infinity past the range, as Python does
		return Float(f)
	}
	n, err := strconv.ParseInt(digits, base, 64)
	if err != nil {
		t.Unsupported("the number %s", digits)
	}
	return Int(n)
}

func dumps(t *Thread, a Args) Value {
	args := t.Unpack(a, 1, "obj", "indent", "sort_keys", "separators")
	comma, colon, indent := ", ", ": ", ""
	indented := args[1] != nil && args[1] != None
	if indented {
		comma = ","
		indent = strings.Repeat(" ", t.width(args[1]))
	}
	if args[3] != nil {
		pair := t.Unpack(Args{Pos: t.Items(args[3])}, 2, "item", "key")
		comma = t.String(pair[0], "a separator")
		colon = t.String(pair[1], "a separator")
	}
	sorts := t.Truth(cmp.Or(args[2], None), "sort_keys")

	var b strings.Builder
	var write func(v Value, depth int)
	enclose := func(brackets string, items []Value, depth int, each func(Value)) {
		line := func(depth int) {
			if indented && len(items) > 0 {
				t.allocateText(len(indent) * depth)
				b.WriteString("\n" + strings.Repeat(indent, depth))
			}
		}
		b.WriteByte(brackets[0])
		for i, item := range items {
			if i > 0 {
				b.WriteString(comma)
			}
			line(depth + 1)
			each(item)
		}
		line(depth)
		b.WriteByte(brackets[1])
	}
	write = func(v Value, depth int) {
		defer t.Descend()()
		t.Spend(1)
		t.checkSize(b.Len())
		switch v := t.known(Plain(v)).(type) {
		case NoneType:
			b.WriteString("null")
		case Bool:
			b.WriteString(strconv.FormatBool(bool(v)))
		case Int:
			b.WriteString(strconv.FormatInt(int64(v), 10))
		case Float:
			if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
				t.Unsupported("this number in JSON")
			}
			b.WriteString(repr.Float(float64(v)))
		case Str:
			t.Spend(len(v) / 4)
			writeJSONString(&b, string(v))
		case *List, *Tuple:
			enclose("[]", t.Items(v), depth, func(item Value) { write(item, depth+1) })
		default:
			d := t.Mapping(v, "a JSON value")
			keys := d.Keys()
			if sorts {
				keys = t.Items(sorted(t, Args{Pos: []Value{d}}))
			}
			enclose("{}", keys, depth, func(key Value) {
				if !isString(key) && key.Type() != "int" {
					t.Unsupported("this key in JSON")
				}
				write(t.Str(key), depth)
				b.WriteString(colon)
				write(t.get(d, key), depth+1)
			})
		}
	}
	write(args[0], 0)
	return Str(b.String())
}

func writeJSONString(b *strings.Builder, s string) {
	b.WriteByte('"')
	for _, r := range s {
		if i := strings.IndexRune("\"\\\n\r\t\b\f", r); i >= 0 {
			b.WriteString(`\` + `"\nrtbf`[i:i+1])
		} else if ' ' <= r && r <= '~' {
			b.WriteRune(r)
		} else {
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(b, `\u%04x`, unit)
			}
		}
	}
	b.WriteByte('"')
}
