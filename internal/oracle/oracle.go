// Package oracle runs the real programs that judge dagmorph's output: Airflow
// with its providers, and the Python libraries installed beside it. `make test`
// sets them up. The suites that need them lie in the folders below.
package oracle

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// An Env is one pinned Python environment.
type Env string

// The environments, named as their files in requirements/ are.
const (
	Airflow3 Env = "airflow3"
	Airflow2 Env = "airflow2"
	Amazon   Env = "amazon"
	ONNX     Env = "onnx"
)

// Tools is the environment of uv, which installs the others.
const Tools Env = "tools"

// Unavailable skips a test that lacks something it needs. In CI, which
// provides everything, it fails the test instead.
func Unavailable(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("DAGMORPH_REQUIRE_ORACLES") != "" {
		t.Fatalf("%s is missing, and no suite may be skipped", what)
	}
	t.Skipf("%s is missing; see docs/testing.md", what)
}

// Program is [Unavailable] unless a program is on the PATH.
func Program(t testing.TB, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		Unavailable(t, "the program "+name)
	}
}

// Bin returns the folder of the environment's programs.
func (e Env) Bin(t testing.TB) string {
	t.Helper()
	root := os.Getenv("DAGMORPH_VENVS")
	bin := filepath.Join(root, string(e), "bin")
	if _, err := os.Stat(bin); root == "" || err != nil {
		Unavailable(t, "the Python environment "+string(e))
	}
	return bin
}

// Command returns a command that runs the environment's Python with an empty
// Airflow home, dummy credentials, and no way for a cloud SDK to find real ones.
func (e Env) Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	bin, home := e.Bin(t), t.TempDir()
	cmd := exec.CommandContext(t.Context(), filepath.Join(bin, "python"), args...)
	cmd.Env = []string{
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"JAVA_HOME=" + os.Getenv("JAVA_HOME"),
		"HOME=" + home,
		"LANG=C.UTF-8",
		"AIRFLOW_HOME=" + home,
		"AIRFLOW__CORE__LOAD_EXAMPLES=false",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=dummy",
		"AWS_SECRET_ACCESS_KEY=dummy",
		"AWS_DEFAULT_REGION=us-east-1",
		"AWS_ENDPOINT_URL=http://127.0.0.1:9",
		"NO_GCE_CHECK=true",
		"SPARK_LOCAL_IP=127.0.0.1",
	}
	return cmd
}

// Output runs cmd and returns its standard output. It fails the test, showing
// the standard error, if the command fails.
func Output(t testing.TB, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return out
}
