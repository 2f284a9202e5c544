package writer

import (
	"math"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A place says where a value stands, and so what Airflow will do to it.
type place struct {
	argument string // for messages
	key      string // the argument or the dictionary key right above the value, if any

	late bool // values of the run may stand here
	// rendered says that Airflow renders the strings here, and that they hold
	// plain text. Within a call or a Python expression they hold Jinja source.
	rendered   bool
	extensions []string // the endings that make a rendered string the name of a file
	isText     bool     // only the value's text is wanted
	own        bool     // the user wrote this argument
}

// inside returns the place of the operands of a call or an expression at p.
func (p place) inside() place { return place{argument: p.argument, late: p.late, own: p.own} }

func (p place) under(key string) place {
	p.key = key
	return p
}

func (w *writer) value(v dag.Value, at place) *code {
	if held := w.editor.holding(v, at); held != "" {
		return atom(held)
	}
	switch v := v.(type) {
	case dag.Null:
		return atom("None")
	case dag.Bool:
		if v {
			return atom("True")
		}
		return atom("False")
	case dag.Int:
		return number(v.String())
	case dag.Float:
		return number(floatText(float64(v)))
	case dag.String, dag.Concat:
		return w.text(v, at)
	case dag.List:
		return brackets("[", w.values(v, at.under("")), "]")
	case dag.Dict:
		entries := make([]*code, len(v))
		for i, e := range v {
			entries[i] = entry(e.Key, w.value(e.Value, at.under(e.Key)))
		}
		return brackets("{", entries, "}")
	case dag.Ref:
		return w.output(v, at)
	case dag.Symbol:
		return atom(w.symbol(v))
	case dag.Call:
		if model.IsLiteral(v) && !at.rendered && !at.own && w.dag != nil {
			w.report(dag.Errorf(w.pos, "unwritable", "%s would get %s where Airflow does not unwrap it", at.argument, v).
				WithRemedy("Write that value out in the source, or leave literal() off it."))
		}
		at.late = at.late || model.IsNotifier(v.Func.String())
		return w.call(v, at.inside())
	case dag.Expr:
		return w.expr(v, at)
	}
	return w.unwritable("%s holds a nil value", at.argument)
}

func (w *writer) values(list []dag.Value, at place) []*code {
	items := make([]*code, len(list))
	for i, v := range list {
		items[i] = w.value(v, at)
	}
	return items
}

func floatText(f float64) string {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return `float("` + repr.Float(f) + `")`
	}
	return repr.Float(f)
}

// keywords returns arguments, each with the name and the value that write gives it.
// Those whose names Python cannot spell are gathered in a dictionary.
func keywords(args dag.Dict, write func(dag.Entry) (name string, value *code)) []*code {
	named := make([]*code, 0, len(args))
	var others []*code
	for _, arg := range args {
		if name, value := write(arg); syntax.IsIdentifier(name) {
			named = append(named, keyword(name, value))
		} else {
			others = append(others, entry(name, value))
		}
	}
	if others != nil {
		named = append(named, brackets("**{", others, "}"))
	}
	return named
}

func (w *writer) call(c dag.Call, at place) *code {
	if callee := catalog.Canonical(c.Func.String()); migrate.IsAirflow(callee) {
		c = withPlainDefault(callee, c)
		c.Kwargs = w.adaptArguments(callee, c.Kwargs)
		if callee == "airflow.sdk.Asset" && w.major == 2 {
			c = asDataset(c)
		}
	}
	write := func(arg dag.Entry) (string, *code) { return arg.Key, w.value(arg.Value, at) }
	args := append(w.values(c.Args, at), keywords(c.Kwargs, write)...)
	return call(w.symbol(c.Func), args...)
}

// text writes a String or a Concat.
func (w *writer) text(v dag.Value, at place) *code {
	late := slices.ContainsFunc(partsOf(v), holdsRunTime)
	if late {
		w.checkLate(v, at)
	}
	if at.rendered {
		v = w.templates.of(v)
	} else if late {
		v = templateOf(partsOf(v), false)
	}
	if parts := partsOf(v); at.rendered && mayNameFile(parts[len(parts)-1], at) {
		v = dag.Join(v, dag.String(notAFile))
	}
	if known, ok := v.(dag.String); ok {
		return w.share(w.literal(known, at), at)
	}
	return w.share(w.join(partsOf(v), at.inside()), at)
}

// mayNameFile reports whether Airflow may load a file in place of a string that
// ends with last. Where the user's own string ends in an unknown value, that may
// be what they want.
func mayNameFile(last dag.Value, at place) bool {
	known, ok := last.(dag.String)
	if !ok {
		return len(at.extensions) > 0 && !at.own
	}
	return slices.ContainsFunc(at.extensions, func(ext string) bool { return strings.HasSuffix(string(known), ext) })
}

