package dag

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A jsonTree is a JSON value with its place in the document, which
// encoding/json does not keep.
type jsonTree struct {
	start, end int
	key        string     // its name within an object
	token      json.Token // a json.Delim for an array or an object; nil if absent
	items      []jsonTree
}

// jsonNull is the token of null, which the decoder gives as nil.
type jsonNull struct{}

// A jsonReader reads one document. It keeps the first error, so its methods
// return zero values in place of one.
type jsonReader struct {
	name string
	data []byte
	err  error
}

func (r *jsonReader) posOf(offset int) Pos {
	before := r.data[:offset]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return Pos{r.name, bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(line) + 1}
}

func (r *jsonReader) fail(offset int, format string, args ...any) {
	if r.err == nil {
		r.err = Diagnostics{Errorf(r.posOf(offset), "json-invalid", format, args...).
			WithRemedy("Correct the document, or write it again with Graph.MarshalJSON.")}
	}
}

func (r *jsonReader) parse() jsonTree {
	for offset := 0; offset < len(r.data); {
		c, size := utf8.DecodeRune(r.data[offset:])
		if c == utf8.RuneError && size == 1 {
			r.fail(offset, "the document is not UTF-8")
			return jsonTree{}
		}
		offset += size
	}
	// The decoder's own errors have no exact place, so syntax is checked first.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(r.data, new(json.RawMessage))); ok {
		r.fail(max(int(syntax.Offset)-1, 0), "%v", syntax)
		return jsonTree{}
	}
	decoder := json.NewDecoder(bytes.NewReader(r.data))
	decoder.UseNumber()
	return r.tree(decoder, 1)
}

// tree reads the next value of a document whose syntax is known to be right.
func (r *jsonReader) tree(decoder *json.Decoder, depth int) (t jsonTree) {
	t.start = len(r.data) - len(bytes.TrimLeft(r.data[decoder.InputOffset():], " \t\r\n,:"))
	t.token, _ = decoder.Token()
	switch t.token {
	case nil:
		t.token = jsonNull{}
	case json.Delim('['), json.Delim('{'):
		if depth > jsonMaxDepth {
			r.fail(t.start, "the document is nested more than %d levels deep", jsonMaxDepth)
		}
		seen := map[string]bool{}
		for r.err == nil && decoder.More() {
			var key string
			if t.token == json.Delim('{') {
				name := r.tree(decoder, depth)
				key = name.token.(string)
				if seen[key] {
					r.fail(name.start, "the key %q is used twice", key)
				}
				seen[key] = true
			}
			item := r.tree(decoder, depth+1)
			item.key = key
			t.items = append(t.items, item)
		}
		_, _ = decoder.Token() // the closing bracket
	}
	t.end = int(decoder.InputOffset())
	return t
}

// get returns the field of an object, which is absent if there is none.
func (t jsonTree) get(key string) jsonTree {
	if i := slices.IndexFunc(t.items, func(item jsonTree) bool { return item.key == key }); i >= 0 {
		return t.items[i]
	}
	return jsonTree{start: t.start}
}

func (r *jsonReader) expect(t jsonTree, ok bool, what string) bool {
	if !ok && t.token != nil {
		r.fail(t.start, "expected %s, found %.40s", what, bytes.Join(bytes.Fields(r.data[t.start:min(t.end, t.start+200)]), []byte(" ")))
	}
	return ok
}

// object checks that t is absent or an object with no other keys than these.
func (r *jsonReader) object(t jsonTree, keys ...string) {
	if r.expect(t, t.token == json.Delim('{'), "an object") {
		for _, item := range t.items {
			if !slices.Contains(keys, item.key) {
				r.fail(item.start, "unknown key %q; the keys here are %s", item.key, strings.Join(keys, ", "))
			}
		}
	}
}

func (r *jsonReader) string(t jsonTree) string {
	s, ok := t.token.(string)
	r.expect(t, ok, "a string")
	return s
}

func (r *jsonReader) int(t jsonTree) int {
	number, _ := t.token.(json.Number)
	n, err := strconv.Atoi(string(number))
	r.expect(t, err == nil, "a whole number")
	return n
}

func readArray[T any](r *jsonReader, t jsonTree, read func(jsonTree) T) (items []T) {
	if r.expect(t, t.token == json.Delim('['), "an array") {
		items = slices.Grow(items, len(t.items))
		for _, item := range t.items {
			items = append(items, read(item))
		}
	}
	return items
}
