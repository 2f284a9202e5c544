package key_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/internal/airflow/key"
)

func TestAccepts(t *testing.T) {
	for _, c := range []struct {
		id          string
		task, group bool
	}{
		{"load_2-b", true, true},
		{"données", true, true},
		{"a.b", true, false},
		{strings.Repeat("é", 200), true, true},
		{strings.Repeat("é", 250), true, false},
		{strings.Repeat("a", 251), false, false},
		{"", false, false},
		{"a b", false, false},
		{"e\u0301", false, false}, // an accent as a character of its own
	} {
		assert.Equal(t, c.task, key.Task.Accepts(c.id), "the task %q", c.id)
		assert.Equal(t, c.task, key.DAG.Accepts(c.id), "the DAG %q", c.id)
		assert.Equal(t, c.group, key.Group.Accepts(c.id), "the group %q", c.id)
	}
}
