package manual

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/templates"
)

func TestTheRulesOfTheDocsCompile(t *testing.T) {
	wholeFile := regexp.MustCompile("(?ms)^```yaml\n((?:rules|operators):.*?)^```")
	for _, page := range []string{"docs/rule-files.md", "docs/rule-arguments.md"} {
		blocks := wholeFile.FindAllStringSubmatch(read(t, page), -1)
		require.NotEmpty(t, blocks, page)
		for _, block := range blocks {
			_, err := templates.ParseRules(page, []byte(block[1]))
			assert.NoError(t, err, block[1])
		}
	}
}
