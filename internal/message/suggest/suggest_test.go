package suggest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRemedy(t *testing.T) {
	candidates := []string{"id", "region", "project_id"}
	for word, want := range map[string]string{
		"regoin":     `Did you mean "region"?`,
		"REGION":     `Did you mean "region"?`,
		"project-id": `Did you mean "project_id"?`,
		"project":    "Use one of: id, region, project_id.",
		"di":         `Did you mean "id"?`,
		"zone":       "Use one of: id, region, project_id.",
		"":           "Use one of: id, region, project_id.",
	} {
		assert.Equal(t, want, Remedy(word, candidates), word)
	}
}
