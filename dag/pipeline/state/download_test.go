package state_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/dag/pipeline/state"
)

// contents returns the text of each file below dir, but for the record.
func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && entry.Name() != ".dagmorph.sum" {
			data, _ := os.ReadFile(filepath.Join(dir, path))
			files[path] = string(data)
		}
		return err
	}))
	return files
}

func download(t *testing.T, a state.Applier, dir string, options state.DownloadOptions, addresses ...string) {
	for _, address := range addresses {
		_, err := state.Download(t.Context(), a.Store, address, dir, options)
		require.NoError(t, err)
	}
}

func TestADownloadRebuildsTheState(t *testing.T) {
	a, dir := holding(t, everything(t)), t.TempDir()
	download(t, a, dir, state.DownloadOptions{}, "/", "shop", "finance")
	assert.ElementsMatch(t, snapshot(t, a).Records, snapshot(t, holding(t, read(t, dir))).Records)
	files := contents(t, dir)
	assert.Equal(t, "\xff\x00parse", files["orders/components/custom.parser.py"])
	assert.Equal(t, "val rank = 1", files["orders/components/ranked.scala"])
	assert.NotContains(t, files["shop.yaml"], "SELECT")
}

func TestDownloadsShareAFolder(t *testing.T) {
	other := step("a")
	other.Operator.Python = "other"
	a, dir := holding(t, service(flow("f", step("a"), step("A")), flow("g", other))), t.TempDir()
	for range 2 {
		download(t, a, dir, state.DownloadOptions{}, "s/f", "s/g")
		assert.Empty(t, outline(a.Plan(t.Context(), read(t, dir))))
		assert.Len(t, contents(t, dir), 5)
	}
}

func TestAnotherDefinitionIsNotReplaced(t *testing.T) {
	a, dir := holding(t, service(flow("f", step("a")), flow("g", step("a")))), t.TempDir()
	download(t, a, dir, state.DownloadOptions{}, "s/f/a")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\n\nvar s, g, a int\n"), 0o666))
	before := contents(t, dir)
	for _, options := range []state.DownloadOptions{{}, {Go: true}} {
		_, err := state.Download(t.Context(), a.Store, "s/g/a", dir, options)
		assert.ErrorContains(t, err, "defines something else")
	}
	assert.Equal(t, before, contents(t, dir))
}

func TestNothingIsWrittenOutsideTheFolder(t *testing.T) {
	a, outer := holding(t, service(flow("f", step("a")))), t.TempDir()
	require.NoError(t, a.Store.Commit(t.Context(), snapshot(t, a).Revision, []state.Record{ // no apply would store these
		{Address: "s/..", Kind: pipeline.KindDataflow, Definition: `{"id":".."}`},
		{Address: `s/../..\..\x`, Kind: pipeline.KindTransform, Definition: `{"id":"..\\..\\x","operator":{"sql":"x"}}`},
	}, nil))
	download(t, a, filepath.Join(outer, "out"), state.DownloadOptions{}, "s")
	files := contents(t, outer)
	assert.Len(t, files, 3)
	assert.Contains(t, files, "out/_/components/_.._x.sql")

	linked := filepath.Join(outer, "linked")
	require.NoError(t, os.Mkdir(linked, 0o777))
	require.NoError(t, os.Symlink(outer, filepath.Join(linked, "f")))
	_, err := state.Download(t.Context(), a.Store, "s", linked, state.DownloadOptions{})
	assert.ErrorContains(t, err, "[unwritable]")
	assert.Equal(t, files, contents(t, outer), "a failure leaves no file, not even of the dataflow before")
}

func TestYourOwnTemplate(t *testing.T) {
	a, dir := holding(t, service(flow("f", step("a")))), t.TempDir()
	own := func(text string) state.DownloadOptions {
		return state.DownloadOptions{Templates: fstest.MapFS{"yaml.tmpl": {Data: []byte(text)}}}
	}
	download(t, a, dir, own("\ufeff# {{ .Key }} {{ .ID }}\r\n{{ range .Definition.Components }}{{ yaml . }}{{ end }}"), "s/f")
	want := map[string]string{
		"f.yaml":          "# dataflow f\nkind: transform\nid: a\noperator:\n  python:\n    file: components/a.py",
		"components/a.py": "pass",
	}
	assert.Equal(t, want, contents(t, dir))

	_, err := state.Download(t.Context(), a.Store, "s/f", dir, own("ok\n{{ .Missing }}"))
	assert.ErrorContains(t, err, "yaml.tmpl:2:")
	assert.Equal(t, want, contents(t, dir))
}

func TestAddressesThatAreNotStored(t *testing.T) {
	a := holding(t, service(flow("orders")))
	for address, want := range map[string]string{"s/ordres": `Did you mean "s/orders"?`, "s/orders/x": "[not-stored]", "/": "[not-stored]", "s//x": "[bad-address]"} {
		_, err := state.Download(t.Context(), a.Store, address, t.TempDir(), state.DownloadOptions{})
		assert.ErrorContains(t, err, want)
	}
}

func TestDownloadedProgramsRebuildTheState(t *testing.T) {
	defs := everything(t)
	defs.DataServices[0].Dataflows = append(defs.DataServices[0].Dataflows, newWorld(1).DataServices[0].Dataflows[0])
	a, path := holding(t, defs), filepath.Join(t.TempDir(), "copy.db")
	copied := opened(t, path)
	require.Equal(t, "create finance", outline(copied.ApplyDataService(t.Context(), pipeline.DataService{ID: "finance"})))
	for _, address := range []string{"/", "shop", "finance/books", "shop/orders/paid"} {
		dir := t.TempDir()
		download(t, a, dir, state.DownloadOptions{Go: true}, address)
		out, err := exec.CommandContext(t.Context(), "go", "run", filepath.Join(dir, "main.go"), "-state", path).CombinedOutput()
		require.NoError(t, err, "%s: %s", address, out)
	}
	assert.ElementsMatch(t, snapshot(t, a).Records, snapshot(t, copied).Records)
}
