package secret

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStemsAreFoundInAnyCaseAndPlace(t *testing.T) {
	for _, stem := range stems {
		unusual := strings.NewReplacer("k", "\u212a", "i", "\u0130").Replace(stem)
		for _, spelled := range []string{stem, strings.ToUpper(stem), unusual} {
			for _, name := range []string{spelled, "x" + spelled, spelled + "x", stem[:2] + spelled, "é" + spelled, "\xff" + spelled} {
				assert.True(t, hasStem(name), "%q", name)
			}
		}
		assert.False(t, hasStem(stem[:len(stem)-1]), stem)
	}
}
