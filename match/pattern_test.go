package match_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/match"
)

// initials binds each one-letter variable to the nodes whose ids start with it.
func initials(letters string) match.Vars {
	vars := match.Vars{}
	for _, letter := range strings.Split(letters, "") {
		vars[letter] = match.Func("starts with "+letter, func(n dag.Node) bool { return strings.HasPrefix(n.ID, letter) })
	}
	return vars
}

func TestCompileNamesTheMistake(t *testing.T) {
	for _, c := range []struct{ text, vars, want string }{
		{"", "", "1:1: expected a variable"},
		{"a > b", "ab", "1:3: expected >> or <<"},
		{"a b", "ab", "1:3: expected >> or <<"},
		{"a >> [b c]", "abc", "1:9: expected a comma or ]"},
		{"a >> b\nb >>", "ab", "2:5: expected a variable"},
		{"a >> b", "a", `"b" has no matcher`},
		{"a >> b", "abc", `"c" has a matcher but is not in the pattern`},
		{"a >> b >> a", "ab", "cycle: a -> b -> a"},
		{"a >> b; c", "abc", `no edges join "c" to "a"`},
		{"a >> b |", "ab", "expected a variable"},
		{"a >> b[x]", "ab", "1:8: expected the number of a slot"},
		{"a >> b[0", "ab", "expected ]"},
		{"a. >> b", "ab", "1:4: expected the name of a port"},
		{"a[0] >> b", "ab", "1:1: no edge enters the port or slot"},
		{"a >> b.out", "ab", "1:6: no edge leaves the port"},
		{"a >> b+ >> b", "ab", "cycle"},
		{"a >> b[0]+; b[1]+", "ab", `the chain "b" is written with different ports`},
		{"a >> b+ | b >> a", "ab", `"b" is a chain in one alternative`},
		{"a >> b?; c >> b", "abc", `without "b", no edges join "c" to "a"`},
		{"a? >> [b?, c?, d?, e?, f?, g?, h?, i?]", "abcdefghi", "at most 8"},
	} {
		_, err := match.Compile(c.text, initials(c.vars))
		assert.ErrorContains(t, err, c.want, c.text)
	}
	_, err := match.Compile("a", initials("a"), match.Closed("z"))
	assert.ErrorContains(t, err, `closed variable "z"`)
	_, err = match.Compile("a", initials("a"), match.Context("a"))
	assert.ErrorContains(t, err, "nothing to replace")
	_, err = match.Compile("a", initials("a"), match.Compare("", "a", "a", nil))
	assert.ErrorContains(t, err, "compared with itself")
}

func TestSpellingsOfOnePattern(t *testing.T) {
	g := dagtest.Sketch("a >> [b, c] >> d")
	for _, text := range []string{"a >> [b, c] >> d", "d << [c,b] << a", "a>>b>>d\r\n\ta>>c; d<<c;"} {
		assert.Equal(t, 1, count(t, match.MustCompile(text, initials("abcd")), g), text)
	}
}

func TestMatchers(t *testing.T) {
	n := dag.Node{
		ID: "load", Class: dag.NewClass("acme.Load", "base.Operator"), Attrs: dag.Dict{{Key: "retries", Value: dag.Int(0)}},
		Code: &dag.Code{Name: "jobs.run", Calls: []string{"alerts.page_team", ".xcom_pull"}},
	}
	for _, m := range []match.Matcher{
		match.Any(), match.ID("load"), match.Class("acme.Load"), match.Class("Load"), match.Subclass("Operator"),
		match.Callable("run"), match.Calls("jobs.run"), match.Calls("xcom_pull"), match.Attr("retries", dag.Int(0)),
		match.And(), match.And(match.Class("Load"), match.ID("load")), match.Or(match.Class("Other"), match.ID("load")),
	} {
		assert.True(t, m.Matches(n), m)
		assert.False(t, match.Not(m).Matches(n), m)
	}
	for _, m := range []match.Matcher{
		{}, match.Class("Operator"), match.Class("other.Load"), match.Subclass("perator"), match.Callable("page_team"),
		match.Calls("page"), match.Attr("retries", dag.Null{}), match.Or(),
		match.And(match.Class("Other"), match.ID("load")), match.Or(match.Class("Other"), match.ID("other")),
	} {
		assert.False(t, m.Matches(n), m)
		assert.True(t, match.Not(m).Matches(n), m)
	}
}

func FuzzCompile(f *testing.F) {
	f.Add("a >> [b, c] >> d")
	f.Add("a << b; c >> [a]\nd >> c")
	f.Add(`a.x >> b:"y"[0]+ >> c? >> d | a >> [c, b*]`)
	g := dagtest.Sketch("a >> [b, c] >> d")
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := match.Compile(text, initials("abcd")); err == nil {
			shapes := (1 + strings.Count(text, "|")) << min(4, strings.Count(text, "?")+strings.Count(text, "*"))
			assert.LessOrEqual(t, count(t, p, g), shapes)
		}
	})
}
