package era

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSettledSignsNeedNoOthers(t *testing.T) {
	signsOf := func(bits int) (s Signs) {
		for m := range meanings {
			if bits&(1<<m) != 0 {
				s.first[m] = Sign{What: "a sign"}
			}
		}
		return s
	}
	for ownBits := range 1 << meanings {
		own := signsOf(ownBits)
		if !own.Settled() {
			continue
		}
		require.NotZero(t, own.For(own))
		for otherBits := range 1 << meanings {
			require.Equal(t, own.For(own), signsOf(ownBits|otherBits).For(own), "%b among %b", ownBits, otherBits)
		}
	}
}
