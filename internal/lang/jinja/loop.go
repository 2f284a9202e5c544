package jinja

// A loop is the variable of that name. As in Jinja2, it reads ahead only when
// asked about what is to come, so a loop's filter sees what earlier rounds set.
type loop struct {
	next              iterator
	ahead             []value
	index             int64 // counts from 1
	previous, current value
	lastChanged       value
}

func (r *renderer) execFor(st *forStmt, s *scope) {
	l := &loop{next: r.iterate(r.eval(st.items, s))}
	if st.filter != nil {
		l.next = keep(l.next, func(item value) bool {
			r.spend(stepsPerScope)
			inner := &scope{parent: s}
			r.assign(st.target, item, inner)
			return r.truth(r.eval(st.filter, inner))
		})
	}
	// Jinja2 runs the else unless some round reached the end of the body.
	completed := false
	for l.advance() {
		r.spend(stepsPerScope)
		inner := &scope{parent: s, block: st.body}
		inner.set("loop", l)
		r.pos = st.position()
		r.assign(st.target, l.current, inner)
		j := r.execBlock(inner)
		if j == breakLoop {
			break
		}
		completed = completed || j == noJump
	}
	if !completed && st.otherwise != nil {
		r.execBlock(&scope{parent: s, block: st.otherwise})
	}
}

// peek reports whether at least n items are left.
func (l *loop) peek(n int) bool {
	for len(l.ahead) < n {
		item, ok := l.next()
		if !ok {
			return false
		}
		l.ahead = append(l.ahead, item)
	}
	return true
}

func (l *loop) advance() bool {
	if !l.peek(1) {
		return false
	}
	l.previous = l.current
	l.current = l.ahead[0]
	l.ahead = l.ahead[1:]
	l.index++
	return true
}

func (l *loop) remaining() int64 {
	for l.peek(len(l.ahead) + 1) {
	}
	return int64(len(l.ahead))
}

func (r *renderer) loopAttribute(l *loop, name string) (value, bool) {
	switch name {
	case "index":
		return l.index, true
	case "index0":
		return l.index - 1, true
	case "revindex":
		return l.remaining() + 1, true
	case "revindex0":
		return l.remaining(), true
	case "length":
		return l.index + l.remaining(), true
	case "first":
		return l.index == 1, true
	case "last":
		return !l.peek(1), true
	case "depth":
		return int64(1), true
	case "depth0":
		return int64(0), true
	case "previtem":
		return l.previous, l.index > 1
	case "nextitem":
		if l.peek(1) {
			return l.ahead[0], true
		}
	case "cycle":
		return bound(l, name, "*", func(r *renderer, _ value, a []value) value {
			choices := a[0].(tuple)
			if len(choices) == 0 {
				r.failf("loop.cycle needs something to choose from")
			}
			return choices[int(l.index-1)%len(choices)]
		}), true
	case "changed":
		return bound(l, name, "*", func(r *renderer, _ value, a []value) value {
			changed := !r.equal(l.lastChanged, a[0])
			l.lastChanged = a[0]
			return changed
		}), true
	}
	return nil, false
}
