package dag

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	jsonVersion = 1
	// jsonMaxDepth bounds the nesting of arrays and objects in a document.
	jsonMaxDepth = 1000
)

// roleNames holds the name of the role 1<<i at i.
var roleNames = []string{"noop", "branch", "setup", "teardown", "fails_run"}

// MarshalJSON returns all of the graph as a versioned document that [ParseJSON]
// reads back equal. Payloads are written by package encoding/json. It fails on
// what would not read back: text that is not UTF-8, a nil Value, or a document
// more than 1,000 levels deep.
//
// Literals and collections are written as themselves. Any other value is an
// object with one key that starts with "$", such as {"$ref": "load"}; a key of a
// [Dict] that starts with "$" gets a second one.
func (g *Graph) MarshalJSON() ([]byte, error) {
	var w jsonWriter
	w.object(func() {
		w.key("version").number(jsonVersion)
		w.text("name", g.header.Name)
		w.dict("attrs", g.header.Attrs)
		w.pos(g.header.Pos)
		writeArray(&w, "groups", g.header.Groups, w.group)
		writeArray(&w, "uses", keyedUses(g.header.Uses), w.use)
		writeArray(&w, "nodes", g.nodes, w.node)
		writeArray(&w, "edges", slices.Collect(g.Edges()), w.edge)
	})
	if w.err != nil {
		return nil, w.err
	}
	return w.out, nil
}

// A jsonWriter appends to a document. Its methods that take a key write nothing
// for a zero value. It keeps the first error, so they return none.
type jsonWriter struct {
	out     []byte
	depth   int
	current Node // for errors
	err     error
}

func (w *jsonWriter) fail(format string, args ...any) {
	if w.err == nil {
		what := "the graph"
		if w.current.ID != "" {
			what = fmt.Sprintf("the node %q", w.current.ID)
		}
		w.err = Diagnostics{Errorf(Pos{}, "json-unwritable", "%s has no JSON form: %s", what, fmt.Sprintf(format, args...)).
			At(w.current).WithRemedy("Change or remove that value.")}
	}
}

// raw appends the start of a key or of a value, after a comma if one is due.
func (w *jsonWriter) raw(text string) {
	if n := len(w.out); n > 0 && !strings.ContainsRune("[{:", rune(w.out[n-1])) {
		w.out = append(w.out, ',')
	}
	w.out = append(w.out, text...)
}

func (w *jsonWriter) nested(opening string, content func(), closing byte) {
	w.depth++
	if w.depth > jsonMaxDepth {
		w.fail("it is nested more than %d levels deep", jsonMaxDepth)
	} else {
		w.raw(opening)
		content()
		w.out = append(w.out, closing)
	}
	w.depth--
}

func (w *jsonWriter) object(content func()) { w.nested("{", content, '}') }

func (w *jsonWriter) key(name string) *jsonWriter {
	w.string(name)
	w.out = append(w.out, ':')
	return w
}

func (w *jsonWriter) number(n int) { w.raw(Int(n).String()) }

func (w *jsonWriter) string(s string) {
	if !utf8.ValidString(s) {
		w.fail("the text %.40q is not UTF-8", s)
	}
	quoted, _ := json.Marshal(s) // cannot fail on a string
	w.raw(string(quoted))
}

func (w *jsonWriter) text(key, s string) {
	if s != "" {
		w.key(key).string(s)
	}
}

func (w *jsonWriter) int(key string, n int) {
	if n != 0 {
		w.key(key).number(n)
	}
}

func (w *jsonWriter) dict(key string, d Dict) {
	if len(d) > 0 {
		w.key(key).value(d)
	}
}

func (w *jsonWriter) pos(p Pos) {
	if p != (Pos{}) {
		w.key("pos").object(func() {
			w.text("file", p.File)
			w.int("line", p.Line)
			w.int("column", p.Column)
		})
	}
}

func writeArray[T any](w *jsonWriter, key string, items []T, write func(T)) {
	if len(items) > 0 {
		writeItems(w.key(key), items, write)
	}
}

