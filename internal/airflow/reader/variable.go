package reader

import (
	"maps"
	"slices"

	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/python/eval"
)

const getVariable = "airflow.sdk.Variable.get"

// An input is an Airflow Variable or an environment variable.
type input struct{ kind, name string }

// inputsOf returns the inputs from which v is computed.
func inputsOf(v eval.Value) (inputs []input) {
	add := func(kind string, key eval.Value) {
		if name, ok := key.(eval.Str); ok {
			inputs = append(inputs, input{kind, string(name)})
		}
	}
	isEnvironment := func(v eval.Value) bool {
		u, ok := v.(*eval.Unknown)
		return ok && u.Qualified() == "os.environ"
	}
	for u := range unknownsIn(v) {
		switch callee := catalog.Canonical(u.Callee()); {
		case callee == getVariable:
			add("Variable", u.Arguments().Get(0, "key"))
		case callee == "os.getenv" || callee == "os.environ.get":
			add("environment variable", u.Arguments().Get(0, "key"))
		case u.Kind == eval.Formula && slices.ContainsFunc(u.Operands, isEnvironment):
			for _, operand := range u.Operands {
				add("environment variable", operand)
			}
		}
	}
	return inputs
}

// assumeMore takes up the Vars for lack of which the evaluation stopped, if it
// did, or left the shape of a value open. It reports whether there are any.
func (r *reader) assumeMore(refusal *eval.Refusal) bool {
	if len(r.Vars) == len(r.assumed) {
		return false
	}
	var open []eval.Value
	if refusal != nil && refusal.Cause != nil {
		open = append(open, refusal.Cause)
	}
	for _, unread := range r.t.Unread {
		if unread.Cause != nil {
			open = append(open, unread.Cause)
		}
	}
	for v := range r.used {
		if u, ok := v.(*eval.Unknown); ok && decidesShape(u) {
			open = append(open, u)
		}
	}
	before := len(r.assumed)
	for _, in := range inputsOf(eval.NewTuple(open...)) {
		if _, given := r.Vars[in.name]; given {
			r.assumed[in.name] = true
		}
	}
	return len(r.assumed) > before
}

// decidesShape reports whether u is chosen by a condition or parsed or split from text,
// and so may be a list of steps, for instance, rather than a piece of text.
func decidesShape(u *eval.Unknown) bool {
	switch callee := catalog.Canonical(u.Callee()); callee {
	case getVariable:
		return u.Arguments().Get(2, "deserialize_json") != nil
	case "json.loads", "ast.literal_eval", "yaml.safe_load":
		return true
	}
	return u.Cause != nil || slices.Contains(u.Form, " if ") || slices.Contains(u.Form, ".split") || u.Callee() == "shlex.split"
}

// Getenv returns the value that an input is assumed to have.
func (r *reader) Getenv(t *eval.Thread, name string) (string, bool) {
	if !r.assumed[name] {
		return "", false
	}
	t.Rely()
	return r.Vars[name], true
}

// variable returns what Variable.get is assumed to return, or nil.
func (r *reader) variable(get eval.Value, a eval.Args) eval.Value {
	key, _ := a.Get(0, "key").(eval.Str)
	text, ok := r.Getenv(r.t, string(key))
	if !ok {
		return nil
	}
	if asJSON := a.Get(2, "deserialize_json"); asJSON != nil && r.t.Truth(asJSON, "deserialize_json") {
		return r.t.HideSecrets(r.t.ParseJSON(text), func() eval.Value {
			r.secret[string(key)] = true
			return r.t.Defer(get, a, true)
		})
	}
	return eval.Str(text)
}

func (r *reader) assumptions() (list []string) {
	for _, name := range slices.Sorted(maps.Keys(r.assumed)) {
		if r.secret[name] {
			list = append(list, name+"=(not shown, since it holds secrets)")
		} else {
			list = append(list, name+"="+r.Vars[name])
		}
	}
	return list
}
