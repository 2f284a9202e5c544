package compare

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/command/convert"
)

var dagsForEachPair = flag.Int("dags", 1, "the number of random DAGs for each pair of platforms")

var targets = []string{"dataproc", "hdinsight", "databricks", "kubernetes", "emr-serverless", "local"}

// A damage is a mistake in the file of a plan.
type damage struct {
	name  string
	apply func(p *plan, code string) string
	codes []string // of which one must be reported
}

var damages = []damage{
	{"swap two jobs", swapJobs, []string{"order-differs", "outcome-differs"}},
	{"drop an argument", inAJob(`"--label",(\s*"it's ID_label")`, "$1"), []string{"argument-differs"}},
	{"change a location", inAJob(`lake([^"]*/ID_in/)`, "pond$1"), []string{"argument-differs"}},
	{"change a property", inAJob(`ID_tag`, "other"), []string{"property-differs"}},
	{"change a program", inAJob(`ID_main`, "other"), []string{"program-differs", "work-differs"}},
	{"change a trigger rule", changeRule, []string{"outcome-differs"}},
	{"cut a task loose", cutLoose, []string{"order-differs", "outcome-differs"}},
	{"change the schedule", func(_ *plan, code string) string { return strings.Replace(code, "0 3 * * *", "0 4 * * *", 1) }, []string{"schedule-differs"}},
}

func isJob(s *step) bool { return s.kind == aJob }

func inAJob(pattern, replacement string) func(*plan, string) string {
	return func(p *plan, code string) string {
		id := pick(p, p.where(isJob)...).id
		return regexp.MustCompile(strings.ReplaceAll(pattern, "ID", id)).ReplaceAllString(code, replacement)
	}
}

// swapJobs has the tasks of a job and of one that follows it run each other's work.
func swapJobs(p *plan, code string) string {
	canSwapWith := func(s *step) func(*step) bool {
		return func(parent *step) bool { return isJob(parent) && parent.isJar == s.isJar }
	}
	second := pick(p, p.where(func(s *step) bool { return isJob(s) && slices.ContainsFunc(s.parents, canSwapWith(s)) })...)
	first := second.parents[slices.IndexFunc(second.parents, canSwapWith(second))]
	var swaps []string
	for _, part := range []string{"_main", "_in", "_label", "_tag"} {
		swaps = append(swaps, first.id+part, second.id+part, second.id+part, first.id+part)
	}
	return strings.NewReplacer(swaps...).Replace(code)
}

// changeRule has a step run even after a failure.
func changeRule(p *plan, code string) string {
	id := pick(p, p.where(func(s *step) bool { return s.rule == "" && s.parents != nil })...).id
	argument := fmt.Sprintf("task_id=%q", id)
	return strings.Replace(code, argument, argument+`, trigger_rule="all_done"`, 1)
}

// cutLoose moves a command to a task that follows no other.
func cutLoose(p *plan, code string) string {
	id := pick(p, p.where(func(s *step) bool { return s.kind == aCommand })...).id
	call := regexp.MustCompile(`BashOperator\(\s*bash_command="echo ` + id + `_words",`)
	code = call.ReplaceAllString(code, "Empty(")
	return "from airflow.providers.standard.operators.empty import EmptyOperator as Empty\n" + code +
		fmt.Sprintf("\nBashOperator(task_id=\"loose\", bash_command=\"echo %s_words\", dag=dag)\n", id)
}

// A bench is a folder in which a test compares files.
type bench struct {
	*testing.T
	folder string
}

func (b bench) save(side, code string) string {
	path := filepath.Join(b.folder, side, "dag.py")
	require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(b, os.WriteFile(path, []byte(code), 0o666))
	return path
}

func (b bench) compare(old, migrated string) *Report {
	report, err := Run(b.Context(), Options{Old: b.save("old", old), New: b.save("new", migrated)})
	require.NoError(b, err)
	return report
}

func (b bench) convert(code string, template *convert.Template) string {
	var out strings.Builder
	report, err := convert.Run(b.Context(), convert.Options{Paths: []string{b.save("old", code)}, Stdout: &out, Template: template, Airflow: 3})
	require.NoError(b, err)
	require.False(b, report.Failed(), "%v\n%s", report.Files[0].Diagnostics, code)
	return out.String()
}

// requireSame also requires that each step of the plan has been compared.
func (b bench) requireSame(p *plan, old, migrated string) {
	report := b.compare(old, migrated)
	require.True(b, report.Same(), "%s\n%s\n%s", report.Text(), old, migrated)
	jobs := len(p.where(isJob))
	require.Equal(b, [2]int{jobs, len(p.steps) - jobs}, [2]int{report.DAGs[0].Jobs, report.DAGs[0].Tasks})
}

func (b bench) assertCaught(d damage, p *plan, old, migrated string) {
	damaged := d.apply(p, migrated)
	require.NotEqual(b, migrated, damaged, "cannot %s", d.name)
	report := b.compare(old, damaged)
	isExpected := func(f Finding) bool { return f.isDifference() && slices.Contains(d.codes, f.Code) }
	assert.True(b, slices.ContainsFunc(report.Findings, isExpected), "%s:\n%s\n%s\n%s", d.name, report.Text(), old, damaged)
}

// No case is passed over: a refusal fails the test, as does a damage that finds no place.
func TestAConversionIsTheSameUntilItIsDamaged(t *testing.T) {
	for i, source := range dialects {
		for j, target := range targets {
			if source.name == target {
				continue
			}
			t.Run(source.name+" to "+target, func(t *testing.T) {
				t.Parallel()
				b := bench{t, t.TempDir()}
				template, err := convert.LoadTemplate(target, "", convert.TemplateOptions{From: []string{source.name}})
				require.NoError(t, err)
				for n := range *dagsForEachPair {
					p := randomPlan(uint64(100*n + 10*i + j))
					old := source.write(p)
					migrated := b.convert(old, template)
					b.requireSame(p, old, migrated)
					for _, d := range damages {
						b.assertCaught(d, p, old, migrated)
					}
				}
			})
		}
	}
}

// Here the converter has no part, so it cannot share a mistake with the comparison.
func TestOnePlanIsTheSameInEachDialect(t *testing.T) {
	for i, from := range dialects {
		for j, to := range dialects {
			t.Run(from.name+" and "+to.name, func(t *testing.T) {
				t.Parallel()
				b := bench{t, t.TempDir()}
				for n := range *dagsForEachPair {
					p := randomPlan(uint64(100*n + 10*i + j))
					b.requireSame(p, from.write(p), to.write(p))
					b.assertCaught(pick(p, damages...), p, from.write(p), to.write(p))
				}
			})
		}
	}
}
