package upgrade

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

const tryImports = `
import sys, warnings
warnings.simplefilter("ignore")
for line in sys.stdin:
    try:
        exec(line)
    except Exception as error:
        print("FAILS", line.strip(), repr(error))
`

// Airflow imports each old name that the catalogue lets stay. Those that lead to
// a cloud's provider are left out, since importing all of those takes minutes.
func TestImportsThatStayWork(t *testing.T) {
	table, err := os.ReadFile("../../airflow/catalog/data/aliases.tsv")
	require.NoError(t, err)
	for major, env := range map[int]oracle.Env{2: oracle.Airflow2, 3: oracle.Airflow3} {
		var imports []string
		for row := range strings.Lines(string(table)) {
			name, _, _ := strings.Cut(row, "\t")
			provider := catalog.Provider(catalog.Canonical(name))
			inCloud := strings.HasSuffix(provider, "google") || strings.HasSuffix(provider, "amazon") || strings.HasSuffix(provider, "azure")
			if symbol, stays := catalog.AsWritten(name, major); stays && !inCloud {
				imports = append(imports, "from "+symbol.Module+" import "+symbol.Name)
			}
		}
		require.Greater(t, len(imports), 100)
		cmd := env.Command(t, "-B", "-c", tryImports)
		cmd.Stdin = strings.NewReader(strings.Join(imports, "\n"))
		for line := range strings.Lines(string(oracle.Output(t, cmd))) {
			assert.NotContains(t, line, "FAILS", "Airflow %d", major)
		}
	}
}
