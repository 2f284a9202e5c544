package reader

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// reject stops at something that Airflow itself would not load.
func (r *reader) reject(format string, args ...any) {
	r.t.Fail(dag.Errorf(r.here(), "invalid-dag", format, args...).WithRemedy("%s", remedyForError(r.t.IsGuarded())))
}

// remedyForError says what to do about an exception that Python or Airflow would raise.
func remedyForError(mayBeCaught bool) string {
	if mayBeCaught {
		return "A handler around it may catch that, which dagmorph cannot follow. Test for the case with if, or correct it."
	}
	return "Airflow would not load this file either. Correct it."
}

// explain turns what stopped the evaluation into the file's error.
func (r *reader) explain(refusal *eval.Refusal) dag.Diagnostics {
	pos := r.position(refusal.Pos)
	var d dag.Diagnostic
	switch refusal.Reason {
	case eval.Undecided:
		d = r.explainUndecided(refusal)
	case eval.Unsupported:
		d = r.explainUnsupported(refusal)
	case eval.Escape:
		d = dag.Errorf(pos, "unreadable-code", "%s, which dagmorph cannot read", refusal.Message).WithRemedy("%s", remedyForEscape(refusal))
	case eval.Raised:
		d = dag.Errorf(pos, "python-error", "loading the file would raise %s", refusal.Message).
			WithRemedy("%s", remedyForError(refusal.MayBeCaught))
		if r.toldVersion {
			d.Remedy = "It was read as on Airflow " + r.version() + ". Check that its tests of the version allow for that."
		}
	case eval.Limit:
		d = r.pastLimit(pos, refusal.Message)
	default:
		return r.explainError(pos, refusal.Err)
	}
	return dag.Diagnostics{d}
}

// explainAll is explain, with an error for each input that the file lacks. If it is refused for
// lack of a module, and some of the user's could not be followed, the reasons for that come first.
func (r *reader) explainAll(ctx context.Context, refusal *eval.Refusal) (ds dag.Diagnostics) {
	own, stops := r.explain(refusal), []*eval.Refusal{refusal}
	if len(r.t.Unread) > 0 && strings.HasSuffix(own[0].Remedy, bringModule) {
		own[0].Remedy, stops = "", r.t.Unread
		for _, unread := range stops {
			ds = append(ds, r.explain(unread)...)
		}
	}
	ds = append(ds, own...)
	if slices.ContainsFunc(stops, func(stop *eval.Refusal) bool { return len(r.lacking(stop)) > 0 }) {
		ds = r.survey(ctx, stops)
	}
	return append(ds, r.strayAssumptions()...)
}

const bringModule = "Give --dag-folder a folder that holds that module too, directly or in plugins/, or do its work in this file."

// remedyForEscape says what to do about an object that is handed to code which cannot be read.
func remedyForEscape(refusal *eval.Refusal) string {
	if refusal.Receiver != nil && foreignModule(refusal.Receiver) == "" {
		return "Hand it an id or a copy instead, or do its work in this file."
	}
	return "Hand it an id or a copy instead, unless that code is yours. " + bringModule
}

// needs returns the error for an input on which a stop depends.
func (r *reader) needs(stop *eval.Refusal, l lookup) dag.Diagnostic {
	d := dag.Errorf(r.position(stop.Pos), "needs-variable", "what the file builds is not known, since %s depends on %s", stop.Message, l.input)
	if r.hasDefault(l.input) {
		return d.WithRemedy("Give its value with --var %s=VALUE or --vars FILE, or take the source's default with --var-defaults.", l.name)
	}
	if r.t.ExtendsEnvironment() && len(r.Environment) == 0 {
		return d.WithRemedy("Give its value with --var %s=VALUE, or the .env file that is loaded with --vars FILE. Only then does --var-defaults apply.", l.name)
	}
	return d.WithRemedy("Give its value with --var %s=VALUE or --vars FILE.", l.name)
}

