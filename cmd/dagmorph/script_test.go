package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"dagmorph": main}) }

// TestScripts runs each testdata/*/*.txtar, in which $CHECKOUT is the repository.
// With DAGMORPH_UPDATE=1, a failing cmp updates the script instead.
func TestScripts(t *testing.T) {
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	folders, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir:           filepath.Join("testdata", folder.Name()),
				Cmds:          map[string]func(*testscript.TestScript, bool, []string){"status": status, "json": jsonValue, "zip": zipFile},
				Setup:         func(env *testscript.Env) error { env.Setenv("CHECKOUT", checkout); return nil },
				UpdateScripts: os.Getenv("DAGMORPH_UPDATE") != "",
			})
		})
	}
}

// status is `status N PROGRAM ARG...`, which requires that exit status.
func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARG...")
	}
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d, want %s", got, args[0])
	}
}

// jsonValue is `json FILE PATH VALUE`, which requires that compact JSON at a path
// such as files/0/status. A * in the path stands for each item of a list.
func jsonValue(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: json FILE PATH VALUE")
	}
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &document))
	var got strings.Builder
	encoder := json.NewEncoder(&got)
	encoder.SetEscapeHTML(false)
	ts.Check(encoder.Encode(lookUp(ts, document, strings.Split(args[1], "/"))))
	if strings.TrimSpace(got.String()) != args[2] {
		ts.Fatalf("%s is %s", args[1], &got)
	}
}

func lookUp(ts *testscript.TestScript, v any, path []string) any {
	if len(path) == 0 {
		return v
	}
	switch v := v.(type) {
	case map[string]any:
		if member, ok := v[path[0]]; ok {
			return lookUp(ts, member, path[1:])
		}
	case []any:
		if i, err := strconv.Atoi(path[0]); err == nil && i < len(v) {
			return lookUp(ts, v[i], path[1:])
		}
		if path[0] == "*" {
			each := []any{}
			for _, item := range v {
				each = append(each, lookUp(ts, item, path[1:]))
			}
			return each
		}
	}
	ts.Fatalf("there is no %s in %v", path[0], v)
	return nil
}

// zipFile is `zip ARCHIVE FILE`, which packs one file.
func zipFile(ts *testscript.TestScript, _ bool, args []string) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	ts.Check(w.AddFS(fstest.MapFS{filepath.Base(args[1]): {Data: []byte(ts.ReadFile(args[1]))}}))
	ts.Check(w.Close())
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), archive.Bytes(), 0o666))
}