// join writes the text of Strings and Python values as a sum. Parts that are
// easy to read as an f-string make one term.
func (w *writer) join(parts []dag.Value, at place) *code {
	var (
		terms  []*code
		run    []*code          // the latest parts, as terms of their own
		fields []byte           // the same, as the content of an f-string
		whole  strings.Builder  // all the parts as such content, without escapes
		fits   = len(parts) > 1 // each of them can stand there
	)
	flush := func() {
		if len(run) > 1 {
			run = []*code{atom(`f"` + string(fields) + `"`)}
		}
		terms = append(terms, run...)
		run = nil
		fields = nil
	}
	for _, part := range parts {
		term, field := w.term(part, at)
		if known, ok := part.(dag.String); ok && fits {
			whole.WriteString(strings.ReplaceAll(strings.ReplaceAll(string(known), "{", "{{"), "}", "}}"))
		} else if fits = fits && field != ""; fits {
			whole.WriteString(field)
		}
		if field == "" || len(fields)+len(field) >= lineWidth {
			flush()
		}
		run = append(run, term)
		fields = append(fields, field...)
		if field == "" {
			flush()
		}
	}
	if fits && strings.Count(whole.String(), "\n") >= 2 { // a script or a query keeps its lines
		literal := text(whole.String()).String()
		quotes := strings.IndexAny(literal, `"'`)
		return atom(literal[:quotes] + "f" + literal[quotes:])
	}
	flush()
	if len(terms) == 0 {
		return text("")
	}
	return infix("+", terms)
}

// term writes the text of a String or a Python value, and gives the same as a
// part of an f-string, or "" if it would be hard to read there.
func (w *writer) term(part dag.Value, at place) (term *code, field string) {
	if known, ok := part.(dag.String); ok {
		if len(known) < lineWidth && !strings.ContainsAny(string(known), "{}\n") {
			field = string(appendEscaped(nil, string(known), '"'))
		}
		return w.literal(known, at), field
	}
	at.isText = true
	term = w.value(part, at)
	if !term.loose && term.room(lineWidth) >= 0 {
		// Before Python 3.12, a field cannot hold the quotes of its string.
		if source := term.String(); !strings.ContainsAny(source, `{}'\#`) {
			field = "{" + strings.ReplaceAll(source, `"`, "'") + "}"
		}
	}
	if c, ok := part.(dag.Call); !ok || !returnsText(c.Func) {
		term = call("str", term)
	}
	return term, field
}

func (w *writer) literal(known dag.String, at place) *code {
	if !isText(string(known)) {
		w.unwritable("%s holds bytes that are not UTF-8 text", at.argument)
	}
	return text(string(known))
}

func returnsText(function dag.Symbol) bool {
	name := function.String()
	return name == "str" || name == "repr" || name == "json.dumps"
}

// checkLate reports a value of the run that stands where Airflow would not fill it in.
func (w *writer) checkLate(v dag.Value, at place) {
	switch {
	case at.late:
	case at.own:
		w.report(dag.Warningf(w.pos, "not-templated", "%s is not a templated argument, so it will not receive the value of %s", at.argument, v).
			WithRemedy("The source has the same fault. Pass the value in an argument that is templated."))
	default:
		w.report(dag.Errorf(w.pos, "not-templated", "%s is not a templated argument, so it cannot take %s, which is known only when the task runs", at.argument, v).
			WithRemedy("Give it a constant, or a value that is known when the file loads."))
	}
}

// output writes an XComArg.
func (w *writer) output(r dag.Ref, at place) *code {
	w.checkLate(r, at)
	producer := w.dag.lookup(r.Node)
	if producer == nil || len(r.Path) > 0 {
		return w.unwritable("%s cannot take the output %s here", at.argument, r)
	}
	producer.read = true
	source := producer.variable
	if w.editor != nil {
		source = w.editor.outputOf(producer)
	} else if !producer.isOutput() {
		source += ".output"
	}
	if r.Key != "" {
		source += "[" + quote(r.Key) + "]"
	}
	return atom(source)
}

func (w *writer) expr(e dag.Expr, at place) *code {
	switch e.Lang {
	case model.Python:
		return w.python(e, at.inside())
	case model.Jinja, model.JinjaTemplate:
		return w.text(dag.Concat{e}, at)
	case model.Function:
		return atom(w.function(e.Text[0]))
	case model.TemplateFile:
		return w.value(e.Holes[0], at.inside())
	case model.Param:
		if w.editor != nil {
			w.editor.giveUp(w.editor.run.site.Pos(), "%s takes a parameter of the DAG", at.argument)
		}
		if w.dag != nil {
			w.checkLate(e, at)
			return call(w.dag.variable+".param", w.value(e.Holes[0], place{}))
		}
	case model.SubDAG:
		if id, _ := e.Holes[0].(dag.String); w.plans[string(id)] != nil {
			return atom(w.plans[string(id)].variable)
		}
	case model.GroupArgument:
		if name := w.groupArgument(e); name != "" {
			return atom(name)
		}
	}
	return w.unwritable("%s holds %s code where none can stand", at.argument, e.Lang)
}

func (w *writer) unwritable(format string, args ...any) *code {
	w.report(dag.Errorf(w.pos, "unwritable", format, args...).WithRemedy("Change the rule or the code that made this value."))
	return atom("None")
}
