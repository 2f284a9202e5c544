package dag

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// ParseJSON returns the graph that [Graph.MarshalJSON] wrote. Payloads are
// decoded as a P; use any if there are none. The error is a [Diagnostics] that
// gives the line and column in the file called name.
func ParseJSON[P any](name string, data []byte) (*Graph, error) {
	r := &jsonReader{name: name, data: bytes.TrimPrefix(data, []byte("\uFEFF"))}
	doc := r.parse()
	if version := doc.get("version"); r.int(version) != jsonVersion {
		r.fail(version.start, `this release reads only documents with "version": %d`, jsonVersion)
	}
	r.object(doc, "version", "name", "attrs", "pos", "groups", "uses", "nodes", "edges")
	b := Builder{
		Header: Header{
			Name:   r.string(doc.get("name")),
			Attrs:  r.dict(doc.get("attrs")),
			Groups: readArray(r, doc.get("groups"), r.group),
			Pos:    r.pos(doc.get("pos")),
			Uses:   usesByKey(readArray(r, doc.get("uses"), r.use)),
		},
		nodes: readArray(r, doc.get("nodes"), func(t jsonTree) *Node {
			n := r.node(t)
			n.Payload = readPayload[P](r, t.get("payload"))
			return &n
		}),
	}
	for _, e := range readArray(r, doc.get("edges"), r.edge) {
		b.AddEdge(e)
	}
	if r.err != nil {
		return nil, r.err
	}
	g, err := b.Build()
	if err != nil {
		d := DiagnosticsOf(err)[0]
		d.Pos = r.posOf(culprit(d, doc, &b).start)
		return nil, Diagnostics{d}
	}
	return g, nil
}

// UnmarshalJSON lets a graph be part of a larger document. It is [ParseJSON]
// with each payload kept as a [json.RawMessage]. Use it only on a new Graph.
func (g *Graph) UnmarshalJSON(data []byte) error {
	parsed, err := ParseJSON[json.RawMessage]("", data)
	if err == nil {
		*g = *parsed
	}
	return err
}

// culprit returns the node or edge of doc that d, an error of b, is about.
func culprit(d Diagnostic, doc jsonTree, b *Builder) jsonTree {
	places := map[string]int{}
	for i, n := range b.nodes {
		places[n.ID] = i + 1
	}
	if d.Code == "missing-node" {
		i := slices.IndexFunc(b.edges, func(e edgeByID) bool { return places[e.From] == 0 || places[e.To] == 0 })
		return doc.get("edges").items[i]
	}
	return doc.get("nodes").items[places[d.Node]-1]
}

func readPayload[P any](r *jsonReader, t jsonTree) any {
	if t.token == nil || r.err != nil {
		return nil
	}
	var payload P
	if err := json.Unmarshal(r.data[t.start:t.end], &payload); err != nil {
		r.fail(t.start, "the payload cannot be read: %v", err)
	}
	return payload
}

func (r *jsonReader) pos(t jsonTree) Pos {
	r.object(t, "file", "line", "column")
	return Pos{r.string(t.get("file")), r.int(t.get("line")), r.int(t.get("column"))}
}

func (r *jsonReader) group(t jsonTree) Group {
	r.object(t, "id", "parent", "attrs")
	return Group{ID: r.string(t.get("id")), Parent: r.string(t.get("parent")), Attrs: r.dict(t.get("attrs"))}
}

func (r *jsonReader) edge(t jsonTree) Edge {
	r.object(t, "from", "to", "out", "in", "slot", "label")
	return Edge{
		From: r.string(t.get("from")), To: r.string(t.get("to")),
		Out: r.string(t.get("out")), In: r.string(t.get("in")),
		Slot: r.int(t.get("slot")), Label: r.string(t.get("label")),
	}
}

