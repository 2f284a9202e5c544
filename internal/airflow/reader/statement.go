package reader

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// This file decides which of the user's statements can be kept as they are.

// A summary is what matters of a value and all within it.
type summary struct {
	changed   eval.Clock // when the last part was made or changed
	volatile  eval.Clock // when the last part that must not be computed twice was, or 0
	structure bool       // a part is a piece of a DAG
	literal   bool       // all parts are JSON's
}

func (ex *exporter) summary(v eval.Value) summary {
	if isScalar(v) {
		return summary{literal: true}
	}
	if s, ok := ex.summaries[v]; ok {
		return s
	}
	ex.summaries[v] = summary{} // for a value that holds itself
	defer ex.t.Descend()()
	var s summary
	switch v := v.(type) {
	case *eval.List:
		s = ex.withContents(summary{changed: v.Changed(), literal: true}, v)
	case *eval.Dict:
		s = ex.withContents(summary{changed: v.Changed(), literal: !v.IsSet}, v)
	case *eval.Function:
		s.changed = v.Born()
	case *eval.Class:
		s.changed = v.Changed()
	case *eval.Unknown:
		s = ex.summaryOfUnknown(v)
	case *eval.Instance:
		s.changed, s.structure = v.Changed(), eval.Native(v) != eval.Value(v)
		for _, field := range v.Fields() {
			s = ex.withPart(s, field.Value)
		}
	case *class, workflowClass, groupClass:
	case eval.Guarded:
		s.structure = true
	default:
		s = ex.withContents(s, v)
	}
	ex.summaries[v] = s
	return s
}

// summaryOfUnknown leaves changes to the operands out. What changes u is kept as an
// effect, and its operands are older than it is.
func (ex *exporter) summaryOfUnknown(u *eval.Unknown) (s summary) {
	if u.Kind != eval.Symbol {
		s.changed = u.Born()
	}
	if ex.isVolatile(u) {
		s.volatile = u.Born()
		return s
	}
	for inner := range eval.Contents(u) {
		s.volatile = max(s.volatile, ex.summary(inner).volatile)
	}
	return s
}

func (ex *exporter) withContents(s summary, v eval.Value) summary {
	for part := range eval.Contents(v) {
		s = ex.withPart(s, part)
	}
	return s
}

func (ex *exporter) withPart(s summary, part eval.Value) summary {
	ex.t.Spend(1)
	inner := ex.summary(part)
	return summary{max(s.changed, inner.changed), max(s.volatile, inner.volatile), s.structure || inner.structure, s.literal && inner.literal}
}

func (ex *exporter) lastChange(v eval.Value) eval.Clock { return ex.summary(v).changed }
func (ex *exporter) holdsStructure(v eval.Value) bool   { return ex.summary(v).structure }

func isScalar(v eval.Value) bool {
	switch v.(type) {
	case nil, eval.NoneType, eval.Bool, eval.Int, eval.Float, eval.Str:
		return true
	}
	return false
}

// isObject reports whether v is known by a name, rather than written out wherever it is used.
func isObject(v eval.Value) bool {
	switch v := v.(type) {
	case *eval.Unknown:
		return v.Kind != eval.Symbol && v.Kind != eval.Location && !isPlainCall(v)
	case *eval.Instance:
		return !v.IsMember()
	case *eval.Function, *eval.Class, *eval.Partial:
		return true
	}
	return false
}

// isPlainCall reports whether u is a date, a duration or a parameter, which
// templates want to see in full.
func isPlainCall(u *eval.Unknown) bool {
	callee := catalog.Canonical(u.Callee())
	return u.Changed() == u.Born() &&
		(u.Pure && (strings.HasPrefix(callee, "datetime.") || strings.HasPrefix(callee, "pendulum.")) || callee == "airflow.sdk.Param" || callee == model.Literal)
}

// isVolatile reports whether computing u twice may give two things that differ, as uuid4() does.
func (ex *exporter) isVolatile(u *eval.Unknown) bool {
	callee := u.Callee()
	top, _, _ := strings.Cut(callee, ".")
	switch {
	case u.Kind == eval.Symbol:
		return false
	case u.Changed() > u.Born() || slices.ContainsFunc(u.Operands, changesAfter(u)) || ex.t.IsOutdated(u):
		return true
	case catalog.Canonical(callee) == getVariable && ex.r.mayChange(u):
		return true
	case u.Pure || callee == "os.getenv" || callee == "os.environ.get" || callee == "json.loads" || callee == "json.dumps":
		return false
	case top == "airflow":
		return strings.HasSuffix(callee, "now")
	case u.Kind == eval.Called && u.Operands[0].Type() == "type":
		return false
	}
	return !catalog.IsClassName(callee) || top == "tempfile" || top == "random"
}

