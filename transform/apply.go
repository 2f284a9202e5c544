package transform

import (
	"cmp"
	"context"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lockstep"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// Apply rewrites g as t says, and checks the flow after every pass.
//
// It always returns a Result. After an error, its Graph is nil and its verdict is
// flow.Broken, and its passes show how far the rewrite came. The error is a
// dag.Diagnostics, unless it is that of ctx or wraps match.ErrStepLimit. A panic
// in a transformer, a rule or a matcher becomes an error that names it.
func Apply(ctx context.Context, g *dag.Graph, t Template) (*Result, error) {
	a := &application{ctx: ctx, Result: &Result{Graph: g, Verdict: flow.Isomorphic, Source: g}}
	stages := t.stages()
	for _, stage := range stages {
		err := protect("template", stage.Name, func() error { return a.stage(stage) })
		if err == nil {
			continue
		}
		interrupted := !a.Diagnostics.Has(dag.Error)
		if interrupted {
			return a.fail(err)
		}
		a.Graph = nil
		break
	}
	for _, stage := range stages {
		if err := protect("template", stage.Name, func() error { return a.validate(stage) }); err != nil {
			return a.fail(err)
		}
	}
	if err := a.Diagnostics.Err(); err != nil {
		return a.fail(err)
	}
	return a.Result, nil
}

// An application is one call of Apply.
type application struct {
	*Result
	ctx      context.Context
	warned   set[[2]string] // the pairs of consumer and producer whose use is reported
	searched set[string]    // the rules that have run, by name

	// rewriter serves every rewrite in turn, which keeps its scratch space. So one pass
	// must end before the next starts, and no result may refer to that space.
	rewriter Rewriter
}

// fail ends the application with err.
func (a *application) fail(err error) (*Result, error) {
	if !a.Diagnostics.Has(dag.Error) {
		a.Diagnostics = append(a.Diagnostics, dag.DiagnosticsOf(err)...)
	}
	a.Graph = nil
	a.Verdict = flow.Broken
	return a.Result, err
}

func (a *application) validate(t Template) error {
	if t.Validate == nil {
		return nil
	}
	lockstep.Pause(a.ctx)
	v := t.Validate(a.ctx, a.Result)
	a.Validations = append(a.Validations, v)
	a.Diagnostics = append(a.Diagnostics, v.Diagnostics...)
	if v.Verdict == flow.Broken && !a.Diagnostics.Has(dag.Error) {
		a.Diagnostics = append(a.Diagnostics,
			dag.Errorf(a.Source.Header().Pos, "rewrite-failed", "the template %s finds its result broken", t.Name))
	}
	if v.Verdict != "" {
		a.Verdict = a.Verdict.And(v.Verdict)
	}
	return a.ctx.Err()
}

func (a *application) stage(t Template) error {
	if len(t.Rules)+len(t.Resolvers) > 0 {
		lockstep.Pause(a.ctx)
	}
	if err := a.ctx.Err(); err != nil {
		return err
	}
	t.Name = cmp.Or(t.Name, "unnamed")
	if err := a.sweep(t); err != nil {
		return err
	}
	if err := a.runRules(t); err != nil {
		return err
	}
	if len(t.Resolvers) > 0 {
		if err := a.operatorPass(t); err != nil {
			return err
		}
	}
	if isSet(t.Illegal) {
		a.reportIllegal(t)
	}
	if t.Header != nil {
		a.Graph = a.Graph.WithHeader(t.Header(a.Graph.Header()))
	}
	return a.Diagnostics.Err()
}

func (a *application) reportIllegal(t Template) {
	for _, n := range a.Graph.Nodes() {
		if t.Illegal.Matches(n) {
			a.Diagnostics = append(a.Diagnostics,
				dag.Errorf(n.Pos, "not-converted", "the template %s cannot convert %s, a %s", t.Name, n.ID, n.Class.ShortName()).
					At(n).WithRemedy("Replace it in the source, or add a rule that converts it."))
		}
	}
}

func (a *application) operatorPass(t Template) error {
	p := newPass(a, t)
	for i, n := range a.Graph.Nodes() {
		if err := p.cancelled(); err != nil {
			return err
		}
		if transformer, ok := resolve(t.Resolvers, n); ok {
			p.rewrite(cmp.Or(transformer.Name, t.Name), []dag.Index{i}, func(rw *Rewriter) error { return transformer.Run(rw, n) })
		} else {
			p.copy(i)
		}
	}
	lockstep.Pause(a.ctx)
	return a.finish(t, t.Name, p, nil)
}

func resolve(resolvers []Resolver, n dag.Node) (t Transformer, found bool) {
	defer func() {
		if cause := recover(); cause != nil {
			t = Transformer{"a resolver", func(*Rewriter, dag.Node) error { panic(cause) }}
			found = true
		}
	}()
	for _, r := range resolvers {
		t, found = r.Resolve(n)
		if found {
			break
		}
	}
	return t, found
}

// finish builds and checks the target of a pass, and makes it the current graph.
// It then removes what the pass has made needless.
func (a *application) finish(t Template, name string, p *pass, declined []match.Declined) error {
	if err := a.Diagnostics.Err(); err != nil {
		return err
	}
	if len(p.cert.Blocks) == 0 {
		a.record(unchanged(name, a.Graph, declined))
		return nil
	}
	target := p.build()
	if target == nil {
		return a.Diagnostics
	}
	done, found := checked(name, a.Graph, target, p.cert)
	done.Declined = declined
	a.record(done, found...)
	if err := found.Err(); err != nil {
		return a.Diagnostics
	}
	a.bypass(name, p.removed)
	return a.sweep(t)
}

func (a *application) record(done Pass, found ...dag.Diagnostic) {
	a.Passes = append(a.Passes, done)
	a.Diagnostics = append(a.Diagnostics, found...)
	a.Graph, a.Verdict = done.Target, a.Verdict.And(done.Verdict)
}

// protect calls code that the caller of Apply supplied, or that calls such code.
func protect(kind, name string, f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = dag.Diagnostics{panicked("the "+kind+" "+name, cause)}
		}
	}()
	return f()
}

func panicked(what string, cause any) dag.Diagnostic {
	return dag.Errorf(dag.Pos{}, "panic", "%s panicked: %v", what, cause).WithRemedy("This is a fault in its code, not in the graph.")
}
