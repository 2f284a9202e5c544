package splice_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// edit replaces the first occurrence of each old text, given before its new one.
func edit(t splice.Text, pairs ...string) splice.Text {
	source := t.Decoded()
	var edits []splice.Edit
	for i := 0; i < len(pairs); i += 2 {
		at := strings.Index(source, pairs[i])
		edits = append(edits, splice.Edit{Span: syntax.Span{Start: at, End: at + len(pairs[i])}, Text: pairs[i+1]})
	}
	return t.Apply(source, edits)
}

func TestOtherBytesStay(t *testing.T) {
	got := edit(splice.Text{Content: "\uFEFFé = 1\r\nb = 2\nc = 3\rd = 4"}, "2", "(\n2)", "4", "5")
	assert.Equal(t, "\uFEFFé = 1\r\nb = (\r\n2)\nc = 3\rd = 5", got.Content)
}

func TestEditsThatOverlap(t *testing.T) {
	text := splice.Text{Content: "abcdef"}
	assert.Equal(t, "aXef", edit(text, "c", "Y", "bcd", "X").Content)
	assert.Equal(t, "af", edit(text, "bcd", "", "cde", "").Content)
}

func TestLinesKeepTheirOrigins(t *testing.T) {
	text := edit(splice.Text{Content: "a\nb\nc\nd\n"}, "a\n", "", "c\n", "x\ny\n")
	text = edit(text, "", "z\n")
	assert.Equal(t, "z\nb\nx\ny\nd\n", text.Content)
	assert.Equal(t, []int{0, 2, 0, 5}, []int{text.Line(1), text.Line(2), text.Line(3), text.Line(4)})
	origin, kept := text.Origin(4)
	assert.Equal(t, 3, origin)
	assert.False(t, kept)
}

func TestAnItemIsRemovedWithItsOwnLine(t *testing.T) {
	for _, ending := range []string{"", ",", " ", ", ", "\t", ",\t"} {
		source := "f(\n    a,\n    b" + ending + "\n)\n"
		file, err := syntax.Parse(t.Context(), source, syntax.Limits{})
		require.NoError(t, err)
		at := strings.Index(source, "b")
		removal := splice.RemoveItem(file, syntax.Span{Start: at, End: at + 1})
		got := splice.Text{Content: source}.Apply(source, []splice.Edit{removal})
		assert.Equal(t, "f(\n    a,\n)\n", got.Content, "%q", ending)
	}
}
