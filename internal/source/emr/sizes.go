package emr

import (
	"fmt"
	"strconv"
	"strings"
)

// machineSize returns the size of an EC2 instance type such as "m5.2xlarge", or
// zeros. Within a family, memory is in proportion to the CPUs.
func machineSize(instanceType string) (cpus, memoryGiB int) {
	family, size, _ := strings.Cut(instanceType, ".")
	multiple, large := strings.CutSuffix(size, "xlarge")
	switch n, err := strconv.Atoi(multiple); {
	case family == "":
		return 0, 0
	case size == "medium":
		cpus = 1
	case size == "large":
		cpus = 2
	case size == "xlarge":
		cpus = 4
	case large && err == nil && n > 0:
		cpus = 4 * n
	}
	switch family[0] {
	case 'c':
		return cpus, 2 * cpus
	case 'm', 't', 'h':
		return cpus, 4 * cpus
	case 'r', 'i', 'd', 'z':
		return cpus, 8 * cpus
	case 'x':
		return cpus, 16 * cpus
	}
	return 0, 0 // such as one with GPUs, which CPUs and memory do not describe
}

// SparkVersion returns the Spark of an EMR release such as "emr-6.11.0", or "".
func SparkVersion(releaseLabel string) string {
	var major, minor int
	if _, err := fmt.Sscanf(releaseLabel, "emr-%d.%d", &major, &minor); err != nil {
		return ""
	}
	for _, since := range []struct {
		major, minor int
		spark        string
	}{
		{8, 0, ""}, {7, 0, "3.5"}, {6, 12, "3.4"}, {6, 8, "3.3"}, {6, 6, "3.2"}, {6, 3, "3.1"}, {6, 1, "3.0"},
		{5, 20, "2.4"}, {5, 13, "2.3"}, {5, 8, "2.2"}, {5, 3, "2.1"}, {5, 0, "2.0"}, {4, 3, "1.6"},
	} {
		if major > since.major || major == since.major && minor >= since.minor {
			return since.spark
		}
	}
	return ""
}
