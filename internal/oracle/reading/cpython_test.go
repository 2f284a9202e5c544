package reading

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

// unknown stands for a value, or for the rest of a script, that the evaluator leaves open.
const unknown = "unknown"

// A host supplies check.show, which records the repr of its arguments.
type host struct{ shown []string }

func (h *host) Lookup(_ *eval.Thread, name string) eval.Value {
	if name != "check.show" {
		return nil
	}
	return &eval.Builtin{Module: "check", Name: "show", Acts: true, Func: func(t *eval.Thread, a eval.Args) eval.Value {
		t.Act()
		for _, v := range a.Pos {
			text, known := t.Repr(v).(eval.Str)
			if !known {
				text = unknown
			}
			h.shown = append(h.shown, string(text))
		}
		return eval.None
	}}
}

func (*host) Recalls(string) bool                                     { return true }
func (*host) Lacks(string) bool                                       { return false }
func (*host) Installed(string) bool                                   { return false }
func (*host) Call(*eval.Thread, *eval.Unknown, eval.Args) eval.Value  { return nil }
func (*host) Extend(*eval.Thread, *eval.Unknown, eval.Args) eval.Base { return nil }
func (*host) Getenv(*eval.Thread, string, bool) eval.Value            { return nil }
func (*host) Settles(eval.Pos) (truth, ok bool)                       { return false, false }
func (*host) Assume(*eval.Thread, eval.Assumption, string)            {}
func (*host) Suspect(n syntax.Node) bool {
	name, ok := n.(*syntax.Name)
	return ok && name.ID == "show"
}

// evaluate returns what a script shows, and the refusal that is no exception, if any.
func evaluate(t *testing.T, script string) ([]string, *eval.Refusal) {
	var h host
	thread := eval.New(t.Context(), fstest.MapFS{"script.py": {Data: []byte(script)}}, &h,
		eval.Limits{FileSize: 1 << 20, Nesting: 200, Steps: 1 << 22, ValueSize: 1 << 20})
	defer thread.Close()
	refusal := thread.Do(func() { thread.Run("script.py", nil) })
	if refusal != nil && refusal.Reason == eval.Raised && !refusal.MayBeCaught {
		class, _, _ := strings.Cut(refusal.Message, ":")
		return append(h.shown, "raises "+class), nil
	}
	return h.shown, refusal
}

func runInCPython(t *testing.T, scripts []string) (shown [][]string) {
	request, err := json.Marshal(scripts)
	if err != nil {
		t.Fatal(err)
	}
	cmd := oracle.Airflow3.Command(t, "cpython.py")
	cmd.Stdin = bytes.NewReader(request)
	if err := json.Unmarshal(oracle.Output(t, cmd), &shown); err != nil {
		t.Fatal(err)
	}
	return shown
}

// TestScripts requires each script of testdata/scripts to show all that it shows in CPython.
func TestScripts(t *testing.T) {
	names, _ := filepath.Glob("testdata/scripts/*.py")
	var scripts []string
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		scripts = append(scripts, string(data))
	}
	for i, want := range runInCPython(t, scripts) {
		got, refusal := evaluate(t, scripts[i])
		if len(want) == 0 || strings.HasPrefix(want[len(want)-1], "raises") {
			t.Errorf("%s does not run to its end in CPython: %v", names[i], want)
		}
		for j := range min(len(got), len(want)) {
			if got[j] != want[j] {
				t.Errorf("%s: value %d is %s, not %s", names[i], j+1, got[j], want[j])
			}
		}
		if refusal != nil {
			line, _ := refusal.Pos.Module.File.Position(refusal.Pos.Offset)
			t.Errorf("%s:%d: stopped at %v", names[i], line, refusal)
		} else if len(got) != len(want) {
			t.Errorf("%s shows %d values, not %d", names[i], len(got), len(want))
		}
	}
}

