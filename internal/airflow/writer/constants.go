package writer

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// A constant is a value that the file may write once and then name.
type constant struct {
	name  string // "" while the value is to be written out
	value *code
	key   string // what the value is given as, from which a name can be made
	uses  int
}

// constants holds the user's constants, and the long strings of the output.
type constants struct {
	own           map[string]*constant // by their code
	repeated      map[spelling]*constant
	ownOrder      []*constant
	repeatedOrder []*constant
}

// A spelling is the same for pieces of code that are written alike.
type spelling struct {
	text     string
	isQuoted bool // the code is the literal of the text
}

func spellingOf(c *code) spelling {
	if c.shape == stringShape {
		return spelling{text: c.text, isQuoted: true}
	}
	return spelling{text: c.String()}
}

func (w *writer) indexConstants() {
	w.constants = constants{own: map[string]*constant{}}
	for _, e := range w.source.Constants {
		if !isDistinctive(e.Value) {
			continue
		}
		c := &constant{name: e.Key, value: w.value(e.Value, place{own: true})}
		if source := c.value.String(); w.constants.own[source] == nil {
			w.constants.own[source] = c
			w.constants.ownOrder = append(w.constants.ownOrder, c)
			w.names.taken[e.Key] = true
		}
	}
}

// isDistinctive reports whether v is a literal that another value is unlikely
// to equal by chance.
func isDistinctive(v dag.Value) bool {
	size := 0
	for v := range dag.Walk(v) {
		switch v := v.(type) {
		case dag.String:
			size += len(v)
			if !isText(string(v)) {
				return false
			}
		case dag.Null, dag.Bool, dag.Int, dag.Float, dag.List, dag.Dict:
			size++
		default:
			return false
		}
	}
	return size >= 5
}

// argument writes an argument of a task or a DAG, by the name of the user's
// constant if it is one.
func (w *writer) argument(v dag.Value, at place) *code {
	c := w.value(v, at.under(at.argument))
	_, isString := v.(dag.String)
	// An operator may change a list or a dict, so only the user's own tasks share one.
	if len(w.constants.own) == 0 || !isString && !at.own {
		return c
	}
	own := w.constants.own[c.String()]
	if own == nil {
		return c
	}
	own.uses++
	c.unshare()
	w.definitions.need(own.name)
	return atom(own.name)
}

// unshare takes back the uses that the strings in c count for.
func (c *code) unshare() {
	if c.shared != nil {
		c.shared.uses--
	}
	for _, item := range c.items {
		item.unshare()
	}
}

// usedConstants defines those of the user's constants that are used and have
// no definition among the kept ones.
func (w *writer) usedConstants() []section {
	var sections []section
	for _, c := range w.constants.ownOrder {
		if c.uses > 0 && w.definitions.byName[c.name] == nil {
			sections = append(sections, sectionOf(assignment(c.name, c.value)))
		}
	}
	return sections
}

// share counts a use of a string, so that a long one that repeats can be named.
func (w *writer) share(c *code, at place) *code {
	const long = 60
	if w.dag == nil || w.dag.mapping != nil || c.room(long) >= 0 {
		return c
	}
	if w.editor != nil && c.shape != stringShape {
		return c // only a literal means the same at the top of the file
	}
	source := spellingOf(c)
	shared := w.constants.repeated[source]
	if shared == nil {
		isCompound := c.shape != atomShape && c.shape != stringShape
		if isCompound && strings.Contains(source.text, w.dag.variable+".") {
			return c // it may need the DAG, which the constants precede
		}
		if w.constants.repeated == nil {
			w.constants.repeated = map[spelling]*constant{}
		}
		shared = &constant{value: new(*c)} // a copy, since c is to stand for the name
		w.constants.repeated[source] = shared
		w.constants.repeatedOrder = append(w.constants.repeatedOrder, shared)
	}
	shared.uses++
	if shared.key == "" {
		shared.key = at.key
	}
	c.shared = shared
	return c
}

// repeatedValues names the long strings that repeat, and defines those names.
func (w *writer) repeatedValues() []section {
	var sections []section
	for _, c := range w.constants.repeatedOrder {
		if (c.uses >= 3 || c.uses == 2 && c.value.room(lineWidth) < 0) && c.key != "" {
			c.name = w.names.fresh(strings.ToUpper(identifier(c.key, "value")))
			sections = append(sections, sectionOf(assignment(c.name, c.value)))
		}
	}
	return sections
}
