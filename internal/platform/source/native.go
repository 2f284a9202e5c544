package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
)

// This file reads the ways in which a DAG with native rendering keeps a string from
// becoming a number: "'10'", "'{{ ds_nodash }}'", "{{ ds_nodash | tojson }}" and
// literal("10"). The platform gets the text without those quotes.

// unquoted returns a task's arguments as native rendering leaves their lists and dicts.
func unquoted(arguments dag.Dict, params text.Params) dag.Dict {
	return replaceRequests(arguments, func(request dag.Value) dag.Value {
		return dag.Replace(request, func(v dag.Value) dag.Value { return unquote(v, params) })
	})
}

// unquote returns nil for a value whose items are to be looked at.
func unquote(v dag.Value, params text.Params) dag.Value {
	switch v := v.(type) {
	case dag.List, dag.Dict:
		return nil
	case dag.String, dag.Concat:
		if content, isQuoted := withoutQuotes(v); isQuoted {
			return content
		}
		return withoutFilter(v, params)
	case dag.Call:
		if model.IsLiteral(v) {
			if known, isText := v.Args[0].(dag.String); isText {
				return known
			}
		}
		if content, isEncoded := withoutEncoder(v); isEncoded {
			return content
		}
	case dag.Expr:
		if _, isWritten := model.Items(v); isWritten {
			return nil
		}
	}
	return v
}

// withoutQuotes returns the content of text that spells one plain string of Python.
func withoutQuotes(v dag.Value) (content dag.Value, isQuoted bool) {
	parts := slices.Clone(shell.Parts(v))
	last := len(parts) - 1
	for _, quote := range []string{`'`, `"`} {
		head, _ := parts[0].(dag.String)
		rest, opens := strings.CutPrefix(string(head), quote)
		if !opens {
			continue
		}
		parts[0] = dag.String(rest)
		tail, _ := parts[last].(dag.String)
		rest, closes := strings.CutSuffix(string(tail), quote)
		parts[last] = dag.String(rest)
		isSpecial := func(part dag.Value) bool {
			known, _ := part.(dag.String)
			return strings.ContainsAny(string(known), quote+"\\\n")
		}
		if closes && !slices.ContainsFunc(parts, isSpecial) {
			return dag.Join(parts...), true
		}
		break
	}
	return nil, false
}

// quotingFilter matches Jinja code that is one operand with filters, of which the
// last, its group, makes a literal.
var quotingFilter = regexp.MustCompile(`^\s*\w*(?:\s*\|\s*\w+|\.\w+|\[[^][]*\]|\([^()]*\))*(\s*\|\s*(?:tojson|pprint)\s*)$`)

// withoutFilter returns the operand of a template that renders to that operand's literal.
func withoutFilter(v dag.Value, params text.Params) dag.Value {
	if operand, isEncoded := withoutEncoder(text.Only(v)); isEncoded {
		return operand
	}
	code, _ := text.Only(v).(dag.Expr)
	match := quotingFilter.FindStringSubmatch(strings.Join(code.Text, "x"))
	if code.Lang != model.Jinja || match == nil {
		return v
	}
	code.Text = slices.Clone(code.Text)
	last := len(code.Text) - 1
	code.Text[last] = strings.TrimSuffix(code.Text[last], match[1])
	operand := dag.Value(code)
	if len(code.Holes) == 1 && strings.TrimSpace(strings.Join(code.Text, "")) == "" {
		operand = code.Holes[0]
	}
	if strings.Contains(match[1], "pprint") || isText(operand, params) {
		return dag.Join(operand)
	}
	// JSON that holds true, false or null is no literal of Python's, and stays as it is.
	return dag.Join(airflow.Jinja("$ if $ is string else $ | tojson", operand, operand, operand))
}

var givesText = regexp.MustCompile(`^\s*(?:(?:ds|ts|run_id)(?:_nodash)?|var\.value\.\w+|.*\|\s*string)\s*$`)

// isText reports whether Jinja code is known to give a string.
func isText(operand dag.Value, params text.Params) bool {
	_, hasTextDefault := params.Resolve(operand).(dag.String)
	code, _ := operand.(dag.Expr)
	return hasTextDefault || givesText.MatchString(strings.Join(code.Text, "x"))
}

// withoutEncoder returns what the platform gets of a value that the file makes a literal while it loads.
func withoutEncoder(v dag.Value) (content dag.Value, isEncoded bool) {
	call, _ := v.(dag.Call)
	if len(call.Args) != 1 || len(call.Kwargs) > 0 {
		return nil, false
	}
	switch operand := call.Args[0]; strings.TrimPrefix(call.Func.String(), "builtins.") {
	case "repr":
		return dag.Join(operand), true
	case "json.dumps":
		return dag.Join(airflow.Python("$ if isinstance($, str) else $", operand, operand, call)), true
	}
	return nil, false
}
