package dataproc

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/step"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file reads the Pig jobs that only run a command on the master. The target writes
// such a job for all that Dataproc has no other kind for.

func pigJob(r *source.Reading, t *source.Task, fields *source.Fields) spark.Job {
	queries := fields.Dict("query_list").List("queries")
	hasMore := len(fields.List("jar_file_uris"))+len(fields.Entries("script_variables")) > 0
	var script dag.Value
	if len(queries) == 1 && !hasMore {
		script = scriptOf(queries[0])
	}
	if script == nil {
		t.Unsupported(elsewhere, "its pig_job is more than one plain sh command, and Pig has no counterpart off Dataproc")
		return spark.Job{}
	}
	job, isKnown := jobOf(script, step.Scope{Params: text.ParamsOf(r.Graph, t.Node)})
	if !isKnown {
		job = spark.Job{Shell: &spark.Shell{Args: dag.List{dag.String("sh"), dag.String("-c"), script}}}
	}
	if job.Shell != nil {
		t.Report(t.About(dag.Warningf(t.Pos, "emr-shell-step", "it runs a command as it is, on a machine that lacks Dataproc's programs and service account").
			WithRemedy("Check that it can run there.")))
	}
	return job
}

// scriptOf returns the script that a query hands to the shell, or nil.
func scriptOf(query dag.Value) dag.Value {
	whole := text.Of(query)
	if command, isCommand := strings.CutPrefix(whole.Known, "sh "); isCommand && !strings.ContainsAny(command, "'\"\\$;\n") {
		return whole.From(len("sh ")).Value()
	}
	escaped, isOpened := strings.CutPrefix(whole.Known, target.PigStart)
	escaped, isClosed := strings.CutSuffix(escaped, target.PigEnd)
	hasBlock := slices.ContainsFunc(whole.Holes(), func(part dag.Value) bool {
		e, _ := part.(dag.Expr)
		return e.Lang == model.JinjaTemplate
	})
	if !isOpened || !isClosed || hasBlock {
		return nil
	}
	script := shell.Restore(shell.WithoutFilter(whole.Filler().Fill(escaped), target.PigFilter), target.PigEscapes()...)
	if text.Of(shell.Replace(script, target.PigEscapes()...)).Known != escaped {
		return nil
	}
	return script
}

// jobOf returns the job for which the target writes that very script, if there is one.
func jobOf(script dag.Value, scope step.Scope) (_ spark.Job, isKnown bool) {
	commands := commandsOf(script)
	if len(commands) == 0 {
		return spark.Job{}, false
	}
	master := target.DataprocMaster()
	isScript := func(written dag.Value) bool { return text.Of(written).Known == text.Of(script).Known }
	last, fetched := commands[len(commands)-1], wordsAfter(commands, "hadoop", "fs", "-get")
	if args := wordsAfter(commands[len(commands)-1:], "exec"); len(args) > 0 {
		program := &spark.Shell{Args: args}
		if len(fetched) > 0 {
			program = &spark.Shell{Script: fetched[0], Args: args[1:]}
		}
		return spark.Job{Shell: program}, isScript(master.Shell(program))
	}
	for _, c := range copiesIn(commands) {
		if isScript(master.CopyCommand(c, c.Tree)) || isScript(master.CopyCommand(c, false)) {
			return spark.Job{Copy: c}, true
		}
	}

	env, words := cutEnv(last)
	if args := wordsAfter([]dag.List{words}, "hadoop", "jar"); len(args) > 0 {
		jar := &spark.Hadoop{Jar: args[0], Args: args[1:], Properties: javaProperties(env.Get("JAVA_TOOL_OPTIONS"))}
		if len(fetched) > 0 {
			jar.Jar = fetched[0]
		}
		return spark.Job{Hadoop: jar}, isScript(master.Hadoop(jar))
	}
	var line []text.Text
	for _, word := range words {
		line = append(line, text.Of(word))
	}
	if len(line) == 0 {
		return spark.Job{}, false
	}
	app, _ := step.Submit(line[1:], line[0].Base() == "run-example", scope)
	if app == nil {
		return spark.Job{}, false
	}
	isSubmit := isScript(master.Submit(app, app.Conf, env))
	app.Env = env
	for _, e := range target.EnvOnYARN(env) {
		app.Conf = app.Conf.Without(e.Key)
	}
	return spark.Job{Spark: app}, isSubmit
}