// TestRandomExpressions lets the evaluator leave a value open, but never get one
// wrong: where CPython has a value it may not raise, and the reverse.
func TestRandomExpressions(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 4))
	scripts := make([]string, 8_000)
	for i := range scripts {
		scripts[i] = "from check import show\nimport json, os, shlex, textwrap\nshow(" + expression(random, "$", 1+i%3) + ")"
	}
	values, failures := 0, 0
	for i, want := range runInCPython(t, scripts) {
		got, refusal := evaluate(t, scripts[i])
		raises := func(shown []string) bool { return strings.HasPrefix(shown[0], "raises") }
		switch {
		case refusal != nil || got[0] == unknown || raises(got) && raises(want):
		case slices.Equal(got, want):
			values++
		case failures < 25:
			failures++
			t.Errorf("%s\n\tgives %s, not %s", scripts[i][strings.LastIndex(scripts[i], "\n")+1:], got, want)
		}
	}
	t.Logf("%d of %d expressions have a value, and the same", values, len(scripts))
	if values < len(scripts)/3 {
		t.Errorf("only %d expressions were evaluated", values)
	}
}

// TestExceptionClasses requires each of CPython's builtin exceptions to be caught by the same
// handlers as there. The groups are left out, since "except*" is not followed.
func TestExceptionClasses(t *testing.T) {
	const listing = `from check import show
import builtins
show(*[name for name, c in vars(builtins).items() if isinstance(c, type) and issubclass(c, BaseException) and "Group" not in name])`
	names := strings.ReplaceAll(strings.Join(runInCPython(t, []string{listing})[0], ", "), "'", "")
	script := "from check import show\nclasses = [" + names + `]
def catches(handler, raised):
    class Raised(raised):
        def __init__(self): pass
    try:
        raise Raised()
    except handler:
        return True
    except BaseException:
        return False
for raised in classes:
    show([handler.__name__ for handler in classes if catches(handler, raised)])
`
	got, refusal := evaluate(t, script)
	require.Nil(t, refusal)
	require.Greater(t, len(got), 60)
	require.Equal(t, runInCPython(t, []string{script})[0], got)
}

// TestSetOrder requires a set that is given integers one by one to yield them as in CPython.
func TestSetOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 5))
	scripts := make([]string, 300)
	for i := range scripts {
		numbers := make([]string, 1+random.IntN(1+i/2))
		for j := range numbers {
			numbers[j] = strconv.Itoa(random.IntN(4<<(i%20)) - 3)
		}
		scripts[i] = "from check import show\nshow(list(set([" + strings.Join(numbers, ", ") + "])))"
	}
	for i, want := range runInCPython(t, scripts) {
		if got, _ := evaluate(t, scripts[i]); !slices.Equal(got, want) {
			t.Fatalf("%s\n\tgives %s, not %s", scripts[i], got, want)
		}
	}
}

