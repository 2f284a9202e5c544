package reader

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// An input is something that the deployment supplies, and that the user can tell us.
type input struct {
	kind inputKind
	name string
}

type inputKind string

const (
	variableInput    inputKind = "Variable"
	environmentInput inputKind = "environment variable"
	settingInput     inputKind = "setting"            // an environment variable that the file has set; it needs no option
	versionInput     inputKind = "version of Airflow" // it has no name
)

func (in input) String() string { return fmt.Sprintf("the %s %q", in.kind, in.name) }

// A lookup is a place where the file asks for an input.
type lookup struct {
	input
	time eval.Clock
}

// lookupOf returns the lookup of which u is the result, if it is one.
func lookupOf(u *eval.Unknown) (lookup, bool) {
	named := func(kind inputKind, key eval.Value) (lookup, bool) {
		name, ok := eval.Plain(key).(eval.Str)
		if u.IsRecallable {
			kind = settingInput
		}
		return lookup{input{kind, string(name)}, u.Born()}, ok
	}
	switch callee := catalog.Canonical(u.Callee()); {
	case u.Stop != nil: // the file has changed the variable, or does not spell its name
	case callee == getVariable || callee == seedVariable:
		return named(variableInput, u.Arguments().Get(0, "key"))
	case slices.Contains([]string{"os.getenv", "os.environ.get", "os.environ.setdefault", "os.environ.pop"}, callee):
		return named(environmentInput, u.Arguments().Get(0, "key"))
	case isVersion(u):
		return lookup{input: input{kind: versionInput}}, true
	case u.Kind != eval.Formula || len(u.Operands) != 2:
	case eval.IsEnviron(u.Operands[0]):
		return named(environmentInput, u.Operands[1])
	case eval.IsEnviron(u.Operands[1]):
		return named(environmentInput, u.Operands[0])
	}
	return lookup{}, false
}

// supplied returns the value that the user has given for an input.
func (o *Options) supplied(in input) (value string, ok bool) {
	if value, ok = o.Vars[in.name]; ok {
		return value, true
	}
	if in.kind == environmentInput {
		value, ok = o.Environment[in.name]
		return value, ok
	}
	// Airflow looks in the environment before it looks in its database.
	if value, ok = o.Environment[environmentName(in.name)]; ok {
		return value, true
	}
	value, ok = o.Variables[in.name]
	return value, ok
}

// canTake reports whether the options say what a lookup gives.
func (r *reader) canTake(l lookup) bool {
	_, supplied := r.supplied(l.input)
	return supplied || r.VarDefaults && r.hasDefault(l.input) || l.kind == versionInput || l.kind == settingInput
}

// hasDefault reports whether the file can do without an input.
func (r *reader) hasDefault(in input) bool { return r.optional[in] && !r.required[in] }

// takeInputs takes up the inputs for lack of which the evaluation stopped. It
// reports whether the next evaluation will have others.
func (r *reader) takeInputs(stops []*eval.Refusal) (changed bool) {
	for in := range r.required {
		if r.taken[in] {
			delete(r.taken, in)
			return true
		}
	}
	take := func(in input) {
		changed = changed || !r.taken[in]
		r.taken[in] = true
	}
	var open []eval.Value
	for _, stop := range stops {
		open = append(open, stop.Cause)
		for _, l := range trace(stop).lookups {
			if r.canTake(l) {
				take(l.input)
			}
		}
	}
	// A try statement must not be taken to succeed if it asks for what the options say is not set.
	for in := range r.tried {
		if _, supplied := r.supplied(in); r.assumedSuccess && !supplied && r.canTake(lookup{input: in}) {
			take(in)
		}
	}
	if len(r.Vars) == 0 {
		return changed
	}
	// A value that was given by name is also taken where it settles the shape of an argument.
	for v := range r.used {
		if u, ok := v.(*eval.Unknown); ok && decidesShape(u) {
			open = append(open, u)
		}
	}
	for u := range unknownsIn(eval.NewTuple(open...)) {
		l, ok := lookupOf(u)
		if _, given := r.Vars[l.name]; ok && given {
			take(l.input)
		}
	}
	return changed
}

// decidesShape reports whether u is chosen by a condition or parsed or split from text,
// and so may be a list of steps, for instance, rather than a piece of text.
func decidesShape(u *eval.Unknown) bool {
	switch callee := catalog.Canonical(u.Callee()); callee {
	case getVariable:
		return u.Arguments().Get(2, "deserialize_json") != nil
	case "json.loads", "ast.literal_eval", "yaml.safe_load", "shlex.split":
		return true
	}
	switch u.Kind {
	case eval.Formula:
		return conditionOf(u) != nil || slices.Contains(u.Form, ".split")
	case eval.Called:
		if _, builtin := u.Operands[0].(*eval.Builtin); builtin {
			return false
		}
	}
	return u.Stop != nil && u.Stop.Cause != nil
}

// conditionOf returns the value whose truth decides u, or nil if u is no choice or comparison.
func conditionOf(u *eval.Unknown) eval.Value {
	if u.Kind != eval.Formula || len(u.Operands) < 2 {
		return nil
	}
	switch strings.TrimSpace(u.Form[1]) {
	case "if":
		return u.Operands[1]
	case "==", "!=", "<", "<=", ">", ">=", "in", "not in", "is", "is not":
		return u
	}
	return nil
}

// value returns what an input is taken to hold: a Str, None if it is taken not to be set,
// and nil if it is left open. Optional says that the running code goes on without it.
func (r *reader) value(in input, optional bool) eval.Value {
	// A .env file that the file has loaded may set it, unless that was supplied.
	optional = optional && (!r.t.ExtendsEnvironment() || len(r.Environment) > 0)
	if _, asked := r.optional[in]; !asked {
		r.optional[in] = optional
	}
	if optional && r.t.IsGuarded() {
		r.tried[in] = true
	}
	if !r.taken[in] {
		return nil
	}
	text, supplied := r.supplied(in)
	if !supplied && !optional {
		r.required[in] = true
		return nil
	}
	r.t.Rely()
	r.consulted[in] = true
	r.t.Consult()
	if !supplied {
		return eval.None
	}
	return eval.Str(text)
}

// Getenv returns what an environment variable is taken to hold.
func (r *reader) Getenv(_ *eval.Thread, name string, optional bool) eval.Value {
	return r.value(input{environmentInput, name}, optional)
}

// Recalls reports whether the file cannot be read without what it has put in an environment variable.
func (r *reader) Recalls(name string) bool { return r.taken[input{settingInput, name}] }

// assumptions returns the values that were taken, as "NAME=VALUE", and in words whatever else was settled.
func (r *reader) assumptions() (values, others []string) {
	for in := range r.taken {
		text, supplied := r.supplied(in)
		switch {
		case in.kind == versionInput:
			others = append(others, "Airflow is at version "+r.version())
		case !r.consulted[in]:
		case !supplied:
			others = append(others, in.String()+" is not set")
		case r.secret[in.name]:
			values = append(values, in.name+"=(not shown, since it holds secrets)")
		default:
			values = append(values, in.name+"="+text)
		}
	}
	others = slices.AppendSeq(others, maps.Keys(r.settled))
	slices.Sort(values)
	slices.Sort(others)
	return slices.Compact(values), others
}
