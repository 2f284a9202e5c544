package convert

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/jinja"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/textfile"
)

const (
	amazon = "airflow.providers.amazon."
	// keySensor is converted, and remains only for objects that stay on S3.
	keySensor = amazon + "aws.sensors.s3.S3KeySensor"
)

// advise names what a rewritten DAG holds that no template can move for the
// user. Replaced tells which of the source's tasks have another class now, and
// renamed whether the DAG has a new id.
func (t *Template) advise(g *dag.Graph, replaced map[string]bool, renamed bool) (found dag.Diagnostics) {
	for c, class := range g.Classes() {
		missing := !catalog.Known(class.Name()) && catalog.Covers(class.Name())
		onAWS := t.leavesEMR && class.Name() != keySensor && slices.ContainsFunc(class.Lineage(), isAWS)
		for _, i := range g.OfClass(c) {
			n := g.Node(i)
			if missing {
				found = append(found, dag.Warningf(n.Pos, "unknown-operator", "the current %s has no %s", catalog.Provider(class.Name()), class).
					At(n).WithRemedy("Use its successor in the source, or install a version of the provider that has it."))
			}
			if onAWS {
				found = append(found, dag.Warningf(n.Pos, "aws-operator", "task %q (%s) still works on AWS", n.ID, class.ShortName()).
					At(n).WithRemedy("Keep its AWS connection and check that its data is still there, or replace it with a rule file."))
			}
			if t.leavesEMR {
				found = append(found, adviseOnAWSCalls(n)...)
			}
			found = append(found, adviseOnPulls(n, replaced, renamed)...)
		}
	}
	return found
}

// adviseOnPulls reports the pulls that stay as written while their task does not.
func adviseOnPulls(n dag.Node, replaced map[string]bool, renamed bool) (found dag.Diagnostics) {
	if len(replaced) == 0 && !renamed {
		return nil
	}
	const remedy = "Write the pull with a literal task id and no arguments but key, so that it can be redirected."
	for pull := range jinja.Pulls(n.Attrs) {
		switch i := slices.IndexFunc(pull.Tasks, func(id string) bool { return replaced[id] }); {
		case pull.OtherDAG && renamed:
			found = append(found, dag.Warningf(n.Pos, "cross-dag", "task %q pulls from a DAG by its id, and a new id is not followed there", n.ID).
				At(n).WithRemedy("If that DAG is renamed too, keep its id with dag.ids in the configuration."))
		case pull.OtherDAG, len(replaced) == 0:
		case i >= 0:
			found = append(found, dag.Warningf(n.Pos, "opaque-pull", "task %q pulls from %q, which is replaced and may give another value or none", n.ID, pull.Tasks[i]).
				At(n).WithRemedy(remedy))
		case pull.Tasks == nil:
			found = append(found, dag.Warningf(n.Pos, "opaque-pull", "task %q pulls from a task that only the run knows, and which may be replaced", n.ID).
				At(n).WithRemedy(remedy))
		}
	}
	return found
}

// adviseOnAWSCalls reports a task whose callable, command or arguments call on AWS.
func adviseOnAWSCalls(n dag.Node) (found dag.Diagnostics) {
	for _, argument := range [...]string{"bash_command", "command"} {
		if command := awsCommand(n.Attrs.Get(argument)); command != "" {
			return dag.Diagnostics{dag.Warningf(n.Pos, "aws-code", "task %q runs %s, and so still works on AWS", n.ID, command).
				At(n).WithRemedy(awsCodeRemedy)}
		}
	}
	var calls []string
	if n.Code != nil {
		calls = slices.Clone(n.Code.Calls)
	}
	for v := range dag.Walk(n.Attrs) {
		if call, ok := v.(dag.Call); ok {
			calls = append(calls, call.Func.String())
		}
	}
	if i := slices.IndexFunc(calls, isAWS); i >= 0 {
		found = append(found, dag.Warningf(n.Pos, "aws-code", "the code of task %q calls %s, and so still works on AWS", n.ID, calls[i]).
			At(n).WithRemedy(awsCodeRemedy))
	}
	return found
}

// awsCommand returns the start of the first command in a script that runs AWS's
// command line, as in "aws emr", or "".
func awsCommand(script dag.Value) string {
	if script == nil {
		return ""
	}
	separates := func(c rune) bool { return strings.ContainsRune("\n;&|(`", c) }
	for command := range strings.FieldsFuncSeq(text.Of(script).Known, separates) {
		words := strings.Fields(command)
		for len(words) > 0 && (strings.Contains(words[0], "=") || slices.Contains([]string{"sudo", "exec", "if", "then", "else", "do"}, words[0])) {
			words = words[1:]
		}
		if len(words) > 1 && path.Base(words[0]) == "aws" {
			return strings.TrimSpace("aws " + strings.ReplaceAll(words[1], text.Hole, ""))
		}
	}
	return ""
}

const awsCodeRemedy = "Keep AWS credentials for it and check that its data is still there, or rewrite it for the new platform."

// adviseOnAWSImports reports AWS code that no task's callable was seen to call,
// such as a callback that runs an operator, or a client made at the top of the
// file. Code is the user's part of the output, and graphs are its DAGs.
func (c *conversion) adviseOnAWSImports(f *File, code string, graphs []*dag.Graph) dag.Diagnostics {
	if !c.Template.leavesEMR || slices.ContainsFunc(f.Diagnostics, func(d dag.Diagnostic) bool { return d.Code == "aws-code" }) {
		return nil
	}
	for line := range strings.Lines(code) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "import ") && !strings.HasPrefix(line, "from ") {
			continue
		}
		module := strings.TrimRight(strings.Fields(line)[1], ",")
		if isAWSLibrary(module) || strings.HasPrefix(module, amazon) && !hasTaskFrom(graphs, module) {
			return dag.Diagnostics{dag.Warningf(c.locate(f, line), "aws-code", "the file's code uses %s, and so still works on AWS", module).
				WithRemedy(awsCodeRemedy)}
		}
	}
	return nil
}

// hasTaskFrom reports whether a task's class, or one of its bases, is from a module.
func hasTaskFrom(graphs []*dag.Graph, module string) bool {
	for _, g := range graphs {
		for _, class := range g.Classes() {
			if slices.ContainsFunc(class.Lineage(), func(name string) bool { return strings.HasPrefix(name, module+".") }) {
				return true
			}
		}
	}
	return false
}

// locate returns where a file's source first has some text, or else the file.
func (c *conversion) locate(f *File, excerpt string) dag.Pos {
	pos := f.source.pos()
	data, _ := f.source.read(c.fileSize())
	source, _ := textfile.Decode(data)
	if before, _, found := strings.Cut(source, excerpt); found {
		line := before[strings.LastIndexByte(before, '\n')+1:]
		pos.Line, pos.Column = strings.Count(before, "\n")+1, utf8.RuneCountInString(line)+1
	}
	return pos
}

func isAWS(name string) bool {
	return isAWSLibrary(name) || strings.HasPrefix(catalog.Canonical(name), amazon)
}

func isAWSLibrary(name string) bool {
	library, _, _ := strings.Cut(name, ".")
	return slices.Contains([]string{"boto", "boto3", "botocore", "aioboto3", "aiobotocore", "awswrangler", "s3fs"}, library)
}
