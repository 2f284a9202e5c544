package syntax_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax/syntaxtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(t testing.TB, source string) *syntax.File {
	t.Helper()
	f, err := syntax.Parse(t.Context(), []byte(source), syntax.Limits{})
	require.NoError(t, err, source)
	return f
}

func refusal(t *testing.T, source string, limits syntax.Limits) *syntax.Error {
	t.Helper()
	_, err := syntax.Parse(t.Context(), []byte(source), limits)
	var bad *syntax.Error
	require.ErrorAs(t, err, &bad, "%.200s", source)
	return bad
}

// internal/oracle/grammar compares the trees of all these cases with CPython's.
func TestValid(t *testing.T) {
	for _, c := range slices.Concat(syntaxtest.Valid(), syntaxtest.Recent()) {
		t.Run("", func(t *testing.T) {
			file := parse(t, c.Source)
			assert.NoError(t, syntaxtest.CheckSpans(file), c.Source)
			if c.Want != "" {
				assert.Equal(t, c.Want, syntaxtest.Print(file.Body, false))
			}
		})
	}
}

func TestInvalid(t *testing.T) {
	for _, c := range syntaxtest.Invalid() {
		t.Run("", func(t *testing.T) {
			if bad := refusal(t, c.Source, syntax.Limits{}); c.Want != "" {
				assert.EqualError(t, bad, c.Want)
			}
		})
	}
}

func TestGeneratorInField(t *testing.T) {
	assert.Equal(t, syntaxtest.Print(parse(t, `f"{(a for a in b)}"`).Body, false), syntaxtest.Print(parse(t, `f"{a for a in b}"`).Body, false))
}

func TestAsEditorsSave(t *testing.T) {
	const clean = "if é:\n    a = '''x\ny'''  # ü\n    b = \\\n        1\n"
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	want := syntaxtest.Print(parse(t, clean).Body, false)
	for name, saved := range map[string]string{
		"byte order mark":  "\uFEFF" + clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"tabs":             strings.ReplaceAll(clean, "    ", "\t"),
		"no final newline": strings.TrimSpace(clean),
		"empty lines":      "\n \n\f\n" + clean + "  \n\t",
		"declared":         "# -*- coding: UTF-8 -*-\n" + clean,
		"UTF-16":           string(wide),
	} {
		assert.Equal(t, want, syntaxtest.Print(parse(t, saved).Body, false), name)
	}
	assert.EqualError(t, refusal(t, "a = 1\nb = 'caf\xe9'\n", syntax.Limits{}), "2:9: the byte 0xE9 is not UTF-8; save the file as UTF-8")
	assert.ErrorContains(t, refusal(t, "# coding: latin-1\n'é'", syntax.Limits{}), "declares the encoding latin-1")
}

func TestLimits(t *testing.T) {
	const n = 100_000
	var blocks strings.Builder
	for depth := range 300 {
		blocks.WriteString(strings.Repeat(" ", depth) + "if a:\n")
	}
	for _, source := range []string{
		strings.Repeat("(", n) + "a" + strings.Repeat(")", n),
		strings.Repeat("f'{", n),
		strings.Repeat("-", n) + "a",
		strings.Repeat("lambda: ", n/10) + "a",
		"a" + strings.Repeat(".b", n),
		blocks.String(),
	} {
		assert.True(t, refusal(t, source, syntax.Limits{}).Limit, "%.20s", source)
	}
	assert.True(t, refusal(t, "a = 1", syntax.Limits{Size: 4}).Limit)

	deep := strings.Repeat("[", 300) + strings.Repeat("]", 300)
	_, err := syntax.Parse(t.Context(), []byte(deep), syntax.Limits{Depth: 300})
	assert.NoError(t, err)
	assert.Len(t, syntax.Uses(parse(t, "a"+strings.Repeat(" >> a", n/10)).Body[0]).Reads, n/10+1)
}

func TestChains(t *testing.T) {
	const n = 100_000
	assert.Len(t, parse(t, "["+strings.Repeat("a + b, ", 2*n)+"]").Body, 1, "short chains do not add up")
	for _, source := range []string{
		"a" + strings.Repeat(" + a", 2*n),
		"(a" + strings.Repeat(" + a", n) + ")" + strings.Repeat(" + a", n),
		"if a: pass\n" + strings.Repeat("elif a: pass\n", 2*n),
		"match a:\n case 1" + strings.Repeat(" | 1", 2*n) + ": pass",
	} {
		bad := refusal(t, source, syntax.Limits{})
		assert.True(t, bad.Limit, "%.20s", source)
		assert.Empty(t, bad.Raise, "%.20s", source)
	}
}

func TestTooManyTokens(t *testing.T) {
	source := strings.Repeat("(", 100) + "a" + strings.Repeat(")", 100) + "\n"
	bad := refusal(t, strings.Repeat(source, 60_000), syntax.Limits{})
	assert.Equal(t, "file-size", bad.Raise)
	assert.Contains(t, bad.Msg, "tokens")
}

func TestPosition(t *testing.T) {
	f := parse(t, "é = 1\nx = ['"+strings.Repeat("日本", 1000)+"', y]")
	line, col := f.Position(strings.Index(f.Source, "y"))
	assert.Equal(t, []int{2, 2010}, []int{line, col})
}

