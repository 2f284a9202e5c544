package compile_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/internal/oracle/dagbag"
)

func TestAirflowLoadsWhatIsCompiled(t *testing.T) {
	for version, c := range map[string]struct {
		env       oracle.Env
		asset     string
		platforms []string
	}{
		"3": {oracle.Airflow3, "Asset", []string{"local", "kubernetes", "databricks", "dataproc", "hdinsight"}},
		"2": {oracle.Airflow2, "Dataset", []string{"local"}},
	} {
		t.Run(version, func(t *testing.T) {
			dir, request, names := t.TempDir(), dagbag.Request{Render: true}, []string(nil)
			add := func(platform, flow string) {
				request.Files = append(request.Files, dagbag.Path{Folder: filepath.Join(dir, platform), Name: "s__" + flow + ".py"})
			}
			for _, platform := range c.platforms {
				compile(t, "testdata/load.yaml", "-o", filepath.Join(dir, platform), "--to", platform, "--airflow", version)
				add(platform, "spark")
				names = append(names, platform)
			}
			for _, flow := range []string{"period", "offset", "feeds", "both", "dated"} {
				add("local", flow)
				names = append(names, flow)
			}
			dags := map[string]dagbag.DAG{}
			for i, file := range dagbag.Load(t, c.env, request) {
				require.Empty(t, file.Error, names[i])
				dags[names[i]] = file.DAGs[0]
			}

			assert.Regexp(t, "^DeltaTriggerTimetable 5400", dags["period"].Timetable)
			assert.Equal(t, "CronTriggerTimetable 30 1,9,17 * * * UTC", dags["offset"].Timetable)
			assert.Equal(t, c.asset+"TriggeredTimetable", dags["feeds"].Timetable)
			assert.Equal(t, c.asset+"OrTimeSchedule", dags["both"].Timetable)

			period := dags["period"]
			for id, weight := range map[string]float64{"raw": 7, "app__a": 7, "urgent": 7, "app__flagged": 0, "later": -3} {
				assert.Equal(t, weight, period.Task(id).Args["priority_weight"], id)
				assert.Equal(t, "absolute", period.Task(id).Args["weight_rule"], id)
			}
			assert.Equal(t, "outer", period.Task("raw").Group)
			assert.Equal(t, "app", period.Task("app__diff").Group)
			assert.Equal(t, []string{"app__a", "app__b"}, period.Task("app__diff").Upstream)
			for _, text := range []string{`"{{ c }}"`, `'{% it''s\'`} {
				assert.Contains(t, fmt.Sprint(period.Task("text").Rendered["op_args"]), text)
			}
			assert.Equal(t, "CronDataIntervalTimetable 0 0 * * * UTC", dags["dated"].Timetable)

			for _, platform := range c.platforms {
				job := dags[platform].Task("job")
				described := fmt.Sprint(job.Args, job.Rendered)
				assert.Empty(t, job.RenderError, platform)
				assert.Contains(t, described, "/spark/dm_s__spark__job.py", platform)
				assert.Contains(t, described, "--location-1=var-dagmorph_work_location/s/spark/job", platform)
				assert.Contains(t, described, "16g", platform)
				if platform == "kubernetes" || platform == "databricks" {
					assert.Contains(t, described, "registry.example/etl:7", platform)
				}
			}
		})
	}
}
