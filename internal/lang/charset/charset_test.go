package charset_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/internal/lang/charset"
)

func TestOffsetsCountFromTheStartOfTheText(t *testing.T) {
	const text = ",é;,b"
	marks := charset.Of(",;")
	assert.Equal(t, 3, marks.Next(text, 1))
	assert.Equal(t, 5, marks.Skip(text, 3))
	assert.Equal(t, len(text), marks.Next(text, 5))
	assert.True(t, marks.OccursIn(text))
	assert.False(t, marks.OccursIn("éb"))
}