// changesAfter returns the test for an operand that is changed after u was computed from it.
func changesAfter(u *eval.Unknown) func(eval.Value) bool {
	return func(v eval.Value) bool {
		operand, ok := v.(*eval.Unknown)
		return ok && operand.Kind != eval.Symbol && operand.Changed() > u.Born()
	}
}

// repeatable reports whether the output can hold a top-level statement, which may be nil, as it is.
func (ex *exporter) repeatable(s *eval.Statement) bool {
	if s == nil || !s.Repeatable {
		return false
	}
	if ex.statements[s] {
		return true
	}
	for _, name := range s.Binds() {
		v := ex.r.main.Variable(name)
		if v == nil || v.Value == nil {
			continue
		}
		sum := ex.summary(v.Value)
		owned := isObject(v.Value) && ex.owner(ex.r.main, v.Value) != nil
		if text, ok := v.Value.(*eval.Text); ok && len(text.Parts) == 1 {
			owned = ex.owner(ex.r.main, text.Parts[0]) == v
		}
		if v.Statement != s || sum.changed > s.End || sum.structure || s.Holds(sum.volatile) && !owned || ex.bound[name] != nil {
			return false
		}
	}
	seen := map[*eval.Var]bool{}
	for _, name := range s.EarlyReads() {
		if v := ex.r.main.Variable(name); ex.unsettled(v, s.Start, seen) != nil || v != nil && ex.holdsStructure(v.Value) {
			return false
		}
	}
	return true
}

// unsettled returns a variable that has changed since the given time: v, or one
// that a function in v reads. It returns nil if there is none.
func (ex *exporter) unsettled(v *eval.Var, since eval.Clock, seen map[*eval.Var]bool) *eval.Var {
	if v == nil || seen[v] || v.Born > since {
		return nil
	}
	seen[v] = true
	if v.Changed > since || ex.lastChange(v.Value) > since {
		return v
	}
	return ex.unsettledIn(v.Value, since, seen)
}

func (ex *exporter) unsettledIn(v eval.Value, since eval.Clock, seen map[*eval.Var]bool) *eval.Var {
	var c *eval.Closure
	switch v := v.(type) {
	case *eval.Function:
		c = &v.Closure
	case *eval.Class:
		c = &v.Closure
	case *eval.Instance:
		c = &v.Class.Closure
	case *eval.Method:
		return ex.unsettledIn(v.Func, since, seen)
	}
	if c == nil || c.Node == nil {
		return nil
	}
	defer ex.t.Descend()()
	for _, name := range ex.t.Reads(c) {
		ex.t.Spend(1)
		if changed := ex.unsettled(c.Variable(name), since, seen); changed != nil {
			return changed
		}
	}
	return nil
}

// checkSettled refuses a function that u runs, if running it in the output would
// find other variables around it than it did.
func (ex *exporter) checkSettled(f eval.Value, u *eval.Unknown) {
	if changed := ex.unsettledIn(f, u.Born(), map[*eval.Var]bool{}); changed != nil {
		ex.t.MoveTo(u.Pos)
		ex.t.Unsupported("a call of %s, whose result is unknown and which reads %s before that changes,", eval.Describe(f), changed.Name)
	}
}

// keepStatement adds a repeatable statement to the definitions.
func (ex *exporter) keepStatement(s *eval.Statement) {
	if ex.statements[s] {
		return
	}
	ex.statements[s] = true
	main := ex.r.main
	d := model.Definition{Binds: s.Binds(), Pos: ex.r.position(eval.Pos{Module: main, Offset: s.Node.Extent().Start})}
	for _, name := range d.Binds {
		v := main.Variable(name)
		if v == nil || v.Value == nil {
			continue
		}
		ex.bound[name] = v.Value
		ex.use(v.Value)
		if isObject(v.Value) && ex.owner(main, v.Value) == v && ex.names[v.Value] == "" {
			ex.names[v.Value] = name
		}
		if u, ok := v.Value.(*eval.Unknown); ok && u.Callee() != "" && len(d.Binds) == 1 && !slices.ContainsFunc(u.Operands[1:], isNotScalar) &&
			!slices.ContainsFunc(u.Named, func(n eval.Named) bool { return !isScalar(n.Value) }) {
			d.Value = ex.unknown(u)
		}
	}
	e := ex.excerptOf(main, s.Node, s.Usage())
	for _, name := range e.reads {
		if !slices.Contains(d.Binds, name) {
			e.link(name, main.Variable(name))
		}
	}
	d.Code = e.withComments(e.text(""))
	d.Uses = e.uses
	ex.add(d, s.End)
}

func isNotScalar(v eval.Value) bool { return !isScalar(v) }
