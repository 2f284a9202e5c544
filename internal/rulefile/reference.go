package rulefile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/suggest"
)

// A reference is one "${variable.field.path}".
type reference struct {
	source   string // as written, with its braces
	pos      dag.Pos
	variable string
	field    string
	path     []dag.Value // each a String or an Int
	optional bool        // it ends in "?"
}

// reference compiles what stands between "${" and "}".
func (c *compiler) reference(pos dag.Pos, inner string) reference {
	r := reference{source: "${" + inner + "}", pos: pos}
	inner, r.optional = strings.CutSuffix(strings.TrimSpace(inner), "?")
	names, ok := steps("." + inner)
	if !ok || len(names) < 2 || !isName(names[0]) || !isName(names[1]) {
		c.report(dag.Errorf(pos, "rule-invalid", "%s is not a reference to a matched task", r.source).
			WithRemedy("Write one such as ${task.id} or ${task.args.url}. For the text itself, as a shell needs it, write $%s.", r.source))
		return r
	}
	r.variable, r.field, r.path = string(names[0].(dag.String)), string(names[1].(dag.String)), names[2:]
	c.known(pos, r.variable, "matched task", c.variables)
	if c.known(pos, r.field, "part of a task called", []string{"id", "name", "args", "output"}) && len(r.path) > 0 && (r.field == "id" || r.field == "name") {
		c.report(dag.Errorf(pos, "rule-invalid", "in %s, the %s is text and has no parts", r.source, r.field).
			WithRemedy("Write further text after the closing brace."))
	}
	return r
}

func isName(step dag.Value) bool {
	_, ok := step.(dag.String)
	return ok
}

// steps splits a path such as .a[0]['b.c'].
func steps(path string) (parsed []dag.Value, ok bool) {
	for path != "" {
		var step string
		switch {
		case path[0] == '.':
			end := 1 + strings.IndexAny(path[1:], ".[")
			if end == 0 {
				end = len(path)
			}
			step, path = path[1:end], path[end:]
			ok = isIdentifier(strings.ReplaceAll(step, "-", "_"))
		case strings.HasPrefix(path, `['`), strings.HasPrefix(path, `["`):
			step, path, ok = strings.Cut(path[2:], path[1:2]+"]")
		case path[0] == '[':
			step, path, ok = strings.Cut(path[1:], "]")
			if index, err := strconv.Atoi(step); ok && err == nil {
				parsed = append(parsed, dag.Int(index))
				continue
			}
			return nil, false
		default:
			return nil, false
		}
		if !ok {
			return nil, false
		}
		parsed = append(parsed, dag.String(step))
	}
	return parsed, true
}

// of returns what r stands for, or nil if it is optional and there is no such thing.
func (r reference) of(b binding) (dag.Value, error) {
	n := b(r.variable)
	switch r.field {
	case "id":
		return dag.String(n.ID), nil
	case "name":
		return dag.String(strings.TrimPrefix(n.ID, n.Group+".")), nil
	case "output":
		return dag.Ref{Node: n.ID, Path: slices.Clip(r.path)}, nil
	}
	var v dag.Value = argumentsOf(n)
	for _, step := range r.path {
		part, known := partOf(v, step)
		switch {
		case !known:
			return nil, failure(r.pos, "%s needs the part %v of %.80v, which is not known before the DAG runs", r.source, step, v.String()).
				At(n).WithRemedy("Refer to the whole argument.")
		case part == nil && r.optional:
			return nil, nil
		case part == nil:
			return nil, failure(r.pos, "%s needs %v, which %s lacks", r.source, step, n.ID).At(n).
				WithRemedy(`%sIf some tasks have none, end the reference in "?", or narrow the match.`, nearMiss(v, step))
		}
		v = part
	}
	return v, nil
}

// partOf returns nil if v has no such part, and false if that cannot be told.
func partOf(v, step dag.Value) (part dag.Value, known bool) {
	switch v := v.(type) {
	case dag.Dict:
		if key, ok := step.(dag.String); ok {
			part = v.Get(string(key))
		}
	case dag.List:
		size := dag.Int(len(v))
		if i, ok := step.(dag.Int); ok && -size <= i && i < size {
			part = v[(i+size)%size]
		}
	case dag.Ref:
		v.Path = append(slices.Clip(v.Path), step)
		part = v
	case dag.Concat, dag.Symbol, dag.Call, dag.Expr:
		return nil, false
	}
	return part, true
}

func nearMiss(v, step dag.Value) string {
	entries, _ := v.(dag.Dict)
	key, _ := step.(dag.String)
	var keys []string
	for _, e := range entries {
		keys = append(keys, e.Key)
	}
	if meant, ok := suggest.Closest(string(key), keys); ok {
		return "Did you mean " + strconv.Quote(meant) + "? "
	}
	return ""
}

// argumentsOf returns a task's arguments. Where the user's class passes on others
// than it was given, those that it was given come first.
func argumentsOf(n dag.Node) dag.Dict {
	given, ok := n.Attrs.Get(model.Constructor).(dag.Dict)
	if !ok {
		return n.Attrs
	}
	arguments := n.Attrs
	for _, e := range given {
		arguments = arguments.With(e.Key, e.Value)
	}
	return arguments.Without(model.Constructor, "task_id", "trigger_rule")
}

// failure returns the error of a rule that does not fit the tasks that it matched.
// The engine places it at them, so the place in the rule file goes into the text.
func failure(pos dag.Pos, format string, args ...any) dag.Diagnostic {
	d := dag.Errorf(dag.Pos{}, "rule-failed", format, args...)
	d.Message = "the rule at " + pos.String() + " cannot be applied: " + d.Message
	return d
}
