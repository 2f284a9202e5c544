package convert

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/templates"
)

// The conversions of a trial share their readings, and must not see each other in them.
func TestTrialIsWhatEachConversionDoes(t *testing.T) {
	var all []*Template
	for _, builtin := range templates.All() {
		template, err := LoadTemplate(builtin.Name, "", TemplateOptions{})
		require.NoError(t, err)
		all = append(all, template)
	}
	o := Options{Paths: []string{"../../../examples/dags", "../../../examples/inhouse", "../../../examples/serverless"}, Airflow: 3}
	trial, err := Try(t.Context(), o, all)
	require.NoError(t, err)
	defer trial.Close()
	for i, tried := range trial.Reports {
		o.Template, o.Output = all[i], filepath.Join(t.TempDir(), "out")
		done, err := Run(t.Context(), o)
		require.NoError(t, err)
		var want, got bytes.Buffer
		require.NoError(t, done.writeJSON(&want))
		require.NoError(t, tried.writeJSON(&got))
		require.Equal(t, want.String(), got.String())
		for j, f := range done.Files {
			assert.Equal(t, string(f.output), string(tried.Files[j].output), f.Path)
		}
	}
}
