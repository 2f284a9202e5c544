//go:build unix

package store

import (
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/oracle"
)

const password = "hunter2"

// startPostgres runs a server until the test ends, and returns its URL.
func startPostgres(t *testing.T) string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // which Debian keeps off the PATH
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		oracle.Unavailable(t, "PostgreSQL")
	}
	dir, err := os.MkdirTemp("", "dagmorph-postgres") // another user cannot enter t.TempDir
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	require.NoError(t, os.WriteFile(filepath.Join(dir, "password"), []byte(password), 0o644))
	owner := unprivileged(t, dir)
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(found[len(found)-1]), name), args...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	oracle.Output(t, command("initdb", "-D", "data", "-U", "tester", "--pwfile=password", "--auth=password", "--no-sync", "--no-locale", "-E", "UTF8"))

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	listener.Close()
	server := command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F")
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		server.Process.Signal(syscall.SIGINT)
		server.Wait()
	})

	url := fmt.Sprintf("postgres://tester:%s@127.0.0.1:%s/postgres?sslmode=disable", password, port)
	db := connect(t, "pgx", url)
	require.Eventually(t, func() bool { return db.Ping() == nil }, time.Minute, 20*time.Millisecond, "PostgreSQL did not start")
	return url
}

// unprivileged gives dir to a user as whom the server will run, since it refuses root.
func unprivileged(t *testing.T, dir string) *syscall.Credential {
	if os.Getuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	require.NoError(t, err)
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	require.NoError(t, os.Chown(dir, uid, gid))
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func connect(t *testing.T, driver, location string) *sql.DB {
	db, err := sql.Open(driver, location)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}
