package connection_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/resolve/connection"
)

const templates = `[
  // A list is as good as a file each.
  {"uid": "produce", "outputs": {"OUT": {"conn_type": "INTERNAL_KAFKA"}}},
  {"uid": "consume", "inputs": {"IN": {"conn_type": "INTERNAL_KAFKA"}, "EXTRA": {"conn_type": "INTERNAL_KAFKA", "required": false}}},
  {"uid": "store", "outputs": {"OUT": {"conn_type": "INTERNAL_MINIO"}}},
  {"uid": "fetch", "inputs": {"IN": {"conn_type": "INTERNAL_MINIO"}}},
  {"uid": "query", "inputs": {"IN": {"conn_type": "TABLE"}}, "outputs": {"OUT": {"conn_type": "INTERNAL_KAFKA"}}},
  {"uid": 7, "name": "Tuned", "configuration": {"RATE": {"required": true}, "MODE": {"required": true, "default": "a"}, "NOTE": {}},},
  {"uid": "listed", "configuration": [{"name": "RATE", "required": true}]},
] // the last line has no end`

func read(t testing.TB, text string) (map[string]connection.Template, error) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "t.JSON"), []byte(text), 0o666))
	return connection.ReadTemplates(t.Context(), dir, 0)
}

func resolver(t testing.TB) connection.Resolver {
	found, err := read(t, templates)
	require.NoError(t, err)
	return connection.Resolver{Templates: found}
}

// document turns lines such as "consume <IN=DATASET:topic" into a pipeline, with
// one transformer on each line from the second on.
func document(name string, lines ...string) []byte {
	var transformers []string
	for i, line := range lines {
		words, sides := strings.Fields(line), map[byte][]string{}
		for _, word := range words[1:] {
			port, c, _ := strings.Cut(word[1:], "=")
			connType, ref, _ := strings.Cut(c, ":")
			sides[word[0]] = append(sides[word[0]], fmt.Sprintf(`%q: {"conn_type": %q, "ref": %q}`, port, connType, ref))
		}
		transformers = append(transformers, fmt.Sprintf(`{"uid": %q, "name": "t%d", "inputs": {%s}, "outputs": {%s}}`,
			words[0], i, strings.Join(sides['<'], ","), strings.Join(sides['>'], ",")))
	}
	return fmt.Appendf(nil, "{\"name\": %q, \"latest\": [\n%s]}", name, strings.Join(transformers, ",\n"))
}

// connections returns "TYPE:ref" for the inputs and then the outputs of each transformer.
func connections(t *testing.T, r connection.Resolver, data []byte) (all []string) {
	resolved, err := r.JSON(t.Context(), "p.json", data)
	require.NoError(t, err)
	var p struct {
		Latest []struct{ Inputs, Outputs map[string]map[string]string }
	}
	require.NoError(t, json.Unmarshal(resolved.JSON, &p))
	for _, u := range p.Latest {
		for _, c := range []map[string]string{u.Inputs["IN"], u.Inputs["EXTRA"], u.Outputs["OUT"]} {
			if c != nil {
				all = append(all, c["conn_type"]+":"+c["ref"])
			}
		}
	}
	return all
}

const (
	// As Python has it: uuid5(uuid5(UUID("5f0c6f0e-8d0b-4b57-9f43-6d1f0c7a2e19"), "p"), "a").
	saltedA = "INTERNAL_KAFKA:a-dc6e32e8-d645-5cc0-b941-d8a3bc1f0f3c"
	earlier = "a-7fb2d3a6-57cc-48b2-b7dc-cb06f628b71a"
)

func TestResolution(t *testing.T) {
	r := resolver(t)
	for name, c := range map[string]struct{ lines, want []string }{
		"one topic for all ends":   {[]string{"consume <IN=DATASET:a", "produce >OUT=DATASET:a", "consume <IN=dataset:a"}, []string{saltedA, saltedA, saltedA}},
		"one prefix":               {[]string{"store >OUT=DATASET:b/p", "fetch <IN=DATASET:s3://b/p"}, []string{"INTERNAL_MINIO:s3://b/p", "INTERNAL_MINIO:s3://b/p"}},
		"a new end joins":          {[]string{"produce >OUT=INTERNAL_KAFKA:" + earlier, "consume <IN=DATASET:a"}, []string{"INTERNAL_KAFKA:" + earlier, "INTERNAL_KAFKA:" + earlier}},
		"a concrete end is final":  {[]string{"produce >OUT=INTERNAL_KAFKA:a", "consume <IN=DATASET:a"}, []string{"INTERNAL_KAFKA:a", "INTERNAL_KAFKA:a"}},
		"no second salt":           {[]string{"consume <IN=DATASET:" + earlier}, []string{"INTERNAL_KAFKA:" + earlier}},
		"a type without a rule":    {[]string{"query <IN=DATASET:t"}, []string{"TABLE:t"}},
		"a table named as a topic": {[]string{"query <IN=TABLE:a >OUT=DATASET:a"}, []string{"TABLE:a", saltedA}},
	} {
		assert.Equal(t, c.want, connections(t, r, document("p", c.lines...)), name)
	}
	assert.NotEqual(t, []string{saltedA}, connections(t, r, document("another", "consume <IN=DATASET:a")))
}

