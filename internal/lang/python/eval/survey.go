package eval

import "github.com/dagmorph/dagmorph/internal/lang/python/syntax"

// survey executes s with run. If that stops, and Guess allows it, survey goes on as best
// it can: through both branches of an if, once through a loop, and past anything else.
func (t *Thread) survey(s syntax.Stmt, run func() flow) flow {
	next, stop := t.guessing(run)
	if stop == nil {
		return next
	}
	block := func(body []syntax.Stmt) flow {
		next, _ := t.guessing(func() flow { return t.block(body) })
		return next
	}
	for _, name := range t.factsOf(s).binds {
		t.store(name, t.hidden(stop))
	}
	switch s := s.(type) {
	case *syntax.If:
		if then, otherwise := block(s.Body), block(s.Else); then == otherwise {
			return then
		}
	case *syntax.For:
		block(s.Body)
	case *syntax.While:
		block(s.Body)
	case *syntax.With:
		block(s.Body)
	}
	return proceeds
}

// guessing calls run, and returns the stop that Guess lets pass, if there is one.
func (t *Thread) guessing(run func() flow) (next flow, stop *Refusal) {
	raised, stop := t.catch(func() { next = run() })
	if raised != nil && t.IsGuarded() {
		panic(raised)
	}
	if raised != nil {
		stop = raised.refusal()
	}
	if stop != nil && !t.Guess(stop) {
		panic(stop)
	}
	return next, stop
}