func TestPositionOfEachCharacter(t *testing.T) {
	f := parse(t, strings.Repeat("x = '日本語'\n\n", 200))
	line, col := 1, 1
	for offset, r := range f.Source {
		gotLine, gotCol := f.Position(offset)
		require.Equal(t, []int{line, col}, []int{gotLine, gotCol}, offset)
		col++
		if r == '\n' {
			line, col = line+1, 1
		}
	}
}

func TestIsIdentifier(t *testing.T) {
	for _, name := range []string{"a", "_1", "match", "iF", "fir", "é"} {
		assert.True(t, syntax.IsIdentifier(name), name)
	}
	for _, name := range []string{"", "1a", "a.b", "for", "None", "ﬁ", "a€"} {
		assert.False(t, syntax.IsIdentifier(name), name)
	}
}

// Lists lie side by side in memory.
func TestListsDoNotOverlap(t *testing.T) {
	f := parse(t, "[a], [b]")
	want := syntaxtest.Print(f.Body, false)
	first := f.Body[0].(*syntax.ExprStmt).X.(*syntax.Tuple).Elts[0].(*syntax.List)
	_ = append(first.Elts, new(syntax.None))
	assert.Equal(t, want, syntaxtest.Print(f.Body, false))
}

func TestIsBuiltin(t *testing.T) {
	for _, name := range []string{"ArithmeticError", "EOFError", "OSError", "__file__", "abs", "print", "zip"} {
		assert.True(t, syntax.IsBuiltin(name), name)
	}
	assert.False(t, syntax.IsBuiltin("dag"))
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := syntax.Parse(ctx, []byte("a = 1\n"), syntax.Limits{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestCommentsAbove(t *testing.T) {
	f := parse(t, "if a:\n    # far\n\n    # one\n    # two\n    def f():\n        return '''x\n    y'''\n")
	def := f.Body[0].(*syntax.If).Body[0]
	assert.Equal(t, []string{"# one", "# two"}, f.CommentsAbove(def))
}

func TestUses(t *testing.T) {
	for source, want := range map[string]string{ // reads; binds; outer
		"a, b.c = d":                             "b d; a; ",
		"a += 1":                                 "a; a; ",
		"import a.b, c as d":                     "; a d; ",
		"def f(a, b=c):\n d = a + e\n return d":  "c e; f; ",
		"def f():\n global a\n a = a + 1":        "a; f; a",
		"class A(B):\n x = x\n def m(s): x":      "B x x; A; ",
		"def f(a=(b := c)):\n d = (e := a)":      "c; b f; ",
		"[(y := a + b) for a in a]":              "b a; y; ",
		"try: a\nexcept B as e: e":               "a B e; e; ",
		"match a:\n case B(c, d=e.f) as g: pass": "a B e; g c; ",
	} {
		usage := syntax.Uses(parse(t, source).Body[0])
		var reads []string
		for _, name := range usage.Reads {
			reads = append(reads, name.ID)
		}
		got := strings.Join(reads, " ") + "; " + strings.Join(usage.Binds, " ") + "; " + strings.Join(usage.Outer, " ")
		assert.Equal(t, want, got, source)
		assert.Equal(t, usage.Binds, syntax.Binds(parse(t, source).Body[0]), source)
	}
}

func TestManyNames(t *testing.T) {
	for _, n := range []int{3, 16, 17, 40} { // around the number at which a map takes over
		var names []string
		for i := range n {
			names = append(names, fmt.Sprint("a", i))
		}
		list := strings.Join(names, ", ")
		assert.Equal(t, names, syntax.Binds(parse(t, list+" = "+list+" = x").Body[0]))
		assert.Empty(t, syntax.Uses(parse(t, "def f("+list+"): return "+list).Body[0]).Reads)
		_, err := syntax.Parse(t.Context(), []byte("def f("+list+", a1): pass"), syntax.Limits{})
		assert.ErrorContains(t, err, "a1 is repeated")
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range slices.Concat(syntaxtest.Valid(), syntaxtest.Recent(), syntaxtest.Invalid()) {
		f.Add([]byte(c.Source))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := syntax.Parse(t.Context(), data, syntax.Limits{})
		if err != nil {
			var bad *syntax.Error
			require.ErrorAs(t, err, &bad)
			require.Positive(t, min(bad.Line, bad.Col))
			return
		}
		require.NoError(t, syntaxtest.CheckSpans(file))
		for _, s := range file.Body {
			syntax.Uses(s)
			file.CommentsAbove(s)
			// A statement that is cut out of its file is the same statement.
			require.Equal(t, syntaxtest.Print([]syntax.Stmt{s}, false), syntaxtest.Print(parse(t, file.Text(s)).Body, false))
		}
	})
}

func BenchmarkParse(b *testing.B) {
	data := []byte(strings.Repeat("load = BashOperator(task_id=\"load\", bash_command=f\"run {name}\", env={\"A\": 1})\nstart >> load\n", 1000))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := syntax.Parse(b.Context(), data, syntax.Limits{}); err != nil {
			b.Fatal(err)
		}
	}
}