func TestRegisteredType(t *testing.T) {
	r := resolver(t)
	r.Types = map[string]connection.Type{"TABLE": {Ref: func(scope, name string) (string, error) { return scope + "." + name, nil }}}
	assert.Equal(t, []string{"TABLE:p.t"}, connections(t, r, document("p", "query <IN=DATASET:t")))
}

func TestFaults(t *testing.T) {
	r := resolver(t)
	for want, data := range map[string][]byte{
		`^p.json:3:.* the input "IN" of "t1" is INTERNAL_MINIO, and the output "OUT" of "t0" \(p.json:2:\d+\) is INTERNAL_KAFKA`: document("p", "produce >OUT=DATASET:a", "fetch <IN=DATASET:a"),
		`"t0" is INTERNAL_KAFKA, and .*"t1" .* is INTERNAL_MINIO`:                                                                document("p", "produce >OUT=INTERNAL_KAFKA:"+earlier, "fetch <IN=DATASET:a"),
		`has the type INTERNAL_MINIO, and .* declares INTERNAL_KAFKA`:                                                            document("p", "consume <IN=INTERNAL_MINIO:a"),
		`^p.json:2:9: .*"nope".*unknown-transformer`:                                                                             document("p", "nope"),
		`(?s)"ON" .*unknown-port.*missing-input`:                                                                                 document("p", "consume <ON=DATASET:a"),
		`^[^\n]*"RATE", which the template "Tuned"[^\n]*\n[^\n]*$`:                                                               document("p", "7"),
		`"RATE", which the template "listed"`:                                                                                    document("p", "listed"),
		`starts with gs://`:                                                                                                      document("p", "fetch <IN=DATASET:gs://b"),
		`names no dataset`:                                                                                                       document("p", "fetch <IN=DATASET:s3://"),
		`2 different refs`:                                                                                                       document("p", "produce >OUT=DATASET:"+earlier, "produce >OUT="+saltedA, "consume <IN=DATASET:a"),
		`^p.json:1:1: .*"latest" must be a list, and is missing`:                                                                 []byte(`{}`),
		`^p.json:2:\d+: .*json-syntax`:                                                                                           []byte("{\n“name”: 1}"),
		`^p.json:1:201: .*json-limit`:                                                                                            []byte(strings.Repeat("[", 10_000_000)),
		`^p.json:2:6: .*"é" is given twice`:                                                                                      []byte("{\"é\": 1,\n\"é\": 2}"),
		`^p.json:1:3: .*not UTF-8`:                                                                                               []byte("{\"\xe9\": 1}"),
	} {
		_, err := r.JSON(t.Context(), "p.json", data)
		assert.Regexp(t, want, fmt.Sprint(err))
	}
	for want, text := range map[string]string{
		"duplicate-template": `[{"uid": "a"}, {"uid": "a"}]`,
		"bad-connection":     `{"uid": "a", "inputs": {"IN": {"conn_type": "DATASET"}}}`,
		"json-shape":         `{"uid": "a", "inputs": ["IN"]}`,
	} {
		_, err := read(t, text)
		assert.ErrorContains(t, err, want)
	}
}

func TestCycle(t *testing.T) {
	kafka := map[string]connection.Port{"P": {ConnType: connection.Kafka}}
	r := connection.Resolver{Templates: map[string]connection.Template{"map": {Inputs: kafka, Outputs: kafka}}}
	_, err := r.JSON(t.Context(), "p.json", document("p", "map <P=DATASET:a >P=DATASET:b", "map <P=DATASET:b >P=DATASET:a"))
	assert.ErrorContains(t, err, "[cycle]")
}

func TestSizeLimit(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "t.json"), []byte(templates), 0o666))
	_, err := connection.ReadTemplates(t.Context(), dir, 100)
	assert.ErrorContains(t, err, "--limit file-size")
}

