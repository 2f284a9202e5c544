package step

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// update says to rewrite the results in testdata.
var update = os.Getenv("DAGMORPH_UPDATE") != ""

// readLine reads the step of one line of testdata/steps.txt: its jar and its
// arguments, parted by " | ". A line without a jar is for command-runner.jar.
func readLine(line string) (Step, bool) {
	var words dag.List
	for word := range strings.SplitSeq(line, " | ") {
		v, err := templating.Split(dag.String(word), templating.Options{})
		if err != nil {
			return Step{}, false
		}
		words = append(words, v)
	}
	if !strings.HasSuffix(text.Of(words[0]).Known, ".jar") {
		words = slices.Insert(words, 0, dag.Value(dag.String("command-runner.jar")))
	}
	params := text.Params{Task: dag.Dict{{Key: "mode", Value: dag.String("--deploy-mode=cluster")}, {Key: "jars", Value: dag.String("a.jar,b.jar")}}}
	return read(dag.Dict{{Key: "HadoopJarStep", Value: dag.Dict{{Key: "Jar", Value: words[0]}, {Key: "Args", Value: words[1:]}}}}, 0, Scope{Params: params}), true
}

func isCase(line string) bool {
	return strings.TrimSpace(line) != "" && line[0] != '#' && line[0] != '\t'
}

func testdata(t testing.TB) string {
	data, err := os.ReadFile("testdata/steps.txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSteps(t *testing.T) {
	want, got := testdata(t), ""
	for line := range strings.Lines(want) {
		if line[0] != '\t' {
			got += line
		}
		if !isCase(line) {
			continue
		}
		s, _ := readLine(strings.TrimSuffix(line, "\n"))
		if s.Debugging {
			got += "\tdebugging\n"
		} else if !s.Findings.Has(dag.Error) {
			got += fmt.Sprintf("\t%v\n", s.Job.Node("job").Attrs[0].Value)
		}
		for _, d := range s.Findings {
			got += fmt.Sprintf("\t%s: %s [%s]\n", d.Severity, strings.TrimPrefix(d.Message, "step 1: "), d.Code)
		}
	}
	if update {
		if err := os.WriteFile("testdata/steps.txt", []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// FuzzStep requires that a step is either refused or exactly one kind of job, that
// no stand-in for an unknown part is left in it, and that an application's
// arguments are the last of the step's.
func FuzzStep(f *testing.F) {
	for line := range strings.Lines(testdata(f)) {
		if isCase(line) {
			f.Add(strings.TrimSuffix(line, "\n"))
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		s, ok := readLine(line)
		if !ok || s.Debugging || s.Findings.Has(dag.Error) {
			return
		}
		job := s.Job.Node("job").Attrs[0].Value.(dag.Dict)
		if len(job) != 1 {
			t.Fatalf("the job is %v", job)
		}
		for v := range dag.Walk(job) {
			if known, ok := v.(dag.String); ok && strings.Contains(string(known), text.Hole) && !strings.Contains(line, text.Hole) {
				t.Fatalf("an unknown part is lost in %v", job)
			}
		}
		// Steps are templates, and Jinja turns every line ending into a line feed.
		rendered := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(line)
		if words := strings.Split(rendered, " | "); words[0] == "spark-submit" && !strings.Contains(line, "{") {
			app := s.Job.Spark
			for i, word := range words[len(words)-len(app.Args):] {
				if app.Args[i] != dag.String(word) {
					t.Fatalf("the arguments are %v", app.Args)
				}
			}
		}
	})
}

// FuzzList reads steps that are given as text.
func FuzzList(f *testing.F) {
	f.Add(`[{"Name": "{{ ds }}", 'HadoopJarStep': {"Jar": "a.jar", "Args": ["x\n", {{ params.n }}, -1]}}] # {{ ds }}`)
	f.Add(`({"HadoopJarStep": {"Jar": '''{{ ds }}"''', "Properties": [{"Key": "a", "Value": None}]}},)`)
	f.Fuzz(func(t *testing.T, source string) {
		v, err := templating.Split(dag.String(source), templating.Options{})
		if err != nil {
			return
		}
		steps, err := List(v, Scope{})
		if err != nil && (steps != nil || dag.DiagnosticsOf(err)[0].Remedy == "") {
			t.Fatalf("it gives %v and %v", steps, err)
		}
	})
}
