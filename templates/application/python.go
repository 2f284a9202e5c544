package application

import (
	"context"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/lang/jinja"
	"github.com/dagmorph/dagmorph/internal/pipeline/pycode"
)

// fillPython makes a Python template a transform. Its code stays as it is, and
// the parameters that it reads travel with it.
func (f *folder) fillPython(ctx context.Context, member *pipeline.Transform, t *template) error {
	member.Operator.Python = pipeline.Code(t.source.Text)
	if t.python.Decorator == pycode.PySpark {
		member.Operator = pipeline.Operator{PySpark: member.Operator.Python}
	}
	for _, in := range t.python.Inputs {
		id, alias, err := f.pythonInput(ctx, in)
		if err != nil {
			return err
		}
		if slices.Contains(member.InputIDs, id) {
			return dag.Errorf(in.Name.Pos, "bad-ref", "the input %q is listed twice", id).WithRemedy("List it once; the code may use it many times.")
		}
		if member.InputConfiguration == nil {
			member.InputConfiguration = map[string]pipeline.InputConfiguration{}
		}
		member.InputIDs = append(member.InputIDs, id)
		member.InputConfiguration[id] = pipeline.InputConfiguration{Alias: alias}
	}
	keys, all := t.python.Parameters()
	f.usesAll = f.usesAll || all
	for _, e := range f.values {
		if all || keys[e.Key] {
			member.Parameters = append(member.Parameters, e)
		}
		if pos, found := t.python.Find("{{ " + e.Key + " }}"); found {
			f.warnings = append(f.warnings, dag.Warningf(pos, "python-not-rendered", "Jinja does not fill in %q in Python code", e.Key).
				WithRemedy("Read it as context.parameters[%q].", e.Key))
		}
	}
	return nil
}

func (f *folder) pythonInput(ctx context.Context, in pycode.Input) (id, alias string, err error) {
	var texts [3]string
	for i, literal := range []pycode.Text{in.Name, in.Flow, in.Alias} {
		if texts[i], err = f.render(ctx, jinja.Source(literal)); err != nil {
			return "", "", err
		}
	}
	name, flow, alias := texts[0], texts[1], texts[2]
	if alias == "" {
		alias = name
	}
	switch {
	case strings.TrimSpace(name) == "":
		return "", "", dag.Errorf(in.Name.Pos, "bad-ref", "an input has no name").WithRemedy("Name a component.")
	case in.Sibling:
		id, err = f.sibling(name, in.Name.Pos)
		return id, alias, err
	}
	return f.Input(name, flow), alias, nil
}