func TestOtherFieldsAreKept(t *testing.T) {
	const text = "\ufeff{\"z\": 12345678901234567890.10, /* [ */ \"a\": \"<é\\u00e9>//\",\r\n\"latest\": [],}"
	resolved, err := resolver(t).JSON(t.Context(), "p.json", []byte(text))
	require.NoError(t, err)
	assert.Equal(t, "{\n  \"z\": 12345678901234567890.10,\n  \"a\": \"<é\\u00e9>//\",\n  \"latest\": []\n}\n", string(resolved.JSON))
}

func TestDatasetsAreTypedEdges(t *testing.T) {
	resolved, err := resolver(t).JSON(t.Context(), "p.json", document("p", "consume <IN=DATASET:b <EXTRA=DATASET:a", "produce >OUT=DATASET:a"))
	require.NoError(t, err)
	assert.Equal(t, []dag.Edge{{From: "t1", Out: "OUT", To: "t0", In: "EXTRA", Label: connection.Kafka}}, slices.Collect(resolved.Graph.Edges()))
}

func TestResolvingTwiceChangesNothing(t *testing.T) {
	r, random, resolvedOnce := resolver(t), rand.New(rand.NewPCG(1, 2)), 0
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	for range 1000 {
		var lines []string
		for range 1 + random.IntN(4) {
			lines = append(lines, pick("produce >OUT=DATASET", "consume <IN=DATASET", "consume <IN=INTERNAL_KAFKA", "store >OUT=DATASET", "fetch <IN=DATASET")+
				":"+pick("a", "b", "c/d", "s3://c/d", earlier))
		}
		if once, err := r.JSON(t.Context(), "", document("p", lines...)); err == nil {
			resolvedOnce++
			twice, err := r.JSON(t.Context(), "", once.JSON)
			require.NoError(t, err)
			require.Equal(t, string(once.JSON), string(twice.JSON))
			require.NotContains(t, string(once.JSON), connection.Dataset)
		}
	}
	assert.Greater(t, resolvedOnce, 500)
}

func TestDefinitions(t *testing.T) {
	transformer := func(defs pipeline.Definitions) *pipeline.Transformer {
		return defs.DataServices[0].Dataflows[0].Components[0].(*pipeline.Transform).Operator.Transformer
	}
	defs := pipeline.Definitions{DataServices: []pipeline.DataService{{ID: "s", Dataflows: []pipeline.Dataflow{{ID: "f", Components: []pipeline.Component{
		&pipeline.Transform{ID: "t", Operator: pipeline.Operator{Transformer: &pipeline.Transformer{
			UID: "fetch", Inputs: map[string]pipeline.Connection{"IN": {ConnType: connection.Dataset, Ref: "b/p"}},
		}}},
	}}}}}}
	resolved, err := resolver(t).Definitions(t.Context(), defs)
	require.NoError(t, err)
	assert.Equal(t, pipeline.Connection{ConnType: connection.MinIO, Ref: "s3://b/p"}, transformer(resolved).Inputs["IN"])
	assert.Equal(t, connection.Dataset, transformer(defs).Inputs["IN"].ConnType, "the argument has changed")

	_, err = connection.Resolver{}.Definitions(t.Context(), resolved)
	assert.NoError(t, err, "what is resolved needs no templates")
	_, err = connection.Resolver{}.Definitions(t.Context(), defs)
	assert.ErrorContains(t, err, "unknown-transformer")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = resolver(t).Definitions(ctx, defs)
	assert.ErrorIs(t, err, context.Canceled)
}

func FuzzJSON(f *testing.F) {
	r := resolver(f)
	f.Add(document("p", "produce >OUT=DATASET:a", "consume <IN=DATASET:a <EXTRA=INTERNAL_KAFKA:"+earlier, "fetch <IN=DATASET:b", "7"))
	f.Add([]byte(`{"latest": [{"uid": 7, "configuration": {"RATE": [1e9, /**/ null,]}}], "id": "\ud800"} //`))
	f.Fuzz(func(t *testing.T, data []byte) {
		once, err := r.JSON(t.Context(), "p.json", data)
		if err != nil {
			require.NotEqual(t, "failed", dag.DiagnosticsOf(err)[0].Code)
			return
		}
		require.True(t, json.Valid(once.JSON))
		twice, err := r.JSON(t.Context(), "p.json", once.JSON)
		require.NoError(t, err)
		require.Equal(t, string(once.JSON), string(twice.JSON))
	})
}