func (r *reader) explainUndecided(refusal *eval.Refusal) dag.Diagnostic {
	if lacking := r.lacking(refusal); len(lacking) > 0 {
		return r.needs(refusal, lacking[0])
	}
	pos, c := r.position(refusal.Pos), trace(refusal)
	elsewhere := ""
	if origin := r.position(c.first.Pos); origin.File != pos.File || origin.Line != pos.Line {
		elsewhere = " at " + origin.String()
	}
	if i := slices.IndexFunc(c.lookups, r.isOverwritten); i >= 0 {
		return dag.Errorf(pos, "unknown-structure", "%s depends on %s, which the file itself sets", refusal.Message, c.lookups[i].input).
			WithRemedy("Keep the value that it sets in a Python variable, and use that here.")
	}
	if c.first.Reason == eval.Escape {
		return r.explain(c.first)[0]
	}
	if c.first.Reason != eval.Undecided {
		first := r.explain(c.first)[0]
		if c.condition != nil && c.condition != c.first {
			first.Remedy += " " + assumeEither(r.position(c.condition.Pos))
		}
		return dag.Errorf(pos, "unknown-structure", "%s is not known, since%s %s", refusal.Message, elsewhere, first.Message).WithRemedy("%s", first.Remedy)
	}
	why := "is known only when Airflow loads the file"
	if isComputable(c.first.Cause) {
		why = "dagmorph does not compute"
	}
	d := dag.Errorf(pos, "unknown-structure", "%s depends on %s%s, which %s", refusal.Message, eval.Describe(c.first.Cause), elsewhere, why)
	return d.WithRemedy("%s", r.remedyForUnknown(c))
}

// remedyForUnknown says what to do about a value that no input would make known.
func (r *reader) remedyForUnknown(c cause) string {
	var remedies []string
	if c.condition != nil {
		remedies = append(remedies, assumeEither(r.position(c.condition.Pos)))
	}
	if module := foreignModule(c.first.Cause); module != "" {
		remedies = append(remedies, "The module "+module+" is not in the DAG folder.")
		top, _, _ := strings.Cut(module, ".")
		if at, isOptional := r.optionalImports[top]; isOptional {
			remedies = append(remedies, assumeAbsent(at))
		}
		remedies = append(remedies, bringModule)
	}
	if f := decoratedIn(c.first.Cause); f != nil {
		remedies = append(remedies, "dagmorph does not follow "+f.Name+" through a library's decorator. Remove that, and keep the result in a variable.")
	}
	if remedies == nil {
		return "Write the value in the source or in a JSON or YAML file beside it, or read it from a Variable and give that with --var."
	}
	return strings.Join(remedies, " ")
}

func assumeEither(condition dag.Pos) string {
	return fmt.Sprintf("If you know how that condition turns out, say so with --assume %s:%d=true or =false.", condition.File, condition.Line)
}

// assumeAbsent is the remedy for an optional file or module that is asked for at a place.
func assumeAbsent(at dag.Pos) string {
	return fmt.Sprintf("If your deployment lacks it, say so with --assume %s:%d=false.", at.File, at.Line)
}

func (r *reader) explainUnsupported(refusal *eval.Refusal) dag.Diagnostic {
	pos := r.position(refusal.Pos)
	if name := refusal.File; name != "" {
		if !path.IsAbs(name) {
			name = r.fileName(name)
		}
		remedy := "Put it there, as your deployment does, or give --dag-folder a folder that holds it too."
		if refusal.Condition {
			remedy += " " + assumeAbsent(pos)
		}
		return dag.Errorf(pos, "unsupported-python", "the file %s is not in the DAG folder", name).WithRemedy("%s", remedy)
	}
	where := "here"
	if text := excerptAt(refusal.Pos); text != "" {
		where = "in `" + text + "`"
	}
	return dag.Errorf(pos, "unsupported-python", "%s is not understood %s", refusal.Message, where).
		WithRemedy("Spell this part more plainly, or move it into a task's callable. docs/python.md says what is understood.")
}

// excerptAt returns the code at a place if it fits in a message, or else "".
func excerptAt(pos eval.Pos) string {
	const longest = 60
	if pos.End <= pos.Offset || pos.End-pos.Offset > longest {
		return ""
	}
	text := pos.Module.File.Source[pos.Offset:pos.End]
	if strings.Contains(text, "\n") {
		return ""
	}
	return secret.Mask(text)
}

func (r *reader) explainError(pos dag.Pos, err error) dag.Diagnostics {
	if invalid, ok := errors.AsType[*syntax.Error](err); ok {
		pos.Line, pos.Column = invalid.Line, invalid.Col
		if invalid.Limit {
			d := dag.Errorf(pos, "limit", "%s", invalid.Msg)
			if invalid.Raise == "" {
				return dag.Diagnostics{d.WithRemedy("Split it into several statements.")}
			}
			return dag.Diagnostics{d.WithRemedy("Simplify the file, or raise the limit with --limit %s=VALUE.", invalid.Raise)}
		}
		if invalid.Encoding {
			return dag.Diagnostics{dag.Errorf(pos, "syntax", "%s", invalid.Msg).WithRemedy("dagmorph reads Python files as UTF-8, whatever encoding they declare.")}
		}
		return dag.Diagnostics{dag.Errorf(pos, "syntax", "%s", invalid.Msg).WithRemedy("Correct the file; Python would not accept it either.")}
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return dag.Diagnostics{dag.Errorf(pos, "unreadable-file", "cannot read %s: %v", failed.Path, failed.Err).
			WithRemedy("Check the path, and that it does not lead out of the DAG folder.")}
	}
	ds := dag.DiagnosticsOf(err)
	for i := range ds {
		if ds[i].Pos == (dag.Pos{}) {
			ds[i].Pos = pos
		}
	}
	return ds
}

