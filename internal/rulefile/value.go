package rulefile

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
)

// A value is a piece of YAML that may refer to the matched tasks.
type value struct {
	constant bool
	// of returns nil for an optional reference that finds nothing. A list or a
	// mapping leaves such an item out.
	of func(scope) (dag.Value, error)
}

// A scope is what a value may depend on.
type scope struct {
	binding   binding
	templated bool // whether Airflow renders the value, so that its text is Jinja
	certain   bool // whether that is known, and not just likely
	report    func(dag.Diagnostic)
	newIDs    map[string]bool // the tasks of the replacement
	loop      dag.Dict        // the variables of the innermost "$each"
	lifted    bool            // whether the value is for an operator that a platform converts
	keys      [2]string       // the innermost two under which the value stands
	first     dag.Node        // of the matched tasks
}

// isStepArgs reports whether the value is the arguments of a step that a platform converts.
func (s scope) isStepArgs() bool { return s.lifted && s.keys == [2]string{"HadoopJarStep", "Args"} }

func constant(v dag.Value) value {
	return value{true, func(scope) (dag.Value, error) { return v, nil }}
}

func (c *compiler) value(n yamlfile.Node) value {
	switch {
	case n.Kind == yamlfile.String:
		t := c.interpolated(n.Pos(), n.Text())
		return value{len(t.references) == 0, t.of}
	case n.Kind == yamlfile.List:
		return c.list(n.Items())
	case n.Get("$import").Kind != yamlfile.Absent:
		var spec struct {
			Name yamlfile.Node `yaml:"$import"`
		}
		c.decode(n, &spec)
		return constant(c.symbol(spec.Name))
	case n.Get("$call").Kind != yamlfile.Absent:
		var spec struct {
			Name yamlfile.Node `yaml:"$call"`
			callSpec
		}
		c.decode(n, &spec)
		return c.call(c.symbol(spec.Name), spec.callSpec).unrendered()
	case n.Get("$evaluate").Kind != yamlfile.Absent:
		return c.evaluation(n)
	case n.Get("$if").Kind != yamlfile.Absent || n.Get("$each").Kind != yamlfile.Absent && n.Get("items").Kind != yamlfile.Absent:
		c.report(dag.Errorf(n.Pos(), "rule-invalid", `"$if" and "$each" stand only among the items of a list`).WithRemedy("Put this within a list."))
		return constant(dag.Null{})
	case n.Kind == yamlfile.Mapping:
		return c.mapping(n.Entries())
	}
	return constant(n.Value())
}

func (c *compiler) mapping(entries []yamlfile.Entry) value {
	values := make([]value, len(entries))
	for i, e := range entries {
		if strings.Contains(e.Key, "${") {
			c.report(dag.Errorf(e.Pos, "rule-invalid", "the key %q holds a reference, which only a value may", e.Key).WithRemedy("Write the key out."))
		}
		values[i] = c.entryValue(e.Value)
	}
	return value{allConstant(values), func(s scope) (dag.Value, error) {
		var d dag.Dict
		for i, value := range values {
			inner := s
			inner.keys = [2]string{s.keys[1], entries[i].Key}
			v, err := value.of(inner)
			if err != nil {
				return nil, err
			}
			if v != nil {
				d = append(d, dag.Entry{Key: entries[i].Key, Value: v})
			}
		}
		return d, nil
	}}
}

func allConstant(values []value) bool {
	return !slices.ContainsFunc(values, func(v value) bool { return !v.constant })
}

type callSpec struct {
	Args   []yamlfile.Node `yaml:"args"`
	Kwargs yamlfile.Node   `yaml:"kwargs"`
}

// call compiles a value that is a dag.Call.
func (c *compiler) call(function dag.Symbol, spec callSpec) value {
	args, kwargs := c.list(spec.Args), c.mapping(c.entries(spec.Kwargs))
	return value{args.constant && kwargs.constant, func(s scope) (dag.Value, error) {
		positional, err := args.of(s)
		if err != nil {
			return nil, err
		}
		named, err := kwargs.of(s)
		if err != nil {
			return nil, err
		}
		items, known := positional.(dag.List)
		if !known {
			return nil, failure(spec.Args[0].Pos(), "the number of arguments for %v is not known before the DAG runs", function).WithRemedy("Pass the list as one argument.")
		}
		return dag.Call{Func: function, Args: items, Kwargs: named.(dag.Dict)}, nil
	}}
}

// unrendered returns v as it is where Airflow computes it when it loads the file.
func (v value) unrendered() value {
	return value{v.constant, func(s scope) (dag.Value, error) {
		s.templated, s.lifted = false, false
		return v.of(s)
	}}
}

// symbol compiles "module.name", or "module:name.member".
func (c *compiler) symbol(n yamlfile.Node) dag.Symbol {
	name := c.text(n)
	if name != "" && !isImportPath(strings.Replace(name, ":", ".", 1)) {
		c.report(n.Mismatch("a name with its module, such as datetime.timedelta"))
	}
	if module, member, ok := strings.Cut(name, ":"); ok {
		return dag.Symbol{Module: module, Name: member}
	}
	symbol, ok := catalog.Import(name, 3)
	if !ok {
		symbol, _ = catalog.Import(name, 2)
	}
	return symbol
}

func isImportPath(name string) bool {
	parts := strings.Split(name, ".")
	return len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool { return !isIdentifier(part) })
}
