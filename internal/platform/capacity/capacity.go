// Package capacity tells how much a cluster can compute, before and after a conversion.
package capacity

import (
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/transform"
)

// A Change is what a conversion makes of one cluster. Where each job gets a place of
// its own, a cluster has one Change for each size that its jobs get.
type Change struct {
	Cluster string `json:"cluster"`
	Task    string `json:"task"` // the first that gets the new size
	Before  Size   `json:"before"`
	After   Size   `json:"after"`
}

// A Size is the sum of a cluster's workers, and what they run. What is unknown is zero.
type Size struct {
	Workers   int    `json:"workers,omitempty"`
	Cores     int    `json:"cores,omitempty"`
	MemoryGiB int    `json:"memory_gib,omitempty"`
	Spark     string `json:"spark,omitempty"`
	Scala     string `json:"scala,omitempty"`
	Java      string `json:"java,omitempty"`
}

// Of returns the changes that the passes of a conversion have recorded.
func Of(r *transform.Result) (changes []Change) {
	for _, record := range r.Records {
		if change, ok := record.(Change); ok {
			changes = append(changes, change)
		}
	}
	return changes
}

// Amount returns "48 cores and 192 GiB".
func (s Size) Amount() string {
	if s.Cores == 0 {
		return "size not known"
	}
	return fmt.Sprintf("%d cores and %d GiB", s.Cores, s.MemoryGiB)
}

// Versions returns "Spark 3.5, Scala 2.12, Java 17", less what is unknown.
func (s Size) Versions() string {
	var known []string
	for _, part := range [][2]string{{"Spark", s.Spark}, {"Scala", s.Scala}, {"Java", s.Java}} {
		if part[1] != "" {
			known = append(known, part[0]+" "+part[1])
		}
	}
	return strings.Join(known, ", ")
}
