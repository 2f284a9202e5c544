package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dagmorph/dagmorph/internal/oracle"
)

// A page's commands stand in sh blocks. An output block right after one shows
// lines that the commands print, in their order.
var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```\n(?:\n```output\n(.*?)^```)?")

func TestCommandsOfTheDocs(t *testing.T) {
	oracle.Airflow3.Bin(t) // some pages run Airflow
	dir, bin := clone(t), t.TempDir()
	shell(t, dir, bin, "go install ./cmd/dagmorph")
	ran := 0
	for _, page := range files(t, ".md") {
		blocks := shellBlock.FindAllStringSubmatch(read(t, page), -1)
		ran += len(blocks)
		if len(blocks) == 0 {
			continue
		}
		t.Run(page, func(t *testing.T) {
			// No page may lean on what another has made.
			if err := os.RemoveAll(filepath.Join(dir, "build")); err != nil {
				t.Fatal(err)
			}
			for _, block := range blocks {
				t.Run("block", func(t *testing.T) { runBlock(t, dir, bin, block[1], block[2]) })
			}
		})
	}
	if ran == 0 {
		t.Error("the docs show no command")
	}
}

func runBlock(t *testing.T, dir, bin, commands, shown string) {
	if strings.Contains(commands, "--format svg") {
		oracle.Program(t, "dot")
	}
	printed := shell(t, dir, bin, commands)
	if line, ok := firstMissing(shown, printed); ok {
		t.Errorf("%s\ndoes not print %q:\n%s", commands, line, printed)
	}
}

// firstMissing returns the first line of shown that printed lacks. Lines of
// three dots stand for what is left out.
func firstMissing(shown, printed string) (string, bool) {
	for line := range strings.Lines(shown) {
		line = strings.TrimSpace(line)
		if line == "..." {
			continue
		}
		var found bool
		_, printed, found = strings.Cut(printed, line)
		if !found {
			return line, true
		}
	}
	return "", false
}
