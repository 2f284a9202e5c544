package jinja

import (
	"context"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// A renderer holds the state of one call of Render.
type renderer struct {
	ctx    context.Context
	env    *Environment
	limits Limits

	pos   dag.Pos // of what is being read or evaluated
	out   *strings.Builder
	steps int
	depth int

	templates map[string]*block // by the name under which they were loaded
	modules   map[*block]*module
}

// An abort is the panic that ends a rendering. Render recovers it, which keeps
// error handling out of every operator and filter.
type abort struct{ err error }

func (r *renderer) stop(d dag.Diagnostic) { panic(abort{d}) }

// failf ends the rendering where Jinja2 would raise an exception too.
func (r *renderer) failf(format string, args ...any) {
	r.stop(dag.Errorf(r.pos, "template-error", format, args...).WithRemedy("Correct the template or its parameters."))
}

func (r *renderer) syntaxf(format string, args ...any) {
	r.stop(dag.Errorf(r.pos, "template-syntax", format, args...).WithRemedy("Correct the template."))
}

// refusef ends the rendering where Jinja2 might go on.
func (r *renderer) refusef(format string, args ...any) {
	r.stop(dag.Errorf(r.pos, "template-unsupported", format+" is not supported", args...).
		WithRemedy("Write it another way; docs/applications.md lists what templates can use."))
}

func (r *renderer) exceed(what, limit string, value int) {
	r.stop(dag.Errorf(r.pos, "template-limit", "the template %s (the limit %s is %d)", what, limit, value).
		WithRemedy("Look for a runaway loop or recursion, or raise the limit with --limit %s=VALUE.", limit))
}

const (
	bytesPerStep  = 32
	stepsPerScope = 16      // a round of a loop, or a call of a macro
	stepsPerPoll  = 1 << 12 // how often the context is asked
)

// spend counts n steps.
func (r *renderer) spend(n int) {
	if n > r.limits.Steps-r.steps {
		r.exceed("takes too many steps", "template-steps", r.limits.Steps)
	}
	before := r.steps
	r.steps += n
	if before == 0 || before/stepsPerPoll != r.steps/stepsPerPoll {
		if err := r.ctx.Err(); err != nil {
			panic(abort{err})
		}
	}
}

// reserve is called before a text of n bytes is made or read through.
func (r *renderer) reserve(n int) {
	r.fit(n)
	r.spend(n / bytesPerStep)
}

func (r *renderer) fit(n int) {
	if n > r.limits.Output {
		r.exceed("holds or makes too much text", "template-output", r.limits.Output)
	}
}

// write appends text to b, within the limits.
func (r *renderer) write(b *strings.Builder, text string) {
	r.fit(b.Len() + len(text))
	r.spend(1 + len(text)/bytesPerStep)
	b.WriteString(text)
}

// enter counts a level of nesting. Its caller defers leave.
func (r *renderer) enter() {
	r.depth++
	if r.depth > r.limits.Depth {
		r.exceed("nests or recurses too deeply", "template-depth", r.limits.Depth)
	}
}

func (r *renderer) leave() { r.depth-- }

// capture returns what run prints.
func (r *renderer) capture(run func()) string {
	outer := r.out
	r.out = new(strings.Builder)
	run()
	text := r.out.String()
	r.out = outer
	return text
}
