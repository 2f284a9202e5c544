package reader

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/dev/golden"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// TestCases reads each NAME.py of an archive that has a NAME.want. The archive is
// the DAG folder, and a line such as "# --var A=B" in a file gives that option.
func TestCases(t *testing.T) {
	golden.Run(t, "testdata", func(t *testing.T, c golden.Case) {
		folder := c.Folder()
		for _, f := range c.Files {
			if name, isCase := strings.CutSuffix(f.Name, ".want"); isCase {
				t.Run(name, func(t *testing.T) {
					c.Expect(t, f.Name, describe(Read(t.Context(), folder, name+".py", optionsOf(c.File(name+".py")))))
				})
			}
		}
	})
}

func optionsOf(source []byte) Options {
	opts := Options{Vars: map[string]string{}, Variables: map[string]string{}, Environment: map[string]string{}, Assume: map[dag.Pos]bool{}}
	for line := range strings.Lines(string(source)) {
		flag, argument, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "# "), " ")
		name, value, _ := strings.Cut(argument, "=")
		switch flag {
		case "--var":
			opts.Vars[name] = value
		case "--exported":
			opts.Variables[name] = value
		case "--env":
			opts.Environment[name] = value
		case "--var-defaults":
			opts.VarDefaults = true
		case "--airflow":
			opts.Airflow, _ = strconv.Atoi(argument)
		case "--assume":
			file, number, _ := strings.Cut(name, ":")
			at := dag.Pos{File: file}
			at.Line, _ = strconv.Atoi(number)
			opts.Assume[at] = value == "true"
		}
	}
	return opts
}

func describe(r *Result, err error) string {
	if err != nil {
		return err.Error() + "\n"
	}
	var b strings.Builder
	for _, d := range r.Diagnostics {
		d.Remedy = ""
		fmt.Fprintln(&b, d)
	}
	if len(r.Supporting)+len(r.Source.Assumptions) > 0 {
		fmt.Fprintln(&b, "reads", r.Supporting, "assumes", r.Source.Assumptions)
	}
	for _, settled := range r.Source.Settled {
		fmt.Fprintln(&b, "assumes", settled)
	}
	for _, g := range r.DAGs {
		fmt.Fprintln(&b, "DAG", g.Header().Name, g.Header().Attrs, "for Airflow", r.Source.Era)
		for i, n := range g.Nodes() {
			fmt.Fprint(&b, "  ", n.ID, " ", n.Class.ShortName(), " ", n.Attrs)
			if n.Trigger != dag.AllSuccess {
				fmt.Fprint(&b, " on ", n.Trigger)
			}
			for _, parent := range g.Parents(i) {
				fmt.Fprint(&b, " after ", g.Node(parent).ID)
			}
			if c := n.Code; c != nil && len(c.Calls)+len(c.Reads) > 0 {
				fmt.Fprint(&b, "\n    calls ", c.Calls, " reads ", c.Reads, " returns ", c.Returns)
			}
			fmt.Fprintln(&b)
		}
	}
	for _, d := range r.Source.Definitions {
		if d.Code == "" {
			d.Code = fmt.Sprint(d.Binds, " is ", d.Value)
		}
		fmt.Fprintln(&b, "keeps", strings.ReplaceAll(d.Code, "\n", "\n    | "))
	}
	return b.String()
}

const header = "from airflow import DAG\nfrom airflow.operators.bash import BashOperator as Bash\n"

func readText(ctx context.Context, source string, opts Options) (*Result, error) {
	return Read(ctx, fstest.MapFS{"dag.py": {Data: []byte(source)}}, "dag.py", opts)
}

func TestSavedOtherwise(t *testing.T) {
	const source = header + "def say():\n    return '''déjà\nvu'''\nwith DAG('d'):\n    Bash(task_id='é', bash_command=say(), on_retry_callback=say)\n"
	want := describe(readText(t.Context(), source, Options{}))
	require.Contains(t, want, `é BashOperator {bash_command: "déjà\nvu"`)
	require.Equal(t, want, describe(readText(t.Context(), "\uFEFF"+strings.ReplaceAll(source, "\n", "\r\n"), Options{})))
	tabbed := describe(readText(t.Context(), strings.ReplaceAll(source, "    ", "\t"), Options{}))
	require.Equal(t, want, strings.ReplaceAll(tabbed, "\t", "    "))
}

