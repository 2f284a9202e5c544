package step

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
)

// longestScript bounds what the shell's parser, which recurses, is given.
// EMR itself takes no argument of more than 10,280 characters.
const longestScript = 1 << 16

func parseScript(script text.Text) *syntax.File {
	if len(script.Known) > longestScript {
		return nil
	}
	file, _ := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(script.Known), "")
	return file
}

// The characters that the shell reads even within quotes, and those that end a word outside them.
const (
	quoting    = "'\"\\$`"
	separating = " \t\n;&|<>"
)

// A plainCommand is one call of a program, in which the shell does nothing but remove quotes.
type plainCommand struct {
	words     []text.Text // first any that set a variable
	splitting []dag.Value // the unknown parts that the shell would split at blanks
	joinsLogs bool        // whether it has 2>&1 or the like
}

// plainCommand reads a script that is one such call.
func (r *reader) plainCommand(script text.Text) (c plainCommand, isPlain bool) {
	file := parseScript(script)
	if file == nil || len(file.Stmts) != 1 {
		return c, false
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || slices.ContainsFunc(stmt.Redirs, leavesLog) || stmt.Negated || stmt.Background || stmt.Coprocess {
		return c, false
	}
	if strings.Contains(script.Known[:call.Pos().Offset()], text.Hole) {
		return c, false
	}
	written := call.Args
	if r.offEMR {
		written, ok = withAssignments(call)
	}
	if !ok || len(call.Assigns) > 0 && !r.offEMR {
		return c, false
	}
	holes := script.Filler()
	for _, word := range written {
		if !onlyQuotes(word.Parts, false) {
			return c, false
		}
		fields, err := expand.Fields(nil, word)
		if err != nil || len(fields) != 1 {
			return c, false
		}
		value := holes.Fill(fields[0])
		if r.offEMR {
			if value, ok = r.unquoted(word, value); !ok {
				return c, false
			}
		}
		if r.maySplit(word, value) {
			c.splitting = append(c.splitting, value)
		}
		c.words = append(c.words, text.Of(value))
	}
	c.joinsLogs = len(stmt.Redirs) > 0
	return c, true
}

// withAssignments returns the words of a call after one for each variable that it sets. Of a
// program in $SPARK_HOME, it leaves that variable out.
func withAssignments(call *syntax.CallExpr) (words []*syntax.Word, isPlain bool) {
	for _, a := range call.Assigns {
		if a.Append || a.Index != nil || a.Array != nil {
			return nil, false
		}
		parts := []syntax.WordPart{&syntax.Lit{Value: a.Name.Value + "="}}
		if a.Value != nil {
			parts = append(parts, a.Value.Parts...)
		}
		words = append(words, &syntax.Word{Parts: parts})
	}
	program := call.Args[0]
	if home, ok := program.Parts[0].(*syntax.ParamExp); ok && home.Param != nil && home.Param.Value == "SPARK_HOME" && home.Exp == nil && home.Repl == nil {
		program = &syntax.Word{Parts: program.Parts[1:]}
	}
	return slices.Concat(words, []*syntax.Word{program}, call.Args[1:]), true
}

// isBare reports whether a word has an unknown part outside quotes.
func isBare(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		bare, ok := part.(*syntax.Lit)
		return ok && strings.Contains(bare.Value, text.Hole)
	})
}

// unquoted returns the value of a word without the code that escapes its unknown parts for
// the shell. It reports false if one of them may be the shell's syntax: a block of Jinja
// outside quotes, what is quoted in another way, or a parameter whose default shows it.
func (r *reader) unquoted(word *syntax.Word, value dag.Value) (_ dag.Value, isPlain bool) {
	parts := slices.Clone(shell.Parts(value))
	for i, part := range parts {
		if _, known := part.(dag.String); known {
			continue
		}
		code, _ := part.(dag.Expr)
		byDefault := r.known(dag.Concat{part}).Known
		needsQuotes := code.Lang == model.JinjaTemplate || printsQuotes.MatchString(part.String()) || byDefault == "" || strings.ContainsAny(byDefault, separating)
		if isBare(word) && needsQuotes || strings.ContainsAny(byDefault, quoting) {
			return nil, false
		}
		parts[i], isPlain = shell.Unquote(part)
		if !isPlain {
			return nil, false
		}
	}
	return dag.Join(parts...), true
}

// maySplit reports whether the shell may make several words of one.
func (r *reader) maySplit(word *syntax.Word, value dag.Value) bool {
	if !r.offEMR {
		return word.Lit() == text.Hole && !oneWord(r.Params.Resolve(value))
	}
	return isBare(word) && slices.ContainsFunc(r.known(value).Holes(), func(hole dag.Value) bool { return !oneWord(dag.Concat{hole}) })
}

func (r *reader) reportSplitting(c plainCommand) {
	for _, v := range c.splitting {
		r.report(dag.Warningf(dag.Pos{}, "emr-shell-words", "%s is now one argument, where the shell split it at blanks", text.Show(v)).
			WithRemedy("If it is one argument, put quotes around it; if not, write each argument out."))
	}
}

