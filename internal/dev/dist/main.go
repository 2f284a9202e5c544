// Command dist builds what a release hands out: for each platform a Python wheel
// that holds the dagmorph command, and an archive of the command with its manual.
// `make wheel` and `make release` run it from the root of the checkout.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/dagmorph/dagmorph/internal/files/atomicfile"
)

// A file is a package, or a member of one.
type file struct {
	name       string
	data       []byte
	executable bool
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	out := flag.String("o", "dist", "write into this `folder`")
	version := flag.String("version", "", "the `version`, as git describe prints it")
	archives := flag.Bool("archives", false, "write archives beside the wheels")
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = []string{runtime.GOOS + "/" + runtime.GOARCH}
	}
	if err := run(*out, *version, names, *archives); err != nil {
		log.Fatal(err)
	}
}

// run writes the packages of all the platforms, or none.
func run(out, version string, names []string, archives bool) error {
	pythonVersion, err := pep440(version)
	if err != nil {
		return err
	}
	platforms, err := platformsNamed(names)
	if err != nil {
		return err
	}
	checkout := os.DirFS(".")
	var packages []file
	for _, p := range platforms {
		command, err := build(p, version)
		if err != nil {
			return err
		}
		w, err := wheel(checkout, p, pythonVersion, command)
		if err != nil {
			return err
		}
		packages = append(packages, w)
		if !archives {
			continue
		}
		a, err := archive(checkout, p, version, command)
		if err != nil {
			return err
		}
		packages = append(packages, a)
	}
	return deliver(out, packages)
}

func deliver(out string, packages []file) error {
	var batch atomicfile.Batch
	defer batch.Discard()
	var paths []string
	for _, p := range packages {
		path := filepath.Join(out, p.name)
		if err := batch.Add(path, bytes.NewReader(p.data), 0o666); err != nil {
			return err
		}
		paths = append(paths, path)
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	fmt.Println(strings.Join(paths, "\n"))
	return nil
}

// build compiles the command. Without cgo it needs no library of the system.
func build(p platform, version string) (file, error) {
	dir, err := os.MkdirTemp("", "dagmorph-dist")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, p.command())
	flags := "-s -w -X github.com/dagmorph/dagmorph/internal/command/cli.release=" + version
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags", flags, "-o", path, "./cmd/dagmorph")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.os, "GOARCH="+p.arch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return file{}, fmt.Errorf("building for %s: %w", p, err)
	}
	data, err := os.ReadFile(path)
	return file{name: p.command(), data: data, executable: true}, err
}