func (r *reader) pastLimit(pos dag.Pos, name string) dag.Diagnostic {
	what := map[string]string{
		"file-size":  fmt.Sprintf("a file is larger than the limit of %d bytes", r.Limits.FileSize),
		"nesting":    fmt.Sprintf("calls or values nest deeper than the limit of %d", r.Limits.Nesting),
		"steps":      fmt.Sprintf("reading takes more than the limit of %d steps", r.t.Budget()),
		"value-size": fmt.Sprintf("a value is larger than the limit of %d bytes or items", r.Limits.ValueSize),
		"tasks":      fmt.Sprintf("the file makes more than the limit of %d tasks", r.Limits.Tasks),
	}[name]
	return dag.Errorf(pos, "limit", "%s", what).WithRemedy("If that is intended, raise the limit with --limit %s=VALUE.", name)
}

// checkLibraryCalls refuses a call of unreadable code that may have made tasks or
// DAGs: one whose result no task needs, and which stands within a DAG or speaks of one.
func (r *reader) checkLibraryCalls() {
	spans := r.spans
	for _, call := range r.t.Opaque {
		for len(spans) > 0 && spans[0][1] < call.Born() {
			spans = spans[1:]
		}
		if r.used[call] {
			continue
		}
		inside := len(spans) > 0 && spans[0][0] < call.Born()
		if !inside && !mentionsDAG(call) {
			continue
		}
		module := foreignModule(call)
		if module != "" && call.Kind == eval.Hidden && call.Stop.Reason == eval.Undecided {
			r.t.MoveTo(call.Stop.Pos) // it may not run at all
			r.t.Undecided(call, call.Stop.Message)
		}
		if module != "" {
			r.t.Fail(dag.Errorf(r.position(call.Pos), "unreadable-code",
				"this may make tasks or DAGs through the module %s, whose source is not in the DAG folder", module).WithRemedy(bringModule))
		}
	}
}

func mentionsDAG(call *eval.Unknown) bool {
	names := []string{call.Label}
	if call.Kind == eval.Called {
		callee := eval.Describe(call.Operands[0])
		names = append(names, shortName(callee))
	}
	for _, argument := range call.Named {
		names = append(names, argument.Name)
	}
	for _, name := range names {
		name = strings.ToLower(name)
		if strings.HasSuffix(name, "dag") || strings.HasSuffix(name, "dags") || name == "dag_id" && call.Label == "" {
			return true
		}
	}
	return false
}

// foreignModule returns a module that v is computed by and that could make
// tasks, or "" if there is none.
func foreignModule(v eval.Value) string {
	const harmless = " airflow attr attrs azure boto3 botocore croniter dateutil docker dotenv google jinja2 kubernetes numpy packaging pandas" +
		" pendulum psycopg2 pydantic pyspark pytz requests sqlalchemy structlog toml yaml "
	for u := range unknownsIn(v) {
		top, _, _ := strings.Cut(u.Module, ".")
		if u.Kind == eval.Symbol && top != "" && !eval.IsStandard(top) && !strings.Contains(harmless, " "+top+" ") {
			return u.Module
		}
	}
	return ""
}

// unknownsIn yields each Unknown from which v is computed, once.
func unknownsIn(v eval.Value) func(yield func(*eval.Unknown) bool) {
	return func(yield func(*eval.Unknown) bool) {
		seen := map[eval.Value]bool{nil: true}
		for pending := []eval.Value{v}; len(pending) > 0; pending = pending[1:] {
			v := pending[0]
			if seen[v] {
				continue
			}
			seen[v] = true
			if u, ok := v.(*eval.Unknown); ok {
				if !yield(u) {
					return
				}
				if u.Stop != nil {
					pending = append(pending, u.Stop.Cause)
				}
			}
			for inner := range eval.Contents(v) {
				pending = append(pending, inner)
			}
		}
	}
}
