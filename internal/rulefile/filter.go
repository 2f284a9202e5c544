package rulefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	airflowtext "github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// A filter is one "| name(arguments)" of a reference.
type filter struct {
	name     string
	texts    []string // the arguments, unless it is default
	pattern  *regexp.Regexp
	fallback value
}

// A signature says how a filter is written.
type signature struct {
	name        string
	least, most int
	example     string
}

func signatures() []signature {
	return []signature{
		{"default", 1, 1, `default("text"), default(3) or default(task.name)`},
		{"split", 0, 1, `split or split(",")`},
		{"words", 0, 0, "words"},
		{"list", 0, 0, "list"},
		{"join", 1, 2, `join(" "), or join(" ", "=") for a mapping`},
		{"capture", 1, 1, `capture('--class (\S+)')`},
	}
}

// filter compiles one filter of r.
func (c *compiler) filter(r reference, source string) filter {
	name, list, called := strings.Cut(source, "(")
	f := filter{name: strings.TrimSpace(name)}
	var names []string
	for _, s := range signatures() {
		names = append(names, s.name)
	}
	if !c.known(r.pos, f.name, "filter", names) {
		return f
	}
	s := signatures()[slices.Index(names, f.name)]
	list, closed := strings.CutSuffix(list, ")")
	var arguments []string
	if strings.TrimSpace(list) != "" {
		arguments = splitOutsideQuotes(list, ',')
	}
	wellFormed := closed == called && s.least <= len(arguments) && len(arguments) <= s.most
	for _, argument := range arguments {
		argument = strings.TrimSpace(argument)
		text, quoted := unquote(argument)
		f.texts = append(f.texts, text)
		if f.name == "default" && wellFormed {
			f.fallback = c.fallback(r, argument)
		} else {
			wellFormed = wellFormed && quoted && (text != "" || f.name == "join")
		}
	}
	if !wellFormed {
		c.report(dag.Errorf(r.pos, "rule-invalid", "in %s, the filter %s has the wrong arguments", r.source, f.name).WithRemedy("Write it as %s.", s.example))
	} else if f.name == "capture" {
		f.pattern = c.capturing(r, f.texts[0])
	}
	return f
}

// unquote returns the text between quotes. A backslash in it is a backslash.
func unquote(s string) (string, bool) {
	if len(s) < 2 || s[0] != '"' && s[0] != '\'' || strings.IndexByte(s[1:], s[0]) != len(s)-2 {
		return "", false
	}
	return s[1 : len(s)-1], true
}

// fallback compiles the argument of default: text, a constant of JSON's, or a reference.
func (c *compiler) fallback(r reference, argument string) value {
	if text, quoted := unquote(argument); quoted {
		return value{true, c.interpolated(r.pos, text).of}
	}
	if json.Valid([]byte(argument)) {
		if n, err := yamlfile.Parse(r.pos.File, []byte(argument)); err == nil && n.Kind > yamlfile.Null {
			return constant(n.Value())
		}
		return constant(dag.Null{})
	}
	if !strings.Contains(argument, ".") && argument != itemVariable && argument != keyVariable {
		c.report(dag.Errorf(r.pos, "rule-invalid", "in %s, the default %s is neither a constant nor a reference", r.source, argument).
			WithRemedy("Put text within quotes, and write true, false and null in lower case."))
		return constant(dag.Null{})
	}
	return value{false, c.reference(r.pos, argument).lookUp}
}

func (c *compiler) capturing(r reference, expression string) *regexp.Regexp {
	pattern, err := regexp.Compile(expression)
	switch {
	case err != nil:
		c.report(dag.Errorf(r.pos, "rule-invalid", "in %s: %v", r.source, err).WithRemedy("Correct the regular expression. Its syntax is that of RE2."))
	case pattern.NumSubexp() != 1:
		c.report(dag.Errorf(r.pos, "rule-invalid", "in %s, the expression has %d groups", r.source, pattern.NumSubexp()).
			WithRemedy("Put parentheses around the part to take, and write any other group as (?:...)."))
	}
	return pattern
}

// cuts reports whether the filter takes text apart.
func (f filter) cuts() bool { return f.name != "default" && f.name != "join" && f.name != "list" }

// apply returns what the filter makes of v, or of the error that came in its place.
// None passes through each filter but default.
func (f filter) apply(r reference, s scope, v dag.Value, err error) (dag.Value, error) {
	_, isAbsent := err.(absence)
	_, isNone := v.(dag.Null)
	switch {
	case f.name == "default" && (isAbsent || isNone):
		return f.fallback.of(s)
	case f.name == "default" || err != nil || isNone || v == nil:
		return v, err
	case f.name == "list":
		v, err = asList(v)
	case f.name == "join":
		v, err = f.join(v)
	default:
		v, err = f.cut(r, s, v)
	}
	if _, isAbsent := err.(absence); err != nil && !isAbsent {
		return nil, failure(r.pos, "in %s, %s %v", r.source, f.name, err).WithRemedy("Narrow the match, or pass the value on whole.")
	}
	return v, err
}

