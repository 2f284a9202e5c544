package main

import (
	"fmt"
	"slices"
)

// A platform is a system for which dagmorph is released.
type platform struct {
	os, arch string // as Go names them
	// wheelTags are the systems on which pip may install the wheel.
	wheelTags []string
}

// platforms is the table of them all. The command is linked statically, so one
// Linux wheel serves glibc and musl. Go 1.26 needs macOS 12.
func platforms() []platform {
	return []platform{
		{"linux", "amd64", []string{"manylinux_2_17_x86_64", "musllinux_1_1_x86_64"}},
		{"linux", "arm64", []string{"manylinux_2_17_aarch64", "musllinux_1_1_aarch64"}},
		{"darwin", "amd64", []string{"macosx_12_0_x86_64"}},
		{"darwin", "arm64", []string{"macosx_12_0_arm64"}},
		{"windows", "amd64", []string{"win_amd64"}},
		{"windows", "arm64", []string{"win_arm64"}},
	}
}

// platformsNamed takes names such as linux/amd64, or the one name "all".
func platformsNamed(names []string) ([]platform, error) {
	all := platforms()
	if slices.Equal(names, []string{"all"}) {
		return all, nil
	}
	var named []platform
	for _, name := range names {
		i := slices.IndexFunc(all, func(p platform) bool { return p.String() == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no release for %q, only for %v", name, all)
		}
		named = append(named, all[i])
	}
	return named, nil
}

func (p platform) String() string { return p.os + "/" + p.arch }

// command returns the name of the command's file.
func (p platform) command() string {
	if p.os == "windows" {
		return "dagmorph.exe"
	}
	return "dagmorph"
}
