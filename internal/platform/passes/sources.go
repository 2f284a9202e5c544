package passes

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/databricks"
	"github.com/dagmorph/dagmorph/internal/platform/source/dataproc"
	"github.com/dagmorph/dagmorph/internal/platform/source/eks"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
	"github.com/dagmorph/dagmorph/internal/platform/source/kubernetes"
	"github.com/dagmorph/dagmorph/internal/platform/source/livy"
	"github.com/dagmorph/dagmorph/internal/platform/source/serverless"
	"github.com/dagmorph/dagmorph/internal/platform/source/sparksubmit"
	"github.com/dagmorph/dagmorph/internal/verdict/sim"
	"github.com/dagmorph/dagmorph/transform"
)

// A Source is a platform whose tasks can be lifted.
type Source struct {
	*source.Platform
	// Model is the platform as the validation runs it.
	Model sim.Platform
	// Rules run before the lift.
	Rules []transform.Rule
	// ByDefault says that it is lifted if no sources are named.
	ByDefault bool
	// OnHadoop says that other tasks may share the HDFS and the Hive of its clusters.
	OnHadoop bool
}

// Config is what the sources are told.
type Config struct {
	source.Options
	EMR emr.Config
}

// Sources is the table of the sources.
func Sources(c Config) []Source {
	return []Source{
		{
			Platform: emr.Platform(c.EMR), Model: sim.EMR(c.EMR.Connections), ByDefault: true,
			Rules: []transform.Rule{emr.CheckClusterRule(c.EMR, c.Keep)},
		},
		{Platform: serverless.Platform(), Model: sim.Serverless(), ByDefault: true},
		{Platform: eks.Platform(), Model: sim.EKS(), ByDefault: true},
		{Platform: sparksubmit.Platform(), Model: sim.SparkSubmit(), OnHadoop: true},
		{Platform: livy.Platform(), Model: sim.Livy(), OnHadoop: true},
		{Platform: dataproc.Platform(), Model: sim.Dataproc()},
		{Platform: databricks.Platform(), Model: sim.Databricks()},
		{Platform: kubernetes.Platform(), Model: sim.Kubernetes()},
	}
}

// allSources stands for every source.
const allSources = "all"

// SourceNames returns what [From] takes.
func SourceNames() (names []string) {
	for _, s := range Sources(Config{}) {
		names = append(names, s.Name)
	}
	return append(names, allSources)
}

// From returns the sources with the names, in the order of the table, or the default
// ones if there are no names. Unless it is named, the target is none of them.
func From(c Config, names []string, target string) ([]Source, error) {
	named := map[string]bool{}
	for _, name := range names {
		canonical := strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(SourceNames(), canonical) {
			return nil, dag.Errorf(dag.Pos{}, "unknown-source", "there is no source %q", name).WithRemedy("%s", suggest.Remedy(name, SourceNames()))
		}
		named[canonical] = true
	}
	return slices.DeleteFunc(Sources(c), func(s Source) bool {
		implied := named[allSources] || len(names) == 0 && s.ByDefault
		return !named[s.Name] && (!implied || s.Name == target)
	}), nil
}
