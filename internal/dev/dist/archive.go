package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"
)

// archive packs the command, its manual and the examples in one folder, in the
// format that the platform opens without other tools.
func archive(checkout fs.FS, p platform, version string, command file) (file, error) {
	members := []file{command}
	for _, root := range []string{"README.md", "LICENSE", "docs", "examples"} {
		below, err := filesBelow(checkout, root)
		if err != nil {
			return file{}, err
		}
		members = append(members, below...)
	}
	folder := fmt.Sprintf("dagmorph-%s-%s-%s", version, p.os, p.arch)
	for i := range members {
		members[i].name = path.Join(folder, members[i].name)
	}
	if p.os == "windows" {
		data, err := zipped(members)
		return file{name: folder + ".zip", data: data}, err
	}
	data, err := tarred(members)
	return file{name: folder + ".tar.gz", data: data}, err
}

func filesBelow(checkout fs.FS, root string) (files []file, err error) {
	err = fs.WalkDir(checkout, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := fs.ReadFile(checkout, name)
		files = append(files, file{name: name, data: data, executable: info.Mode()&0o100 != 0})
		return err
	})
	return files, err
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

// modified is the time of every member, so that one commit gives the same bytes.
func modified() time.Time { return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC) }

func zipped(members []file) ([]byte, error) {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: modified()}
		header.SetMode(m.mode())
		content, err := w.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := content.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return packed.Bytes(), err
}

func tarred(members []file) ([]byte, error) {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressed)
	for _, m := range members {
		header := &tar.Header{Name: m.name, Mode: int64(m.mode()), Size: int64(len(m.data)), ModTime: modified()}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), compressed.Close())
	return packed.Bytes(), err
}
