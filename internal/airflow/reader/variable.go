package reader

import (
	"cmp"
	"slices"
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
	isGuarded := fallback == nil && r.t.IsGuarded()
	if isGuarded {
		r.noteOldHandler()
	}
	isCaught := isGuarded && r.t.HasFallback(r.missingVariable(get))
	v := r.value(in, (fallback != nil || isCaught) && !r.seeded[in.name])
	if v == eval.None && isCaught {
		r.t.RaiseClass(r.missingVariable(get), "Variable %s does not exist", in.name)
	}
	if v == eval.None {
		return fallback
	}
	return r.deserialized(v, a.Get(2, "deserialize_json"), get, a)
}

// deserialized returns the text of a Variable, which may be nil, as the call of a method gives it.
func (r *reader) deserialized(text, asJSON eval.Value, method *eval.Unknown, a eval.Args) eval.Value {
	if text == nil || asJSON == nil || !r.t.Truth(asJSON, "deserialize_json") {
		return text
	}
	return r.t.HideSecrets(r.t.ParseJSON(string(text.(eval.Str))), func() eval.Value {
		r.secret[r.t.String(a.Get(0, "key"), "the Variable's name")] = true
		return r.t.Defer(method, a, true)
	})
}

// noteOldHandler records the block of the DAG file that would catch a Variable that is not set in Airflow 2, if none would in 3.
func (r *reader) noteOldHandler() {
	t := r.t
	old := t.Recovery(t.ExceptionClass("KeyError"))
	if old.Module == nil || old.Module.Path != r.path || t.Recovery(t.ExceptionClass("Exception", "AirflowRuntimeError")).Module != nil {
		return
	}
	if pos := r.position(old); !slices.Contains(r.oldHandlers, pos) {
		r.oldHandlers = append(r.oldHandlers, pos)
	}
}

// missingVariable returns the class of what a call of get raises for a Variable that is not set.
// Airflow 2's handlers are upgraded, so its Variable may be caught by either name.
func (r *reader) missingVariable(get *eval.Unknown) *eval.Class {
	if strings.HasPrefix(get.Qualified(), "airflow.sdk.") {
		return r.t.ExceptionClass("Exception", "AirflowRuntimeError")
	}
	return r.t.ExceptionClass("KeyError", "AirflowRuntimeError")
}

// seedVariable returns what Variable.setdefault is taken to return, or nil. Only a value that
// is supplied can be taken, since otherwise the call sets one.
func (r *reader) seedVariable(setdefault *eval.Unknown, a eval.Args) eval.Value {
	key, known := eval.Plain(a.Get(0, "key")).(eval.Str)
	if !known {
		return nil
	}
	r.seeded[string(key)] = true
	if r.stored[string(key)] != 0 {
		return nil
	}
	v := r.value(input{variableInput, string(key)}, false)
	return r.deserialized(v, a.Get(3, "deserialize_json"), setdefault, a)
}

func (r *reader) store(variable string) {
	r.stored[variable] = cmp.Or(r.stored[variable], r.t.Now())
}

// isOverwritten reports whether a lookup is of a Variable that the file has set by then.
func (r *reader) isOverwritten(l lookup) bool {
	since := r.stored[l.name]
	return l.kind == variableInput && since != 0 && since < l.time
}

// mayChange reports whether the file may change the Variable that a call of Variable.get reads.
func (r *reader) mayChange(get *eval.Unknown) bool {
	key, _ := eval.Plain(get.Arguments().Get(0, "key")).(eval.Str)
	return len(r.stored)+len(r.seeded) > 0 || r.t.HasSet(environmentName(string(key)))
}
