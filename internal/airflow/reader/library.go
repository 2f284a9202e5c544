package reader

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file makes a reader the eval.Host that stands in for Airflow.

// A function is one of Airflow's that makes or changes DAGs.
type function struct {
	name string // canonical
	call func(a eval.Args) eval.Value
}

func (*function) Type() string                                  { return "function" }
func (f *function) Describe() string                            { return shortName(f.name) }
func (f *function) Call(_ *eval.Thread, a eval.Args) eval.Value { return f.call(a) }

// method returns a method of one of our values.
func method(self eval.Value, name string, call func(a eval.Args) eval.Value) eval.Value {
	return &eval.Builtin{Name: name, Self: self, Acts: true, Func: func(_ *eval.Thread, a eval.Args) eval.Value { return call(a) }}
}

// managerMethod returns __enter__ or __exit__, and nil for any other name.
func managerMethod(self interface {
	eval.Value
	eval.Manager
}, name string) eval.Value {
	switch name {
	case "__enter__":
		return &eval.Builtin{Name: name, Self: self, Acts: true, Func: func(t *eval.Thread, _ eval.Args) eval.Value { return self.Enter(t) }}
	case "__exit__":
		return &eval.Builtin{Name: name, Self: self, Acts: true, Func: func(t *eval.Thread, _ eval.Args) eval.Value {
			self.Exit(t)
			return eval.None
		}}
	}
	return nil
}

// Installed reports whether a package is Airflow.
func (*reader) Installed(name string) bool { return name == "airflow" }

// Lookup returns our stand-in for a name of Airflow's, or nil.
func (r *reader) Lookup(t *eval.Thread, name string) eval.Value {
	if !strings.HasPrefix(name, "airflow.") {
		return nil
	}
	r.noteModule(t.Pos().Module)
	if v := cmp.Or(r.versionValue(name), r.pluginMember(name)); v != nil {
		return v
	}
	name, operator := catalog.Resolve(name)
	var call func(eval.Args) eval.Value
	switch name {
	case "airflow.sdk.DAG":
		return workflowClass{r}
	case "airflow.sdk.TaskGroup":
		return groupClass{r}
	case "airflow.sdk.task":
		return &taskDecorator{r: r, name: "task"}
	case "airflow.sdk.TriggerRule":
		return t.NewStrEnum("airflow.sdk", "TriggerRule", triggerRuleNames())
	case "airflow.settings.CONTEXT_MANAGER_DAG":
		return eval.Changing(r.openWorkflow)
	case "airflow.models.dag.DagContext.get_current_dag", "airflow.sdk.definitions._internal.contextmanager.DagContext.get_current":
		call = func(eval.Args) eval.Value { return r.openWorkflow() }
	case "airflow.utils.decorators.apply_defaults":
		return &eval.Builtin{Module: "airflow.utils.decorators", Name: "apply_defaults", Func: func(t *eval.Thread, a eval.Args) eval.Value {
			return t.Unpack(a, 1, "func")[0]
		}}
	case "airflow.sdk.dag":
		call = r.decorateWorkflow
	case "airflow.sdk.asset":
		call = func(eval.Args) eval.Value {
			t.Fail(dag.Errorf(r.here(), "unsupported-airflow", "the decorator @asset makes a DAG that dagmorph cannot write").
				WithRemedy("Move it to a file of its own, or write it as a DAG whose task has the Asset among its outlets."))
			return nil
		}
	case "airflow.sdk.task_group":
		call = r.decorateGroup
	case "airflow.sdk.setup":
		call = func(a eval.Args) eval.Value { return r.decorateRole(dag.Setup, a) }
	case "airflow.sdk.teardown":
		call = func(a eval.Args) eval.Value { return r.decorateRole(dag.Teardown, a) }
	case "airflow.sdk.XComArg":
		call = r.newOutput
	case "airflow.sdk.Label", "airflow.sdk.EdgeModifier":
		call = r.newLabel
	case "airflow.sdk.chain":
		call = r.chain
	case "airflow.sdk.chain_linear":
		call = r.chainLinear
	case "airflow.sdk.cross_downstream":
		call = r.crossDownstream
	default:
		if c := r.classOf(name, operator); c != nil {
			return c
		}
		return nil
	}
	return &function{name, call}
}

// Call carries out the calls of unknown functions that concern us.
func (r *reader) Call(t *eval.Thread, callee *eval.Unknown, a eval.Args) eval.Value {
	name := catalog.Canonical(callee.Qualified())
	owner, partial := strings.CutSuffix(name, ".partial")
	switch {
	case name == getVariable:
		return r.variable(callee, a)
	case name == seedVariable:
		return r.seedVariable(callee, a)
	case name == setVariable || name == updateVariable || name == deleteVariable:
		if key, known := eval.Plain(a.Get(0, "key")).(eval.Str); known {
			r.store(string(key))
		}
	case asksForVersion(name, a):
		return r.versionValue("airflow.__version__")
	case name == model.Literal && len(a.Pos) == 1:
		return t.Hold(callee, a)
	case model.IsNotifier(name) && r.holdsOutputs(a):
		return t.Hold(callee, a)
	case isChosen(callee) && a.Get(-1, "task_id") != nil:
		t.Act()
		t.Undecided(callee, "the class of this task")
	case strings.HasPrefix(name, "airflow.") && shortName(name) == "is_venv_installed":
		r.Assume(t, eval.Installed, "virtualenv")
		return eval.Bool(true)
	case name == "__name__.startswith" && len(a.Pos) == 1 && a.Pos[0] == eval.Str("unusual_prefix"): // as Airflow names a DAG file's module
		return eval.Bool(true)
	case isOperator(owner, a) && partial:
		return r.uncatalogued(owner).partial(a)
	case isOperator(name, a):
		return r.uncatalogued(name).Call(t, a)
	}
	return r.callDataproc(name, callee, a)
}

