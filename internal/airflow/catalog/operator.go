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

// An Operator is a class of tasks, as Airflow 3 defines it. Its slices are
// shared, and must not be changed.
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

	class       dag.Class
	columns     []string // the last of its row and of each ancestor's
	args        []Arg
	mentions    map[string]mention
	connections dag.Dict
}

// A mention is what the nearest class that names an argument says of it.
type mention struct {
	flags string
	arg   int // its place in Operator.args, or -1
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

// IsNeeded reports whether a task must have the argument among its attributes, which do not hold its id.
func (a Arg) IsNeeded() bool { return a.Required && a.Name != "task_id" }

// Lookup returns the operator with a qualified name of any era. A dropped operator,
// such as PostgresOperator, gives its successor.
func Lookup(name string) (Operator, bool) {
	if _, o := Resolve(name); o != nil {
		return *o, true
	}
	return Operator{}, false
}

// Resolve returns the [Canonical] form of a name, and the operator that [Lookup] gives
// for it, or nil. All callers share that operator, so one that may change it takes a copy.
func Resolve(name string) (canonical string, _ *Operator) {
	name, e := resolve(name)
	if e == nil || e.length < len(name) || e.operator == "" {
		return name, nil
	}
	e.parse.Do(func() { e.parsed = parseOperator(name, strings.Split(e.operator, "\t")) })
	return name, e.parsed
}

// Named returns the canonical names of the operators that have a last name, in order.
func Named(class string) (names []string) {
	for key, e := range entries() {
		if e.operator != "" && strings.HasSuffix(key, "."+class) {
			names = append(names, expand(key))
		}
	}
	slices.Sort(names)
	return names
}

func parseOperator(name string, columns []string) *Operator {
	if successor, ok := strings.CutPrefix(columns[1], ">"); ok {
		o, _ := Lookup(expand(successor))
		own := Operator{columns: columns[4:]}
		own.parseArgs()
		o.Implied, o.columns = own.connections, slices.Concat(own.columns, o.columns)
		o.parseArgs()
		return &o
	}
	o := Operator{
		Name:       name,
		Ancestors:  strings.Fields(columns[0]),
		Templated:  slices.Clip(strings.Fields(columns[2])),
		Extensions: slices.Clip(strings.Fields(columns[3])),
		columns:    []string{columns[4]},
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
		o.Ancestors = slices.Clip(append(o.Ancestors, BaseOperator))
	}
	for i, ancestor := range o.Ancestors {
		o.Ancestors[i] = expand(ancestor)
		row := find(o.Ancestors[i]).operator
		o.columns = append(o.columns, row[strings.LastIndexByte(row, '\t')+1:])
	}
	o.class = dag.NewClass(o.Name, o.Ancestors...)
	o.parseArgs()
	return &o
}

// parseArgs works out the arguments from the columns.
func (o *Operator) parseArgs() {
	size := 0
	for _, column := range o.columns {
		size += strings.Count(column, " ") + 1
	}
	o.args, o.mentions, o.connections = make([]Arg, 0, size), make(map[string]mention, size), nil
	for _, column := range o.columns {
		for field := range strings.FieldsSeq(column) {
			name, flags, _ := strings.Cut(field, ":")
			if _, seen := o.mentions[name]; seen {
				continue
			}
			m := mention{flags, -1}
			if arg, ok := parseArg(name, flags); ok {
				m.arg, o.args = len(o.args), append(o.args, arg)
				if arg.DefaultConnection != "" {
					o.connections = o.connections.With(name, dag.String(arg.DefaultConnection))
				}
			}
			o.mentions[name] = m
		}
	}
}

// Of returns the nearest operator in the lineage of a class: for a user's
// subclass, the operator that it extends.
func Of(class dag.Class) (Operator, bool) {
	if o, ok := Lookup(class.Name()); ok {
		return o, true
	}
	for _, name := range class.Lineage()[1:] {
		if o, ok := Lookup(name); ok {
			return o, true
		}
	}
	return Operator{}, false
}

// Decorated returns the operator whose tasks a decorator such as "task" or
// "task.branch" makes.
func Decorated(decorator string) (Operator, bool) {
	if e := find("@" + decorator); e != nil {
		return Lookup(e.target())
	}
	return Operator{}, false
}

// Class returns the operator as the class of a node.
func (o Operator) Class() dag.Class { return o.class }

// IsTemplated reports whether Airflow renders the argument.
func (o Operator) IsTemplated(arg string) bool { return slices.Contains(o.Templated, arg) }

// Args yields the arguments that the operator takes, its own first and
// BaseOperator's last, each once.
func (o Operator) Args() iter.Seq[Arg] { return slices.Values(o.args) }

// Arg returns the argument with the given name, if the operator takes it.
func (o Operator) Arg(name string) (Arg, bool) {
	if m, ok := o.mentions[name]; ok && m.arg >= 0 {
		return o.args[m.arg], true
	}
	return Arg{}, false
}

// Takes reports whether the operator takes an argument.
func (o Operator) Takes(name string) bool {
	m, ok := o.mentions[name]
	return ok && m.arg >= 0
}

// DefaultConnections returns, by argument, the connections that the operator
// uses unless it is given others.
func (o Operator) DefaultConnections() dag.Dict { return o.connections }

// Renamed returns the current name of an argument that older versions had.
func (o Operator) Renamed(old string) (string, bool) {
	return strings.CutPrefix(o.mentions[old].flags, ">")
}

// Removed reports whether older versions had the argument, and nothing took its place.
func (o Operator) Removed(old string) bool { return o.mentions[old].flags == "-" }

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