// simpleCommand returns the words of a plain command whose program has a neutral job.
func (r *reader) simpleCommand(script text.Text) ([]text.Text, bool) {
	for _, hole := range script.Holes() {
		if resolved := r.known(hole).Known; resolved == "" || strings.ContainsAny(resolved, quoting+separating) {
			script = r.resolved(script) // the shell reads more than one piece of a word in it
			break
		}
	}
	c, isPlain := r.plainCommand(script)
	if !isPlain {
		return nil, false
	}
	// Steps run as hadoop, and both their streams go to a log. So neither sudo nor 1>&2 is
	// a reason to refuse a program that no shell off EMR has.
	words, programs := c.words, []string{"s3-dist-cp", "aws"}
	if len(words) > 3 && words[0].Known == "sudo" && words[1].Known == "-u" && words[2].Known == "hadoop" {
		words = words[3:]
	} else if !c.joinsLogs {
		programs = append(programs, "spark-submit", "run-example", "hive", "hadoop", "hdfs")
	}
	if !slices.Contains(programs, words[0].Base()) {
		return nil, false
	}
	r.reportSplitting(c)
	return words, true
}

// leavesLog reports whether a redirection does more than join standard output and standard error.
func leavesLog(r *syntax.Redirect) bool {
	isStream := func(number string) bool { return number == "1" || number == "2" }
	return r.Op != syntax.DplOut || r.N != nil && !isStream(r.N.Value) || !isStream(r.Word.Lit())
}

// onlyQuotes reports whether the shell expands nothing in a word.
func onlyQuotes(parts []syntax.WordPart, quoted bool) bool {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			if part.Dollar {
				return false
			}
		case *syntax.DblQuoted:
			if part.Dollar || !onlyQuotes(part.Parts, true) {
				return false
			}
		case *syntax.Lit:
			// A pattern that is a URL or Spark's local[*] matches no file, and stays.
			pattern := strings.ContainsAny(part.Value, "*?[") && !strings.Contains(part.Value, "://") && !strings.Contains(part.Value, "local[")
			if !quoted && (pattern || strings.Contains(part.Value, "{") || strings.HasPrefix(part.Value, "~")) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// oneWord reports whether v is known, or is a date that Airflow prints without blanks.
func oneWord(v dag.Value) bool {
	uses := slices.Collect(templating.Uses(v))
	if len(uses) == 0 {
		return text.Of(v).Complete()
	}
	return !slices.ContainsFunc(uses, mayPrintBlank) && !slices.ContainsFunc(text.Of(v).Holes(), mayAddSyntax)
}

func mayPrintBlank(use templating.Use) bool {
	if use.Path[0] == "macros" {
		return !slices.Contains([]string{"ds_add", "ds_format"}, cmp.Or(use.Method, use.Path[len(use.Path)-1]))
	}
	return !slices.Contains([]string{"ds", "ds_nodash", "ts", "ts_nodash", "run_id"}, use.Path[0])
}

var (
	stringOfJinja = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	printsQuotes  = regexp.MustCompile(`quote|\|\s*(tojson|pprint)\b`)
)

// mayAddSyntax reports whether Jinja code may print a character that the shell reads.
func mayAddSyntax(part dag.Value) bool {
	e, _ := part.(dag.Expr)
	code := strings.Join(e.Text, "")
	return printsQuotes.MatchString(code) || slices.ContainsFunc(stringOfJinja.FindAllString(code, -1), func(literal string) bool {
		return strings.ContainsAny(literal[1:len(literal)-1], quoting+separating)
	})
}

// emrProgram returns the name of a program that a command runs, by itself or
// through a shell, and that is of no use off EMR.
func (r *reader) emrProgram(words []text.Text) string {
	wrappers := []string{"sudo", "env", "nohup", "time", "timeout", "nice", "exec", "xargs", "bash", "sh", "su"}
	program := path.Base(r.resolved(words[0]).Known)
	if !slices.Contains(wrappers, program) {
		words = words[:1]
	}
	for i, word := range words {
		word = r.resolved(word)
		if name := word.Base(); slices.Contains([]string{"aws", "s3-dist-cp", "emrfs", "pig-script", "hive-script"}, name) {
			return name
		}
		if i == 0 || !strings.HasPrefix(words[i-1].Known, "-") || !strings.HasSuffix(words[i-1].Known, "c") {
			continue
		}
		if name := r.emrProgramIn(word); name != "" {
			return name
		}
	}
	return ""
}

func (r *reader) emrProgramIn(script text.Text) (name string) {
	file := parseScript(script)
	if file == nil {
		return ""
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && name == "" && len(call.Args) > 0 {
			words := make([]text.Text, len(call.Args))
			for i, word := range call.Args {
				if onlyQuotes(word.Parts, true) {
					literal, _ := expand.Literal(nil, word) // nothing in it is expanded, so nothing fails
					words[i].Known = strings.ReplaceAll(literal, text.Hole, "_")
				}
			}
			name = r.emrProgram(words)
		}
		return name == ""
	})
	return name
}
