// Package jinja takes Airflow's templated strings apart.
package jinja

import (
	"iter"

	"github.com/dagmorph/dagmorph/dag"
)

// Options says where a string stands.
type Options struct {
	DAG  string                 // a pull that names this dag_id is a pull like any other
	Era  int                    // before 3, a pull from several tasks leaves out those without a value
	Keep func(task string) bool // if set, pulls from these tasks are left as written
}

// Split splits each String and Concat in v, at any depth of Lists and Dicts.
func Split(v dag.Value, o Options) (dag.Value, error) { return v, nil }

// Param returns x if v is exactly {{ params.x }}.
func Param(v dag.Value) (string, bool) { return "", false }

// Variable returns x if v is exactly {{ var.value.x }}.
func Variable(v dag.Value) (string, bool) { return "", false }

// Connection returns x and f if v is exactly {{ conn.x.f }}.
func Connection(v dag.Value) (id, field string, ok bool) { return "", "", false }

// A Use is a name of the template context with the keys looked up in it.
type Use struct {
	Path     []string // such as var, value, x
	Optional bool     // looked up by get() with a default
}

// Uses yields each use of the template context in v.
func Uses(v dag.Value) iter.Seq[Use] { return func(func(Use) bool) {} }

// Rename replaces context names in v by the Jinja operands that with maps them to.
func Rename(v dag.Value, with map[string]string) dag.Value { return v }

// A Pull is a call of xcom_pull that did not become a Ref.
type Pull struct {
	Tasks  []string // the task ids, as far as they are literal
	NoTask bool     // it has no task_ids
}

// Pulls yields the calls of xcom_pull that remain as code in v.
func Pulls(v dag.Value) iter.Seq[Pull] { return func(func(Pull) bool) {} }
