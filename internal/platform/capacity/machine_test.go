package capacity

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMachine(t *testing.T) {
	for name, want := range map[string][2]int{
		"m5.xlarge": {4, 16}, "r6gd.12xlarge": {48, 384}, "C5.Large": {2, 4}, "m7i-flex.2xlarge": {8, 32},
		"n2-standard-8": {8, 32}, "zones/z/machineTypes/n2d-highmem-16": {16, 128}, "n2-custom-6-24576": {6, 24},
		"Standard_E48ads_v5": {48, 384}, "Standard_D8ds_v5": {8, 32}, "Standard_F16s_v2": {16, 32},
		"g5.xlarge": {}, "m5.metal": {}, "Standard_D13_v2": {}, "Standard_E16-4ads_v5": {}, "": {},
	} {
		cpus, memory := Machine(name)
		assert.Equal(t, want, [2]int{cpus, memory}, name)
	}
}
