package target

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// A Host is a machine that runs jobs as shell commands. Each command is POSIX sh.
type Host struct {
	FS        string // the command of Hadoop's file system shell
	SparkHome string
	DistCp    bool // whether a cluster below it can share the work of copying
	// MakeFolder returns the command that makes a folder on the disk.
	MakeFolder func(path dag.Value) dag.Value
}

// Mkdir is the MakeFolder of a host whose user may write anywhere.
func Mkdir(path dag.Value) dag.Value { return shell.Format("mkdir -p %s", path) }

// FileSystem returns the command that runs `hadoop fs` with args.
func (h Host) FileSystem(args dag.List) dag.Value { return shell.Format(h.FS+" %s", args) }

// CopiesFolder reports whether the source of a copy is taken for a folder: the
// copy is of a tree, and the source's name has no ending such as ".csv".
func (t Task) CopiesFolder(c *spark.Copy) bool {
	from := text.Of(t.Usual(c.From)[0])
	_, path, _ := from.Cut("://")
	return c.Tree && (!strings.Contains(from.Base(), ".") || path.Known != "" && !strings.Contains(path.Known, "/"))
}

// Copy returns the command that makes a copy.
func (h Host) Copy(t Task, c *spark.Copy) (dag.Value, error) {
	if c.Pattern != nil && (c.Move || !h.distributes(c)) {
		return nil, t.Refuse("selects files by a pattern only with distcp, which neither deletes them nor reaches one machine's disk",
			"Copy a whole folder, or split the step into a copy between stores and a step that does the rest.")
	}
	if c.Move && strings.HasPrefix(Describe(AsFolder(c.To)), Describe(AsFolder(c.From))) {
		return nil, t.Refuse("moves files by deleting their folder after the copy, and here that folder holds the copy too",
			"Move them to a place outside "+Describe(c.From)+".")
	}
	if c.Move && c.Tree {
		t.Report(dag.Warningf(t.Node.Pos, "platform-move", "task %q deletes its whole source after the copy on %s, with any file that has arrived there meanwhile", t.Node.ID, t.platform.Title).
			WithRemedy("If nothing writes there while the task runs, accept this with --allow platform-move. Otherwise move the files in a task of your own."))
	}
	return h.CopyCommand(c, t.CopiesFolder(c)), nil
}

func (h Host) distributes(c *spark.Copy) bool {
	_, fromDisk := DiskPath(c.From)
	_, toDisk := DiskPath(c.To)
	return h.DistCp && c.Tree && !fromDisk && !toDisk
}

// CopyCommand is [Host.Copy] without its checks. IsFolder is as in [Task.CopiesFolder].
func (h Host) CopyCommand(c *spark.Copy, isFolder bool) dag.Value {
	command := h.copyFiles(c, isFolder || c.MayBeEmpty)
	if !c.MayBeEmpty {
		return command
	}
	// Only the message tells a folder that is empty or missing from one that cannot be
	// read. A store may say the same of a missing bucket, so that must be there.
	isEmpty := dag.Value(dag.String(`echo "$why" >&2 && echo "$why" | grep -q '^ls: .*No such file or directory'`))
	if scheme, rest, isURL := text.Of(c.From).Cut("://"); isURL {
		if bucket, _, hasPath := rest.Cut("/"); bucket.Known != "" && (hasPath || bucket.Complete()) {
			root := dag.Join(scheme.Value(), dag.String("://"), bucket.Value(), dag.String("/"))
			isEmpty = shell.All(isEmpty, shell.Format(h.FS+" -ls -d %s", root))
		}
	}
	hasFiles := shell.Format("why=$("+h.FS+" -ls -d %s 2>&1 >/dev/null)", dag.Join(AsFolder(c.From), dag.String("*")))
	return dag.Join(dag.String("if "), hasFiles, dag.String("; then "), command, dag.String("; else "), isEmpty, dag.String("; fi"))
}

// makeParent returns the command that makes the folder of a file, or nil if that is a root.
func (h Host) makeParent(file dag.Value) dag.Value {
	_, path, isURL := text.Of(file).Cut("://")
	name := BaseName(file)
	switch {
	case isURL && !strings.Contains(path.Known, "/"):
		return nil
	case name == "" && !strings.HasSuffix(Tail(file), "/"): // only the run tells where the folder ends
		return shell.Format(`to=%s && `+h.FS+` -mkdir -p "${to%/*}/"`, file)
	case name == Describe(file):
		return nil
	}
	return shell.Format(h.FS+" -mkdir -p %s", Trim(file, 0, len(name)))
}

