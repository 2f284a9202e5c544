package reader

import (
	"cmp"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// This file stands in for the methods of Airflow's Variable.

const (
	getVariable    = "airflow.sdk.Variable.get"
	setVariable    = "airflow.sdk.Variable.set"
	updateVariable = "airflow.sdk.Variable.update"
	deleteVariable = "airflow.sdk.Variable.delete"
	seedVariable   = "airflow.sdk.Variable.setdefault"
)

// variableDefault returns the default among the arguments of Variable.get, or nil.
func variableDefault(a eval.Args) eval.Value {
	return cmp.Or(a.Get(1, "default_var"), a.Get(-1, "default"))
}

// environmentName returns the name of the environment variable that holds a Variable.
func environmentName(variable string) string { return "AIRFLOW_VAR_" + strings.ToUpper(variable) }

// variable returns what Variable.get is taken to return, or nil.
func (r *reader) variable(get *eval.Unknown, a eval.Args) eval.Value {
	key, known := eval.Plain(a.Get(0, "key")).(eval.Str)
	if !known {
		return nil
	}
	in := input{variableInput, string(key)}
	if r.t.HasSet(environmentName(in.name)) {
		r.store(in.name)
	}
	if r.stored[in.name] != 0 {
		return nil
	}
	fallback := variableDefault(a)
	isCaught := fallback == nil && r.t.IsGuarded() && r.t.HasFallback(r.missingVariable(get))
	v := r.value(in, (fallback != nil || isCaught) && !r.seeded[in.name])
	if v == eval.None && isCaught {
		r.t.RaiseClass(r.missingVariable(get), "Variable %s does not exist", in.name)
	}
	if v == eval.None {
		return fallback
	}
	asJSON := a.Get(2, "deserialize_json")
	if v == nil || asJSON == nil || !r.t.Truth(asJSON, "deserialize_json") {
		return v
	}
	return r.t.HideSecrets(r.t.ParseJSON(string(v.(eval.Str))), func() eval.Value {
		r.secret[in.name] = true
		return r.t.Defer(get, a, true)
	})
}

// missingVariable returns the class of what a call of get raises for a Variable that is not set.
func (r *reader) missingVariable(get *eval.Unknown) *eval.Class {
	if r.era.version() >= 3 || strings.HasPrefix(get.Qualified(), "airflow.sdk.") {
		return r.t.ExceptionClass("Exception", "AirflowRuntimeError")
	}
	return r.t.ExceptionClass("KeyError")
}

// noteStored notes a call of a method that changes a Variable.
func (r *reader) noteStored(method string, a eval.Args) {
	key, known := eval.Plain(a.Get(0, "key")).(eval.Str)
	switch {
	case !known:
	case method == seedVariable:
		r.seeded[string(key)] = true
	default:
		r.store(string(key))
	}
}

func (r *reader) store(variable string) {
	r.stored[variable] = cmp.Or(r.stored[variable], r.t.Now())
}

// isOverwritten reports whether a lookup is of a Variable that the file has set by then.
func (r *reader) isOverwritten(l lookup) bool {
	since := r.stored[l.name]
	return l.kind == variableInput && since != 0 && since < l.time
}