func TestLimits(t *testing.T) {
	const task = "with DAG('d'):\n    Bash(task_id='t', bash_command='', email=x)\n"
	for _, c := range []struct {
		limit, source string
		limits        Limits
	}{
		{"steps", "while True: pass", Limits{Steps: 10_000}},
		{"steps", "import itertools\nsum(itertools.count())", Limits{Steps: 10_000}},
		{"steps", "import re\nx = re.findall('a*b|a', 'a' * 300000)", Limits{}},
		{"steps", "import re\nx = re.search('(a{1,30}){30}b', 'a' * 300000)", Limits{}},
		{"nesting", "def f(): f()\nf()", Limits{}},
		{"nesting", "x = []\nx.append(x)\n" + task, Limits{}},
		{"nesting", "x = " + strings.Repeat("(", 300) + strings.Repeat(")", 300), Limits{}},
		{"value-size", "x = 'a' * 10**12", Limits{}},
		{"value-size", "x = 'ab'\nwhile True: x += x", Limits{ValueSize: 1 << 16}},
		{"value-size", "x = [1]\nfor _ in range(80): x = [x, x]\n" + task, Limits{ValueSize: 1 << 16}},
		{"tasks", "with DAG('d'):\n    for i in range(99): Bash(task_id=f't{i}', bash_command='')", Limits{Tasks: 50}},
		{"file-size", "", Limits{FileSize: 10}},
	} {
		_, err := readText(t.Context(), header+c.source, Options{Limits: c.limits})
		require.ErrorContains(t, err, "--limit "+c.limit+"=", c.source)
	}
}

func TestManyMissingVariables(t *testing.T) {
	const variables = 1000
	var source strings.Builder
	source.WriteString(header + "import os\nwith DAG('d'):\n")
	for i := range variables {
		fmt.Fprintf(&source, "    if os.getenv('V%d'): Bash(task_id='t%d')\n", i, i)
	}
	_, err := readText(t.Context(), source.String(), Options{})
	require.Len(t, dag.DiagnosticsOf(err), variables)
}

func TestManySuppliedVariables(t *testing.T) {
	const variables = 1000
	options := Options{Environment: map[string]string{"OFF": "", "UNREACHED": "1"}}
	var source strings.Builder
	source.WriteString(header + "import os\nwith DAG('d'):\n")
	for i := range variables {
		fmt.Fprintf(&source, "    if os.getenv('V%d'): Bash(task_id='t%d')\n", i, i)
		options.Environment[fmt.Sprint("V", i)] = "1"
	}
	source.WriteString("    if os.getenv('OFF'): Bash(task_id=os.getenv('UNREACHED'))\n")
	folder := &countingFS{FS: fstest.MapFS{"dag.py": {Data: []byte(source.String())}}}
	result, err := Read(t.Context(), folder, "dag.py", options)
	require.NoError(t, err)
	require.Equal(t, variables, result.DAGs[0].Len())
	require.NotContains(t, result.Source.Assumptions, "UNREACHED=1")
	require.Less(t, folder.readings, 2*maxSurveys)
}

// A countingFS counts how often dag.py is opened.
type countingFS struct {
	fs.FS
	readings int
}

func (c *countingFS) Open(name string) (fs.File, error) {
	if name == "dag.py" {
		c.readings++
	}
	return c.FS.Open(name)
}

// TestHugeRange has a budget that would last for hours, were it spent step by step.
func TestHugeRange(t *testing.T) {
	options := Options{Limits: Limits{Steps: 1 << 39}}
	for _, source := range []string{"sum(r)", "max(r)", "sum(i for i in r)", "[i for i in r if i < 0]", "sum(map(abs, filter(None, r)))"} {
		_, err := readText(t.Context(), "r = range(10**12)\nx = "+source, options)
		require.ErrorContains(t, err, "--limit steps=", source)
	}
	_, err := readText(t.Context(), "r = range(10**12)\nx = any(r), next(i for i in r), list(zip(r, 'ab'))", options)
	require.NoError(t, err)
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	_, err := readText(ctx, "while True: pass", Options{Limits: Limits{Steps: 1 << 62}})
	require.ErrorIs(t, err, context.Canceled)
}

