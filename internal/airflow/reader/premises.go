package reader

import (
	"context"
	"io/fs"
	"maps"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// Premises are what one evaluation of a file takes for granted, because earlier
// ones stopped without it. They start empty, so that nothing is fixed without need.
type Premises struct {
	taken    map[input]bool
	required map[input]bool // they cannot be taken not to be set
	major    int            // of the Airflow whose version is taken, unless the options name one

	passable map[eval.Site]bool // the statements that may be passed over
	rounds   int                // how often those were added to
}

// maxRounds bounds the evaluations spent on finding just the statements to pass
// over. After that, any may be.
const maxRounds = 8

func newPremises(earlier *Premises) *Premises {
	p := &Premises{taken: map[input]bool{}, required: map[input]bool{}, passable: map[eval.Site]bool{}, major: 2}
	if earlier != nil {
		maps.Copy(p.taken, earlier.taken)
	}
	return p
}

func (p *Premises) mayPassOver(site eval.Site) bool { return p.passable[site] || p.rounds > maxRounds }

// passOver lets the next evaluation pass over the statements around some stops,
// and reports whether any is new.
func (p *Premises) passOver(stops []*eval.Refusal) bool {
	before := len(p.passable)
	for _, stop := range stops {
		for _, site := range stop.Within {
			p.passable[site] = true
		}
	}
	p.rounds++
	return len(p.passable) > before
}

// stops returns where the evaluation gave up: for good, if refusal is not nil, and in imported modules.
func (r *reader) stops(refusal *eval.Refusal) []*eval.Refusal {
	switch {
	case refusal == nil:
		return r.t.Unread
	case refusal.Reason == eval.Limit:
		return nil
	}
	return append([]*eval.Refusal{refusal}, r.t.Unread...)
}

// survey returns an error for each input that the file needs, starting from those of
// some stops. It evaluates the file again and again, guessing its way past each stop
// that the inputs found so far explain, within one budget of steps.
func (r *reader) survey(ctx context.Context, stops []*eval.Refusal) (found dag.Diagnostics) {
	missing, fsys := map[input]bool{}, r.fsys
	for round, budget := 0, r.t.Budget(); budget > 0; round++ {
		progress := r.takeInputs(stops)
		for _, stop := range stops {
			for _, l := range r.lacking(stop) {
				if !missing[l.input] {
					missing[l.input], progress = true, true
					found = append(found, r.needs(stop, l))
				}
			}
		}
		if !progress {
			break
		}
		r = newReader(r.Options, r.path, r.Premises)
		g := guesser{missing: missing, hasty: round >= maxSurveys}
		_, refusal := r.read(ctx, fsys, g.allows)
		stops = append(g.unexplained, r.stops(refusal)...)
		budget -= r.t.Spent()
	}
	return found
}

// maxSurveys bounds the evaluations that each end at the next missing input, which
// proves that it is needed. After that, the survey is hasty.
const maxSurveys = 32

// takeAhead takes all the inputs at which a hasty survey stops, to spare an evaluation for each.
func (r *reader) takeAhead(ctx context.Context, fsys fs.FS) {
	g := guesser{hasty: true}
	r.read(ctx, fsys, g.allows)
	r.takeInputs(g.unexplained)
}

// A guesser says at which stops a survey goes on.
type guesser struct {
	missing map[input]bool
	// hasty says to go on at other inputs too, although the file might do without them.
	hasty       bool
	unexplained []*eval.Refusal // the stops at those
	guessed     bool
}

func (g *guesser) allows(stop *eval.Refusal) bool {
	lookups := trace(stop).lookups
	if lookups == nil {
		// After a guess, an error may be of our own making.
		return g.guessed && (stop.Reason == eval.Raised || stop.Reason == eval.Failed)
	}
	if slices.ContainsFunc(lookups, func(l lookup) bool { return !g.missing[l.input] }) {
		if !g.hasty {
			return false
		}
		g.unexplained = append(g.unexplained, stop)
	}
	g.guessed = true
	return true
}

// lacking returns the lookups on which a stop depends, and for which the options have nothing.
func (r *reader) lacking(stop *eval.Refusal) []lookup {
	lookups := trace(stop).lookups
	if slices.ContainsFunc(lookups, r.isOverwritten) {
		return nil // no value would help
	}
	return slices.DeleteFunc(lookups, r.canTake)
}
