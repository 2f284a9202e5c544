package reading

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// TestLeftOpen has scripts that CPython runs, and whose value the evaluator cannot tell.
// It must show an unknown one or stop, and may not claim that the script raises.
func TestLeftOpen(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/open.txtar")
	require.NoError(t, err)
	var scripts []string
	for _, f := range archive.Files {
		scripts = append(scripts, "from check import show\n"+string(f.Data))
	}
	for i, inCPython := range runInCPython(t, scripts) {
		name := archive.Files[i].Name
		require.NotEmpty(t, inCPython, name)
		require.NotContains(t, strings.Join(inCPython, " "), "raises", name)
		got, refusal := evaluate(t, scripts[i])
		for _, value := range got {
			assert.Equal(t, unknown, value, name)
		}
		if refusal == nil {
			assert.Len(t, got, len(inCPython), name)
		} else if !refusal.MayBeCaught {
			assert.Contains(t, []eval.Reason{eval.Undecided, eval.Unsupported, eval.Escape}, refusal.Reason, name)
		}
	}
}
