package excerpt

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// Secrets holds the credentials that have been recognised at one place, so that they
// are hidden at all: a constant shows no sign of the flag after which a task puts it.
// The zero value is ready for use.
type Secrets struct{ values []string }

// shortest is the length below which a secret turns up by chance within other text.
const shortest = 6

func (s *Secrets) add(value string) {
	if i, known := slices.BinarySearch(s.values, value); !known && strings.TrimSpace(value) != "" {
		s.values = slices.Insert(s.values, i, value)
	}
}

func (s *Secrets) addSpans(text string, spans []secret.Span) {
	for _, span := range spans {
		s.add(text[span.Start:span.End])
	}
}

// AddGraph adds the secrets among the arguments of a DAG and its tasks.
func (s *Secrets) AddGraph(g *dag.Graph) {
	s.addArguments(g.Header().Attrs)
	for _, n := range g.Nodes() {
		s.addArguments(n.Attrs)
	}
}

// addArguments adds what dag.Redact hides, which keeps the shape of a value.
func (s *Secrets) addArguments(arguments dag.Dict) {
	redacted := textsOf(dag.Redact(arguments))
	for i, text := range textsOf(arguments) {
		if text != redacted[i] {
			s.addCovered(text, strings.Split(redacted[i], secret.Stars))
		}
	}
}

func textsOf(v dag.Value) (texts []string) {
	for part := range dag.Walk(v) {
		switch part := part.(type) {
		case dag.String:
			texts = append(texts, string(part))
		case dag.Int:
			texts = append(texts, part.String())
		case dag.Expr:
			texts = append(texts, part.Text...)
		}
	}
	return texts
}

// addCovered adds what a text has between the pieces of it that may be shown.
func (s *Secrets) addCovered(text string, shown []string) {
	last := len(shown) - 1
	rest := strings.TrimSuffix(strings.TrimPrefix(text, shown[0]), shown[last])
	for _, piece := range shown[1:max(last, 1)] {
		var value string
		value, rest, _ = strings.Cut(rest, piece)
		s.add(value)
	}
	s.add(rest)
}

// AddFile adds the secrets that a file's strings hold, or are by the name that they are given.
func (s *Secrets) AddFile(f *File) {
	assigned := map[string][]syntax.Expr{}
	f.inspect(func(n syntax.Node) {
		if _, isStatement := n.(syntax.Stmt); isStatement {
			eachBinding(n, func(name string, value syntax.Expr) { assigned[name] = append(assigned[name], value) })
		}
	})
	named := func(name string, value syntax.Expr) {
		if name == "" || !secret.Named(name) {
			return
		}
		values := []syntax.Expr{value}
		if variable, ok := value.(*syntax.Name); ok {
			values = assigned[variable.ID]
		}
		for _, value := range values {
			for _, text := range outcomes(value) {
				s.addSpans(text, secret.InSetting(name, text))
			}
		}
	}
	listed := func(items []syntax.Expr) {
		previous := ""
		for _, item := range items {
			text := plain(item)
			s.addSpans(text, secret.InArgument(previous, text))
			previous = text
		}
	}
	f.inspect(func(n syntax.Node) {
		switch n := n.(type) {
		case *syntax.String:
			s.addSpans(n.Value, secret.InText(n.Value))
		case *syntax.List:
			listed(n.Elts)
		case *syntax.Tuple:
			listed(n.Elts)
		}
		eachBinding(n, named)
	})
}

// eachBinding calls add with each name to which a node gives a value.
func eachBinding(n syntax.Node, add func(name string, value syntax.Expr)) {
	switch n := n.(type) {
	case *syntax.Assign:
		for _, target := range n.Targets {
			unpack(target, n.Value, add)
		}
	case *syntax.AnnAssign:
		add(nameOf(n.Target), n.Value)
	case *syntax.Named:
		add(n.Target.ID, n.Value)
	case *syntax.Keyword:
		add(n.Name, n.Value)
		if login := itemsOf(n.Value); n.Name == "auth" && len(login) == 2 {
			add("password", login[1])
		}
	case *syntax.Param:
		add(n.Name, n.Default)
	case *syntax.Dict:
		for i, key := range n.Keys {
			add(secret.NameOfValue(plain(key), func(other string) string { return entry(n, other) }), n.Values[i])
		}
	case *syntax.Tuple: // as SparkConf.setAll and dict take them
		if len(n.Elts) == 2 && !strings.HasPrefix(plain(n.Elts[0]), "-") {
			add(plain(n.Elts[0]), n.Elts[1])
		}
	case *syntax.Call:
		switch function := nameOf(n.Func); {
		case isLookUp(n):
			add(plain(n.Args[0]), n)
		case secret.Sets(function):
			add(plain(n.Argument(0, "key", "name")), n.Argument(1, "value"))
		case strings.HasSuffix(function, "BasicAuth"):
			add("password", n.Argument(1))
		}
	}
}

