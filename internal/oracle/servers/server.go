package servers

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Installed returns the folder in which `make test-servers` has put a program. It
// skips the test in any other run.
func Installed(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("DAGMORPH_SERVERS")
	if root == "" {
		t.Skip("`make test-servers` runs this suite")
	}
	folder := filepath.Join(root, name)
	if _, err := os.Stat(filepath.Join(folder, ".installed")); err != nil {
		t.Fatalf("%s is not installed: %v", name, err)
	}
	return folder
}

// FreePort returns a port of 127.0.0.1 on which nothing listens.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Start runs a server until the test ends, and returns once ready reports true.
// A test that fails shows the server's output.
func Start(t testing.TB, server *exec.Cmd, ready func() bool) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "server.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // a server ends by being killed
		close(ended)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill() // it may have ended already
		<-ended
		if t.Failed() {
			output, _ := os.ReadFile(log.Name())
			t.Logf("%s:\n%s", server.Path, output)
		}
	})

	const patience = 3 * time.Minute
	deadline := time.After(patience)
	for !ready() {
		select {
		case <-ended:
			t.Fatalf("%s ended before it was ready", server.Path)
		case <-deadline:
			t.Fatalf("%s is not ready after %s", server.Path, patience)
		case <-time.After(100 * time.Millisecond):
		}
	}
}
