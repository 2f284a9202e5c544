package capacity

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	onGoogle       = regexp.MustCompile(`(?:^|/)([a-z]\d[a-z]?)-(standard|highmem|highcpu)-(\d+)(?:-lssd)?$`)
	customOnGoogle = regexp.MustCompile(`custom-(\d+)-(\d+)(?:-ext)?$`)
)

// The GiB that each CPU comes with, by the family of a machine.
var (
	familiesOfEC2    = map[string]int{"c": 2, "m": 4, "t": 4, "h": 4, "r": 8, "i": 8, "d": 8, "z": 8, "x": 16}
	familiesOfGoogle = map[string]int{"highcpu": 1, "standard": 4, "highmem": 8}
	familiesOfAzure  = map[string]int{"d": 4, "e": 8, "l": 8}
)

// Machine returns the size of a machine type of AWS, Google Cloud or Azure, or zeros.
// It goes by the name: within a family, memory is about in proportion to the CPUs.
// A type with GPUs has no size, since CPUs and memory do not describe it.
func Machine(name string) (cpus, memoryGiB int) {
	name = strings.ToLower(strings.TrimSpace(name))
	for _, sizeOf := range []func(string) (cpus, gibPerCPU int){sizeOnEC2, sizeOnAzure, sizeOnGoogle} {
		if cpus, gibPerCPU := sizeOf(name); gibPerCPU > 0 {
			return cpus, cpus * gibPerCPU
		}
	}
	if m := customOnGoogle.FindStringSubmatch(name); m != nil {
		return number(m[1]), number(m[2]) / 1024
	}
	return 0, 0
}

// sizeOnEC2 reads a name such as m5d.2xlarge.
func sizeOnEC2(name string) (cpus, gibPerCPU int) {
	series, size, _ := strings.Cut(name, ".")
	if series == "" || strings.ContainsFunc(series, isNotInSeries) {
		return 0, 0
	}
	times, unit := cutDigits(size)
	switch {
	case size == "medium":
		cpus = 1
	case size == "large":
		cpus = 2
	case unit == "xlarge":
		cpus = 4 * max(1, number(times))
	default:
		return 0, 0
	}
	return cpus, familiesOfEC2[series[:1]]
}

func isNotInSeries(r rune) bool { return (r < 'a' || r > 'z') && isNotDigit(r) && r != '-' }

// sizeOnAzure reads a name such as standard_e8ads_v5.
func sizeOnAzure(name string) (cpus, gibPerCPU int) {
	size, isStandard := strings.CutPrefix(name, "standard_")
	if !isStandard || size == "" {
		return 0, 0
	}
	family := size[:1]
	count, rest := cutDigits(size[1:])
	features, version, _ := strings.Cut(rest, "_v")
	// Before version 3, the number in the name of a D machine does not count its CPUs.
	isRecent := len(version) == 1 && "3" <= version && version <= "9"
	switch {
	case count == "":
	case family == "f" && rest == "s_v2":
		return number(count), 2
	case isRecent && strings.Trim(features, "abdimps") == "":
		return number(count), familiesOfAzure[family]
	}
	return 0, 0
}

// sizeOnGoogle reads a name such as n2-highmem-8, or a URL that ends in one.
func sizeOnGoogle(name string) (cpus, gibPerCPU int) {
	m := onGoogle.FindStringSubmatch(name)
	if m == nil {
		return 0, 0
	}
	return number(m[3]), familiesOfGoogle[m[2]]
}

// cutDigits returns the digits that start a text, and the rest.
func cutDigits(text string) (digits, rest string) {
	if end := strings.IndexFunc(text, isNotDigit); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}

func isNotDigit(r rune) bool { return r < '0' || r > '9' }

// number returns 0 for no digits, and for more than any machine has.
func number(digits string) int {
	if digits == "" {
		return 0
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}
