package usage

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// A Platform is a place where Spark runs.
type Platform struct {
	Name  string // as --from has it
	Title string

	// libraries holds the starts of the canonical names of its operators, hooks and clients.
	libraries []string
	// commands holds the programs that submit to it, each with any word that must follow.
	commands []string
	// marks holds pieces of text that a request to its API is likely to have.
	marks []string
	// word is one that the name of a class or a connection is likely to have only if it is for this platform.
	word string
}

const provider = "airflow.providers."

// platforms is the table of the platforms. Those of EMR are known by [IsEMR] and [EMRService].
var platforms = []*Platform{
	{Name: "emr", Title: "EMR"},
	{Name: "emr-serverless", Title: "EMR Serverless"},
	{Name: "emr-eks", Title: "EMR on EKS"},
	{
		Name: "dataproc", Title: "Dataproc",
		word:     "dataproc",
		commands: []string{"gcloud dataproc"},
		marks:    []string{"dataproc.googleapis.com"},
		libraries: []string{
			provider + "google.cloud.operators.dataproc.", provider + "google.cloud.sensors.dataproc.", provider + "google.cloud.hooks.dataproc.",
			provider + "google.cloud.operators.managed_spark.", "airflow.contrib.operators.dataproc_operator.", "airflow.contrib.hooks.gcp_dataproc_hook.",
			"google.cloud.dataproc.", "google.cloud.dataproc_v1.",
		},
	},
	{
		Name: "databricks", Title: "Databricks",
		word:     "databricks",
		commands: []string{"databricks jobs", "databricks runs", "databricks bundle", "databricks clusters"},
		marks:    []string{"/jobs/runs/submit", "/jobs/run-now"},
		libraries: []string{
			provider + "databricks.", "airflow.contrib.operators.databricks_", "airflow.contrib.hooks.databricks_", "databricks.sdk.", "databricks_cli.",
		},
	},
	{
		Name: "livy", Title: "Livy",
		word:      "livy",
		marks:     []string{":8998", "/livy/batches"},
		libraries: []string{provider + "apache.livy.", "livy."},
	},
	{
		Name: "kubernetes", Title: "Spark on Kubernetes",
		word:      "sparkkubernetes",
		commands:  []string{"sparkctl create"},
		marks:     []string{"sparkoperator.k8s.io", "sparkapplication"},
		libraries: []string{provider + "cncf.kubernetes.operators.spark_kubernetes.", provider + "cncf.kubernetes.sensors.spark_kubernetes."},
	},
	{
		Name: "spark-submit", Title: "spark-submit",
		word:      "sparksubmit",
		commands:  []string{"spark-submit", "spark2-submit", "spark3-submit", "spark-sql", "spark-shell"},
		libraries: []string{provider + "apache.spark.", "airflow.contrib.operators.spark_", "airflow.contrib.hooks.spark_"},
	},
}

// Platforms returns all that are known, whether or not dagmorph converts from them.
func Platforms() []Platform {
	all := make([]Platform, len(platforms))
	for i, p := range platforms {
		all[i] = *p
	}
	return all
}

// Title returns that of the platform with a name.
func Title(platform string) string {
	return platforms[slices.IndexFunc(platforms, func(p *Platform) bool { return p.Name == platform })].Title
}

// ofName returns the platform to which a canonical name, a command or a mark belongs, or "".
func ofName(name string) string {
	if IsEMR(name) {
		return EMRService(name)
	}
	for _, p := range platforms {
		if startsWithAny(name, p.libraries) || slices.Contains(p.commands, name) || slices.Contains(p.marks, name) {
			return p.Name
		}
	}
	return ""
}

func startsWithAny(name string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
}

// PlatformOf returns the platform that a use reaches, or "".
func PlatformOf(use dag.Use) string {
	switch use.Kind {
	case EMR:
		return EMRService(use.Name)
	case Spark:
		return ofName(catalog.Canonical(use.Name))
	}
	return ""
}

// PlatformOfClass returns the platform whose operator a class is or extends, or "".
func PlatformOfClass(class dag.Class) string {
	for _, name := range class.Lineage() {
		if platform := ofName(name); platform != "" {
			return platform
		}
	}
	return ""
}

// GuessPlatform returns the platform after which a class that is not Airflow's is named, or "".
func GuessPlatform(class string) string {
	if catalog.Known(catalog.Canonical(class)) {
		return ""
	}
	short := class[strings.LastIndexByte(class, '.')+1:]
	if NamesEMR(short) {
		return EMRService(short)
	}
	return namedIn(short)
}

// namedIn returns the platform whose word a name has, or "".
func namedIn(name string) string {
	name = strings.ToLower(name)
	for _, p := range platforms {
		if p.word != "" && strings.Contains(name, p.word) {
			return p.Name
		}
	}
	return ""
}

// PlatformByHTTP returns the HTTP connection of a task, and the platform after which that is named, or "".
func PlatformByHTTP(n dag.Node) (connection dag.String, platform string) {
	connection, _ = n.Attrs.Get("http_conn_id").(dag.String)
	return connection, namedIn(string(connection))
}

// marksIn returns a use, which is not sure, for each mark of a platform in a text.
func marksIn(s string, cues cue) (uses []dag.Use) {
	if cues&markCue == 0 {
		return nil
	}
	for _, p := range platforms {
		for _, mark := range p.marks {
			if strings.Contains(s, mark) {
				uses = append(uses, dag.Use{Kind: Spark, Name: mark})
			}
		}
	}
	return uses
}

// RunsSparkInPod reports whether a task starts a pod whose class or image is named after Spark.
func RunsSparkInPod(n dag.Node) bool {
	isPod := slices.ContainsFunc(n.Class.Lineage(), func(name string) bool { return strings.HasSuffix(name, ".KubernetesPodOperator") })
	return isPod && strings.Contains(strings.ToLower(n.Class.ShortName()+text.Show(n.Attrs.Get("image"))), "spark")
}

// sparkCommands returns the uses of the commands of a script that submit to a platform.
func sparkCommands(script string) (uses []dag.Use) {
	for words := range commands(script) {
		line := lineOf(words)
		for _, p := range platforms {
			for _, command := range p.commands {
				if line.runs(command) {
					uses = append(uses, dag.Use{Kind: Spark, Name: command, Sure: true})
				}
			}
		}
	}
	return uses
}

// PlatformOfImport returns the platform to whose library a name of any era belongs, or "".
func PlatformOfImport(name string) string { return ofName(catalog.Canonical(name)) }
