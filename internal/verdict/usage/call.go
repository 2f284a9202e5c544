package usage

import (
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file summarizes calls and strings.

func (z *summarizer) call(c *syntax.Call) {
	callee := z.name(c.Func, true)
	last := syntax.LastName(c.Func)
	if use, ok := ofMethod(last); ok && receiverOf(c.Func) != nil {
		z.note(use, z.pos(c))
	}
	z.deeds(c, last, callee.library)
	z.asksForStates(c, last)
	quiet := logs(last)
	argument := func(keyword string, value syntax.Expr) {
		if keyword == "method_name" || last == "getattr" {
			z.attributes = append(z.attributes, z.spelled(value, 0))
		}
		z.noteArgument(c, callee.library, keyword, value)
		if !IsProse(keyword) {
			z.quietly(quiet, func() { z.walk(value) })
		}
	}
	for _, value := range c.Args {
		argument("", value)
	}
	for _, k := range c.Keywords {
		argument(k.Name, k.Value)
	}
}

// noteArgument adds the uses that one argument of a call shows.
func (z *summarizer) noteArgument(c *syntax.Call, library, keyword string, value syntax.Expr) {
	last, constant := syntax.LastName(c.Func), z.spelled(value, 0)
	if isEMRService(constant) {
		callee := strings.TrimPrefix(strings.Join(dotted(c.Func), "."), ".")
		if use, ok := ofClient(callee, keyword, constant); ok {
			z.note(use, z.pos(c))
		}
	}
	if (last == "setattr" || last == "getattr") && isOperatorArgument(constant) && !z.constructs {
		z.note(dag.Use{Kind: Argument, Name: constant, Sure: last == "setattr"}, z.pos(c))
	}
	switch holdsTask := z.mayHoldTask(value); {
	case holdsTask && last == "vars":
		z.note(dag.Use{Kind: Argument, Name: "steps"}, z.pos(c))
	case holdsTask && library != "" && isUnseen(library):
		z.note(dag.Use{Kind: Unseen, Name: library}, z.pos(c))
	}
}

// deeds notes what a call of a function with that name shows of the code as a whole.
func (z *summarizer) deeds(c *syntax.Call, name, library string) {
	argument := func(i int) string {
		if i >= len(c.Args) {
			return text.Hole
		}
		return z.spelled(c.Args[i], 0)
	}
	runners := []string{"system", "popen", "exec_command", "run_command", "BashOperator", "SSHOperator", "bash"}
	switch {
	case (name == "execute" || name == "poke") && argument(0) == text.Hole: // and not a cursor's, given SQL
		z.attributes = append(z.attributes, executesOperator)
	case strings.HasPrefix(library, "subprocess.") || slices.Contains(runners, name):
		z.attributes = append(z.attributes, startsProcess)
	case name == "getattr" && len(c.Args) > 1 && strings.Contains(argument(1), text.Hole):
		z.reflects = true
	case library == "sys.path.append" || library == "sys.path.insert":
		z.extendPath(c)
	case name == "globals" || name == "__subclasses__":
		z.exposes = append(z.exposes, z.module(z.around.path))
	case importsByName(name):
		z.add(z.imported(z.around, 0, strings.Split(argument(0), "."), 0), false, z.pos(c))
	}
}

func importsByName(function string) bool {
	return function == "import_module" || function == "__import__"
}

// extendPath takes the end of each text in a call for a folder of modules, beside the
// file or at the top of the DAG folder.
func (z *summarizer) extendPath(c *syntax.Call) {
	syntax.Inspect(c, func(n syntax.Node) bool {
		s, isText := n.(*syntax.String)
		if !isText {
			return true
		}
		for rest := range tails(s.Value) {
			z.folders = append(z.folders, path.Join(path.Dir(z.around.path), rest), rest)
		}
		return true
	})
}

// logs reports whether a function with that name only shows its arguments.
func logs(name string) bool {
	return slices.Contains([]string{"print", "len", "str", "repr", "debug", "info", "warning", "error", "exception", "dumps"}, name)
}

func onlyLogs(body []syntax.Stmt) bool {
	for _, statement := range body {
		s, isExpression := statement.(*syntax.ExprStmt)
		if !isExpression {
			return false
		}
		call, isCall := s.X.(*syntax.Call)
		if !isCall {
			return false
		}
		if !logs(syntax.LastName(call.Func)) {
			return false
		}
	}
	return true
}

// mayHoldTask reports whether an expression looks like a task, or like its context.
func (z *summarizer) mayHoldTask(e syntax.Expr) bool {
	if name, ok := e.(*syntax.Name); ok && z.texts[name.ID] != nil {
		e = z.texts[name.ID]
	}
	if item, ok := e.(*syntax.Subscript); ok {
		key, _ := item.Index.(*syntax.String)
		return key != nil && key.Value == "task"
	}
	return slices.Contains([]string{"context", "ctx", "kwargs", "task", "operator"}, syntax.LastName(e))
}

func (z *summarizer) text(at syntax.Node, s string) {
	for in, location := range Locations(s) {
		if known, _, _ := strings.Cut(location, text.Hole); known != "" {
			z.note(dag.Use{Kind: string(in), Name: known, Sure: true}, z.pos(at))
		}
	}
	if isEMRService(s) { // it may be passed on to boto3
		z.noteBeside(usesAWS, dag.Use{Kind: EMR, Name: `the service "` + s + `"`}, z.pos(at))
	}
	if z.quiet {
		return
	}
	if s == "aws" { // and may be the first word of a command
		z.attributes = append(z.attributes, usesAWS)
	}
	cues := cuesIn(s)
	for _, use := range marksIn(s, cues) {
		z.note(use, z.pos(at))
	}
	z.script(at, s, cues)
	var programs summary
	for _, path := range programsIn(s, cues) {
		z.addProgram(&programs, path)
	}
	for _, use := range programs.uses {
		z.noteBeside(startsProcess, use, use.Pos)
	}
}

// script looks at a text that may be a command. Unless it starts with one, it may
// as well be a message.
func (z *summarizer) script(at syntax.Node, script string, cues cue) {
	for _, use := range inScript(script, cues) {
		if strings.HasPrefix(strings.TrimSpace(script), "aws ") {
			z.note(use, z.pos(at))
		} else {
			z.noteBeside(startsProcess, use, z.pos(at))
		}
	}
}

// command looks at a list that may be the words of a command.
func (z *summarizer) command(list syntax.Node, words []syntax.Expr) {
	const enough = 12
	spelled := make([]string, 0, enough)
	for _, word := range words[:min(len(words), enough)] {
		spelled = append(spelled, z.spelled(word, 0))
	}
	mayBeClient := func(word string) bool {
		return strings.HasSuffix(word, "aws") || cuesIn(word)&(sparkCue|hadoopCue) != 0
	}
	if slices.ContainsFunc(spelled, mayBeClient) {
		script := strings.Join(spelled, " ")
		z.script(list, script, cuesIn(script))
	}
}
