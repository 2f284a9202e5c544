// Package usage finds what code needs outside its DAG: the services that it calls,
// the locations that it names, and the arguments of its task that it touches.
//
// The reader surveys the user's Python with a [Survey], and records what it finds
// in the graph's header. A target records there what the code that it writes needs.
// Passes look that up with [Of] and [OfClass].
package usage

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// The kinds of dag.Use. Those of locations are in [StoreOf].
const (
	// EMR is a call of any of EMR's APIs, and AWS one of any other service there.
	EMR = "emr"
	AWS = "aws"
	// Spark is a call of the library, or a run of the command, of one of the other [Platforms].
	// One that is not sure may be only a text that names its API.
	Spark = "spark"
	// Hadoop is a use of HDFS, Hive or YARN, through a library or a command.
	Hadoop = "hadoop"
	// Argument is an attribute with the name of an argument of EMR's operators. It
	// is sure if the code assigns it.
	Argument = "argument"
	// Touch is an attribute that a hook or a callback uses of the operator in its
	// context, or that a class changes of its own. It is sure if the code changes it.
	Touch = "touch"
	// OwnExecute is a method execute that does not simply run that of its base class.
	OwnExecute = "execute"
	// States is a look at the states of a run's tasks. Its name is the id of the one
	// task that it asks for, or "".
	States = "states"
	// Unseen is code outside the DAG folder that is given a task's context.
	Unseen = "unseen"
	// Unread is a callable outside the DAG folder.
	Unread = "unread"
	// Computed is the expression behind a variable whose value only Airflow can tell.
	Computed = "computed"
	// Provider and Connection are what Airflow must have for the code to run.
	Provider   = "provider"
	Connection = "connection"
)

// Whole is the key of what concerns a DAG as a whole, such as the statements that
// run whenever its file is loaded.
const Whole = ""

// Key returns the key for the code in a value, which is [Whole] if it names none.
// A rewrite does not change it by redirecting Refs or by mapping text.
func Key(v dag.Value) string {
	if _, isText := v.(dag.String); isText {
		return Whole
	}
	var key strings.Builder
	for part := range dag.Walk(v) {
		switch part := part.(type) {
		case dag.Symbol:
			key.WriteString(" " + part.Module + "." + part.Name)
		case dag.Call:
			key.WriteString(" " + part.Func.Module + "." + part.Func.Name)
		case dag.Expr:
			if part.Lang == model.Python && slices.ContainsFunc(part.Text, namesCode) {
				key.WriteString(" " + strings.Join(part.Text, "$"))
			}
		}
	}
	return key.String()
}

// namesCode reports whether a piece of an expression picks a method, or is a function.
func namesCode(piece string) bool {
	return strings.HasPrefix(piece, ".") || strings.HasPrefix(piece, "lambda")
}

// ClassKey returns the key for the code of a class of tasks.
func ClassKey(class dag.Class) string { return "class " + class.Name() }

// Of returns the uses of the code in a value of g.
func Of(g *dag.Graph, v dag.Value) []dag.Use {
	uses := g.Header().Uses
	if len(uses) == 0 {
		return nil
	}
	if key := Key(v); key != Whole {
		return uses[key]
	}
	return nil
}

// OfClass returns the uses of the code of a class of g's tasks.
func OfClass(g *dag.Graph, class dag.Class) []dag.Use { return g.Header().Uses[ClassKey(class)] }

// OfTask yields the uses of the code in a task, each with the argument that holds it,
// or "" for the class. The source, whose header has them, may be an earlier graph.
func OfTask(source *dag.Graph, n dag.Node) iter.Seq2[dag.Use, string] {
	return ofTask(source, n, ^cue(0))
}

// OfTaskOnAWS yields what [OfTask] does, but does not search the task's command for uses
// of the kinds [Spark] and [Hadoop].
func OfTaskOnAWS(source *dag.Graph, n dag.Node) iter.Seq2[dag.Use, string] {
	return ofTask(source, n, awsCue|programCue)
}

func ofTask(source *dag.Graph, n dag.Node, searches cue) iter.Seq2[dag.Use, string] {
	return func(yield func(dag.Use, string) bool) {
		for use, argument := range OfPython(source, n) {
			if !yield(use, argument) {
				return
			}
		}
		script, argument := Command(n)
		cues := cuesIn(script) & searches
		uses := append(inScript(script, cues), marksIn(script, cues)...)
		for _, path := range programsIn(script, cues) {
			uses = append(uses, source.Header().Uses[ProgramKey(path)]...)
		}
		for _, use := range uses {
			use.Pos = cmp.Or(use.Pos, n.Pos)
			if !yield(use, argument) {
				return
			}
		}
	}
}

// OfPython yields the uses of a task's class and of the Python code in its arguments. It leaves out
// the task's command and the scripts that it runs, whose uses are all of the kinds [EMR], [AWS],
// [Spark] and [Hadoop]. For any other kind it therefore yields the same as [OfTask].
func OfPython(source *dag.Graph, n dag.Node) iter.Seq2[dag.Use, string] {
	return func(yield func(dag.Use, string) bool) {
		if len(source.Header().Uses) == 0 {
			return
		}
		for _, use := range OfClass(source, n.Class) {
			if !yield(use, "") {
				return
			}
		}
		for _, e := range n.Attrs {
			if IsProse(e.Key) || e.Key == "default_args" { // the tasks have those
				continue
			}
			for _, use := range Of(source, e.Value) {
				if !yield(use, e.Key) {
					return
				}
			}
		}
	}
}

// Declare returns h with a further use of the DAG as a whole.
func Declare(h dag.Header, kind, name string) dag.Header {
	use := dag.Use{Kind: kind, Name: name, Sure: true}
	if slices.Contains(h.Uses[Whole], use) {
		return h
	}
	uses := map[string][]dag.Use{}
	maps.Copy(uses, h.Uses)
	uses[Whole] = append(slices.Clip(uses[Whole]), use)
	h.Uses = uses
	return h
}