func writeItems[T any](w *jsonWriter, items []T, write func(T)) {
	w.nested("[", func() {
		for _, item := range items {
			write(item)
		}
	}, ']')
}

func (w *jsonWriter) group(g Group) {
	w.object(func() {
		w.key("id").string(g.ID)
		w.text("parent", g.Parent)
		w.dict("attrs", g.Attrs)
	})
}

func (w *jsonWriter) edge(e Edge) {
	w.object(func() {
		w.text("from", e.From)
		w.text("to", e.To)
		w.text("out", e.Out)
		w.text("in", e.In)
		w.int("slot", e.Slot)
		w.text("label", e.Label)
	})
}

func (w *jsonWriter) node(n *Node) {
	w.current = *n
	if int(n.Trigger) >= len(triggerNames) || n.Role>>len(roleNames) != 0 {
		w.fail("its trigger rule or role is not one of this package's")
	}
	var roles []string
	for i, name := range roleNames {
		if n.Role.Has(1 << i) {
			roles = append(roles, name)
		}
	}
	w.object(func() {
		w.text("id", n.ID)
		w.text("class", n.Class.Name())
		writeArray(w, "ancestors", n.Class.Lineage()[1:], w.string)
		w.dict("attrs", n.Attrs)
		if n.Trigger != AllSuccess {
			w.text("trigger", n.Trigger.String())
		}
		writeArray(w, "roles", roles, w.string)
		w.text("group", n.Group)
		if c := n.Code; c != nil {
			w.key("code").object(func() {
				w.text("name", c.Name)
				writeArray(w, "calls", c.Calls, w.string)
				writeArray(w, "reads", c.Reads, func(r Ref) { w.value(r) })
				writeArray(w, "returns", c.Returns, w.value)
			})
		}
		w.pos(n.Pos)
		if n.Payload != nil {
			payload, err := json.Marshal(n.Payload)
			if err != nil {
				w.fail("its payload: %v", err)
			}
			w.key("payload").raw(string(payload))
		}
	})
	w.current = Node{}
}

func (w *jsonWriter) value(v Value) {
	switch v := v.(type) {
	case nil:
		w.fail("it holds a nil Value")
	case Null, Bool, Int:
		w.raw(v.String())
	case Float:
		w.float(v)
	case String:
		w.string(string(v))
	case List:
		writeItems(w, v, w.value)
	default:
		w.object(func() { w.fields(v) })
	}
}

// float writes f so that it cannot be taken for an Int.
func (w *jsonWriter) float(f Float) {
	switch text := f.String(); {
	case math.IsNaN(float64(f)) || math.IsInf(float64(f), 0):
		w.object(func() { w.text("$float", text) })
	case strings.ContainsAny(text, ".e"):
		w.raw(text)
	default:
		w.raw(text + ".0")
	}
}

// fields writes the content of the object that stands for v.
func (w *jsonWriter) fields(v Value) {
	switch v := v.(type) {
	case Dict:
		for _, e := range v {
			if strings.HasPrefix(e.Key, "$") {
				e.Key = "$" + e.Key
			}
			w.key(e.Key).value(e.Value)
		}
	case Concat:
		writeItems(w.key("$concat"), v, w.value)
	case Ref:
		w.key("$ref").string(v.Node)
		w.text("key", v.Key)
		writeArray(w, "path", v.Path, w.value)
		if v.Target {
			w.key("target").raw("true")
		}
	case Symbol:
		w.key("$symbol").string(v.Name)
		w.text("module", v.Module)
	case Call:
		w.key("$call").string(v.Func.Name)
		w.text("module", v.Func.Module)
		writeArray(w, "args", v.Args, w.value)
		w.dict("kwargs", v.Kwargs)
	case Expr:
		if len(v.Text) != len(v.Holes)+1 {
			w.fail("an Expr has %d pieces of text around %d holes", len(v.Text), len(v.Holes))
		}
		w.key("$expr").string(v.Lang)
		writeArray(w, "text", v.Text, w.string)
		writeArray(w, "holes", v.Holes, w.value)
	}
}
