package runner

import (
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

const spliceKey = "late_arguments"

// Splice returns the item of a list of arguments that stands for all the items of
// another list, which is known only later.
func Splice(list dag.Value) dag.Dict { return dag.Dict{{Key: spliceKey, Value: list}} }

// Spliced undoes [Splice]. It returns nil for any other item.
func Spliced(item dag.Value) dag.Value {
	fields, _ := item.(dag.Dict)
	return fields.Get(spliceKey)
}

// WithoutLate returns the arguments of a task, less the steps and the lists of
// arguments that it reads when it runs, and less the code that reads those steps.
func WithoutLate(arguments dag.Dict) dag.Dict {
	function, _ := arguments.Get("python_callable").(dag.Expr)
	if function.Lang == model.Function && strings.HasPrefix(function.Text[0], "def run_steps(") {
		return arguments.Without("python_callable", "op_kwargs")
	}
	if arguments.Get("pre_execute") == nil {
		return arguments
	}
	return dag.Replace(arguments, func(v dag.Value) dag.Value {
		if Spliced(v) != nil {
			return dag.Null{}
		}
		return nil
	}).(dag.Dict)
}

var spliceArguments = sync.OnceValue(func() dag.Value { return Function(source("splice_arguments")) })

// SpliceHook returns the pre_execute that expands a [Splice] at the end of a list in
// an operator's templated arguments. That item must also have the key "storage".
func SpliceHook() dag.Value { return spliceArguments() }
