package catalog

import (
	"iter"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// The canonical names of the classes at the root of every operator and sensor.
const (
	BaseOperator = "airflow.sdk.bases.operator.BaseOperator"
	BaseSensor   = "airflow.sdk.bases.sensor.BaseSensorOperator"
)

// An Operator is a class of tasks, as Airflow 3 defines it.
type Operator struct {
	Name       string   // canonical
	Ancestors  []string // canonical, nearest first, ending in BaseOperator
	Templated  []string // template_fields, with the arguments that fill them
	Extensions []string // template_ext
	Decorator  string   // such as "task.bash", if a decorator makes these tasks
	Role       dag.Role // Noop for the empty operators, Branch for the branching ones
	// Skips says that a task may skip tasks below it, as a branch or a short circuit does.
	Skips bool
	// Implied holds the arguments that a task needs, unless it has them, because
	// the name looked up is that of a dropped operator with other defaults.
	Implied dag.Dict

	args []string // the last column of its row and of each ancestor's
}

// An Arg is an argument of an operator's constructor.
type Arg struct {
	Name     string
	Required bool
	// FromDefaults says that default_args can supply the argument.
	FromDefaults bool
	// Connection says that the argument is a connection id; DefaultConnection is
	// the one used without it, if any.
	Connection        bool
	DefaultConnection string
	// In2 is the argument's name in Airflow 2.11, or "" if that lacks it.
	In2 string
}

// Lookup returns the operator with a qualified name of any era. A dropped operator,
// such as PostgresOperator, gives its successor. It takes a few microseconds.
func Lookup(name string) (Operator, bool) {
	name = Canonical(name)
	row, ok := find(operators, name)
	if !ok {
		return Operator{}, false
	}
	columns := strings.Split(row, "\t")
	if successor, ok := strings.CutPrefix(columns[1], ">"); ok {
		return succeeded(expand(successor), columns[4]), true
	}
	o := Operator{
		Name:       name,
		Ancestors:  strings.Fields(columns[0]),
		Templated:  strings.Fields(columns[2]),
		Extensions: strings.Fields(columns[3]),
		args:       []string{columns[4]},
	}
	for trait := range strings.FieldsSeq(columns[1]) {
		switch trait {
		case "noop":
			o.Role |= dag.Noop
		case "branch":
			o.Role |= dag.Branch
		case "skips":
			o.Skips = true
		default:
			o.Decorator = strings.TrimPrefix(trait, "@")
		}
	}
	if name != BaseOperator {
		o.Ancestors = append(o.Ancestors, BaseOperator)
	}
	for i, ancestor := range o.Ancestors {
		o.Ancestors[i] = expand(ancestor)
		row, _ := find(operators, o.Ancestors[i])
		o.args = append(o.args, row[strings.LastIndexByte(row, '\t')+1:])
	}
	return o, true
}

// succeeded returns the successor of a dropped operator that had the given arguments.
func succeeded(successor, args string) Operator {
	o, _ := Lookup(successor)
	o.Implied = Operator{args: []string{args}}.DefaultConnections()
	o.args = slices.Insert(o.args, 0, args)
	return o
}

// Of returns the nearest operator in the lineage of a class: for a user's
// subclass, the operator that it extends.
func Of(class dag.Class) (Operator, bool) {
	for _, name := range class.Lineage() {
		if o, ok := Lookup(name); ok {
			return o, true
		}
	}
	return Operator{}, false
}

// Decorated returns the operator whose tasks a decorator such as "task" or
// "task.branch" makes.
func Decorated(decorator string) (Operator, bool) {
	name, _ := find(aliases, "@"+decorator)
	return Lookup(expand(name))
}

// Class returns the operator as the class of a node.
func (o Operator) Class() dag.Class { return dag.NewClass(o.Name, o.Ancestors...) }

// IsTemplated reports whether Airflow renders the argument.
func (o Operator) IsTemplated(arg string) bool { return slices.Contains(o.Templated, arg) }

// Args yields the arguments that the operator takes, its own first and
// BaseOperator's last, each once.
func (o Operator) Args() iter.Seq[Arg] {
	return func(yield func(Arg) bool) {
		seen := map[string]bool{}
		for _, column := range o.args {
			for field := range strings.FieldsSeq(column) {
				name, flags, _ := strings.Cut(field, ":")
				if seen[name] {
					continue
				}
				seen[name] = true
				if arg, ok := parseArg(name, flags); ok && !yield(arg) {
					return
				}
			}
		}
	}
}

// Arg returns the argument with the given name, if the operator takes it.
func (o Operator) Arg(name string) (Arg, bool) {
	if flags, ok := o.flags(name); ok {
		return parseArg(name, flags)
	}
	return Arg{}, false
}

// DefaultConnections returns, by argument, the connections that the operator
// uses unless it is given others.
func (o Operator) DefaultConnections() (ids dag.Dict) {
	for _, column := range o.args {
		if !strings.Contains(column, "=") {
			continue
		}
		for field := range strings.FieldsSeq(column) {
			if name, flags, _ := strings.Cut(field, ":"); strings.Contains(flags, "=") {
				if arg, _ := o.Arg(name); arg.DefaultConnection != "" {
					ids = ids.With(name, dag.String(arg.DefaultConnection))
				}
			}
		}
	}
	return ids
}

// Renamed returns the current name of an argument that older versions had.
func (o Operator) Renamed(old string) (string, bool) {
	flags, _ := o.flags(old)
	return strings.CutPrefix(flags, ">")
}

// Removed reports whether older versions had the argument, and nothing took its place.
func (o Operator) Removed(old string) bool {
	flags, _ := o.flags(old)
	return flags == "-"
}

// flags returns what the nearest class that mentions the argument says of it.
func (o Operator) flags(name string) (string, bool) {
	for _, column := range o.args {
		for field := range strings.SplitSeq(column, " ") {
			if own, flags, _ := strings.Cut(field, ":"); own == name && name != "" {
				return flags, true
			}
		}
	}
	return "", false
}

// parseArg decodes an argument's flags. It reports false for an argument that
// is renamed, removed, or fixed by a subclass.
func parseArg(name, flags string) (Arg, bool) {
	if flags == "-" || flags == "x" || strings.HasPrefix(flags, ">") {
		return Arg{}, false
	}
	flags, in2, differs := strings.Cut(flags, "<")
	if !differs {
		in2 = name
	}
	flags, connection, _ := strings.Cut(flags, "=")
	return Arg{
		Name:              name,
		Required:          strings.Contains(flags, "r"),
		FromDefaults:      !strings.Contains(flags, "n"),
		Connection:        strings.Contains(flags, "c"),
		DefaultConnection: connection,
		In2:               in2,
	}, true
}
