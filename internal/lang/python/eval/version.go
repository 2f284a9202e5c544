package eval

import (
	"slices"
	"strconv"
	"strings"
)

// A release is the value of a packaging.version.Version that is only numbers. Like a
// moment, such an object stays an Unknown.
type release []Int

// noteRelease marks u if it is a version that the function with the given name parsed.
func noteRelease(u *Unknown, name string, a Args) {
	text, ok := a.Get(0, "version").(Str)
	if !ok || !parsesVersion(name) {
		return
	}
	var numbers release
	for part := range strings.SplitSeq(string(text), ".") {
		n, err := strconv.ParseUint(part, 10, 32)
		if err != nil {
			return
		}
		numbers = append(numbers, Int(n))
	}
	u.release = numbers
}

func parsesVersion(name string) bool {
	return slices.Contains([]string{"packaging.version.Version", "packaging.version.parse", "pkg_resources.parse_version"}, name)
}

// part returns the number at an index, and 0 past the last.
func (r release) part(i int) Int {
	if i < len(r) {
		return r[i]
	}
	return 0
}

// attr returns an attribute of the version, or nil.
func (r release) attr(name string) Value {
	switch name {
	case "major":
		return r.part(0)
	case "minor":
		return r.part(1)
	case "micro":
		return r.part(2)
	case "release":
		items := make([]Value, len(r))
		for i, n := range r {
			items[i] = n
		}
		return NewTuple(items...)
	case "base_version", "public":
		parts := make([]string, len(r))
		for i, n := range r {
			parts[i] = strconv.Itoa(int(n))
		}
		return Str(strings.Join(parts, "."))
	}
	return nil
}

// compareOpaque orders two values if they are moments of one kind, or versions.
func compareOpaque(x, y Value) (order int, ok bool) {
	a, _ := x.(*Unknown)
	b, _ := y.(*Unknown)
	if a == nil || b == nil || a.release == nil || b.release == nil {
		return compareMoments(x, y)
	}
	for i := range max(len(a.release), len(b.release)) {
		if difference := a.release.part(i) - b.release.part(i); difference != 0 {
			return int(difference), true
		}
	}
	return 0, true
}