// unpack pairs the names of an assignment's target with the parts of its value.
func unpack(target, value syntax.Expr, add func(string, syntax.Expr)) {
	add(nameOf(target), value)
	if targets, values := itemsOf(target), itemsOf(value); len(targets) == len(values) {
		for i := range targets {
			unpack(targets[i], values[i], add)
		}
	}
}

func itemsOf(e syntax.Expr) []syntax.Expr {
	switch e := e.(type) {
	case *syntax.Tuple:
		return e.Elts
	case *syntax.List:
		return e.Elts
	}
	return nil
}

// outcomes returns the strings that are written out as what an expression may give.
func outcomes(e syntax.Expr) (texts []string) {
	var choices []syntax.Expr
	switch e := e.(type) {
	case *syntax.String, *syntax.FString:
		return []string{plain(e)}
	case *syntax.IfExpr:
		choices = []syntax.Expr{e.Then, e.Else}
	case *syntax.BoolOp:
		choices = e.Values
	case *syntax.Call:
		if isLookUp(e) {
			choices = slices.Clone(e.Args[1:])
			for _, k := range e.Keywords {
				choices = append(choices, k.Value)
			}
		}
	}
	for _, choice := range choices {
		texts = append(texts, outcomes(choice)...)
	}
	return texts
}

// isLookUp reports whether a call takes a name, and then a default.
func isLookUp(c *syntax.Call) bool {
	return len(c.Args) > 0 && slices.Contains([]string{"get", "getenv", "setdefault"}, nameOf(c.Func))
}

func nameOf(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Name:
		return e.ID
	case *syntax.Attribute:
		return e.Name
	case *syntax.Subscript:
		return plain(e.Index)
	}
	return ""
}

// plain returns the text of a string, with a secret.Hole for each field. It returns "" for any other expression.
func plain(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.String:
		return e.Value
	case *syntax.Field:
		return secret.Hole
	case *syntax.FString:
		var whole strings.Builder
		for _, part := range e.Parts {
			whole.WriteString(plain(part))
		}
		return whole.String()
	}
	return ""
}

func entry(d *syntax.Dict, key string) string {
	if i := slices.IndexFunc(d.Keys, func(e syntax.Expr) bool { return plain(e) == key }); i >= 0 {
		return plain(d.Values[i])
	}
	return ""
}

// in returns the places of the secrets in the value of a string.
func (s *Secrets) in(text string) (spans []secret.Span) {
	for _, value := range s.values {
		if len(value) >= shortest || value == text {
			spans = append(spans, occurrences(text, value)...)
		}
	}
	return spans
}

// occurrences returns where a text has a value, other than within a longer word.
func occurrences(text, value string) (spans []secret.Span) {
	for end := 0; ; {
		i := strings.Index(text[end:], value)
		if i < 0 {
			return spans
		}
		start := end + i
		end = start + len(value)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if !unicode.IsLetter(before) && !unicode.IsLetter(after) {
			spans = append(spans, secret.Span{Start: start, End: end})
		}
	}
}

// Mask returns the value of a string with stars for each of the secrets.
func (s *Secrets) Mask(text string) string { return cover(text, s.in(text)) }

// Lines returns the lines of a file, with stars for each secret in its strings and comments.
func (s *Secrets) Lines(f *File) []string {
	source := f.tree.Source
	spans := secret.InText(source)
	add := func(offset int, found []secret.Span) {
		for _, span := range found {
			spans = append(spans, secret.Span{Start: offset + span.Start, End: offset + span.End})
		}
	}
	if f.tree.Body == nil {
		add(0, s.in(source))
	}
	for _, comment := range f.tree.Comments {
		add(comment.Start, s.in(source[comment.Start:comment.End]))
	}
	f.inspect(func(n syntax.Node) {
		if literal, ok := n.(*syntax.String); ok {
			add(literal.Start, s.inLiteral(f.tree.Text(literal), literal.Value))
		}
	})
	return strings.Split(cover(source, spans), "\n")[:len(f.lines)]
}

// inLiteral returns the places of the secrets in the code for a string. If an escape
// or a line break stands within one, all the code is hidden.
func (s *Secrets) inLiteral(code, value string) (spans []secret.Span) {
	for _, found := range slices.Concat(s.in(value), secret.InText(value)) {
		hidden := value[found.Start:found.End]
		places := occurrences(code, hidden)
		if len(places) < len(occurrences(value, hidden)) {
			return []secret.Span{{End: len(code)}}
		}
		spans = append(spans, places...)
	}
	return spans
}

// cover puts stars in place of spans that may overlap, and keeps the line breaks.
func cover(text string, spans []secret.Span) string {
	slices.SortFunc(spans, func(a, b secret.Span) int { return cmp.Compare(a.Start, b.Start) })
	var covered strings.Builder
	copied := 0
	for i, span := range spans {
		if i == 0 || span.Start > copied {
			covered.WriteString(text[copied:span.Start] + secret.Stars)
			copied = span.Start
		}
		if span.End > copied {
			covered.WriteString(strings.Repeat("\n", strings.Count(text[copied:span.End], "\n")))
			copied = span.End
		}
	}
	return covered.String() + text[copied:]
}
