// Package jinja renders Jinja templates that nobody has vetted. It gives the
// text that Jinja2 3.1 gives, with the extensions do and loopcontrols, or else
// a located error: whatever it cannot reproduce exactly, it refuses.
//
// It is stricter than Jinja2 in one way. An undefined name may be tested,
// compared for equality and given a default, but printing it or looping over it
// is an error.
//
// A template reaches nothing but its variables, the functions of its
// [Environment] and the files that Load hands over. Every step and every byte
// is counted against [Limits].
package jinja

import (
	"cmp"
	"context"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
)

// Limits bound one rendering. A zero field takes its default.
type Limits struct {
	Output int // bytes of a template, of its output and of any one text: 16 MiB
	Steps  int // expressions evaluated, items visited and text copied: 10,000,000
	Depth  int // nesting of syntax, values, macro calls and includes: 200
}

// WithDefaults returns l with its zero fields filled in.
func (l Limits) WithDefaults() Limits {
	return Limits{cmp.Or(l.Output, 16<<20), cmp.Or(l.Steps, 10_000_000), cmp.Or(l.Depth, 200)}
}

// An Environment is what templates can reach. It is safe for concurrent use if
// its functions are.
type Environment struct {
	// Load returns the template that an include or an import names. Its error
	// wraps fs.ErrNotExist if there is none. Without Load, both tags fail.
	Load      func(name string) (Source, error)
	Functions map[string]Function
	Limits    Limits
	// Defer, if set, is given each printed expression that needs the date of an
	// Airflow run, such as ds, and returns the text to print in its place.
	Defer func(code string) string
}

// A Source is the text of a template.
type Source struct {
	Text string
	Pos  dag.Pos // its file; and its line, if the text is a part of that file
}

// A Function is one that templates can call. Its result is text.
type Function struct {
	Params   []string
	Required int // how many of the first Params must be given
	Run      func(Call) (string, error)
}

// A Call is one call of a [Function].
type Call struct {
	Args    []dag.Value // one for each of Params; dag.Null if it was left out
	Literal bool        // the first argument is text written out in the template
	Pos     dag.Pos
}

// Render returns the text of a template. Its error is a [dag.Diagnostic], or
// the context's.
func (e *Environment) Render(ctx context.Context, source Source, vars dag.Dict) (text string, err error) {
	r := &renderer{ctx: ctx, env: e, limits: e.Limits.WithDefaults(), pos: source.Pos, out: new(strings.Builder)}
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case abort:
			err = stop.err
		default:
			panic(stop)
		}
	}()
	parameters := &scope{parameters: true}
	for _, entry := range vars {
		parameters.set(entry.Key, r.fromDAG(entry.Value))
	}
	r.run(r.parse(source), parameters)
	return r.out.String(), nil
}

// Quote returns template source that renders as text, wherever it stands
// between the tags of a template.
func Quote(text string) string {
	var b strings.Builder
	for i := range len(text) {
		c, last := text[i], i == len(text)-1
		switch {
		case c == '{' && (last || strings.IndexByte("{%#\r", text[i+1]) >= 0 || text[i+1:] == "\n"):
			b.WriteString("{{ '{' }}")
		case c == '\r':
			b.WriteString(`{{ '\r' }}`)
		case c == '\n' && last:
			b.WriteString(`{{ '\n' }}`)
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

// Literal returns an expression whose value is text.
func Literal(text string) string { return repr.String(text) }
