package outdir

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// recordName is the name of the record, at the top of an output folder. There is
// none in the folders below, which a DAG factory may list.
const recordName = ".dagmorph.sum"

// A record holds the digests of what dagmorph wrote, by each file's path within
// the folder. A file has two while it is being replaced, or after a merge.
//
// On disk it has sha256sum's format, in order of path and with no time or
// version, so that it changes only with the files and merges well.
type record map[string][]string

// readRecord returns the record of a folder, which is empty if it has none. It
// passes over other lines, so both sides of a merge conflict count.
func readRecord(dir string) record {
	r := record{}
	text, _ := os.ReadFile(filepath.Join(dir, recordName)) // without it, fewer files are ours
	for line := range strings.Lines(string(text)) {
		digest, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "  ")
		if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
			name = unquoted
		}
		if len(digest) == hex.EncodedLen(sha256.Size) && filepath.IsLocal(name) {
			r.add(name, digest)
		}
	}
	return r
}

func (r record) add(name, digest string) {
	if !slices.Contains(r[name], digest) {
		r[name] = append(r[name], digest)
	}
}

func (r record) text() []byte {
	text := []byte("# The files that dagmorph wrote here, and may replace. Keep this file with them.\n")
	for _, name := range slices.Sorted(maps.Keys(r)) {
		spelled := name
		if strings.ContainsAny(name, "\"\r\n") {
			spelled = strconv.Quote(name)
		}
		for _, digest := range r[name] {
			text = fmt.Appendf(text, "%s  %s\n", digest, spelled)
		}
	}
	return text
}

// nameWithin returns the name that the record of dir has for a path below it.
func nameWithin(dir, path string) string {
	name, _ := filepath.Rel(dir, path)
	return filepath.ToSlash(name)
}

func digestOf(content io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return hex.EncodeToString(hash.Sum(nil)), err
}

func digestAt(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return digestOf(file)
}

// largestText bounds the files whose line ends a checkout is taken to have changed.
const largestText = 16 << 20

// isAmong reports whether the file at path, whose digest is found, is one of those
// written. Other line ends are no edit, since git changes them at a checkout.
func isAmong(written []string, path, found string) bool {
	if slices.Contains(written, found) {
		return true
	}
	if info, err := os.Stat(path); len(written) == 0 || err != nil || info.Size() > largestText {
		return false
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	unix := bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	windows := bytes.ReplaceAll(unix, []byte("\n"), []byte("\r\n"))
	return slices.ContainsFunc([][]byte{unix, windows}, func(variant []byte) bool {
		digest, _ := digestOf(bytes.NewReader(variant))
		return slices.Contains(written, digest)
	})
}
