package model

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// This file has the Jinja with which a template makes a name unique.

const digestCode = "macros.uuid.uuid5(macros.uuid.NAMESPACE_URL, $).hex[:$]"

// DAGID returns the Jinja for the id of a task's DAG.
func DAGID() dag.Value { return dag.Expr{Lang: Jinja, Text: []string{"dag.dag_id"}} }

// Digest returns the Jinja for so many hexadecimal digits, which follow from a text.
func Digest(text dag.Value, digits int) dag.Value {
	return dag.Expr{Lang: Jinja, Text: strings.Split(digestCode, "$"), Holes: []dag.Value{text, dag.Int(digits)}}
}

// ReplaceDigests returns v with what f makes of each [Digest] in it.
func ReplaceDigests(v dag.Value, f func(digest dag.Value) dag.Value) dag.Value {
	code := strings.Split(digestCode, "$")
	return dag.Replace(v, func(v dag.Value) dag.Value {
		if e, ok := v.(dag.Expr); ok && e.Lang == Jinja && slices.Equal(e.Text, code) {
			return f(e)
		}
		return nil
	})
}
