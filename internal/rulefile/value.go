package rulefile

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/yamlfile"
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
}

func constant(v dag.Value) value {
	return value{true, func(scope) (dag.Value, error) { return v, nil }}
}

func (c *compiler) value(n yamlfile.Node) value {
	switch {
	case n.Kind == yamlfile.String:
		t := c.interpolated(n.Pos(), n.Text())
		return value{len(t.references) == 0, t.of}
	case n.Kind == yamlfile.List:
		return c.collection(n.Items(), func(items []dag.Value) dag.Value { return dag.List(present(items)) })
	case n.Get("$import").Kind != yamlfile.Absent:
		var spec struct {
			Name yamlfile.Node `yaml:"$import"`
		}
		c.decode(n, &spec)
		return constant(c.symbol(spec.Name))
	case n.Get("$call").Kind != yamlfile.Absent:
		return c.call(n)
	case n.Kind == yamlfile.Mapping:
		return c.mapping(n.Entries())
	}
	return constant(n.Value())
}

// collection compiles nodes, whose values assemble puts together.
func (c *compiler) collection(nodes []yamlfile.Node, assemble func([]dag.Value) dag.Value) value {
	items := make([]value, len(nodes))
	for i, n := range nodes {
		items[i] = c.value(n)
	}
	return value{
		constant: !slices.ContainsFunc(items, func(v value) bool { return !v.constant }),
		of: func(s scope) (_ dag.Value, err error) {
			values := make([]dag.Value, len(items))
			for i, item := range items {
				if values[i], err = item.of(s); err != nil {
					return nil, err
				}
			}
			return assemble(values), nil
		},
	}
}

func present(values []dag.Value) []dag.Value {
	return slices.DeleteFunc(values, func(v dag.Value) bool { return v == nil })
}

func (c *compiler) mapping(entries []yamlfile.Entry) value {
	nodes := make([]yamlfile.Node, len(entries))
	for i, e := range entries {
		if nodes[i] = e.Value; strings.Contains(e.Key, "${") {
			c.report(dag.Errorf(e.Pos, "rule-invalid", "the key %q holds a reference, which only a value may", e.Key).WithRemedy("Write the key out."))
		}
	}
	return c.collection(nodes, func(values []dag.Value) dag.Value {
		var d dag.Dict
		for i, v := range values {
			if v != nil {
				d = append(d, dag.Entry{Key: entries[i].Key, Value: v})
			}
		}
		return d
	})
}

func (c *compiler) call(n yamlfile.Node) value {
	var spec struct {
		Name   yamlfile.Node   `yaml:"$call"`
		Args   []yamlfile.Node `yaml:"args"`
		Kwargs yamlfile.Node   `yaml:"kwargs"`
	}
	c.decode(n, &spec)
	function := c.symbol(spec.Name)
	args := c.collection(spec.Args, func(items []dag.Value) dag.Value { return dag.List(present(items)) })
	kwargs := c.mapping(c.entries(spec.Kwargs))
	return value{args.constant && kwargs.constant, func(s scope) (dag.Value, error) {
		s.templated = false // the call is made when Airflow parses the file
		positional, err := args.of(s)
		if err != nil {
			return nil, err
		}
		named, err := kwargs.of(s)
		if err != nil {
			return nil, err
		}
		return dag.Call{Func: function, Args: positional.(dag.List), Kwargs: named.(dag.Dict)}, nil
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
