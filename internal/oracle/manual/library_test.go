package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/oracle"
)

var fenced = regexp.MustCompile("(?ms)^```(?:console|go)\n(.*?)^```")

// The first three blocks of the page set up a module, give its program and run it.
func TestAnotherModuleTakesTheLibraryFromGit(t *testing.T) {
	oracle.Airflow3.Bin(t) // too slow for plain `go test`
	blocks := fenced.FindAllStringSubmatch(read(t, "docs/library.md"), 3)
	require.Len(t, blocks, 3)
	setup, program := strings.ReplaceAll("\n"+blocks[0][1], "\n$ ", "\n"), blocks[1][1]
	run, output, _ := strings.Cut(strings.TrimPrefix(blocks[2][1], "$ "), "\n")
	assert.Less(t, strings.Count(program, "\n"), 40)

	origin, module, bin := clone(t), t.TempDir(), t.TempDir()
	for name, value := range map[string]string{
		"DAGMORPH_URL":      "file://" + origin,
		"GIT_CONFIG_GLOBAL": filepath.Join(t.TempDir(), "gitconfig"),
		// Nothing but that URL is fetched: the dependencies are in the module cache.
		"GIT_ALLOW_PROTOCOL": "file", "GOPROXY": "off", "GOSUMDB": "off", "GONOPROXY": "github.com/dagmorph",
		"GOFLAGS": os.Getenv("GOFLAGS") + " -modcacherw",
	} {
		t.Setenv(name, value)
	}
	cache := strings.TrimSpace(shell(t, module, bin, "go env GOMODCACHE"))
	t.Cleanup(func() { forgetModule(t, cache) })
	shell(t, origin, bin, commitAll)

	shell(t, module, bin, setup)
	require.NoError(t, os.WriteFile(filepath.Join(module, "main.go"), []byte(program), 0o644))
	assert.Equal(t, output, shell(t, module, bin, "CGO_ENABLED=0 "+run))
	converted := shell(t, origin, bin, `"$GOBIN/dagmorph" convert examples/dags/sales_report.py --to hdinsight`)
	assert.Contains(t, converted, "az hdinsight create")
	assert.Contains(t, converted, "isomorphic")
}

// forgetModule removes dagmorph from the module cache. The test shares the user's
// cache, since in another one every dependency would be compiled again.
func forgetModule(t *testing.T, cache string) {
	paths := []string{filepath.Join(cache, "github.com/dagmorph"), filepath.Join(cache, "cache/download/github.com/dagmorph")}
	repositories, _ := filepath.Glob(filepath.Join(cache, "cache/vcs/*.info"))
	for _, info := range repositories {
		if url, _ := os.ReadFile(info); strings.HasSuffix(string(url), "github.com/dagmorph/dagmorph") {
			dir := strings.TrimSuffix(info, ".info")
			paths = append(paths, dir, info, dir+".lock")
		}
	}
	for _, path := range paths {
		assert.NoError(t, os.RemoveAll(path))
	}
}