// asList returns a list as it is, and any other value as the only item of one.
func asList(v dag.Value) (dag.Value, error) {
	if items, isList := itemsOf(v); isList {
		return items, nil
	}
	if isLater(v) {
		return nil, fmt.Errorf("cannot tell whether %s is a list", airflowtext.Show(v))
	}
	return dag.List{v}, nil
}

func (f filter) join(v dag.Value) (dag.Value, error) {
	rounds, known := roundsOver(v)
	_, isMapping := v.(dag.Dict)
	switch {
	case isLater(v) && len(f.texts) == 1 && !needsRendering(v) && !isMapped(v):
		return airflow.Python("$.join(map(str, $))", dag.String(f.texts[0]), v), nil
	case isMapping && len(f.texts) == 1:
		return nil, errors.New(`gets a mapping, and needs the text between key and value too, as in join(" ", "=")`)
	case !known || !isMapping && len(f.texts) == 2:
		return nil, fmt.Errorf("cannot tell the items of %s", airflowtext.Show(v))
	}
	var parts []dag.Value
	for i, round := range rounds {
		if i > 0 {
			parts = append(parts, dag.String(f.texts[0]))
		}
		if isMapping {
			parts = append(parts, round.Get(keyVariable), dag.String(f.texts[1]))
		}
		item := round.Get(itemVariable)
		if standsAlone(item) {
			if len(rounds) > 1 || isMapping {
				return nil, fmt.Errorf("gets %.80v, which cannot be part of a longer text", item.String())
			}
			return item, nil
		}
		parts = append(parts, spelled(item))
	}
	return dag.Join(parts...), nil
}

// cut takes text apart. It cuts only what is known, and leaves each other part whole.
func (f filter) cut(r reference, s scope, v dag.Value) (dag.Value, error) {
	switch v.(type) {
	case dag.String, dag.Concat, dag.Int:
	default:
		if _, content, isFile := airflowtext.TemplateFile(v); isFile && content != nil {
			return f.cut(r, s, content)
		}
		if !isLater(v) || needsRendering(v) || isMapped(v) || f.name == "capture" {
			return nil, fmt.Errorf("needs text that is known at least in part, and gets %s", airflowtext.Show(v))
		}
		return f.cutOnLoading(v), nil
	}
	text := airflowtext.Of(v)
	for _, part := range text.Holes() {
		if _, isText := part.(dag.String); !isText && !(isDate(part) && len(f.texts) == 0) {
			s.report(dag.Warningf(dag.Pos{}, "rule-text-assumed", "the rule at %v takes %s apart, and keeps %s in one piece since that is known only later",
				r.pos, airflowtext.Show(v), airflowtext.Show(part)).WithRemedy("If %s would have cut that too, write its pieces out in the DAG.", f.name))
		}
	}
	if f.name == "capture" {
		group := f.pattern.FindStringSubmatchIndex(text.Known)
		if group == nil || group[2] < 0 {
			return nil, absence{failure(r.pos, "%s finds nothing in %s", r.source, airflowtext.Show(v)).
				WithRemedy(`If some tasks have no such part, end the reference in "?", or give it a default.`)}
		}
		return text.Slice(group[2], group[3]).Value(), nil
	}
	pieces, err := f.pieces(text.Known)
	list, holes := dag.List{}, text.Filler()
	for _, piece := range pieces {
		list = append(list, holes.Fill(piece))
	}
	return list, err
}

func (f filter) pieces(text string) ([]string, error) {
	switch {
	case f.name == "words":
		words, problem := eval.ShellWords(text)
		if problem != "" {
			return nil, fmt.Errorf("fails on %q: %s", text, strings.ToLower(problem))
		}
		return words, nil
	case len(f.texts) == 0:
		return strings.Fields(text), nil
	}
	return strings.Split(text, f.texts[0]), nil
}

// cutOnLoading returns the Python that splits a text which the DAG file computes.
func (f filter) cutOnLoading(v dag.Value) dag.Value {
	switch {
	case f.name == "words":
		return dag.Call{Func: dag.Symbol{Module: "shlex", Name: "split"}, Args: []dag.Value{v}}
	case len(f.texts) == 0:
		return airflow.Python("$.split()", v)
	}
	return airflow.Python("$.split($)", v, dag.String(f.texts[0]))
}

// isDate reports whether v is a date that Airflow prints as one word.
func isDate(v dag.Value) bool {
	e, ok := v.(dag.Expr)
	return ok && e.Lang == model.Jinja && len(e.Holes) == 0 &&
		slices.Contains([]string{"ds", "ds_nodash", "ts", "ts_nodash"}, strings.TrimSpace(e.Text[0]))
}
