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

// assumeMore takes up the Vars for lack of which the evaluation stopped, and
// reports whether there are any.
func (r *reader) assumeMore(refusal *eval.Refusal) bool {
	before := len(r.assumed)
	for _, in := range inputsOf(refusal.Cause) {
		if _, given := r.Vars[in.name]; given {
			r.assumed[in.name] = true
		}
	}
	return len(r.assumed) > before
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
func (r *reader) variable(a eval.Args) eval.Value {
	key, _ := a.Get(0, "key").(eval.Str)
	text, ok := r.Getenv(r.t, string(key))
	if !ok {
		return nil
	}
	if asJSON := a.Get(2, "deserialize_json"); asJSON != nil && r.t.Truth(asJSON, "deserialize_json") {
		return r.t.ParseJSON(text)
	}
	return eval.Str(text)
}

func (r *reader) assumptions() (list []string) {
	for _, name := range slices.Sorted(maps.Keys(r.assumed)) {
		list = append(list, name+"="+r.Vars[name])
	}
	return list
}
