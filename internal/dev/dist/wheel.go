package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"strings"
)

const metadata = `Metadata-Version: 2.4
Name: dagmorph
Version: %s
Summary: Convert Airflow DAGs between Spark platforms, and check that their flow is unchanged
License-Expression: Apache-2.0
License-File: LICENSE
Description-Content-Type: text/markdown

%s`

// wheel packs the command as a script, which pip puts beside python. The wheel
// holds no Python and requires nothing, so it cannot disturb Airflow's pins.
func wheel(checkout fs.FS, p platform, version string, command file) (file, error) {
	readme, err := fs.ReadFile(checkout, "README.md")
	if err != nil {
		return file{}, err
	}
	license, err := fs.ReadFile(checkout, "LICENSE")
	if err != nil {
		return file{}, err
	}
	stem := "dagmorph-" + version
	info := stem + ".dist-info/"
	command.name = stem + ".data/scripts/" + command.name
	members := []file{
		command,
		{name: info + "licenses/LICENSE", data: license},
		{name: info + "METADATA", data: fmt.Appendf(nil, metadata, version, readme)},
		{name: info + "WHEEL", data: wheelInfo(p)},
	}
	members = append(members, record(info+"RECORD", members))
	data, err := zipped(members)
	return file{name: stem + "-py3-none-" + strings.Join(p.wheelTags, ".") + ".whl", data: data}, err
}

func wheelInfo(p platform) []byte {
	info := []byte("Wheel-Version: 1.0\nGenerator: dagmorph\nRoot-Is-Purelib: false\n")
	for _, tag := range p.wheelTags {
		info = fmt.Appendf(info, "Tag: py3-none-%s\n", tag)
	}
	return info
}

// record lists each member with its hash and size, and itself without.
func record(name string, members []file) file {
	var rows []byte
	for _, m := range members {
		sum := sha256.Sum256(m.data)
		rows = fmt.Appendf(rows, "%s,sha256=%s,%d\n", m.name, base64.RawURLEncoding.EncodeToString(sum[:]), len(m.data))
	}
	return file{name: name, data: fmt.Appendf(rows, "%s,,\n", name)}
}
