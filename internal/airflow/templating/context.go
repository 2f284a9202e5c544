package templating

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/jinja/lexer"
)

// A Use is a name of the template context with the literal keys looked up in it.
// var.value.x, var.value["x"] and var.value.get("x") have the same Path.
type Use struct {
	Path     []string
	Method   string // that is called on what the path leads to, or ""
	Tolerant bool   // looked up by get(), or followed by the filter default or by a test
	Optional bool   // looked up by get() with a default
}

// Param returns x if v is exactly {{ params.x }}.
func Param(v dag.Value) (string, bool) {
	path := solePath(v, "params")
	if len(path) != 2 {
		return "", false
	}
	return path[1], true
}

// Variable returns x if v is exactly {{ var.value.x }}.
func Variable(v dag.Value) (string, bool) {
	path := solePath(v, "var")
	if len(path) != 3 || path[1] != "value" {
		return "", false
	}
	return path[2], true
}

// Connection returns x and f if v is exactly {{ conn.x.f }}.
func Connection(v dag.Value) (id, field string, ok bool) {
	path := solePath(v, "conn")
	if len(path) != 3 {
		return "", "", false
	}
	return path[1], path[2], true
}

// solePath returns the path that v is, if it is one look-up in root without a default.
func solePath(v dag.Value, root string) []string {
	if text, ok := v.(dag.Concat); ok && len(text) == 1 {
		v = text[0]
	}
	e, ok := v.(dag.Expr)
	if !ok || e.Lang != model.Jinja || len(e.Holes) > 0 || !strings.Contains(e.Text[0], root) {
		return nil
	}
	tokens := expressionTokens(e, make([]token, 0, fewTokens))
	if textAt(tokens, 0) != root {
		return nil
	}
	if use, end := useAt(tokens, 0); end == len(tokens) && !use.Optional {
		return use.Path
	}
	return nil
}

// Uses yields each use of the template context in a split value: of any name, or
// else of the given ones.
func Uses(v dag.Value, names ...string) iter.Seq[Use] {
	return func(yield func(Use) bool) {
		for e := range codeIn(v, names...) {
			for tokens, i := range freeNames(tagsOf(e)) {
				if names != nil && !slices.Contains(names, tokens[i].text) {
					continue
				}
				if use, _ := useAt(tokens, i); !yield(use) {
					return
				}
			}
		}
	}
}

// LooseAttributes yields those of some attributes that a split value reads and that are in the Path of
// no [Use]: those of the template's own variables, and of what calls and filters give.
func LooseAttributes(v dag.Value, names ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for e := range codeIn(v, names...) {
			tags := tagsOf(e)
			inPath := map[int]bool{} // by the token's offset
			for tokens, i := range freeNames(tags) {
				_, end := useAt(tokens, i)
				for _, t := range tokens[i:end] {
					inPath[t.start] = true
				}
			}
			for _, tokens := range tags {
				for i, t := range tokens {
					if textAt(tokens, i-1) == "." && !inPath[t.start] && slices.Contains(names, t.text) && !yield(t.text) {
						return
					}
				}
			}
		}
	}
}

// Printed yields those of some names that a split value prints as they are, as {{ name }} does.
func Printed(v dag.Value, names ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for e := range codeIn(v, names...) {
			for tokens := range freeNames(tagsOf(e)) {
				if len(tokens) == 1 && slices.Contains(names, tokens[0].text) && !yield(tokens[0].text) {
					return
				}
			}
		}
	}
}

// Rename replaces names of the template context in a split value by the Jinja
// operands that with maps them to. A key "name.attribute" replaces both.
func Rename(v dag.Value, with map[string]string) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		e, ok := v.(dag.Expr)
		if !ok || !isJinja(e.Lang) {
			return nil
		}
		var b exprBuilder
		s, at := sourceOfExpr(e), 0
		hole := func(v dag.Value) { b.hole(Rename(v, with)) }
		for tokens, i := range freeNames(tagsOf(e)) {
			name, last := tokens[i].text, i
			if dotted := name + textAt(tokens, i+1) + textAt(tokens, i+2); textAt(tokens, i+1) == "." && with[dotted] != "" {
				name, last = dotted, i+2
			}
			if operand, ok := with[name]; ok {
				s.each(span{at, tokens[i].start}, b.text, hole)
				b.text(operand)
				at = tokens[last].end
			}
		}
		s.each(span{at, len(s.text)}, b.text, hole)
		return b.build(e.Lang)
	})
}

