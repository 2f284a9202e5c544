package spark

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/prefilter"
	"github.com/dagmorph/dagmorph/transform"
)

// files returns the values of a job that are sure to be locations.
func (j Job) files() []dag.Value {
	var files []dag.Value
	switch {
	case j.Spark != nil:
		files = slices.Concat(dag.List{j.Spark.File}, j.Spark.Jars, j.Spark.PyFiles, j.Spark.Files, j.Spark.Archives)
	case j.Hadoop != nil:
		files = dag.List{j.Hadoop.Jar}
	case j.Copy != nil:
		files = dag.List{j.Copy.From, j.Copy.To}
	case j.Hive != nil:
		files = dag.List{j.Hive.Script}
	case j.Shell != nil:
		files = dag.List{j.Shell.Script}
	}
	return slices.DeleteFunc(files, func(v dag.Value) bool { return v == nil })
}

// arguments returns the values that a job hands to its program, less any
// "--name=" before them. They may be locations.
func (j Job) arguments(params text.Params) []text.Text {
	words := j.FS
	switch {
	case j.Spark != nil:
		words = j.Spark.Args
	case j.Hadoop != nil:
		words = j.Hadoop.Args
	}
	return valuesOf(words, params)
}

var (
	listsPaths = prefilter.MustCompile(`^spark\.(driver|executor)\.extra(Class|Library)Path$|PATH$`)
	// A job makes these folders itself.
	namesScratch = prefilter.MustCompile(`^spark\.(local\.dir|jars\.ivy)$|(^|\.)(SPARK_LOCAL_DIRS|TMPDIR)$`)
)

