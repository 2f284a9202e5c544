package rulefile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

// A reference is one "${variable.field.path | filters}". Within the items of
// "$each", the variable may be that of the loop, which has no field.
type reference struct {
	source   string // as written, with its braces
	pos      dag.Pos
	variable string
	field    string
	path     []dag.Value // each a String or an Int
	filters  []filter
	optional bool // it ends in "?"
	listed   bool // it stands for a list, with an item for each task of a chain
}

// The fields that lead to a task's values, and the variables of a loop.
const (
	argsField  = "args"
	inputField = "input"
	selfField  = "self"

	itemVariable = "item"
	keyVariable  = "key"
)

// reference compiles what stands between "${" and "}".
func (c *compiler) reference(pos dag.Pos, inner string) reference {
	r := reference{source: "${" + inner + "}", pos: pos}
	inner, r.optional = strings.CutSuffix(strings.TrimSpace(inner), "?")
	parts := splitOutsideQuotes(inner, '|')
	path, optional := strings.CutSuffix(strings.TrimSpace(parts[0]), "?")
	r.optional = r.optional || optional
	c.path(&r, path)
	for _, part := range parts[1:] {
		r.filters = append(r.filters, c.filter(r, strings.TrimSpace(part)))
	}
	return r
}

// path compiles the part of r before its filters.
func (c *compiler) path(r *reference, path string) {
	names, ok := steps("." + path)
	if ok && c.loops > 0 && (names[0] == dag.String(itemVariable) || names[0] == dag.String(keyVariable)) {
		r.variable = string(names[0].(dag.String))
		r.path = names[1:]
		return
	}
	if !ok || len(names) < 2 || !isName(names[1]) {
		c.report(dag.Errorf(r.pos, "rule-invalid", "%s is not a reference to a matched task", r.source).
			WithRemedy("Write one such as ${task.id} or ${task.args.url}. For the text itself, as a shell needs it, write $%s.", r.source))
		return
	}
	r.variable, r.field, r.path = string(names[0].(dag.String)), string(names[1].(dag.String)), names[2:]
	r.listed = c.specs[r.variable].Chain && r.field != "id" && r.field != "name"
	c.known(r.pos, r.variable, "matched task", c.variables)
	c.known(r.pos, r.field, "part of a task called", []string{"id", "name", argsField, inputField, selfField, "output"})
	switch {
	case len(r.path) > 0 && (r.field == "id" || r.field == "name"):
		c.report(dag.Errorf(r.pos, "rule-invalid", "in %s, the %s is text and has no parts", r.source, r.field).
			WithRemedy("Write further text after the closing brace."))
	case (r.field == inputField || r.field == selfField) && (len(r.path) == 0 || !isName(r.path[0])):
		c.report(dag.Errorf(r.pos, "rule-invalid", "in %s, a name must follow %s", r.source, r.field).
			WithRemedy("Write one such as ${%s.%s.cluster}.", r.variable, r.field))
	default:
		c.read = append(c.read, *r)
	}
}

// indexOutsideQuotes returns the place of the first c in s that is not within quotes, or -1.
// Nor does it look within a list or a mapping that is a filter's argument.
func indexOutsideQuotes(s string, c byte) int {
	depth := 0
	for i := 0; i < len(s); i++ {
		closer := ""
		opensList := s[i] == '[' && (depth > 0 || i == 0 || s[i-1] == '(' || s[i-1] == ' ') // and no subscript
		switch {
		case s[i] == c && depth == 0:
			return i
		case s[i] == '{', opensList:
			depth++
			continue
		case (s[i] == '}' || s[i] == ']') && depth > 0:
			depth--
			continue
		case s[i] != '"' && s[i] != '\'':
			continue
		case i > 0 && s[i-1] == '[' && depth == 0:
			closer = s[i:i+1] + "]"
		default:
			closer = s[i : i+1]
		}
		if length := strings.Index(s[i+1:], closer); length >= 0 {
			i += length + 1
		}
	}
	return -1
}

