package excerpt

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/dev/seeded"
)

func TestChangesTurnOneVersionIntoTheOther(test *testing.T) {
	lines := rapid.SliceOf(rapid.SampledFrom([]string{"", "a", "b", "c", "d", "e", "f", "+++ b", "@@ -1,1 +1,1 @@", "- x"}))
	seeded.Check(test, 500, func(t *rapid.T) {
		before := Parse(test.Context(), "a.py", []byte(strings.Join(lines.Draw(t, "before"), "\n")))
		after := Parse(test.Context(), "a.py", []byte(strings.Join(lines.Draw(t, "after"), "\n")))
		changes := Changes(before, after)
		edited := slices.Clone(before.lines)
		for _, c := range slices.Backward(changes) {
			edited = slices.Replace(edited, c.Before.First-1, c.Before.Last, after.Lines(c.After)...)
		}
		require.Equal(t, after.lines, edited)
		for i, line := range before.lines {
			isChanged := slices.ContainsFunc(changes, func(c Change) bool { return c.Before.First <= i+1 && i+1 <= c.Before.Last })
			if !isChanged {
				require.Equal(t, line, after.lines[Follow(changes, i+1)-1])
			}
		}
	})
}

func TestCallIsTheOutermostAtItsPlace(t *testing.T) {
	f := Parse(t.Context(), "a.py", []byte("\uFEFFx = 1\r\né = Op.partial(\r\n  a=1,\r\n).expand(\r\n  b=[],\r\n)\r\n"))
	assert.Equal(t, Range{2, 6}, f.Call(dag.Pos{File: "a.py", Line: 2, Column: 5}))
	assert.Equal(t, Range{1, 1}, f.Call(dag.Pos{File: "a.py", Line: 1, Column: 1}))
	assert.Empty(t, f.Lines(f.Call(dag.Pos{File: "a.py", Line: 9})))
}

func TestSecretsAreHiddenInCode(t *testing.T) {
	for code, want := range map[string]string{
		`password: str = "FAKE"`:                            `password: str = "***"`,
		`PASSWORD = (` + "\n" + `"FAKE")`:                   `PASSWORD = (` + "\n" + `"***")`,
		`pw = os.getenv("DB_PASSWORD", "FAKE")`:             `pw = os.getenv("DB_PASSWORD", "***")`,
		`token = os.getenv("T") or "FAKE"`:                  `token = os.getenv("T") or "***"`,
		`pw = Variable.get("secret", default_var="FK")`:     `pw = Variable.get("secret", default_var="***")`,
		`env = [{"name": "API_KEY", "value": "FAKE"}]`:      `env = [{"name": "API_KEY", "value": "***"}]`,
		`env["PGPASSWORD"] = "FAKE"`:                        `env["PGPASSWORD"] = "***"`,
		`url = f"postgresql://me:FAKE@{host}/db"`:           `url = f"postgresql://me:***@{host}/db"`,
		`run("x --password FA"` + "\n" + `"KE --to y")`:     "run(***\n)",
		`WORD = "IN_GRAPH"  # was IN_GRAPH`:                 `WORD = "***"  # was ***`,
		`not python ( "IN_GRAPH" --password FAKE`:           `not python ( "***" --password ***`,
		"key = '''-----BEGIN PRIVATE KEY-----\nFAKE\n'''":   "",
		`a = ["--password", f"FAKE{year}", "--to", "x"]`:    `a = ["--password", f"***{year}", "--to", "x"]`,
		"x = \xff --password FAKE":                          "x = \uFFFD --password ***",
		`spark.conf.set("fs.s3a.secret.key", "FAKE")`:       `spark.conf.set("fs.s3a.secret.key", "***")`,
		`r.option("user", "me").option('password', 'FAKE')`: `r.option("user", "me").option('password', '***')`,
		`b.config(key="spark.db.password", value="FAKE")`:   `b.config(key="spark.db.password", value="***")`,
		`c.setAll([("fs.s3a.secret.key", "FAKE")])`:         `c.setAll([("fs.s3a.secret.key", "***")])`,
		`K = "FAKE"; c.set("fs.s3a.secret.key", K)`:         `K = "***"; c.set("fs.s3a.secret.key", K)`,
		`# c.set("fs.s3a.secret.key", "FAKE")`:              `# c.set("fs.s3a.secret.key", "***")`,
		`run("""r.option("password", "FAKE").load()""")`:    `run("""r.option("password", "***").load()""")`,
		`user, password = "me", "FAKE"`:                     `user, password = "***", "***"`,
		`[a, (self.token, b)] = 1, ("FAKE", "x")`:           `[a, (self.token, b)] = 1, ("***", "x")`,
		`a = password = "FAKE"`:                             `a = password = "***"`,
		`get(url, auth=("me", "FAKE"))`:                     `get(url, auth=("me", "***"))`,
		`df.select("password", "email")`:                    `df.select("password", "email")`,

		// Code, and words that only look like a secret, stay.
		"import airflow\npassword = 'airflow'":        "import airflow\npassword = '***'",
		`password = get("db"); a = ["--password", p]`: `password = get("db"); a = ["--password", p]`,
		`x = "--password {{ conn.db.password }} -v"`:  `x = "--password {{ conn.db.password }} -v"`,
	} {
		f := Parse(t.Context(), "a.py", []byte(code))
		var s Secrets
		s.AddGraph(dagtest.Sketch("", dag.Node{ID: "a", Attrs: dag.Dict{}.With("args", dag.List{dag.String("--password"), dag.String("IN_GRAPH")})}))
		s.AddFile(f)
		shown := s.Lines(f)
		assert.Len(t, shown, len(f.lines), code)
		assert.NotContains(t, strings.Join(shown, "\n"), "FAKE")
		if want != "" {
			assert.Equal(t, want, strings.Join(shown, "\n"))
		}
	}
}