// pathsInSettings returns the places on a disk or in HDFS that a job's properties and
// variables name, but for its interpreters and its temporary files.
func (j Job) pathsInSettings(params text.Params) (paths []text.Text) {
	if j.Spark == nil {
		return nil
	}
	for _, e := range slices.Concat(j.Spark.Conf, j.Spark.Env) {
		if namesProgram.MatchString(e.Key) || namesScratch.MatchString(e.Key) {
			continue
		}
		rest := params.Text(e.Value)
		for more := true; more; {
			path := rest
			more = listsPaths.MatchString(e.Key) && !strings.Contains(rest.Known, "://")
			if more {
				path, rest, more = rest.Cut(":")
			}
			isTemporary := strings.HasPrefix(strings.TrimPrefix(path.Known, "file://")+"/", "/tmp/")
			if onDisk(path) && !isTemporary || strings.HasPrefix(strings.ToLower(path.Known), "hdfs:") {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// valuesOf returns the words of a command line, less any "--name=" before them.
func valuesOf(words []dag.Value, params text.Params) []text.Text {
	values := make([]text.Text, len(words))
	for i, word := range words {
		values[i] = params.Text(word)
		if name, value, found := values[i].Cut("="); found && !strings.Contains(name.Known, "/") {
			values[i] = value
		}
	}
	return values
}

// A clusterPath is a path on a cluster's disk or in its own file system.
type clusterPath struct{ cluster, path string }

func onDisk(t text.Text) bool {
	return len(t.Known) > 1 && t.Known[0] == '/' || strings.HasPrefix(t.Known, "file:/")
}

func pathKey(j Job, t text.Text) clusterPath {
	return clusterPath{j.Cluster.ID, strings.TrimSuffix(strings.TrimPrefix(t.Known, "file://"), "/")}
}

// pathUsers returns up to two of the jobs that name each path in an argument.
func pathUsers(g *dag.Graph) map[clusterPath][]string {
	users := map[clusterPath][]string{}
	for _, n := range g.Nodes() {
		job, _ := TaskOf(n).(Job)
		for _, t := range job.arguments(text.ParamsOf(g, n)) {
			if key := pathKey(job, t); onDisk(t) && len(users[key]) < 2 && !slices.Contains(users[key], n.ID) {
				users[key] = append(users[key], n.ID)
			}
		}
	}
	return users
}

// checkFiles refuses a job that keeps files in a place which the platform's jobs
// do not share. Paths that the configuration names are taken to be there.
func (l *lowering) checkFiles(rw *transform.Rewriter, n dag.Node, job Job) error {
	if l.HDFS && l.Disk || job.Cluster.ID == "" {
		return nil
	}
	params := text.ParamsOf(rw.Source(), n)
	arguments := job.arguments(params)
	all := slices.Clone(arguments)
	for _, file := range job.files() {
		all = append(all, params.Text(file))
	}
	const remedy = "Keep the files in object storage, or name the folder under storage in the configuration."
	for i, t := range all {
		inHDFS := strings.HasPrefix(strings.ToLower(t.Known), "hdfs:")
		if !(inHDFS && !l.HDFS || onDisk(t) && !l.Disk) || l.storage.configured(t) || l.isInRuntime(t) {
			continue
		}
		if inHDFS || i >= len(arguments) || job.FS != nil || len(l.paths.Of(rw)[pathKey(job, t)]) > 1 {
			return dag.Errorf(n.Pos, "cluster-files", "task %q needs %s in the cluster's HDFS or on its disk, which jobs on %s do not share", n.ID, t, l.Name).
				WithRemedy(remedy)
		}
		rw.Report(dag.Warningf(n.Pos, "cluster-path", "task %q is given %s, which looks like a path on the cluster; on %s it is the job's own, and gone when that ends", n.ID, t, l.Name).
			WithRemedy(remedy))
	}
	return nil
}

// reportLeftBehind warns of what a job needs from the disk or the HDFS of a cluster that stood.
func (l *lowering) reportLeftBehind(rw *transform.Rewriter, n dag.Node, job Job) {
	disk := job.Cluster.Disk
	if disk == "" {
		return
	}
	params := text.ParamsOf(rw.Source(), n)
	files := append(valuesOf(job.files(), params), job.pathsInSettings(params)...)
	onWorker := l.Disk && !l.Clusters
	for i, t := range slices.Concat(files, job.arguments(params)) {
		isRelative := i < len(files) && !strings.Contains(t.Known, ":") && !strings.HasPrefix(t.Known, text.Hole)
		place := string(disk)
		switch {
		case l.storage.configured(t), l.storage.isDefaultPlace(t):
			continue
		case strings.HasPrefix(strings.ToLower(t.Known), "hdfs:"):
			place = "the old cluster's HDFS"
		case !onDisk(t) && !isRelative, onWorker && disk == WorkerDisk && i < len(files):
			continue
		case i >= len(files) && (onWorker || !l.Disk): // another warning tells of it
			continue
		case i >= len(files):
			place += ", or its HDFS"
		}
		reportOnce(rw, dag.Warningf(n.Pos, "files-left-behind", "%s names a place on %s, and nothing brings it to %s", t, place, l.Name).
			WithRemedy("Copy it to object storage, and map its folder there under storage in the configuration; that takes a whole path. If the jobs reach it where it is, mark it keep."))
	}
}

// isInRuntime reports whether a path is that of a file which comes with the platform's Spark.
func (l *lowering) isInRuntime(t text.Text) bool {
	path := strings.TrimPrefix(t.Known, "file://")
	isBelow := func(folder string) bool { return strings.HasPrefix(path, folder) }
	return l.Traits.EMRRuntime && slices.ContainsFunc([]string{"/usr/lib/spark/", "/usr/lib/hudi/", "/usr/share/aws/"}, isBelow)
}

// configured reports whether an entry keeps the location t, or leads to it.
func (s *storage) configured(t text.Text) bool {
	if _, length := s.place(t); length > 0 {
		return true
	}
	return slices.ContainsFunc(s.rules, func(r storageRule) bool {
		return r.to != nil && strings.HasPrefix(t.Known, text.Of(r.to).Known)
	})
}

// isDefaultPlace reports whether the location t lies where the platform keeps the buckets that move.
func (s *storage) isDefaultPlace(t text.Text) bool {
	root := text.Of(s.placeOfBucket(dag.String("")))
	folder := root.Slice(0, len(strings.TrimSuffix(root.Known, "/")))
	return storageRule{from: folder}.matches(t)
}