// TestLinear reads large DAGs of several shapes within a fixed number of steps for each task.
func TestLinear(t *testing.T) {
	const tasks, stepsEach = 5_000, 400
	for _, body := range []string{
		"last = []\n    for i in range(N):\n        last = last >> Bash(task_id=f't{i}', bash_command=f'echo {{{{ ds }}}} {i}')",
		"Bash(task_id='hub', bash_command='') >> [Bash(task_id=f't{i}', bash_command='') for i in range(N - 1)]",
		"value = 0\n    for i in range(N):\n        value = task(lambda x: x + 1, task_id='same')(value)",
		"for i in range(N):\n        with TaskGroup('g', add_suffix_on_collision=True) as g:\n            Bash(task_id='t', bash_command=str(uuid.uuid4()))",
	} {
		source := fmt.Sprintf("%simport uuid\nfrom airflow.sdk import TaskGroup, task\nN = %d\nwith DAG('d'):\n    %s\n", header, tasks, body)
		r, err := readText(t.Context(), source, Options{Limits: Limits{Steps: tasks * stepsEach}})
		require.NoError(t, err, body)
		require.Equal(t, tasks, r.DAGs[0].Len(), body)
	}
}

// FuzzRead requires that any file gives graphs or a located finding, and never a panic.
func FuzzRead(f *testing.F) {
	for _, c := range golden.Cases(f, "testdata") {
		for _, file := range c.Files {
			if strings.HasSuffix(file.Name, ".py") {
				f.Add(string(file.Data))
			}
		}
	}
	scripts, _ := filepath.Glob("../../oracle/reading/testdata/*/*.py")
	for _, path := range scripts {
		data, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(strings.Replace(string(data), "from check import show", "show = print", 1))
	}
	f.Add("import math\nmath.ceil(value=1.5)\nstr.join(**{'': 'a'})")
	f.Fuzz(func(t *testing.T, source string) {
		_, err := readText(t.Context(), source, Options{Limits: Limits{Steps: 200_000, ValueSize: 1 << 16}})
		for _, d := range dag.DiagnosticsOf(err) {
			require.NotEqual(t, "failed", d.Code, d)
			require.NotEmpty(t, d.Pos.File, d)
		}
	})
}

// readTask reads a file whose one DAG, "d", has the task "t".
func readTask(t *testing.T, source string, opts Options) (*Result, dag.Node) {
	const imports = "from airflow.sdk import DAG\nfrom airflow.operators.bash import BashOperator\n"
	result, err := Read(t.Context(), fstest.MapFS{"d.py": {Data: []byte(imports + source)}}, "d.py", opts)
	require.NoError(t, err)
	n, _ := result.DAGs[0].Lookup("t")
	return result, n
}

func TestThePackagesAroundAnImportAreModules(t *testing.T) {
	_, n := readTask(t, `
from a.b.c import x
from e import f
import a, e.f.g
with DAG("d"):
    BashOperator(task_id="t", bash_command="", inlets=[a.b.c.y, a.b.y, a.z.y, f.y])
`, Options{})
	want := dag.List{
		dag.Symbol{Module: "a.b.c", Name: "y"}, dag.Symbol{Module: "a.b", Name: "y"},
		dag.Symbol{Module: "a", Name: "z.y"}, dag.Symbol{Module: "e.f", Name: "y"},
	}
	require.Equal(t, want, n.Attrs.Get("inlets"))
}

func TestAScopeMayHaveManyVariables(t *testing.T) {
	var globals, locals strings.Builder
	for i := range 100 {
		fmt.Fprintf(&globals, "g%d = %d\n", i, i)
		fmt.Fprintf(&locals, "    l%d = g%d\n", i, i)
	}
	_, n := readTask(t, globals.String()+"def f():\n"+locals.String()+`    return l1 + l32 + l99
with DAG("d"):
    BashOperator(task_id="t", bash_command="", retries=f())
`, Options{})
	require.Equal(t, dag.Int(132), n.Attrs.Get("retries"))
}

func TestARepeatedReadingLacksOnlyTheDescriptionOfCode(t *testing.T) {
	const source = `
from airflow.operators.python import PythonOperator
LAKE = ["a"]
def f():
    print("s3://lake/x")
with DAG("d"):
    t = PythonOperator(task_id="t", python_callable=f)
`
	first, want := readTask(t, source, Options{})
	again, got := readTask(t, source, Options{Like: first.Premises})
	require.Equal(t, "LAKE", again.Sites("d").Task("t").Spell("LAKE"))

	require.NotNil(t, want.Code)
	want.Code = nil
	require.Equal(t, want, got)
	require.NotEmpty(t, first.Source.Tasks)
	clear(first.Source.Tasks)
	require.Equal(t, first.Source, again.Source)
}

