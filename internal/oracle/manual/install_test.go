package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/oracle"
)

func assertPrints(t *testing.T, shown, printed string) {
	t.Helper()
	if line, ok := firstMissing(shown, printed); ok {
		t.Errorf("%q is not among\n%s", line, printed)
	}
}

func TestReleaseArchiveRunsTheMainJob(t *testing.T) {
	oracle.Airflow3.Bin(t) // too slow for plain `go test`
	unpacked := t.TempDir()
	t.Setenv("PLATFORMS", runtime.GOOS+"/"+runtime.GOARCH)
	shell(t, clone(t), unpacked, `make release VERSION=v9.9.9 && tar -xzf dist/dagmorph-v9.9.9-*.tar.gz --strip-components=1 -C "$GOBIN"`)
	printed := shell(t, unpacked, unpacked, `./dagmorph --version && ./dagmorph convert examples/dags/sales_report.py --to hdinsight`)
	assertPrints(t, "dagmorph version v9.9.9\naz hdinsight create\nisomorphic", printed)
}

func TestWheelRunsTheMainJobOutsideTheCheckout(t *testing.T) {
	tools, home := oracle.Tools.Bin(t), t.TempDir()
	t.Setenv("DIST", filepath.Join(home, "my wheels"))
	shell(t, clone(t), tools, "make wheel")
	require.NoError(t, os.WriteFile(filepath.Join(home, "sales.py"), []byte(read(t, "examples/dags/sales_report.py")), 0o644))
	printed := shell(t, home, tools, `
		python -m venv env
		env/bin/pip install --no-index --disable-pip-version-check --find-links "$DIST" dagmorph
		env/bin/dagmorph convert sales.py --to hdinsight
		env/bin/pip uninstall --yes dagmorph`)
	assertPrints(t, "Successfully installed dagmorph-0.0.0+devel\naz hdinsight create\nisomorphic", printed)
	assert.NoFileExists(t, filepath.Join(home, "env/bin/dagmorph"))
}

var yamlBlock = regexp.MustCompile("(?ms)^```yaml\n(.*?)^```")

func TestPreCommitHookStopsAnOutdatedOutput(t *testing.T) {
	tools := oracle.Airflow3.Bin(t)
	origin, project := clone(t), t.TempDir()
	t.Setenv("PRE_COMMIT_HOME", t.TempDir())
	t.Setenv("GOMODCACHE", strings.TrimSpace(shell(t, origin, tools, "go env GOMODCACHE")))
	t.Setenv("GOPROXY", "off")
	commit := strings.TrimSpace(shell(t, origin, tools, commitAll+" && git rev-parse HEAD"))
	config := strings.NewReplacer("URL", origin, "COMMIT", commit).Replace(yamlBlock.FindStringSubmatch(read(t, "docs/install.md"))[1])
	require.NoError(t, os.WriteFile(filepath.Join(project, ".pre-commit-config.yaml"), []byte(config), 0o644))
	require.NoError(t, os.CopyFS(filepath.Join(project, "dags"), os.DirFS(filepath.Join(root, "examples/dags"))))

	printed := shell(t, project, tools, commitAll+`
		pre-commit run && exit 1
		"$PRE_COMMIT_HOME"/repo*/golangenv-*/bin/dagmorph convert dags --to dataproc -o dataproc/dags
		pre-commit run
		sed -i 's/"build_report"/"make_report"/' dags/sales_report.py && git add -A
		pre-commit run && exit 1
		true`)
	assertPrints(t, "Failed\nPassed\nFailed\nsales_report.py", printed)
}
