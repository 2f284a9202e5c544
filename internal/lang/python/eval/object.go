package eval

import "slices"

// This file copies and hashes instances of the user's classes.

// copyInstance is copy.copy, with each attribute passed through part. It calls made
// with the copy before that is filled. It returns nil for any other value.
func (t *Thread) copyInstance(v Value, made func(Value), part func(Value) Value) Value {
	original, ok := v.(*Instance)
	if !ok {
		return nil
	}
	if original.IsMember() {
		return original
	}
	customized := slices.ContainsFunc([]string{"__deepcopy__", "__copy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__getattr__"},
		func(name string) bool { return original.Class.lookup(name) != nil })
	if customized || original.native != nil || original.Class.exception {
		t.Unsupported("copying %s", Describe(Native(v)))
	}
	// No call of its class is known to make it, so it counts as changed.
	other := &Instance{stamp: t.newStamp(), Class: original.Class, Pos: t.pos, members: newMembers()}
	made(other)
	for _, field := range original.Fields() {
		t.declare(other.members, field.Name).Value = part(field.Value)
	}
	return other
}

func (t *Thread) shallowCopy(v Value) Value {
	switch t.known(v).(type) {
	case *List, *Dict:
		return t.Call(t.Attr(v, "copy"), Args{})
	}
	if method := t.special(v, "__copy__"); method != nil {
		return t.Call(method, Args{})
	}
	if other := t.copyInstance(v, func(Value) {}, func(part Value) Value { return part }); other != nil {
		return other
	}
	return t.immutable(v)
}

// fullCopy is copy.deepcopy.
func (t *Thread) fullCopy(v Value, copies map[Value]Value) Value {
	return t.deepCopy(v, copies, func(v Value) Value {
		if copies[v] != nil {
			return copies[v]
		}
		defer t.Descend()()
		remember := func(other Value) { copies[v] = other }
		if other := t.copyInstance(v, remember, func(part Value) Value { return t.fullCopy(part, copies) }); other != nil {
			return other
		}
		return t.immutable(v)
	})
}

// An instanceHash is that of a frozen data class's instance.
type instanceHash struct {
	class  *Class
	fields any
}

// hashInstance returns a Go value that is == for instances that Python deems the same key.
func (t *Thread) hashInstance(k *Instance) any {
	c := k.Class
	i := slices.IndexFunc(c.mro, func(c *Class) bool {
		return c.record || c.members.own("__hash__") != nil || c.members.own("__eq__") != nil
	})
	if i < 0 || c.enum {
		return k
	}
	decider := c.mro[i]
	hasher := lookupIn(c.mro[i:i+1], "__hash__")
	switch {
	case hasher == None || hasher == nil && !decider.frozen:
		t.Raise("TypeError", "unhashable type: '%s'", c.Name)
	case hasher == nil && c.lookup("__eq__") == nil:
		return t.intern(instanceHash{c, t.hash(NewTuple(t.comparedFields(k)...))})
	case hasher == nil:
		t.Unsupported("a frozen data class with its own __eq__ as a key")
	}
	return t.firstEqual(k, t.Call(t.special(k, "__hash__"), Args{}))
}

// intern returns one pointer for each hash, which the hash of a tuple can spell.
func (t *Thread) intern(h instanceHash) *instanceHash {
	if t.hashes[h] == nil {
		t.hashes[h] = &h
	}
	return t.hashes[h]
}

// firstEqual returns the hash of the first key that was equal to k, whose __hash__ gave code.
func (t *Thread) firstEqual(k *Instance, code Value) any {
	equal := func(other Value) (same bool) {
		// Python would compare the two only if they met in one dict.
		raised, refusal := t.catch(func() { same = t.equal(k, other) })
		if refusal != nil && (refusal.Reason != Unsupported || classOf(other) != nil) {
			panic(refusal)
		}
		return raised == nil && same
	}
	if u, ok := code.(*Unknown); ok && u.Callee() == "hash" && len(u.Operands) == 2 {
		code = u.Operands[1]
	}
	defer t.Descend()()
	bucket := t.hash(code)
	if equal(code) {
		return bucket
	}
	for _, other := range t.keys[bucket] {
		if other == k || equal(other) {
			return other
		}
	}
	t.keys[bucket] = append(t.keys[bucket], k)
	return k
}
