package eval

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"
)

// compare returns the result of one comparison, which may be unknown.
func (t *Thread) compare(op string, x, y Value) (result Value) {
	t.attempt(func() { result = Bool(t.holds(op, x, y)) }, func(r *Refusal) bool {
		if reach := t.newReach(); !reach.value(x) || !reach.value(y) {
			return false
		}
		u := t.Formula("$ "+op+" $", x, y)
		if _, keyed := y.(*Dict); keyed { // its values play no part
			u.Stop = r
		} else if IsEnviron(y) {
			t.markLookup(u, x)
		}
		if op[0] == '<' || op[0] == '>' {
			t.mayBeCaught(u)
		}
		result = u
		return true
	})
	return result
}

func (t *Thread) holds(op string, x, y Value) bool {
	switch op {
	case "==", "!=":
		return t.equal(x, y) == (op == "==")
	case "in", "not in":
		return t.contains(y, x) == (op == "in")
	case "is", "is not":
		return t.identical(x, y) == (op == "is")
	}
	if order, ok := compareOpaque(x, y); ok {
		x = Int(order)
		y = Int(0)
	}
	if method := t.special(x, "__"+operatorName(op)+"__"); method != nil {
		return t.Truth(t.call1(method, y), "the comparison")
	}
	if class := classOf(x); class != nil && class.ordered && classOf(y) == class {
		x = NewTuple(t.comparedFields(x.(*Instance))...)
		y = NewTuple(t.comparedFields(y.(*Instance))...)
	}
	if a, b := Place(x), Place(y); a != "" && b != "" && path.Dir(a) == path.Dir(b) {
		x = Str(a)
		y = Str(b) // the files of a folder
	}
	x = t.asSet(t.known(Plain(x)))
	y = t.asSet(t.known(Plain(y)))
	order := 0
	a, xSequence := Sequence(x)
	b, _ := Sequence(y)
	f, xNumber := asFloat(x)
	g, yNumber := asFloat(y)
	switch {
	case xNumber && yNumber:
		if math.IsNaN(f) || math.IsNaN(g) {
			return false
		}
		order = compareNumbers(x, y)
	case isString(x) && isString(y):
		t.Spend(len(x.(Str)) / bytesPerStep)
		order = cmp.Compare(x.(Str), y.(Str))
	case xSequence && x.Type() == y.Type():
		defer t.Descend()()
		for i := range min(len(a), len(b)) {
			if !t.equal(a[i], b[i]) {
				return t.holds(op, a[i], b[i])
			}
		}
		order = cmp.Compare(len(a), len(b))
	case x.Type() == "set" && y.Type() == "set":
		small, large := x.(*Dict), y.(*Dict)
		if op[0] == '>' {
			small, large = large, small
		}
		return t.subset(small, large) && (len(op) == 2 || small.Len() < large.Len())
	default:
		if _, guarded := Native(x).(Guarded); guarded || classOf(x) != nil || classOf(y) != nil {
			t.Unsupported("%s on a %s", op, x.Type())
		}
		t.Raise("TypeError", "'%s' not supported between instances of '%s' and '%s'", op, x.Type(), y.Type())
	}
	return order == 0 && len(op) == 2 || order < 0 && op[0] == '<' || order > 0 && op[0] == '>'
}

func compareNumbers(x, y Value) int {
	a, xInt := asInt(x)
	b, yInt := asInt(y)
	if xInt && yInt {
		return cmp.Compare(a, b)
	}
	f, _ := asFloat(x)
	g, _ := asFloat(y)
	return cmp.Compare(f, g)
}

func (t *Thread) identical(x, y Value) bool {
	if x == y {
		return true
	}
	for _, pair := range [][2]Value{{x, y}, {y, x}} {
		if u, ok := pair[0].(*Unknown); ok && !(u.present && pair[1] == None) {
			t.Undecided(u, "the comparison")
		}
	}
	return false
}