// commandsOf returns the words of each simple command of a script, in order. Those that the
// shell would expand are wrong, which shows when the script is written again.
func commandsOf(script dag.Value) (commands []dag.List) {
	const longest = 1 << 16 // the parser recurses
	masked, unmask := source.Mask(script)
	file, err := syntax.NewParser().Parse(strings.NewReader(masked[:min(len(masked), longest)]), "")
	if err != nil {
		return nil
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, isCall := node.(*syntax.CallExpr); isCall && len(call.Args) > 0 {
			var words dag.List
			for _, word := range call.Args {
				literal, _ := expand.Literal(nil, word)
				words = append(words, shell.Unquoted(unmask(literal)))
			}
			commands = append(commands, words)
		}
		return true
	})
	return commands
}

// wordsAfter returns the other words of the last command that starts with those, or nil.
func wordsAfter(commands []dag.List, start ...string) dag.List {
	isWord := func(v dag.Value, word string) bool { return v == dag.String(word) }
	for _, words := range slices.Backward(commands) {
		if len(words) > len(start) && slices.EqualFunc(words[:len(start)], start, isWord) {
			return words[len(start):]
		}
	}
	return nil
}

// cutEnv returns the variables that env gives a command, and that command.
func cutEnv(words dag.List) (env dag.Dict, command dag.List) {
	if words[0] != dag.String("env") {
		return nil, words
	}
	for command = words[1:]; len(command) > 0; command = command[1:] {
		variable, value, isAssignment := text.Of(command[0]).Cut("=")
		if !isAssignment {
			break
		}
		env = env.With(variable.Known, value.Value())
	}
	return env, command
}

func javaProperties(options dag.Value) (properties dag.Dict) {
	if options == nil {
		return nil
	}
	for _, option := range slices.Concat(commandsOf(dag.Join(dag.String("java "), options))...) {
		key, value, _ := text.Of(option).Cut("=")
		if property, isProperty := strings.CutPrefix(key.Known, "-D"); isProperty {
			properties = properties.With(property, value.Value())
		}
	}
	return properties
}

// copiesIn returns the copies that the commands may make.
func copiesIn(commands []dag.List) (copies []*spark.Copy) {
	places := append(wordsAfter(commands, "hadoop", "fs", "-cp"), wordsAfter(commands, "hadoop", "distcp")...)
	if len(places) < 2 {
		return nil
	}
	from, to := places[len(places)-2], places[len(places)-1]
	c := spark.Copy{To: to, Move: wordsAfter(commands, "hadoop", "fs", "-rm") != nil, MayBeEmpty: wordsAfter(commands, "hadoop", "fs", "-ls") != nil}
	if filter := wordsAfter(commands, "printf", "%s"); filter != nil {
		before, after := "(?!(?:", ")$).*"
		if known := text.Of(filter[0]).Known; strings.HasPrefix(known, before) && strings.HasSuffix(known[len(before):], after) {
			c.Pattern = target.Trim(filter[0], len(before), len(after))
		}
	}
	sources := dag.List{from}
	if strings.HasSuffix(target.Tail(from), "/*") {
		sources = dag.List{target.Trim(from, 0, len("*")), target.Trim(from, 0, len("/*")), from}
	}
	for _, c.From = range sources {
		for _, c.Tree = range []bool{true, false} {
			copies = append(copies, new(c))
		}
	}
	return copies
}