func (r *jsonReader) node(t jsonTree) Node {
	r.object(t, "id", "class", "ancestors", "attrs", "trigger", "roles", "group", "code", "pos", "payload")
	n := Node{
		ID:    r.string(t.get("id")),
		Class: NewClass(r.string(t.get("class")), readArray(r, t.get("ancestors"), r.string)...),
		Attrs: r.dict(t.get("attrs")),
		Group: r.string(t.get("group")),
		Pos:   r.pos(t.get("pos")),
	}
	if trigger := t.get("trigger"); trigger.token != nil {
		var err error
		if n.Trigger, err = ParseTriggerRule(r.string(trigger)); err != nil {
			r.fail(trigger.start, "%v", err)
		}
	}
	for _, role := range readArray(r, t.get("roles"), r.role) {
		n.Role |= role
	}
	if code := t.get("code"); code.token != nil {
		r.object(code, "name", "calls", "reads", "returns")
		n.Code = &Code{
			Name:    r.string(code.get("name")),
			Calls:   readArray(r, code.get("calls"), r.string),
			Reads:   readArray(r, code.get("reads"), r.ref),
			Returns: readArray(r, code.get("returns"), r.value),
		}
	}
	return n
}

func (r *jsonReader) role(t jsonTree) Role {
	i := slices.Index(roleNames, r.string(t))
	if !r.expect(t, i >= 0, "one of the roles "+strings.Join(roleNames, ", ")) {
		return 0
	}
	return 1 << i
}

func (r *jsonReader) value(t jsonTree) Value {
	switch token := t.token.(type) {
	case bool:
		return Bool(token)
	case string:
		return String(token)
	case json.Number:
		if strings.ContainsAny(string(token), ".eE") {
			return r.float(t, string(token))
		}
		n, err := token.Int64()
		r.expect(t, err == nil, "a whole number of at most 64 bits")
		return Int(n)
	case json.Delim:
		if token == '[' {
			return List(readArray(r, t, r.value))
		}
		if i := slices.IndexFunc(t.items, jsonTree.isTag); i >= 0 {
			return r.tagged(t, t.items[i])
		}
		return r.dict(t)
	}
	return Null{}
}

// isTag reports whether the field says what kind of value its object stands for.
func (t jsonTree) isTag() bool {
	return strings.HasPrefix(t.key, "$") && !strings.HasPrefix(t.key, "$$")
}

func (r *jsonReader) float(t jsonTree, text string) Float {
	f, err := strconv.ParseFloat(text, 64)
	r.expect(t, err == nil, "a floating-point number of at most 64 bits")
	return Float(f)
}

func (r *jsonReader) dict(t jsonTree) (d Dict) {
	if r.expect(t, t.token == json.Delim('{') && !slices.ContainsFunc(t.items, jsonTree.isTag), "an object of named values") {
		d = slices.Grow(d, len(t.items))
		for _, item := range t.items {
			d = append(d, Entry{strings.TrimPrefix(item.key, "$"), r.value(item)})
		}
	}
	return d
}

func (r *jsonReader) ref(t jsonTree) Ref {
	r.object(t, "$ref", "key", "path", "target")
	target, ok := t.get("target").token.(bool)
	r.expect(t.get("target"), ok, "true or false")
	return Ref{Node: r.string(t.get("$ref")), Key: r.string(t.get("key")), Path: readArray(r, t.get("path"), r.value), Target: target}
}

func (r *jsonReader) tagged(t, tag jsonTree) Value {
	switch tag.key {
	case "$float":
		r.object(t, "$float")
		return r.float(tag, r.string(tag))
	case "$concat":
		r.object(t, "$concat")
		return Concat(readArray(r, tag, r.value))
	case "$ref":
		return r.ref(t)
	case "$symbol":
		r.object(t, "$symbol", "module")
		return Symbol{Module: r.string(t.get("module")), Name: r.string(tag)}
	case "$call":
		r.object(t, "$call", "module", "args", "kwargs")
		function := Symbol{Module: r.string(t.get("module")), Name: r.string(tag)}
		return Call{function, readArray(r, t.get("args"), r.value), r.dict(t.get("kwargs"))}
	case "$expr":
		r.object(t, "$expr", "text", "holes")
		e := Expr{r.string(tag), readArray(r, t.get("text"), r.string), readArray(r, t.get("holes"), r.value)}
		r.expect(t, len(e.Text) == len(e.Holes)+1, "one more piece of text than holes")
		return e
	}
	r.fail(tag.start, "unknown kind of value %q; as an ordinary key it is written %q", tag.key, "$"+tag.key)
	return Null{}
}
