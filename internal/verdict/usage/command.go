package usage

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// This file looks into shell commands.

// Command returns the known text of the command that a task runs, and the argument
// that holds it. The command may lie in a template file, or be a list of words.
func Command(n dag.Node) (script, argument string) {
	var b strings.Builder
	for _, name := range [...]string{"bash_command", "command", "cmds", "arguments"} {
		if v := n.Attrs.Get(name); v != nil {
			writeKnown(&b, v)
			b.WriteByte(' ')
			argument = name
		}
	}
	return b.String(), argument
}

func writeKnown(b *strings.Builder, v dag.Value) {
	switch v := v.(type) {
	case dag.String:
		b.Grow(len(v) + len(" "))
		b.WriteString(string(v))
	case dag.Concat:
		for _, part := range v {
			writeKnown(b, part)
		}
	case dag.List:
		for _, word := range v {
			writeKnown(b, word)
			b.WriteByte(' ')
		}
	case dag.Expr:
		for i, code := range v.Text {
			b.WriteString(code)
			if i < len(v.Holes) {
				writeKnown(b, v.Holes[i])
				b.WriteByte('\n')
			}
		}
	default:
		b.WriteString(text.Hole)
	}
}

// commands yields the words of each command of a script, without quotes and comments.
// It reuses the slice, so the caller must not keep it.
func commands(script string) iter.Seq[[]string] {
	separates := func(c rune) bool { return c == ';' || c == '&' || c == '|' || c == '(' || c == '`' }
	isTrimmed := func(c rune) bool { return c == '"' || c == '\'' || c == ')' }
	return func(yield func([]string) bool) {
		words := make([]string, 0, 16)
		for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", " ")) {
			if line[0] == '#' {
				continue
			}
			line, _, _ = strings.Cut(line, " #")
			for command := range strings.FieldsFuncSeq(line, separates) {
				words = words[:0]
				for word := range strings.FieldsSeq(command) {
					words = append(words, strings.TrimFunc(word, isTrimmed))
				}
				if !yield(words) {
					return
				}
			}
		}
	}
}

// A commandLine holds the words of a command, and the program that each would name.
type commandLine struct{ words, programs []string }

func lineOf(words []string) commandLine {
	programs := make([]string, len(words))
	for i, word := range words {
		programs[i] = path.Base(word)
	}
	return commandLine{words, programs}
}

// runs reports whether the line runs a program, with any word that must follow.
func (l commandLine) runs(command string) bool {
	program, next, _ := strings.Cut(command, " ")
	at := slices.Index(l.programs, program)
	isRun := at >= 0 && at < len(l.words)-1 && !slices.ContainsFunc(l.words[:at], onlyPrints)
	return isRun && (next == "" || slices.Contains(l.words[at:], next))
}

// inScript returns the uses of the commands of a script that run the command line of AWS, of a platform or of Hadoop.
// It searches only for those that the cues allow. [OfPython] lists the kinds that it may return.
func inScript(script string, cues cue) (uses []dag.Use) {
	if cues&awsCue != 0 {
		uses = append(uses, awsCommands(script)...)
	}
	if cues&sparkCue != 0 {
		uses = append(uses, sparkCommands(script)...)
	}
	if cues&hadoopCue != 0 {
		uses = append(uses, hadoopCommands(script)...)
	}
	return uses
}

func awsCommands(script string) (uses []dag.Use) {
	for words := range commands(script) {
		if len(words) > 2 && isComputed(words[0]) && isEMRService(words[1]) {
			words[0] = "aws"
		}
		// Any program before it, such as timeout or xargs, is taken to run it.
		at := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == "aws" })
		if at < 0 || at == len(words)-1 || slices.ContainsFunc(words[:at], onlyPrints) {
			continue
		}
		service := awsService(words[at+1:])
		switch {
		case isEMRService(service):
			uses = append(uses, dag.Use{Kind: EMR, Name: "aws " + service, Sure: true})
		case !slices.ContainsFunc(words[:at], isProgram):
			uses = append(uses, dag.Use{Kind: AWS, Name: strings.TrimSpace("aws " + strings.ReplaceAll(service, text.Hole, "")), Sure: true})
		}
	}
	return uses
}

func isComputed(word string) bool { return word == text.Hole || strings.HasPrefix(word, "$") }

func onlyPrints(word string) bool { return word == "echo" || word == "printf" }

// isProgram reports whether a word is more than what leads up to a program.
func isProgram(word string) bool {
	leadsUp := []string{"sudo", "exec", "env", "time", "nohup", "if", "then", "else", "do", "while", "until", "!", "{", "bash", "sh", "-c"}
	return !strings.Contains(word, "=") && !slices.Contains(leadsUp, word)
}

// awsService returns the service that the arguments of aws name.
func awsService(words []string) string {
	for ; len(words) > 1 && strings.HasPrefix(words[0], "--"); words = words[1:] {
		takesValue := !strings.Contains(words[0], "=") && !strings.HasPrefix(words[0], "--no-") && words[0] != "--debug"
		if takesValue && len(words) > 2 {
			words = words[1:]
		}
	}
	return words[0]
}

var scriptSuffixes = []string{".sh", ".py"}

// Programs returns the paths of the scripts that a command may run.
func Programs(script string) []string { return programsIn(script, cuesIn(script)) }

func programsIn(script string, cues cue) (paths []string) {
	if cues&programCue == 0 {
		return nil
	}
	for words := range commands(script) {
		for _, word := range words {
			if slices.Contains(scriptSuffixes, path.Ext(word)) && !strings.Contains(word, "://") {
				paths = append(paths, word)
			}
		}
	}
	return paths
}

// ProgramKey returns the key for the script at a path.
func ProgramKey(path string) string { return "program " + path }