func (t *Thread) equal(x, y Value) bool {
	t.Spend(1)
	x = Plain(x)
	y = Plain(y)
	for _, pair := range [][2]Value{{x, y}, {y, x}} {
		if method := t.special(pair[0], "__eq__"); method != nil {
			if v := t.call1(method, pair[1]); !isNotImplemented(v) {
				return t.Truth(v, "the comparison")
			}
		}
	}
	if s, ok := x.(Str); ok {
		t.Spend(len(s) / bytesPerStep)
	}
	if x == y {
		return true
	}
	if x == None || y == None {
		return t.identical(x, y)
	}
	if order, ok := compareOpaque(x, y); ok {
		return order == 0
	}
	if qualified(x) == "__name__" && y == Str("__main__") || qualified(y) == "__name__" && x == Str("__main__") {
		return false
	}
	if excludes(x, y) || excludes(y, x) {
		return false
	}
	t.known(x)
	t.known(y)
	f, xNumber := asFloat(x)
	if g, yNumber := asFloat(y); xNumber && yNumber {
		return f == g && compareNumbers(x, y) == 0
	}
	defer t.Descend()()
	if x.Type() == "dict_items" && y.Type() == "dict_items" {
		a, b := x.(*List).view.of, y.(*List).view.of
		return a.Len() == b.Len() && t.subset(a, b)
	}
	x, y = t.asSet(x), t.asSet(y)
	if x.Type() != y.Type() || x.Type() == "dict_values" {
		return false
	}
	switch a := x.(type) {
	case *List, *Tuple, span:
		return t.length(x) == t.length(y) && slices.EqualFunc(t.Items(x), t.Items(y), t.equal)
	case *Dict:
		b, ok := y.(*Dict)
		if !ok || a.Len() != b.Len() || !t.subset(a, b) {
			return false
		}
		orderCounts := a.kind == "OrderedDict" && b.kind == "OrderedDict"
		return !orderCounts || slices.EqualFunc(a.Keys(), b.Keys(), t.equal)
	case *Instance:
		b, ok := y.(*Instance)
		return ok && a.Class == b.Class && a.Class.fields != nil && slices.EqualFunc(t.comparedFields(a), t.comparedFields(b), t.equal)
	case *Method:
		b, ok := y.(*Method)
		return ok && *a == *b
	}
	return false
}

// excludes reports whether x is a Text whose known start or end tells it from the string y.
func excludes(x, y Value) bool {
	partly, isText := x.(*Text)
	whole, isKnown := y.(Str)
	if !isText || !isKnown || len(partly.Parts) == 0 {
		return false
	}
	start, _ := partly.Parts[0].(Str)
	end, _ := partly.Parts[len(partly.Parts)-1].(Str)
	return !strings.HasPrefix(string(whole), string(start)) || !strings.HasSuffix(string(whole), string(end))
}

// subset reports whether each entry of a is in b.
func (t *Thread) subset(a, b *Dict) bool {
	for key, value := range a.All() {
		if other := t.get(b, key); other == nil || !t.equal(value, other) {
			return false
		}
	}
	return true
}

func (t *Thread) contains(collection, item Value) bool {
	switch c := Plain(collection).(type) {
	case Str:
		t.Spend(len(c) / bytesPerStep)
		return strings.Contains(string(c), t.String(item, "the comparison"))
	case *Dict:
		return t.get(c, item) != nil
	case *namespace:
		name := t.String(item, "the name")
		t.requireBound(c.get(name), name)
		return c.get(name) != nil
	case *Unknown:
		if name, ok := Plain(item).(Str); ok && IsEnviron(c) {
			if value := t.getenv(string(name), true); value != nil {
				return value != None
			}
		}
	}
	if method := t.special(collection, "__contains__"); method != nil {
		return t.Truth(t.call1(method, item), "the comparison")
	}
	if list, ok := Current(collection).(*List); ok {
		found, searched := t.searchList(list, item)
		for i := searched; !found && i < len(list.Items); i++ {
			t.Spend(1)
			found = t.equal(list.Items[i], item)
		}
		return found
	}
	for other := range t.iterate(collection, "the comparison") {
		if t.equal(other, item) {
			return true
		}
	}
	return false
}