func splitOutsideQuotes(s string, separator byte) (parts []string) {
	for {
		i := indexOutsideQuotes(s, separator)
		if i < 0 {
			return append(parts, s)
		}
		parts = append(parts, s[:i])
		s = s[i+1:]
	}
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

// An absence is the error for a value that is not there, which a rule may allow for.
type absence struct{ dag.Diagnostic }

// of returns what r stands for, or nil if it is optional and there is no such thing.
func (r reference) of(s scope) (dag.Value, error) {
	v, err := r.lookUp(s)
	for _, f := range r.filters {
		v, err = f.apply(r, s, v, err)
	}
	absent, isAbsent := err.(absence)
	_, isNone := v.(dag.Null)
	switch {
	case r.optional && (isAbsent || isNone && r.field != argsField):
		return nil, nil
	case isAbsent:
		return nil, absent.Diagnostic
	}
	return v, err
}

// lookUp returns what the path of r leads to. Its error may be an absence.
func (r reference) lookUp(s scope) (dag.Value, error) {
	if r.field == "" {
		return r.follow(s.loop.Get(r.variable), r.path, s.first)
	}
	nodes := s.binding(r.variable)
	switch {
	case len(nodes) == 0:
		return nil, absence{failure(r.pos, "%s needs the optional task %s, which this match lacks", r.source, r.variable).
			WithRemedy(`End the reference in "?", or give it a default.`)}
	case r.listed:
		return r.inEach(s, nodes)
	}
	return r.in(s, nodes[0])
}

// inEach returns a list of what the path of r leads to in each task of a chain. If r
// allows for an absence, tasks may be left out, so long as one is not.
func (r reference) inEach(s scope, chain []dag.Node) (dag.Value, error) {
	var (
		list   dag.List
		absent error
	)
	for _, n := range chain {
		v, err := r.in(s, n)
		if _, isAbsent := err.(absence); isAbsent && r.allowsAbsence() {
			absent = err
			continue
		}
		if err != nil {
			return nil, err
		}
		list = append(list, v)
	}
	if list == nil {
		return nil, absent
	}
	return list, nil
}

// in returns what the path of r leads to in one task.
func (r reference) in(s scope, n dag.Node) (dag.Value, error) {
	switch r.field {
	case "id":
		return dag.String(n.ID), nil
	case "name":
		return dag.String(strings.TrimPrefix(n.ID, n.Group+".")), nil
	case "output":
		return dag.Ref{Node: n.ID, Path: slices.Clip(r.path)}, nil
	}
	var (
		v    dag.Value = argumentsOf(n)
		path           = r.path
		err  error
	)
	switch r.field {
	case selfField:
		v, err = r.attribute(s, n)
		path = path[1:]
	case inputField:
		v, err = r.input(s, n)
		path = path[1:]
	}
	if err == nil {
		v, err = r.follow(v, path, n)
	}
	if err != nil {
		return nil, err
	}
	// A filter must not cut through a tag, so it sees a template as one.
	if mayBeUnsplit := r.field == argsField && len(r.path) > 0 || r.field == inputField && !runsCallable(n); mayBeUnsplit &&
		(s.templated && s.certain || slices.ContainsFunc(r.filters, filter.cuts)) {
		name, _ := r.path[0].(dag.String)
		v = s.asTemplate(n, string(name), v)
	}
	return withOwnAttributes(r.pos, n, v)
}

// follow returns the part of v, a value of the task n, that a path leads to.
func (r reference) follow(v dag.Value, path []dag.Value, n dag.Node) (dag.Value, error) {
	for _, step := range path {
		part, known := partOf(v, step)
		switch {
		case !known:
			return nil, failure(r.pos, "%s needs the part %v of %.80v, which is not known before the DAG runs", r.source, step, v.String()).
				At(n).WithRemedy("Refer to the whole argument.")
		case part == nil:
			return nil, r.lacking(n, step, keysOf(v))
		}
		v = part
	}
	return v, nil
}

// lacking returns the absence of a step, where n has those names instead.
func (r reference) lacking(n dag.Node, step dag.Value, names []string) absence {
	remedy := `If some tasks have none, end the reference in "?", give it a default, or narrow the match.`
	key, _ := step.(dag.String)
	if meant, ok := suggest.Closest(string(key), names); ok {
		remedy = "Did you mean " + strconv.Quote(meant) + "? " + remedy
	}
	return absence{failure(r.pos, "%s needs %v, which %s lacks", r.source, step, n.ID).At(n).WithRemedy("%s", remedy)}
}

// partOf returns nil if v has no such part, and false if that cannot be told.
func partOf(v, step dag.Value) (part dag.Value, known bool) {
	if items, ok := model.Items(v); ok {
		v = items
	}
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

func keysOf(v dag.Value) (keys []string) {
	entries, _ := v.(dag.Dict)
	for _, e := range entries {
		keys = append(keys, e.Key)
	}
	return keys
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