func isJinja(lang string) bool { return lang == model.Jinja || lang == model.JinjaTemplate }

// tagsOf returns the tokens of each tag, or nothing if Jinja cannot scan them.
func tagsOf(e dag.Expr) (tags [][]token) {
	if e.Lang == model.Jinja {
		if tokens := expressionTokens(e, make([]token, 0, fewTokens)); len(tokens) > 0 {
			tags = append(tags, copyOf(tokens))
		}
		return tags
	}
	s := sourceOfExpr(e)
	pieces, _ := s.scan(nil, func(pieceKind, string) bool { return true })
	for _, p := range pieces {
		if len(p.tokens) > 0 {
			tags = append(tags, p.tokens)
		}
	}
	return tags
}

// expressionTokens reads the tokens of a Jinja expression into a buffer. It returns none if Jinja cannot scan them.
func expressionTokens(e dag.Expr, buffer []token) []token {
	s := sourceOfExpr(e)
	l := lexer.Expression(s.text)
	tokens, _, _ := s.tokenize(&l, buffer)
	return tokens
}

// freeNames yields the place of each name that the tags take from the context.
func freeNames(tags [][]token) iter.Seq2[[]token, int] {
	return func(yield func([]token, int) bool) {
		bound := map[string]bool{}
		for _, tokens := range tags {
			targets := targetsOf(tokens)
			bind := func() {
				for _, t := range targets {
					bound[t.text] = true
				}
				targets = nil
			}
			for i := len(targets); i < len(tokens); i++ {
				if tokens[0].text == "for" && tokens[i].text == "if" {
					bind() // a loop's filter sees its variables
				}
				if isVariable(tokens, i) && !bound[tokens[i].text] && !yield(tokens, i) {
					return
				}
			}
			bind()
		}
	}
}

// targetsOf returns the first tokens of a statement, which hold the names that it binds.
func targetsOf(tokens []token) []token {
	switch tokens[0].text {
	case "for", "set", "with":
		if end := slices.IndexFunc(tokens, func(t token) bool { return t.text == "in" || t.text == "=" }); end >= 0 {
			return tokens[:end]
		}
		return tokens
	case "macro", "import", "from":
		return tokens
	}
	return nil
}

// isVariable reports whether token i is a name other than a keyword, an
// attribute, a filter, a test or that of an argument.
func isVariable(tokens []token, i int) bool {
	t, before := &tokens[i], textAt(tokens, i-1)
	if t.kind != word || before == "." || before == "|" {
		return false
	}
	switch t.text {
	case "and", "or", "not", "in", "is", "if", "elif", "else", "true", "false", "none", "True", "False", "None",
		"endif", "endfor", "endset", "endwith", "endmacro", "filter", "endfilter", "call", "endcall", "do", "include":
		return false
	}
	return !unicode.IsDigit(rune(t.text[0])) && textAt(tokens, i+1) != "=" &&
		before != "is" && (before != "not" || textAt(tokens, i-2) != "is")
}

// useAt returns the look-ups that start at token i, and the index after them.
func useAt(tokens []token, i int) (use Use, end int) {
	use.Path = append(make([]string, 0, 4), tokens[i].text)
	for end = i + 1; end+1 < len(tokens); {
		var (
			key  string
			ok   bool
			next int
		)
		switch name := tokens[end+1]; {
		case tokens[end].text == "[":
			key, ok = stringOf(bracketed(tokens, end))
			next = end + 1 + tokens[end].closer
		case tokens[end].text != ".":
		case textAt(tokens, end+2) != "(":
			key = name.text
			ok = name.kind == word
			next = end + 2
		case name.text == "get":
			if args := bracketed(tokens, end+2); len(args) > 0 {
				first, others := cutItem(args)
				key, ok = stringOf(first)
				use.Tolerant = true
				use.Optional = use.Optional || len(others) > 0
			}
			next = end + 3 + tokens[end+2].closer
		}
		if !ok {
			if tokens[end].text == "." && textAt(tokens, end+2) == "(" {
				use.Method = tokens[end+1].text
			}
			break
		}
		use.Path = append(use.Path, key)
		end = next
	}
	filter := textAt(tokens, end+1)
	hasDefault := textAt(tokens, end) == "|" && (filter == "default" || filter == "d")
	use.Tolerant = use.Tolerant || hasDefault || textAt(tokens, end) == "is"
	return use, end
}
