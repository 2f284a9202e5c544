package reader

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// An inquiry answers questions about a file after it has been read.
//
// It does so in an evaluation of its own, which starts at the first question. An
// answer may need inputs that the graphs did without, and may run code that changes
// things; neither disturbs the reading on which the writer relies.
type inquiry struct {
	fsys     fs.FS
	path     string
	options  Options
	premises *Premises     // of the reading, until the first question
	source   *model.Source // of the reading

	mu      sync.Mutex
	current *Result // nil if the next question needs a new evaluation
	answers map[string]dag.Value
}

func newInquiry(ex *exporter) *inquiry {
	return &inquiry{fsys: ex.r.fsys, path: ex.r.path, options: ex.r.Options, premises: ex.r.Premises, source: ex.source}
}

// stepsPerQuestion is what each question adds to the budget of the evaluation.
const stepsPerQuestion = 100_000

// evaluation returns the one in which to answer. The caller holds the lock.
func (q *inquiry) evaluation() (_ *Result, err error) {
	if q.answers == nil {
		q.answers = map[string]dag.Value{}
		q.options.Like, q.premises = q.premises, newPremises(q.premises)
	}
	if q.current == nil {
		// The limits of the reading bound this too.
		q.current, err = settle(context.Background(), q.fsys, q.path, q.options, q.premises)
		if err != nil {
			return nil, err
		}
		ex := q.current.builder.exporter
		ex.ownersIn(ex.r.main) // before a question changes any variable
	}
	return q.current, nil
}

// A question computes a value, or nil if there is none, and says how graphs hold it.
type question struct {
	key     string // equal questions have the same, unless it is ""
	compute func(*Result) eval.Value
	export  func(*Result, eval.Value) dag.Value
}

// answer evaluates a question, taking the inputs that decide it.
func (q *inquiry) answer(asked question) (dag.Value, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if known, ok := q.answers[asked.key]; ok && asked.key != "" {
		return known, nil
	}
	for {
		result, err := q.evaluation()
		if err != nil {
			return nil, err
		}
		var (
			r        = result.builder.r
			computed eval.Value
			answer   dag.Value
			spoilt   bool
		)
		refusal := r.t.Do(func() {
			r.t.Grant(stepsPerQuestion)
			spoilt = r.t.ChangesOlder(func() { computed = asked.compute(result) })
			if computed != nil {
				answer = q.adopt(result.builder.exporter, asked.export(result, computed))
			}
		})
		open := r.openIn(computed)
		taken := r.takeInputs(slices.Concat(r.stops(refusal), open))
		if taken || spoilt || refusal != nil {
			q.current = nil
		}
		switch {
		case taken:
			continue
		case refusal != nil:
			return nil, r.withoutSecrets(r.explainAnswer(refusal, open))
		case answer != nil && r.secretsTaken().Shown(answer.String(), ""):
			return nil, dag.Errorf(r.here(), "secret", "it would hold a secret from the Variables that were given").
				WithRemedy("Write the value in the rule, with the secret as {{ var.value.NAME }}.")
		}
		q.record(r)
		q.answers[asked.key] = answer
		return answer, nil
	}
}

// openIn returns the places in v where the evaluation gave up, left a choice open,
// or looked up a value that was given by name.
func (r *reader) openIn(v eval.Value) (stops []*eval.Refusal) {
	isSecret := func(l lookup) bool { return r.secretsIn(l.input) != nil }
	for u := range unknownsIn(v) {
		if u.Stop != nil {
			stops = append(stops, u.Stop)
		}
		if l, ok := lookupOf(u); ok && !isSecret(l) {
			if _, byName := r.Vars[l.name]; byName {
				stops = append(stops, &eval.Refusal{Pos: u.Pos, Cause: u})
			}
		}
		choice := &eval.Refusal{Pos: u.Pos, Message: "a choice", Cause: conditionOf(u)}
		if choice.Cause != nil && !slices.ContainsFunc(trace(choice).lookups, isSecret) {
			stops = append(stops, choice)
		}
	}
	return stops
}

// explainAnswer says why there is no answer: for want of an input, if one would help.
func (r *reader) explainAnswer(refusal *eval.Refusal, open []*eval.Refusal) dag.Diagnostics {
	if i := slices.IndexFunc(open, func(stop *eval.Refusal) bool { return len(r.lacking(stop)) > 0 }); i >= 0 {
		refusal = open[i]
	}
	if lacking := r.lacking(refusal); len(lacking) > 0 {
		d := r.needs(refusal, lacking[0])
		d.Message = "it depends on " + lacking[0].String()
		return dag.Diagnostics{d}
	}
	if refusal.Reason == eval.Raised {
		return dag.Diagnostics{dag.Errorf(r.position(refusal.Pos), "python-error", "it would raise %s", refusal.Message)}
	}
	return r.explain(refusal)
}

// record adds what an answer took for granted to what the output tells of itself.
func (q *inquiry) record(r *reader) {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	values, others := r.assumptions()
	q.source.Assumptions = union(q.source.Assumptions, values)
	q.source.Settled = union(q.source.Settled, others)
}

// adopt returns v without the names that k defines and the reading does not.
func (q *inquiry) adopt(ex *exporter, v dag.Value) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		switch v := v.(type) {
		case dag.Symbol:
			return q.inline(ex, v)
		case dag.Call:
			if q.inline(ex, v.Func) != nil {
				failToCarry(ex, v.Func.Name)
			}
		}
		return nil
	})
}

// inline returns what computes a symbol, or nil if the symbol can stay.
func (q *inquiry) inline(ex *exporter, symbol dag.Symbol) dag.Value {
	name, member, dotted := strings.Cut(symbol.Name, ".")
	own := slices.IndexFunc(ex.definitions, func(d *definition) bool { return slices.Contains(d.Binds, name) })
	if symbol.Module != "" || own < 0 {
		return nil
	}
	same := func(d model.Definition) bool {
		other := ex.definitions[own]
		return slices.Contains(d.Binds, name) && d.Code == other.Code && dag.Equal(d.Value, other.Value)
	}
	if slices.ContainsFunc(q.source.Definitions, same) {
		return nil
	}
	u, ok := ex.bound[name].(*eval.Unknown)
	if !ok || u.Kind == eval.Kept || ex.isVolatile(u) {
		failToCarry(ex, name)
	}
	v := q.adopt(ex, ex.spelled(u))
	if dotted {
		return attribute(v, member)
	}
	return v
}

// failToCarry stops at a value that would differ, or act, if the DAG file computed it.
func failToCarry(ex *exporter, name string) {
	what := name
	if u, ok := ex.bound[name].(*eval.Unknown); ok {
		ex.t.MoveTo(u.Pos)
		what = eval.Describe(u)
	}
	ex.t.Fail(dag.Errorf(ex.r.here(), "unknown-structure", "it holds %s, which only running that code would tell", what).
		WithRemedy("Write the value in the rule."))
}
