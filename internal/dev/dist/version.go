package main

import (
	"fmt"
	"regexp"
	"strings"
)

// described is what git describe prints: a tag such as v1.2.0 or v1.2.0-rc.1, then
// what tells a later build from it. Without a tag there is only that last part.
var described = regexp.MustCompile(`^(?:v?(\d+(?:\.\d+)+)(?:-(a|alpha|b|beta|rc)\.?(\d+))?(?:-|$))?([a-z0-9]+(?:[-.][a-z0-9]+)*)?$`)

// pep440 returns a version in the normal form that Python's packages need.
func pep440(version string) (string, error) {
	parts := described.FindStringSubmatch(strings.ToLower(version))
	if parts == nil || version == "" {
		return "", fmt.Errorf("%q is no version: give one such as VERSION=v1.2.0", version)
	}
	public, stage, number, local := parts[1], parts[2], parts[3], parts[4]
	if public == "" {
		public = "0.0.0"
	}
	if stage == "alpha" || stage == "beta" {
		stage = stage[:1]
	}
	public += stage + number
	if local == "" {
		return public, nil
	}
	return public + "+" + strings.ReplaceAll(local, "-", "."), nil
}