// holdsOutputs reports whether a task's output is among the arguments.
func (r *reader) holdsOutputs(a eval.Args) bool {
	return r.producers(nil, eval.NewTuple(append(slices.Clip(a.Pos), r.dictOf(a.Named))...)) != nil
}

// isChosen reports whether u is what code that was left unread gives a variable.
func isChosen(u *eval.Unknown) bool {
	if u.Kind == eval.Formula && u.Stop == nil && len(u.Operands) == 2 {
		block, ok := u.Operands[0].(*eval.Unknown)
		return ok && block.Kind == eval.Kept
	}
	return u.Stop != nil
}

// Extend lets the user's classes extend operators that the catalogue lacks.
func (r *reader) Extend(_ *eval.Thread, base *eval.Unknown, a eval.Args) eval.Base {
	if name := catalog.Canonical(base.Qualified()); isOperator(name, a) {
		return r.uncatalogued(name)
	}
	return nil
}

// isOperator reports whether calling a name that the catalogue lacks makes a task.
func isOperator(name string, a eval.Args) bool {
	return a.Get(-1, "task_id") != nil && catalog.MayBeOperator(name)
}

func shortName(qualified string) string { return qualified[strings.LastIndexByte(qualified, '.')+1:] }

// Suspect reports whether a node looks as if it made a task or an edge.
func (*reader) Suspect(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Binary:
		_, shifts := n.Y.(*syntax.Int)
		return (n.Op == ">>" || n.Op == "<<") && !shifts
	case *syntax.Call:
		var a eval.Args
		for _, k := range n.Keywords {
			a.Named = append(a.Named, eval.Named{Name: k.Name, Value: eval.None})
		}
		name := dottedName(n.Func)
		spreads := a.Get(-1, "") != nil // which may hold a task_id
		return isOperator(name, a) || spreads && catalog.HasOperatorSuffix(name)
	}
	return false
}

// dottedName returns the text of "a.b.c", or "" for any other expression.
func dottedName(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Name:
		return e.ID
	case *syntax.Attribute:
		if owner := dottedName(e.X); owner != "" {
			return owner + "." + e.Name
		}
	}
	return ""
}

// Assume tells the user what the reading takes for granted.
func (r *reader) Assume(_ *eval.Thread, a eval.Assumption, detail string) {
	switch a {
	case eval.NoException:
		r.assumedSuccess = true
		remedy := "Converted tasks do not follow its handlers. If they must, keep the try around plain assignments, and build the tasks after it."
		if len(r.tried) > 0 && !r.VarDefaults {
			remedy += " If it asks for a Variable that is not set, give --var-defaults."
		}
		r.report(dag.Warningf(r.here(), "assumed-success", "the DAG is read as it is when this try statement succeeds").WithRemedy("%s", remedy))
	case eval.Importable, eval.Installed:
		remedy := "Install it wherever the DAG runs, if any task or argument depends on that."
		if a == eval.Importable {
			r.optionalImports[detail] = r.here()
			remedy += " " + assumeAbsent(r.here())
		}
		r.report(dag.Warningf(r.here(), "assumed-success", "the file is read as it is when %s is installed", detail).WithRemedy("%s", remedy))
	case eval.NearbyFile:
		r.report(dag.Warningf(r.here(), "assumed-file", "this path depends on Airflow's working directory, and is taken to name %s", r.fileName(detail)).
			WithRemedy("If that is the file, write its path from Path(__file__).parent."))
	case eval.FileElsewhere:
		r.report(dag.Notef(r.here(), "file-not-read", "%s does not name one file in the DAG folder, so what it holds is unknown", detail).
			WithRemedy("If a conversion needs that, put the file in the DAG folder and write its path from Path(__file__).parent."))
	case eval.SameFile:
		r.report(dag.Notef(r.here(), "assumed-file", "this path is taken to name %s", r.fileName(detail)))
	case eval.AsSettled:
		r.noteSettled()
	case eval.Python2:
		r.report(dag.Warningf(r.here(), "python2", "only Python 2 has %s; the file is read as it was there, with dicts in the order of Python 3", detail).
			WithRemedy("Port this code: on Python 3 it fails wherever it still runs."))
	case eval.SetOrder:
		r.report(dag.Warningf(r.here(), "assumed-order", "this set is looped over in an order that Python does not promise").
			WithRemedy("If the order matters, use a list or sorted()."))
	case eval.FolderAsListed:
		r.report(dag.Warningf(r.here(), "assumed-folder", "the DAG is read for the files that %s holds now", r.fileName(detail)).
			WithRemedy("Convert it again whenever that folder changes."))
	}
}
