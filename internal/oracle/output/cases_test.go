package output

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/airflow/writer/writertest"
	"github.com/dagmorph/dagmorph/internal/command/convert"
	"github.com/dagmorph/dagmorph/internal/dev/golden"
	"github.com/dagmorph/dagmorph/internal/oracle/dagbag"
	"github.com/dagmorph/dagmorph/templates"
)

// writersCases requires that both outputs of each case mean what its source
// means to the Airflow that it was written for, or else what each other means.
func writersCases(t *testing.T, b *batch, all checks) {
	for _, c := range golden.Cases(t, "../../airflow/writer/testdata") {
		if strings.HasPrefix(c.Name, "refused") {
			continue
		}
		source := filepath.Join(b.root, c.Name)
		require.NoError(t, os.CopyFS(source, c.Folder()))
		var want func() dagbag.File
		if era := regexp.MustCompile(`Source loads in Airflow (\d)`).FindSubmatch(c.Comment); era != nil {
			want = b.load(int(era[1][0]-'0'), source, writertest.Source)
		}
		for _, major := range []int{2, 3} {
			folder, report := b.convert(t, source, templates.Identity, major)
			got := b.load(major, folder, writertest.Source)
			b.linted[filepath.Join(folder, writertest.Source)] = filepath.Join(source, writertest.Source)
			if want == nil {
				want = got
			}
			all[fmt.Sprintf("case/%s/%d", c.Name, major)] = func(t *testing.T) {
				requireConverted(t, report)
				if major == 3 && strings.Contains(string(c.Comment), "Airflow 3 has another graph") {
					assert.NotEmpty(t, dags(t, got()))
					return
				}
				assert.Empty(t, cmp.Diff(meaning(dags(t, want())), meaning(dags(t, got())), commonFields))
			}
		}
	}
}

func requireConverted(t *testing.T, report *convert.Report) {
	var findings strings.Builder
	report.Print(&findings)
	require.False(t, report.Failed(), findings.String())
}

// meaning leaves out what two versions of Airflow spell differently.
func meaning(dags []dagbag.DAG) (plain []dagbag.DAG) {
	for _, d := range dags {
		d.Timetable = strings.NewReplacer("Dataset", "Asset", "@daily", "0 0 * * *").Replace(d.Timetable)
		d.Catchup = d.Catchup && d.Timetable != "NullTimetable"
		delete(d.Settings, "start_date") // only Airflow 3 copies it from default_args
		tasks := d.Tasks
		d.Tasks = nil
		for _, task := range tasks {
			task.Class = task.Class[strings.LastIndexByte(task.Class, '.')+1:]
			task.Args = nil
			d.Tasks = append(d.Tasks, task)
		}
		plain = append(plain, d)
	}
	return plain
}

// commonFields ignores the templated fields that only one version has.
var commonFields = cmp.FilterPath(func(path cmp.Path) bool {
	x, y := path.Last().Values()
	return path.Index(-2).String() == ".Rendered" && (!x.IsValid() || !y.IsValid())
}, cmp.Ignore())
