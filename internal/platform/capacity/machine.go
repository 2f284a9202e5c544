package capacity

import (
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/prefilter"
)

var (
	onEC2          = prefilter.MustCompile(`^([a-z])[a-z0-9-]*\.(medium|large|(\d*)xlarge)$`)
	onGoogle       = prefilter.MustCompile(`(?:^|/)([a-z]\d[a-z]?)-(standard|highmem|highcpu)-(\d+)(?:-lssd)?$`)
	customOnGoogle = prefilter.MustCompile(`custom-(\d+)-(\d+)(?:-ext)?$`)
	// Before version 3, the number in the name of a D machine does not count its CPUs.
	onAzure = prefilter.MustCompile(`^standard_(?:([del])(\d+)[abdimps]*_v[3-9]|(f)(\d+)s_v2)$`)
)

// The GiB that each CPU comes with, by the family of a machine.
var (
	familiesOfEC2    = map[string]int{"c": 2, "m": 4, "t": 4, "h": 4, "r": 8, "i": 8, "d": 8, "z": 8, "x": 16}
	familiesOfGoogle = map[string]int{"highcpu": 1, "standard": 4, "highmem": 8}
	familiesOfAzure  = map[string]int{"f": 2, "d": 4, "e": 8, "l": 8}
)

// Machine returns the size of a machine type of AWS, Google Cloud or Azure, or zeros.
// It goes by the name: within a family, memory is about in proportion to the CPUs.
// A type with GPUs has no size, since CPUs and memory do not describe it.
func Machine(name string) (cpus, memoryGiB int) {
	name = strings.ToLower(strings.TrimSpace(name))
	var gibPerCPU int
	if m := onEC2.FindStringSubmatch(name); m != nil {
		cpus = 4 * max(1, number(m[3]))
		if small, isSmall := map[string]int{"medium": 1, "large": 2}[m[2]]; isSmall {
			cpus = small
		}
		gibPerCPU = familiesOfEC2[m[1]]
	} else if m := onAzure.FindStringSubmatch(name); m != nil {
		cpus = number(m[2] + m[4])
		gibPerCPU = familiesOfAzure[m[1]+m[3]]
	} else if m := onGoogle.FindStringSubmatch(name); m != nil {
		cpus = number(m[3])
		gibPerCPU = familiesOfGoogle[m[2]]
	} else if m := customOnGoogle.FindStringSubmatch(name); m != nil {
		return number(m[1]), number(m[2]) / 1024
	}
	if gibPerCPU == 0 {
		return 0, 0
	}
	return cpus, cpus * gibPerCPU
}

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
