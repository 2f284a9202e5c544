package step

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// Literal returns what EMR's operators make of their steps or overrides. Text,
// or a template file, is rendered and then read as a Python literal. What cannot
// be read before the run is returned as it is.
func Literal(v dag.Value, params text.Params) (dag.Value, error) {
	if v == dag.String("") { // the operators take it for None
		return nil, nil
	}
	if name, content, ok := text.TemplateFile(v); ok {
		if content == nil {
			return nil, dag.Errorf(dag.Pos{}, "emr-template-missing", "the template file %v is not beside the DAG file or on its template_searchpath", name).
				WithRemedy("Convert the DAG in the folder where its files lie.")
		}
		v = content
	}
	if name, ok := text.Param(v); ok && params.Declared(name) != nil {
		return nil, dag.Errorf(dag.Pos{}, unknownCode, "the parameter %s stands for a whole list or dict, which each run may replace", name).
			WithRemedy("Write it out in the task, and use parameters only for single values.")
	}
	v, err := text.Literal(v)
	if err != nil {
		return nil, invalid("the operator reads its text as a Python literal, which it is not: %v", err)
	}
	return v, nil
}

// Items returns the items of a list or a tuple. Nothing is an empty list.
func Items(v dag.Value) ([]dag.Value, bool) {
	switch v.(type) {
	case nil, dag.Null:
		return nil, true
	}
	return model.Items(v)
}

// unfile returns the text of an argument that has the ending of a template file:
// the file's if there is one, as on EMR, and otherwise its own.
func unfile(v dag.Value) dag.Value {
	name, content, ok := text.TemplateFile(v)
	switch {
	case !ok:
		return v
	case content != nil:
		return content
	}
	return name
}

// Pairs returns a list of dicts, each with a Key and a Value, as one dict.
func Pairs(v dag.Value) (dag.Dict, bool) {
	items, ok := Items(v)
	var pairs dag.Dict
	for _, item := range items {
		pair, _ := item.(dag.Dict)
		key, named := pair.Get("Key").(dag.String)
		if value := pair.Get("Value"); !named {
			ok = false
		} else if value == nil {
			pairs = pairs.With(string(key), dag.String(""))
		} else {
			pairs = pairs.With(string(key), value)
		}
	}
	return pairs, ok
}
