// Package templating takes Airflow's templated strings apart, so that nothing else
// needs to parse Jinja. It knows Jinja's tags and tokens, and of its grammar
// only what finds a call of xcom_pull or a name of the template context.
package templating

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/jinja/lexer"
	"github.com/dagmorph/dagmorph/internal/lang/python/str"
)

// Options says where a string stands.
type Options struct {
	DAG  string                 // a pull that names this dag_id is a pull like any other
	Era  int                    // the major version of Airflow that the file is for
	Keep func(task string) bool // if set, pulls from these tasks are left as written
}

// Split takes apart each String and Concat in v, at any depth of Lists and
// Dicts. Each becomes a String if it renders to known text, and otherwise a
// Concat of text, Refs, expressions (see package model) and the symbolic parts
// that it had outside tags.
//
// Comments go, white space control is applied, and raw blocks and printed string
// literals become text. Jinja drops one final newline; the result keeps it, and
// means the same by it.
//
// A string that Jinja cannot scan becomes one verbatim template, and the error
// says what is wrong with the first such string.
func Split(v dag.Value, o Options) (_ dag.Value, err error) {
	visit := func(v dag.Value) dag.Value {
		var parts []dag.Value
		switch text := v.(type) {
		case dag.List, dag.Dict:
			return nil
		case dag.Concat:
			parts = text
		case dag.String:
			if lexer.TagStart(string(text)) == len(text) && !hasCarriageReturn(v) {
				return nil
			}
			parts = []dag.Value{v}
		default:
			return v
		}
		result, problem := split(parts, o)
		err = cmp.Or(err, problem)
		return result
	}
	v = dag.Replace(v, visit)
	return v, err
}

func split(parts []dag.Value, o Options) (dag.Value, error) {
	s := splitter{source: sourceOfParts(withUnixNewlines(parts))}
	var endsLine bool
	s.text, endsLine = strings.CutSuffix(s.text, "\n")
	err := s.run(o)
	if err != nil {
		var b exprBuilder
		s.copyCode(&b, span{0, len(s.text)})
		s.parts = []dag.Value{b.build(model.JinjaTemplate)}
	}
	if endsLine || s.endsInNewline() {
		s.addText("\n")
	}
	return dag.Join(dag.Concat(s.parts)), err
}

