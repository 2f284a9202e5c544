package jinja

import (
	"math"
	"strings"
)

func (r *renderer) eval(e expr, s *scope) value {
	r.pos = e.position()
	r.spend(1)
	switch e := e.(type) {
	case *constExpr:
		return e.value
	case *nameExpr:
		return r.lookup(s, e.name)
	}
	r.enter()
	defer r.leave()
	switch e := e.(type) {
	case *listExpr:
		if e.tuple {
			return tuple(r.evalAll(e.items, s))
		}
		return &list{r.evalAll(e.items, s)}
	case *dictExpr:
		d := new(dict)
		for i := range e.keys {
			r.put(d, r.eval(e.keys[i], s), r.eval(e.values[i], s))
		}
		return d
	case *attrExpr:
		return r.member(r.eval(e.object, s), e.name, pathOf(e.object))
	case *itemExpr:
		return r.subscript(r.eval(e.object, s), r.eval(e.key, s), pathOf(e.object))
	case *sliceExpr:
		return r.evalSlice(e, s)
	case *unaryExpr:
		return r.unary(e.op, r.eval(e.operand, s))
	case *chainExpr:
		return r.evalChain(e, s)
	case *condExpr:
		if r.truth(r.eval(e.test, s)) {
			return r.eval(e.then, s)
		}
		if e.otherwise == nil {
			return &undefined{name: "the value of an if without an else", pos: e.position(), blank: true}
		}
		return r.eval(e.otherwise, s)
	case *callExpr:
		callee, args := r.eval(e.callee, s), r.evalArgs(e.args, s)
		r.pos = e.position()
		return r.call(callee, args)
	case *applyExpr:
		operand := s.vars[blockText]
		if e.operand != nil {
			operand = r.eval(e.operand, s)
		}
		args := r.evalArgs(e.args, s)
		r.pos = e.position()
		return r.apply(e.apply, operand, args)
	}
	panic("jinja: unknown expression")
}

// pathOf returns how messages name the value of e, or "".
func pathOf(e expr) string {
	switch e := e.(type) {
	case *nameExpr:
		return e.name
	case *attrExpr:
		if outer, ok := e.object.(*nameExpr); ok {
			return outer.name + "." + e.name
		}
	}
	return ""
}

func (r *renderer) evalAll(exprs []expr, s *scope) []value {
	values := make([]value, len(exprs))
	for i, e := range exprs {
		values[i] = r.eval(e, s)
	}
	return values
}

func (r *renderer) evalChain(e *chainExpr, s *scope) value {
	left := r.eval(e.first, s)
	if e.links[0].op == "~" {
		// Jinja2 evaluates every operand before it turns any into text.
		operands := []value{left}
		for _, l := range e.links {
			operands = append(operands, r.eval(l.operand, s))
		}
		return r.join(operands, "", r.str)
	}
	for _, l := range e.links {
		if l.op == "and" || l.op == "or" {
			if r.truth(left) == (l.op == "or") {
				break
			}
			left = r.eval(l.operand, s)
			continue
		}
		right := r.eval(l.operand, s)
		r.pos = l.position()
		switch {
		case !e.compare:
			left = r.binary(l.op, left, right)
		case r.compare(l.op, left, right):
			left = right
		default:
			return false
		}
	}
	if e.compare {
		return true
	}
	return left
}

func (r *renderer) evalArgs(e argExprs, s *scope) arguments {
	a := arguments{positional: r.evalAll(e.positional, s)}
	if e.star != nil {
		a.positional = append(a.positional, r.items(r.eval(e.star, s))...)
	}
	for i, name := range e.names {
		r.addNamed(&a, name, r.eval(e.named[i], s))
	}
	if e.starStar != nil {
		more := r.mapping(r.eval(e.starStar, s))
		for i, key := range more.keys {
			r.addNamed(&a, r.text(key), more.values[i])
		}
	}
	if len(e.positional) > 0 {
		a.literal = is[*constExpr](e.positional[0])
	} else if len(e.named) > 0 {
		a.literal = is[*constExpr](e.named[0])
	}
	return a
}

// member is object.name: an attribute, or else an item.
func (r *renderer) member(object value, name, path string) value {
	if v, ok := r.attribute(object, name); ok {
		return v
	}
	if v, ok := r.item(object, name); ok {
		return v
	}
	return r.absent(object, name, path)
}

// subscript is object[key]: an item, or else an attribute.
func (r *renderer) subscript(object, key value, path string) value {
	if v, ok := r.item(r.defined(object), r.defined(key)); ok {
		return v
	}
	if name, ok := asText(key); ok {
		if v, ok := r.attribute(object, name); ok {
			return v
		}
	}
	return r.absent(object, key, path)
}

func (r *renderer) absent(object, key value, path string) value {
	if path == "" {
		path = "this " + typeName(object)
	}
	name := "such item"
	if _, isText := asText(key); isText || is[int64](key) {
		name = r.repr(plain(key))
	}
	return &undefined{name: name, pos: r.pos, owner: path}
}

func (r *renderer) attribute(object value, name string) (value, bool) {
	if strings.HasPrefix(name, "__") || strings.HasPrefix(name, "_") && !is[*dict](object) {
		r.refusef("the attribute %s", name)
	}
	switch object := r.defined(object).(type) {
	case nil:
		return nil, false
	case *loop:
		return r.loopAttribute(object, name)
	case *namespace:
		return r.get(object.attrs, name)
	case *module:
		return r.exported(object, name, r.pos), true
	case *group:
		if name == "grouper" {
			return object.tuple[0], true
		} else if name == "list" {
			return object.tuple[1], true
		}
	}
	return r.method(object, name)
}

func (r *renderer) item(object, key value) (value, bool) {
	if d, ok := object.(*dict); ok {
		return r.get(d, key)
	}
	i, ok := asInt(key)
	if !ok {
		return nil, false
	}
	items, ok := r.sequence(object)
	if i < 0 {
		i += int64(len(items))
	}
	if !ok || i < 0 || i >= int64(len(items)) {
		return nil, false
	}
	return items[i], true
}

func (r *renderer) evalSlice(e *sliceExpr, s *scope) value {
	object := r.defined(r.eval(e.object, s))
	var bounds [3]value
	for i, bound := range e.bounds {
		if bound != nil {
			bounds[i] = r.eval(bound, s)
		}
	}
	items, ok := r.sequence(object)
	if !ok || is[*numbers](object) {
		r.refusef("a slice of a %s", typeName(object))
	}
	n, step := int64(len(items)), r.intOr(bounds[2], 1)
	if step == 0 {
		r.failf("the step of a slice is zero")
	}
	step = max(min(step, math.MaxInt32), math.MinInt32)
	low, high := int64(0), n
	if step < 0 {
		low, high = -1, n-1
	}
	clamp := func(bound value, otherwise int64) int64 {
		i := r.intOr(bound, otherwise)
		if i < 0 && bound != nil {
			i += n
		}
		return max(low, min(i, high))
	}
	start, stop := clamp(bounds[0], low), clamp(bounds[1], high)
	if step < 0 {
		start = clamp(bounds[0], high)
		stop = clamp(bounds[1], low)
	}
	var picked []value
	for i := start; step > 0 && i < stop || step < 0 && i > stop; i += step {
		picked = append(picked, items[i])
	}
	r.spend(len(picked))
	switch object.(type) {
	case *list:
		return &list{picked}
	case string, markup:
		return like(object, r.join(picked, "", r.str))
	}
	return tuple(picked)
}
