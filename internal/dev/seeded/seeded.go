// Package seeded makes property tests repeatable.
package seeded

import (
	"flag"
	"os"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Check is rapid.Check on that many cases, which are the same in every run. To
// search further, set RAPID_CHECKS, and RAPID_SEED (0 is a new seed each time).
// Rapid keeps these settings in flags, so the test must not be parallel.
func Check(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	for _, setting := range []struct{ flag, variable, value string }{
		{"rapid.seed", "RAPID_SEED", "1"},
		{"rapid.checks", "RAPID_CHECKS", strconv.Itoa(cases)},
	} {
		if f := flag.Lookup(setting.flag); os.Getenv(setting.variable) == "" && f.Value.String() == f.DefValue {
			if err := f.Value.Set(setting.value); err != nil {
				t.Fatal(err)
			}
			defer f.Value.Set(f.DefValue)
		}
	}
	rapid.Check(t, property)
}
