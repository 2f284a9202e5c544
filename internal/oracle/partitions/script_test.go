//go:build unix

package partitions_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// TestScripts runs each script of testdata on each database. Its commands are:
//
//	sql STATEMENT...       runs the statements
//	rows QUERY ROW...      requires just those rows, in any order
//	edit OLD NEW           changes flow.yaml
//	[!] run [DATE [ID...]] compiles flow.yaml, and runs all tasks or those; stdout is the log, stderr the warnings and the error
//	did ID=N[-M]...        requires that the run computed N and removed M partitions there, and none elsewhere
//	standard               from now on hides which database it is
//
// flow.yaml lists the components of the dataflow s/f, unless it is a whole definition.
func TestScripts(t *testing.T) {
	onEach(t, func(t *testing.T, kind string, create func() database) {
		testscript.Run(t, testscript.Params{
			Dir:       "testdata",
			Condition: func(name string) (bool, error) { return name == kind, nil },
			Setup: func(env *testscript.Env) error {
				env.Values["script"] = &script{database: create()}
				return nil
			},
			Cmds: map[string]func(*testscript.TestScript, bool, []string){
				"sql": command((*script).sql), "rows": command((*script).rows), "edit": command((*script).edit),
				"run": command((*script).runFlow), "did": command((*script).requireDone), "standard": command((*script).standard),
			},
		})
	})
}

type script struct {
	database
	did []string
}

func command(run func(*script, *testscript.TestScript, []string) error) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, mustFail bool, args []string) {
		err := run(ts.Value("script").(*script), ts, args)
		if (err != nil) != mustFail {
			ts.Fatalf("the error is %v", err)
		}
		if mustFail {
			fmt.Fprintln(ts.Stderr(), err)
		}
	}
}

// Scripts write a backtick for SQL's quote, which is their own too.
func unquote(sql string) string { return strings.ReplaceAll(sql, "`", "'") }

func (s *script) sql(_ *testscript.TestScript, statements []string) error {
	for _, statement := range statements {
		if _, err := s.query(unquote(statement)); err != nil {
			return err
		}
	}
	return nil
}

func sameItems(got, want []string) error {
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		return fmt.Errorf("got %q", got)
	}
	return nil
}

func (s *script) rows(_ *testscript.TestScript, args []string) error {
	rows, err := s.query(unquote(args[0]))
	if err != nil {
		return err
	}
	return sameItems(rows, args[1:])
}

func (s *script) requireDone(_ *testscript.TestScript, args []string) error {
	return sameItems(s.did, args)
}

func (s *script) standard(*testscript.TestScript, []string) error {
	s.Kind = "other"
	return nil
}

func (s *script) edit(ts *testscript.TestScript, args []string) error {
	text := ts.ReadFile("flow.yaml")
	if !strings.Contains(text, unquote(args[0])) {
		return fmt.Errorf("flow.yaml lacks %s", args[0])
	}
	return os.WriteFile(ts.MkAbs("flow.yaml"), []byte(strings.Replace(text, unquote(args[0]), unquote(args[1]), 1)), 0o666)
}

func (s *script) runFlow(ts *testscript.TestScript, args []string) error {
	defs, err := readFlow(ts.MkAbs("whole.yaml"), strings.ReplaceAll(ts.ReadFile("flow.yaml"), "$WORK", ts.Getenv("WORK")))
	if err != nil {
		return err
	}
	tasks, warnings, err := compile(context.Background(), defs)
	if err != nil {
		return err
	}
	fmt.Fprint(ts.Stderr(), warnings.Error())
	if len(args) == 0 {
		args = []string{"2024-01-01"}
	}
	if len(args) > 1 {
		tasks = slices.DeleteFunc(tasks, func(t task) bool { return !slices.Contains(args[1:], t.id) })
	}
	var log string
	s.did, log, err = s.run(tasks, args[0])
	fmt.Fprint(ts.Stdout(), log)
	return err
}

// readFlow reads a definition, or the components of one dataflow, by way of a file.
func readFlow(path, text string) (pipeline.Definitions, error) {
	if strings.HasPrefix(text, "-") {
		text = "version: 1\ndata_service:\n id: s\n dataflows:\n - id: f\n   components:\n   " + strings.ReplaceAll(text, "\n", "\n   ")
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		return pipeline.Definitions{}, err
	}
	return pipeline.Read(context.Background(), []string{path}, pipeline.ReadOptions{})
}
