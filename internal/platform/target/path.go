package target

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Scheme returns the scheme of a URL, or "" if v is a path. It is not known if
// v starts with what only the run tells.
func Scheme(v dag.Value) (scheme string, known bool) {
	head := Head(v)
	if i := strings.IndexAny(head, ":/"); i >= 0 {
		if head[i] == ':' {
			return head[:i], true
		}
		return "", true
	}
	_, known = v.(dag.String)
	return "", known
}

// OnDisk reports whether a program's file is known to lie on the master's disk.
func OnDisk(file dag.Value) bool {
	scheme, known := Scheme(file)
	return known && (scheme == "" || scheme == "file")
}

// Files returns the files that make up an application.
func Files(app *spark.Application) dag.List {
	files := slices.Concat(app.Jars, app.PyFiles, app.Files, app.Archives)
	if app.File != nil {
		files = append(files, app.File)
	}
	return files
}

// FirstOnWeb returns the first of an application's files that spark-submit would download, or nil.
func (t Task) FirstOnWeb(app *spark.Application) dag.Value {
	for _, file := range t.Usual(Files(app)...) {
		scheme, _ := Scheme(file)
		if slices.Contains([]string{"http", "https", "ftp"}, strings.ToLower(scheme)) {
			return file
		}
	}
	return nil
}

// NeedsOnMaster notes each of a job's own files that the master's disk must hold.
func (t Task) NeedsOnMaster(job spark.Job) {
	var files dag.List
	switch {
	case job.Spark != nil:
		files = Files(job.Spark)
	case job.Hadoop != nil:
		files = dag.List{job.Hadoop.Jar}
	case job.Hive != nil && job.Hive.Script != nil:
		files = dag.List{job.Hive.Script}
	case job.Shell != nil && job.Shell.Script != nil:
		files = dag.List{job.Shell.Script}
	}
	for _, file := range t.Usual(files...) {
		if OnDisk(file) {
			t.Needs("%s must be on the disk of %s, unless an earlier task puts it there", Describe(file), t.platform.Master)
		}
	}
}

// DiskPath returns the path that a "file:" URL names, and whether v is one.
func DiskPath(v dag.Value) (dag.Value, bool) {
	for _, prefix := range []string{"file://", "file:"} {
		if strings.HasPrefix(Head(v), prefix) {
			return Trim(v, len(prefix), 0), true
		}
	}
	return v, false
}

// BaseName returns the last element of a path, or "" if that is not known.
func BaseName(path dag.Value) string {
	tail := Tail(path)
	if _, known := path.(dag.String); !known && !strings.Contains(tail, "/") {
		return ""
	}
	return tail[strings.LastIndexByte(tail, '/')+1:]
}

// AsFolder returns path with a final slash.
func AsFolder(path dag.Value) dag.Value {
	if strings.HasSuffix(Tail(path), "/") {
		return path
	}
	return dag.Join(path, dag.String("/"))
}
