package state_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/dag/pipeline/state"
)

func withParameter(name string, v dag.Value) pipeline.Definitions {
	t := step("a")
	t.Parameters = dag.Dict{{Key: name, Value: v}}
	return service(flow("f", t))
}

func TestNoSecretIsStored(t *testing.T) {
	a := holding(t, service())
	for _, v := range []dag.Value{
		dag.String(`a.PlainLoginModule required username="u" password="hunter2";`),
		dag.String("jdbc:oracle:thin:scott/hunter2@host"),
		dag.String("user=u&password=hunter2"),
		dag.List{dag.String("--password"), dag.String("hunter2")},
		dag.Dict{{Key: "name", Value: dag.String("GITHUB_TOKEN")}, {Key: "value", Value: dag.String("hunter2")}},
	} {
		_, err := a.Apply(t.Context(), withParameter("p", v))
		require.ErrorContains(t, err, "[inline-secret]", v)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	for name, text := range map[string]string{"page_token": "abc", "where": "token='comma'", "password": "{{ conn.db.password }}"} {
		_, err := a.Apply(t.Context(), withParameter(name, dag.String(text)))
		assert.NoError(t, err)
	}
}

// The first release did not know every spelling of a secret.
func TestASecretThatIsStoredAlreadyBlocksNothing(t *testing.T) {
	a := holding(t, service(flow("f", step("a"))))
	require.NoError(t, a.Store.Commit(t.Context(), snapshot(t, a).Revision, []state.Record{{
		Address: "s/f/a", Kind: pipeline.KindTransform,
		Definition: `{"id":"a","operator":{"python":"pass"},"parameters":{"p":"jdbc:oracle:thin:scott/hunter2@host"}}`,
	}}, nil))

	_, err := a.ApplyDataflow(t.Context(), "s", flow("other", step("b")))
	require.NoError(t, err)
	download(t, a, t.TempDir(), state.DownloadOptions{}, "s")

	plan, err := a.Apply(t.Context(), withParameter("p", dag.String("jdbc:oracle:thin:@host")))
	require.NoError(t, err)
	document, err := json.Marshal(plan)
	require.NoError(t, err)
	assert.Contains(t, plan.String(), "scott/***@host")
	assert.Contains(t, string(document), "scott/***@host")
}
