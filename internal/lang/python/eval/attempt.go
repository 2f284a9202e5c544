package eval

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A Block is a statement or an expression that is kept as source, because
// something unknown decides what it does.
type Block struct {
	Node   syntax.Node
	Module *Module
	// Outputs holds the names that a statement binds. The Block's value is a
	// dict of them.
	Outputs []string
}

// An undo is what a variable held before an attempt assigned it.
type undo struct {
	v   *Var
	old Var
}

// attempt calls run. If that stops at something unknown or unsupported, having
// changed nothing older than itself but variables, attempt restores those and
// asks keep to stand in for it. Otherwise, or if keep declines, the stop goes on.
func (t *Thread) attempt(run func(), keep func(*Refusal) bool) {
	outerStart, outerOldest, trail, effects, pos := t.start, t.oldest, len(t.trail), len(t.Effects), t.pos
	start, opaque := t.Now(), len(t.Opaque)
	t.start, t.oldest = start, never
	raised, refusal := t.catch(run)
	undoable := refusal != nil && refusal.Reason <= Unsupported && t.oldest > start
	if undoable {
		for _, u := range slices.Backward(t.trail[trail:]) {
			*u.v = u.old
		}
		t.trail = t.trail[:trail]
		t.Effects = t.Effects[:effects]
		t.Opaque = t.Opaque[:opaque]
		t.forgetSince(start, refusal)
	}
	// The enclosing attempt needs only what variables held before it began.
	needed := slices.DeleteFunc(t.trail[trail:], func(u undo) bool { return u.old.Changed >= outerStart })
	t.trail = t.trail[:trail+len(needed)]
	t.start = outerStart
	t.oldest = min(outerOldest, t.oldest)
	if raised != nil {
		panic(raised)
	}
	if refusal != nil {
		t.pos = pos
		if !undoable || !keep(refusal) {
			panic(refusal)
		}
		t.forgetSince(start, refusal) // keep runs the imports that it meets
	}
}

// attemptExpr evaluates e with run, or else keeps it as a Block.
func (t *Thread) attemptExpr(e syntax.Expr, run func() Value) (v Value) {
	t.at(e)
	t.attempt(func() { v = run() }, func(r *Refusal) bool {
		if len(syntax.Binds(e)) > 0 {
			return false
		}
		u := t.keepBlock(e, r)
		v = u
		return u != nil
	})
	return v
}

// attemptStmt executes s with run, or else keeps it as a Block.
func (t *Thread) attemptStmt(s syntax.Stmt, run func() flow) (next flow) {
	if t.frame.yield != nil { // attempts nest, and a generator's would not
		return run()
	}
	t.attempt(func() { next = run() }, func(r *Refusal) bool {
		return t.keepStmt(s, r) || t.skipInConstructor(s, r) || t.skipLogging(s, r) || t.passOver(s, r)
	})
	return next
}

func (t *Thread) keepStmt(s syntax.Stmt, stop *Refusal) bool {
	u := t.keepBlock(s, stop)
	if u == nil {
		return false
	}
	t.frame.stmt = s
	if top := t.frame.module.current; top != nil && top.Node == s {
		// A name that it may leave alone keeps what an earlier statement gave it.
		top.Repeatable = !slices.ContainsFunc(u.Named, func(in Named) bool { return slices.Contains(u.Block.Outputs, in.Name) })
	}
	for _, name := range u.Block.Outputs {
		output := t.Formula("$[$]", u, Str(name))
		isInput := slices.ContainsFunc(u.Named, func(in Named) bool { return in.Name == name })
		output.isNew = t.factsOf(s).sources[name] == made && !isInput
		t.store(name, output)
	}
	if len(u.Block.Outputs) == 0 || t.factsOf(s).acts {
		t.effect(u)
	}
	return true
}

// keepBlock returns the Unknown that running n would give, or nil if n cannot be kept.
func (t *Thread) keepBlock(n syntax.Node, stop *Refusal) *Unknown {
	facts := t.factsOf(n)
	if Undecorated(n) != n || facts.jumps || facts.assignsOuter(t.frame) || facts.defines && t.frame.scope.class {
		return nil
	}
	r := t.newReach()
	if !r.code(n, t.frame.module, t.variable) {
		return nil
	}
	var inputs []Named
	outputs := syntax.Binds(n)
	for _, name := range slices.Concat(facts.reads, outputs) {
		v := t.variable(name)
		if v == nil || v.Value == nil || slices.ContainsFunc(inputs, func(in Named) bool { return in.Name == name }) {
			continue
		}
		if !r.value(v.Value) {
			return nil
		}
		inputs = append(inputs, Named{name, t.snapshot(v.Value, nil)})
	}
	t.at(n)
	u := t.newUnknown(Kept, false)
	u.Block = &Block{n, t.frame.module, outputs}
	u.Named = inputs
	u.Stop = stop
	if e, isExpr := n.(syntax.Expr); isExpr {
		u.isNew = sourceOf(e) == made
	}
	if facts.raises {
		t.lastCheck = u
	}
	t.noteWrites(u, r.pieces, inputs)
	t.Opaque = append(t.Opaque, u)
	r.leaveTo(u)
	return u
}

// keepCall returns the Unknown that calling f would give, or nil if the call
// cannot be left for later.
func (t *Thread) keepCall(f Value, a Args, stop *Refusal) *Unknown {
	r := t.newReach()
	if !r.value(f) || slices.ContainsFunc(a.values(), func(v Value) bool { return !r.value(v) }) {
		return nil
	}
	b, builtin := f.(*Builtin)
	if builtin && b.Acts {
		return nil
	}
	u := t.Defer(f, a, builtin && !r.functions && !readsWorld(b))
	u.Stop = stop
	if u.Pure && !slices.Contains([]string{"str", "repr", "bool", "type", "isinstance"}, qualified(f)) {
		t.mayBeCaught(u)
	}
	if function, ok := f.(*Function); ok {
		u.isNew = t.factsOf(function.Node).returnsNew()
	}
	if r.functions {
		inputs := slices.Clone(a.Named)
		for _, v := range slices.Concat(a.Pos, r.paths) {
			inputs = append(inputs, Named{Value: v})
		}
		t.noteWrites(u, r.pieces, inputs)
	}
	r.leaveTo(u)
	return u
}

// effect records that u is computed for what it does.
func (t *Thread) effect(u *Unknown) {
	if t.main.importing > 0 { // it happens wherever that module is imported
		return
	}
	if top := t.main.current; top != nil && top.Node != t.frame.stmt {
		top.Repeatable = false
	}
	t.Effects = append(t.Effects, u)
}