func TestARepeatedReadingRefusesWhatTheFirstDoes(t *testing.T) {
	source := "from airflow.sdk import DAG\ndag = DAG('d')\nC0 = []\n"
	for i := range 30 {
		source += fmt.Sprintf("C%d = [C%d]\n", i+1, i)
	}
	for i := range 30 {
		source += fmt.Sprintf("del C%d\n", i)
	}
	folder := fstest.MapFS{"d.py": {Data: []byte(source)}}
	limits := Limits{Nesting: 20}
	_, want := Read(t.Context(), folder, "d.py", Options{Limits: limits})
	_, got := Read(t.Context(), folder, "d.py", Options{Limits: limits, Like: newPremises(nil)})
	require.Error(t, want)
	require.Equal(t, want, got)
}

func TestMakingATaskLeavesTheCallersArguments(t *testing.T) {
	result, _ := readTask(t, "with DAG('d'): BashOperator(task_id='t', bash_command='')\n", Options{})
	r := result.builder.r
	given := []eval.Named{{Name: "task_id", Value: eval.Str("u")}, {Name: "bash_command", Value: eval.Str("ls")}}
	want := slices.Clone(given)
	refusal := r.t.Do(func() { r.catalogued("airflow.operators.bash.BashOperator").Call(r.t, eval.Args{Named: given}) })
	require.Nil(t, refusal)
	require.Equal(t, want, given)
}

func TestTheImportsOfAHelperTellTheVersion(t *testing.T) {
	for helper, want := range map[string]int{
		"import airflow.sdk":                                      3,
		"from airflow.sdk import *":                               3,
		"from airflow.sdk import Variable":                        3,
		"import airflow.contrib.hooks.aws_hook":                   1,
		"from airflow.contrib.hooks.aws_hook import AwsHook as H": 1,
	} {
		folder := fstest.MapFS{
			"d.py":      {Data: []byte("import helper\nfrom airflow import DAG\ndag = DAG('d')\n")},
			"helper.py": {Data: []byte(helper + "\n")},
		}
		result, err := Read(t.Context(), folder, "d.py", Options{})
		require.NoError(t, err)
		require.Equal(t, want, result.Source.Era, helper)
	}
}

func TestEachDAGLoadsWhatARepeatedTemplateIncludes(t *testing.T) {
	folder := fstest.MapFS{"part.txt": {Data: []byte("ls")}, "d.py": {Data: []byte(`from airflow.sdk import DAG
from airflow.operators.bash import BashOperator
for name in "de":
    with DAG(name):
        for id in "ab":
            BashOperator(task_id=id, bash_command="{% include 'part.txt' %}")
`)}}
	result, err := Read(t.Context(), folder, "d.py", Options{})
	require.NoError(t, err)
	require.Equal(t, "ls", result.Source.Included[[2]string{"d", "part.txt"}].Content)
	require.Equal(t, "ls", result.Source.Included[[2]string{"e", "part.txt"}].Content)
}

func TestEachTaskIsWarnedOfARepeatedFault(t *testing.T) {
	result, _ := readTask(t, `
with DAG("d"):
    BashOperator(task_id="t", bash_command="{{ broken")
    BashOperator(task_id="u", bash_command="{{ broken")
`, Options{})
	var warned []string
	for _, d := range result.Diagnostics {
		warned = append(warned, d.Code+" "+d.Node)
	}
	require.Equal(t, []string{"template-syntax t", "template-syntax u"}, warned)
}

func TestTheFaultOfASkeletonHasItsPosition(t *testing.T) {
	folder := fstest.MapFS{"d.py": {Data: []byte(`from airflow.sdk import DAG
from airflow.operators.empty import EmptyOperator
with DAG("d"):
    a, b = EmptyOperator(task_id="a"), EmptyOperator(task_id="b")
    a >> b >> a
`)}}
	_, want := Read(t.Context(), folder, "d.py", Options{})
	_, got := Read(t.Context(), folder, "d.py", Options{Suffice: func([]*dag.Graph) bool { return true }})
	require.Error(t, want)
	require.Equal(t, want, got)
}
