package writer

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCodeMayStandUnderSeveralLabels(t *testing.T) {
	value := text("v")
	c := assignment("x", call("f", keyword("a", value), brackets("{", []*code{entry("b", value)}, "}"), value))
	const want = `x = f(a="v", {"b": "v"}, "v")`
	assert.Equal(t, want, c.String())
	assert.Equal(t, lineWidth-len(want), c.room(lineWidth))
}
