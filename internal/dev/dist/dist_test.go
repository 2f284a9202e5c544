package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/oracle"
)

func TestVersionsForPython(t *testing.T) {
	for described, want := range map[string]string{
		"v1.2.0":                  "1.2.0",
		"1.2":                     "1.2",
		"v1.2.0-rc.1":             "1.2.0rc1",
		"V1.2.0-Beta2":            "1.2.0b2",
		"v1.2.0-4-g0f854c6-dirty": "1.2.0+4.g0f854c6.dirty",
		"v1.2.0-rc.1-4-g0f854c6":  "1.2.0rc1+4.g0f854c6",
		"0f854c6":                 "0.0.0+0f854c6",
		"1234567":                 "0.0.0+1234567",
	} {
		got, err := pep440(described)
		assert.NoError(t, err)
		assert.Equal(t, want, got, described)
	}
	for _, bad := range []string{"", "v1.2.0 -X", "../v1", "v1..2"} {
		_, err := pep440(bad)
		assert.ErrorContains(t, err, "is no version", bad)
	}
}

func TestAnUnknownPlatformWritesNothing(t *testing.T) {
	out := filepath.Join(t.TempDir(), "dist")
	assert.ErrorContains(t, run(out, "v1.0", []string{"linux/amd64", "plan9/386"}, true), `no release for "plan9/386"`)
	assert.NoDirExists(t, out)
}

func checkout() fs.FS {
	return fstest.MapFS{
		"README.md":       {Data: []byte("# dagmorph\n")},
		"LICENSE":         {Data: []byte("terms\n")},
		"docs/convert.md": {Data: []byte("# Converting\n")},
		"examples/run.sh": {Data: []byte("true\n"), Mode: 0o755},
	}
}

func TestTheArchiveForWindowsIsAZip(t *testing.T) {
	windows := platform{os: "windows", arch: "arm64"}
	a, err := archive(checkout(), windows, "v1.0", file{name: windows.command(), executable: true})
	require.NoError(t, err)
	assert.Equal(t, "dagmorph-v1.0-windows-arm64.zip", a.name)
	r, err := zip.NewReader(bytes.NewReader(a.data), int64(len(a.data)))
	require.NoError(t, err)
	modes := map[string]fs.FileMode{}
	for _, f := range r.File {
		modes[strings.TrimPrefix(f.Name, "dagmorph-v1.0-windows-arm64/")] = f.Mode()
	}
	assert.Equal(t, map[string]fs.FileMode{
		"dagmorph.exe": 0o755, "README.md": 0o644, "LICENSE": 0o644, "docs/convert.md": 0o644, "examples/run.sh": 0o755,
	}, modes)
}

// The installer is told each system in its own words, and must pick that system's wheel from all.
func TestAnInstallerPicksTheWheelOfEachSystem(t *testing.T) {
	wheels := t.TempDir()
	for _, p := range platforms() {
		w, err := wheel(checkout(), p, "1.0", file{name: p.command(), data: []byte(p.String()), executable: true})
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(wheels, w.name), w.data, 0o644))
	}
	for system, want := range map[string]string{
		"x86_64-unknown-linux-gnu":   "linux/amd64",
		"x86_64-unknown-linux-musl":  "linux/amd64",
		"aarch64-unknown-linux-gnu":  "linux/arm64",
		"aarch64-unknown-linux-musl": "linux/arm64",
		"x86_64-apple-darwin":        "darwin/amd64",
		"aarch64-apple-darwin":       "darwin/arm64",
		"x86_64-pc-windows-msvc":     "windows/amd64",
		"aarch64-pc-windows-msvc":    "windows/arm64",
	} {
		target := t.TempDir()
		cmd := oracle.Tools.Command(t, "-m", "uv", "pip", "install", "--offline", "--no-index", "--find-links", wheels,
			"--python-platform", system, "--target", target, "dagmorph")
		oracle.Output(t, cmd)
		commands, err := filepath.Glob(filepath.Join(target, "bin", "dagmorph*"))
		require.NoError(t, err)
		require.Len(t, commands, 1, system)
		got, err := os.ReadFile(commands[0])
		require.NoError(t, err)
		assert.Equal(t, want, string(got), system)
	}
}