func (h Host) copyFiles(c *spark.Copy, folder bool) dag.Value {
	path, toDisk := DiskPath(c.To)
	distributed := h.distributes(c)
	var prepare, move dag.Value
	if toDisk {
		if !c.Tree {
			path = Trim(path, 0, len(BaseName(path)))
		}
		if c.Tree || strings.HasSuffix(Tail(path), "/") {
			prepare = h.MakeFolder(path)
		} else {
			prepare = h.makeParent(c.To)
		}
	} else if !c.Tree {
		prepare = h.makeParent(c.To)
	} else if !distributed || !folder {
		// Were the folder missing, a single file would take its name.
		prepare = shell.Format(h.FS+" -mkdir -p %s", c.To)
	}
	if c.Move {
		if check := checkMove(c); check != nil {
			prepare = shell.All(check, prepare)
		}
		move = shell.Format(h.FS+" -rm -r %s", c.From)
	}
	contents := dag.Join(AsFolder(c.From), dag.String("*"))
	switch {
	case distributed && c.Pattern != nil:
		// The filters of distcp say what to leave out.
		others := dag.Join(dag.String("(?!(?:"), c.Pattern, dag.String(")$).*"))
		return shell.All(prepare, shell.Format(
			`cd "$(mktemp -d)" && printf %s %s >filters && hadoop distcp -overwrite -filters filters %s %s`,
			dag.String("%s"), others, c.From, c.To))
	case distributed:
		return shell.All(prepare, shell.Format("hadoop distcp -overwrite %s %s", c.From, c.To), move)
	case folder:
		return shell.All(prepare, shell.Format(h.FS+" -cp -f %s %s", contents, c.To), move)
	case c.Tree:
		return shell.All(prepare, shell.Format(
			"if "+h.FS+" -test -d %s; then "+h.FS+" -cp -f %s %s; else "+h.FS+" -cp -f %s %s; fi",
			c.From, contents, c.To, c.From, c.To), move)
	}
	return shell.All(prepare, shell.Format(h.FS+" -cp -f %s %s", c.From, c.To), move)
}

// checkMove returns the command that fails if the folder holds the copy too, if only the
// run tells the places of a move.
func checkMove(c *spark.Copy) dag.Value {
	if text.Of(c.From).Complete() && text.Of(c.To).Complete() {
		return nil
	}
	return dag.Join(
		shell.Format("from=%s && to=%s && ", c.From, c.To),
		dag.String(`case "${to%/}/" in "${from%/}/"*) echo "The target lies within the source, which a move deletes." >&2; exit 1 ;; esac`))
}

// Fetch returns the path at which the host has a file, and the command that
// brings it there, which is nil if it lies on the disk already.
func (h Host) Fetch(file dag.Value, otherwise string) (command, path dag.Value) {
	if OnDisk(file) {
		path, _ = DiskPath(file)
		return nil, path
	}
	name := BaseName(file)
	if name == "" {
		name = otherwise
	}
	fs := h.FS
	if _, known := Scheme(file); !known {
		fs += " -fs file:///" // so that a mere path still means the disk
	}
	path = dag.String("./" + name)
	return shell.Format(`cd "$(mktemp -d)" && `+fs+" -get %s %s", file, path), path
}

// Shell returns the command that runs a program. With exec, the shell takes no
// word for one of its own builtins or for an assignment.
func (h Host) Shell(s *spark.Shell) dag.Value {
	if s.Script == nil {
		return shell.Format("exec %s", s.Args)
	}
	fetch, path := h.Fetch(s.Script, "script")
	if fetch != nil {
		fetch = shell.All(fetch, shell.Format("chmod +x %s", path))
	}
	return shell.All(fetch, shell.Format("exec %s %s", path, s.Args))
}

// Hadoop returns the command that runs a jar.
func (h Host) Hadoop(j *spark.Hadoop) dag.Value {
	fetch, jar := h.Fetch(j.Jar, "job.jar")
	var options dag.List
	for _, e := range j.Properties {
		options = append(options, dag.Join(dag.String("-D"+e.Key+"="), Text(e.Value)))
	}
	var env dag.Dict
	if options != nil {
		// Hadoop splits its own variables at every space. Java knows quotes.
		env = Dict("JAVA_TOOL_OPTIONS", shell.Format("%s", options))
	}
	return shell.All(fetch, withEnv(env, shell.Format("hadoop jar %s %s %s", jar, j.Class, j.Args)))
}

// Submit returns the command that runs an application on YARN with the given
// properties and environment.
func (h Host) Submit(app *spark.Application, conf, env dag.Dict) dag.Value {
	program, class, main := "spark-submit", app.Class, app.File
	if app.File == nil {
		program = h.SparkHome + "/bin/run-example"
		class = nil
		main = app.Class
	}
	var flags dag.List
	for _, flag := range Dict(
		"--deploy-mode", conf.Get(DeployMode),
		"--class", class,
		"--proxy-user", app.ProxyUser,
		"--jars", Joined(app.Jars, ","),
		"--py-files", Joined(app.PyFiles, ","),
		"--files", Joined(app.Files, ","),
		"--archives", Joined(app.Archives, ","),
	) {
		flags = append(flags, dag.String(flag.Key), flag.Value)
	}
	flags = append(flags, Assignments("--conf", Merge(EnvOnYARN(env), conf.Without(DeployMode)))...)
	return withEnv(env, shell.Format(program+" --master yarn %s %s %s", flags, main, app.Args))
}

func withEnv(env dag.Dict, command dag.Value) dag.Value {
	if len(env) == 0 {
		return command
	}
	var words dag.List
	for _, e := range env {
		words = append(words, dag.Join(dag.String(e.Key+"="), Text(e.Value)))
	}
	return dag.Join(shell.Format("env %s ", words), command)
}
