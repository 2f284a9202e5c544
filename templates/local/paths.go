package local

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// checkPaths looks for paths without a scheme. On a cluster they lay in its own
// HDFS; here they are the worker's, with all its other files.
func (c Config) checkPaths(t target.Task, job spark.Job) error {
	if job.Cluster.ID == "" {
		return nil
	}
	words, deletes := job.FS, false
	switch {
	case job.Spark != nil:
		words = job.Spark.Args
	case job.Copy != nil:
		words, deletes = dag.List{job.Copy.From, job.Copy.To}, job.Copy.Move
	case len(words) > 0:
		deletes = strings.HasPrefix(target.Head(words[0]), "-rm") || target.Head(words[0]) == "-mv"
	}
	if job.Spark == nil && len(words) > 1 {
		// A relative path lay in the user's home in HDFS. Only the last word is sure to be a path.
		last := t.Usual(words...)[len(words)-1]
		if scheme, known := target.Scheme(last); known && scheme == "" && !strings.HasPrefix(target.Head(last), "/") {
			return t.Refuse("has no home folder in HDFS for the path "+target.Describe(last), "Write the whole path.")
		}
	}
	const remedy = "Map that folder to a place of its own under storage in the configuration, or to keep if it is meant."
	for _, word := range t.Usual(words...) {
		path := target.Describe(word)
		if name, value, isOption := strings.Cut(path, "="); isOption && !strings.Contains(name, "/") {
			path = value
		}
		switch {
		case !strings.HasPrefix(path, "/") || c.names(path):
		case deletes:
			return t.Refuse("has no HDFS, so the task would delete "+path+" from Airflow's worker", remedy)
		default:
			t.Report(dag.Warningf(t.Node.Pos, "local-path",
				"task %q uses %s, which is now a path on Airflow's worker and outlives the run", t.Node.ID, path).WithRemedy(remedy))
		}
	}
	return nil
}

// names reports whether an entry under storage keeps path or leads to it.
func (c Config) names(path string) bool {
	return slices.ContainsFunc(c.folders(), func(folder string) bool { return strings.HasPrefix(path+"/", folder) })
}

// folders returns those on the disk or in HDFS that entries under storage keep or lead to.
func (c Config) folders() (folders []string) {
	for from, to := range c.Storage {
		if strings.EqualFold(to, spark.Keep) {
			to = from
		}
		if !strings.Contains(to, "://") || strings.HasPrefix(to, "hdfs:") {
			folders = append(folders, strings.TrimSuffix(to, "/")+"/")
		}
	}
	slices.Sort(folders)
	return folders
}