// expression expands a kind of value: N is a number, S a string, L a sequence, D a dict and $ any.
func expression(random *rand.Rand, kind string, depth int) string {
	atoms := map[string]string{
		"N": `0;1;2;3;-1;-7;10;255;True;2.5;-0.5;1e16;0.1`,
		"S": `'';'a';'a b  c';' x_y-z ';'A,b,,c';'éß İ';'s3://b/k.tar.gz';'12';'l1\nl2\r\n';"it's";'/';',';'\x1c\x7f\xa0😀'`,
		"L": `[];[1, 2, 3];(3, 1);['b', 'a', 'B'];[(1, 'x'), (0, 'y')];('a',);[0, '', None]`,
		"D": `{};{'a': 1};{1: 'x', 'a': [2]};dict(b=None, a='é')`,
	}
	forms := map[string]string{
		"N": `@N + @N;@N - @N;@N * @N;@N / @N;@N // @N;@N % @N;@N ** 2;@N ** -1;@N ** 5;@N ** -3;@N ** 0.3;-@N;@N & @N;@N | @N;@N << 3;abs(@N);int(@N);int(@S);float(@S);round(@N);` +
			`len(@$);min(@N, @N);max(@L);sum(@L);@S.find(@S);@S.rfind(@S);@S.count(@S);@S.index(@S);@L.index(@$);@L.count(@$);@$ == @$;@$ < @$;` +
			`@N <= @N < @N;@$ in @$;not @$;bool(@$);any(@L);all(@L);@S.startswith(@S);@S.endswith((@S, @S));@S.isdigit();@S.isalpha();@S.islower();` +
			`isinstance(@$, (int, str));isinstance(@$, list)`,
		"S": `@S + @S;@S * @N;@S[@N];@S[@N:];@S[:@N];@S[::@N];str(@$);repr(@$);@S.upper();@S.lower();@S.title();@S.capitalize();@S.strip();@S.strip(@S);` +
			`@S.lstrip(@S);@S.rstrip();@S.replace(@S, @S);@S.replace(@S, @S, @N);@S.join(@L);@S.zfill(@N);@S.ljust(@N, '.');@S.rjust(@N);@S.removeprefix(@S);` +
			`@S.removesuffix(@S);'%s|%s' % (@$, @$);'%s' % @$;'%d' % @N;'%5.2f|%-4s|' % (@N, @S);'%03d' % @N;'%r%%' % (@$,);'%(a)s' % @D;'{} {}'.format(@$, @$);` +
			`'{1}{0!r}{{}}'.format(@$, @$);'{a}'.format(**@D);'{:>6}'.format(@N);'{:02d}'.format(@N);'{:.1f}'.format(@N);'{:*^7}'.format(@S);format(@N, ',');` +
			`format(@N, '+08.2f');format(@N, 'x');json.dumps(@$);json.dumps(@$, indent=1, sort_keys=True);os.path.join(@S, @S);os.path.basename(@S);` +
			`os.path.dirname(@S);textwrap.dedent(@S)`,
		"L": `@L + @L;@L * @N;@L[@N:];@L[:@N];@L[@N:@N:@N];[@$, @$];(@$,);[*@L, @$];list(@$);tuple(@$);sorted(@$);sorted(@L, key=str, reverse=True);` +
			`list(reversed(@L));list(zip(@$, @$));list(enumerate(@$, @N));list(range(@N));list(range(@N, @N, @N));[x for x in @$ if x];list(map(str, @$));` +
			`list(filter(None, @L));sorted(set(@L) | set(@L), key=repr);sorted(set(@S) - set(@S));@S.split();@S.split(@S);@S.split(@S, @N);@S.rsplit(@S, 1);` +
			`@S.rsplit(None, 1);@S.splitlines();@S.partition(@S);@S.rpartition(@S);list(@D.items());list(@D.values());divmod(@N, @N);os.path.splitext(@S);shlex.split(@S)`,
		"D": `{**@D, 'a': @$};@D | @D;dict(@L);dict(zip(@$, @$));{x: 1 for x in @$};dict.fromkeys(@L);dict(@D, a=@$);{@N: @$, @N: @$};json.loads(json.dumps(@D))`,
		"$": `@L[@N];@D[@$];@D.get(@S);@D.get(@N, @$);@$ or @$;@$ and @$;@$ if @$ else @$;next(iter(@$), None)`,
	}
	if kind == "$" && (depth == 0 || random.IntN(5) > 0) {
		i := random.IntN(4)
		kind = "NSLD"[i : i+1]
	}
	choices := strings.Split(forms[kind], ";")
	if depth == 0 {
		choices = strings.Split(atoms[kind], ";")
	}
	pieces := strings.Split(choices[random.IntN(len(choices))], "@")
	for i, piece := range pieces[1:] {
		pieces[i+1] = expression(random, piece[:1], random.IntN(depth)) + piece[1:]
	}
	return "(" + strings.Join(pieces, "") + ")"
}