// withUnixNewlines does to line endings what Jinja does before all else.
func withUnixNewlines(parts []dag.Value) []dag.Value {
	if !slices.ContainsFunc(parts, hasCarriageReturn) {
		return parts
	}
	parts = slices.Clone(parts)
	for i, part := range parts {
		if text, ok := part.(dag.String); ok {
			parts[i] = dag.String(strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n"))
		}
	}
	return parts
}

func hasCarriageReturn(part dag.Value) bool {
	text, _ := part.(dag.String)
	return strings.Contains(string(text), "\r")
}

type splitter struct {
	source
	parts []dag.Value // the result
}

func (s *splitter) addText(text string) {
	if text != "" {
		s.parts = append(s.parts, dag.String(text))
	}
}

func (s *splitter) addPart(v dag.Value) { s.parts = append(s.parts, v) }

func (s *splitter) endsInNewline() bool {
	if len(s.parts) == 0 {
		return false
	}
	text, _ := s.parts[len(s.parts)-1].(dag.String)
	return strings.HasSuffix(string(text), "\n")
}

// mayChange reports whether a tag may be more than code to copy: a statement, a
// printed string or a pull.
func mayChange(tag pieceKind, code string) bool {
	return tag == statement || code[0] == '"' || code[0] == '\'' || strings.Contains(code, "xcom_pull")
}

func (s *splitter) run(o Options) error {
	pieces, err := s.scan(make([]piece, 0, fewPieces), mayChange)
	if err != nil {
		return err
	}
	if s.hinges(pieces) {
		s.addPart(s.stretch(o, pieces))
		return nil
	}
	s.parts = make([]dag.Value, 0, len(pieces))
	for i := 0; i < len(pieces); i++ {
		switch p := pieces[i]; p.kind {
		case data:
			s.each(s.trimmed(pieces, i), s.addText, s.addPart)
		case output:
			s.addOutput(o, p)
		case statement:
			end, err := s.endOfStretch(pieces, i)
			if err != nil {
				return err
			}
			s.addPart(s.stretch(o, pieces[i:end]))
			i = end - 1
		}
	}
	return nil
}

// trimmed returns the span of the text at i, less what its neighbours trim.
func (s *splitter) trimmed(pieces []piece, i int) span {
	within := pieces[i].span
	if i > 0 && pieces[i-1].trimsAfter {
		within.start = within.end - len(strings.TrimLeftFunc(s.text[within.start:within.end], str.IsSpace))
	}
	if i+1 < len(pieces) && pieces[i+1].trimsBefore {
		within.end = within.start + len(strings.TrimRightFunc(s.text[within.start:within.end], str.IsSpace))
	}
	return within
}

// hinges reports whether the tags act on the text of a symbolic part, by
// trimming it or holding it in a raw block. Then they have to stay around it.
func (s *splitter) hinges(pieces []piece) bool {
	raw := false
	for i, p := range pieces {
		if p.kind == rawMark {
			raw = !raw
		}
		if p.kind != data || !s.hasHole(p.span) {
			continue
		}
		left := s.trimmed(pieces, i)
		if raw || i > 0 && pieces[i-1].trimsAfter && s.hasHole(span{left.start, left.start + 1}) ||
			i+1 < len(pieces) && pieces[i+1].trimsBefore && s.hasHole(span{left.end - 1, left.end}) {
			return true
		}
	}
	return false
}

func (s *splitter) addOutput(o Options, p piece) {
	if p.tokens == nil && !s.hasHole(p.code) {
		s.addPart(dag.Expr{Lang: model.Jinja, Text: []string{s.text[p.code.start:p.code.end]}})
	} else if text, ok := stringOf(p.tokens); ok {
		s.addText(text)
	} else if ref, ok := o.soleRef(p.tokens); ok {
		s.addPart(ref)
	} else {
		var b exprBuilder
		s.copyTokens(o, &b, p.code, p.tokens)
		s.addPart(b.build(model.Jinja))
	}
}

// soleRef returns the Ref that a whole expression is, parentheses aside.
func (o Options) soleRef(tokens []token) (dag.Ref, bool) {
	depth := slices.IndexFunc(tokens, func(t token) bool { return t.text != "(" })
	if depth < 0 {
		return dag.Ref{}, false
	}
	r, ok := o.referenceAt(tokens, depth)
	for ; ok && depth > 0 && textAt(tokens, r.end) == ")"; depth-- {
		r.end++
		r = o.withIndexes(r, tokens)
	}
	if !ok || r.several || r.end < len(tokens) {
		return dag.Ref{}, false
	}
	return r.refs[0], true
}

// endOfStretch returns the index after the last piece that belongs with the
// statement at first: its end tag or, if it binds names, the template's end.
func (s *splitter) endOfStretch(pieces []piece, first int) (int, error) {
	var open []piece
	binds := false
	for i, p := range pieces[first:] {
		switch keyword := p.keyword(); keyword {
		case "if", "for", "filter", "with", "autoescape":
			open = append(open, p)
		case "endif", "endfor", "endfilter", "endwith", "endautoescape":
			if len(open) == 0 || "end"+open[len(open)-1].keyword() != keyword {
				return 0, s.errorAt(p.start, "ends nothing")
			}
			open = open[:len(open)-1]
		case "", "elif", "else":
		default:
			binds = true
		}
		if len(open) == 0 && !binds {
			return first + i + 1, nil
		}
	}
	if len(open) > 0 {
		return 0, s.errorAt(open[0].start, "has no {% end"+open[0].keyword()+" %}")
	}
	return len(pieces), nil
}

// stretch returns pieces as one template. It leaves out the signs by which its
// first and last tags trim, since they would act on whatever comes to stand beside it.
func (s *splitter) stretch(o Options, pieces []piece) dag.Expr {
	var b exprBuilder
	for i, p := range pieces {
		within, closer := p.span, ""
		if i == 0 && p.trimsBefore {
			b.text(s.text[p.start:p.start+2] + " ")
			within.start += len("{%-")
		}
		if i == len(pieces)-1 && p.trimsAfter {
			closer = " " + s.text[p.end-2:p.end]
			within.end -= len("-%}")
		}
		if p.kind == data {
			s.each(within, b.text, func(v dag.Value) { addToData(&b, v) })
		} else {
			s.copyTokens(o, &b, within, p.tokens)
		}
		b.text(closer)
	}
	return b.build(model.JinjaTemplate)
}

// addToData adds a symbolic part that stands between a template's tags.
func addToData(b *exprBuilder, v dag.Value) {
	if _, ok := v.(dag.Ref); !ok {
		b.hole(splice(v))
		return
	}
	b.text("{{ ")
	b.hole(v)
	b.text(" }}")
}

// copyTokens copies a span of code, with Refs in place of its pulls.
func (s *splitter) copyTokens(o Options, b *exprBuilder, within span, tokens []token) {
	for i := 0; i < len(tokens); i++ {
		if r, ok := o.referenceAt(tokens, i); ok {
			s.copyCode(b, span{within.start, tokens[i].start})
			o.write(b, r)
			i = r.end - 1
			within.start = tokens[i].end
		}
	}
	s.copyCode(b, within)
}

func (s *splitter) copyCode(b *exprBuilder, within span) {
	s.each(within, b.text, func(v dag.Value) { b.hole(splice(v)) })
}

func splice(v dag.Value) dag.Value {
	return dag.Expr{Lang: model.Splice, Text: []string{"", ""}, Holes: []dag.Value{v}}
}
