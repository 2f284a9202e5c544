package templates

import (
	"errors"

	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/internal/platform/keep"
	"github.com/dagmorph/dagmorph/internal/platform/passes"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	emrsource "github.com/dagmorph/dagmorph/internal/platform/source/emr"
	"github.com/dagmorph/dagmorph/templates/databricks"
	"github.com/dagmorph/dagmorph/templates/dataproc"
	"github.com/dagmorph/dagmorph/templates/emr"
	"github.com/dagmorph/dagmorph/templates/emrserverless"
	"github.com/dagmorph/dagmorph/templates/hdinsight"
	"github.com/dagmorph/dagmorph/templates/kubernetes"
	"github.com/dagmorph/dagmorph/templates/local"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// platforms is the table of the targets. Each takes the sources of [passes.Sources].
func platforms() []Builtin {
	return []Builtin{
		platform("hdinsight", "EMR to Azure HDInsight, through az, Livy and SSH", hdinsight.Sample,
			func(c hdinsight.Config, conversion passes.Conversion) transform.Template {
				c.Config = within(conversion, c.Config)
				return hdinsight.Template(c)
			}),
		platform("dataproc", "EMR to Google Cloud Dataproc", dataproc.Sample,
			func(c dataproc.Config, conversion passes.Conversion) transform.Template {
				c.Config = within(conversion, c.Config)
				return dataproc.Template(c)
			}),
		platform("databricks", "EMR to one-time runs on Databricks", databricks.Sample,
			func(c databricks.Config, conversion passes.Conversion) transform.Template {
				c.Config = within(conversion, c.Config)
				return databricks.Template(c)
			}),
		platform("kubernetes", "EMR to SparkApplications on Kubernetes", kubernetes.Sample,
			func(c kubernetes.Config, conversion passes.Conversion) transform.Template {
				c.Config = within(conversion, c.Config)
				return kubernetes.Template(c)
			}),
		platform("local", "EMR to spark-submit on Airflow's own worker", local.Sample,
			func(c local.Config, conversion passes.Conversion) transform.Template {
				c.Config = within(conversion, c.Config)
				return local.Template(c)
			}),
		platform("emr-serverless", "EMR's clusters to EMR Serverless", emrserverless.Sample,
			func(c emrserverless.Config, conversion passes.Conversion) transform.Template {
				c.Config = within(conversion, c.Config)
				return emrserverless.Template(c)
			}),
	}
}

// within returns a target's configuration with what the conversion tells it.
func within(conversion passes.Conversion, c spark.Config) spark.Config {
	c.Partial = conversion.Partial
	c.Stores = conversion.Stores()
	return c
}

// A platformConfig is the whole configuration file of a platform's template.
type platformConfig[C targetConfig] struct {
	Platform C          `yaml:",inline"`
	EMR      emr.Config `yaml:"emr"`
	Keep     keep.List  `yaml:"keep"`
	DAG      dagConfig  `yaml:"dag"`
}

// sources returns what the sources are told.
func (c platformConfig[C]) sources(partial bool) passes.Config {
	return passes.Config{
		Options: source.Options{Keep: c.Keep, Partial: partial, Target: c.Platform.Traits()},
		EMR:     emrsource.Config{Connections: c.EMR.Connections, ClusterChecks: c.EMR.ClusterChecks},
	}
}

// A targetConfig is the Config of a platform's package.
type targetConfig interface {
	Validate() error
	Traits() spark.Traits
}

func (c platformConfig[C]) Validate() error {
	return errors.Join(c.Platform.Validate(), c.Keep.Validate())
}

// platform returns the template that converts to target.
func platform[C targetConfig](name, summary, sample string, target func(C, passes.Conversion) transform.Template) Builtin {
	return Builtin{
		Name:    name,
		Summary: summary,
		Sample:  sampleHead(name) + "\n" + sample + sourceSample + dagSample,
		build: func(config yamlfile.Node, o Options) (transform.Template, error) {
			var c platformConfig[C]
			if err := config.Decode(&c); err != nil {
				return transform.Template{}, err
			}
			told := c.sources(o.Partial)
			sources, err := passes.From(told, o.From, name)
			if err != nil {
				return transform.Template{}, err
			}
			conversion := passes.New(told.Options, sources)
			conversion.Target = new(target(c.Platform, conversion))
			conversion.TargetName = name
			return c.DAG.apply(conversion.Template()), nil
		},
	}
}

const sourceSample = `
## The new place of each bucket or prefix, or keep to leave it as it is. The
## longest prefix wins, and s3:// alone stands for every bucket.
# storage:
#   s3://lake: gs://new-lake
#   s3://lake/raw: keep

## The platform's name for each cluster that a DAG uses but does not create, by
## the id, name or Variable in the source. Default: a Variable that a note names.
## The key default is for each Serverless application and virtual cluster without its own.
# clusters:
#   j-2AXXXXXXGAPLF: analytics
#   default: analytics

## What stays on EMR on purpose: globs for the id of a DAG, that of a task, or DAG.TASK.
# keep:
#   - legacy_*
#   - sales.launch_cluster

## What the DAG files do not say of their EMR clusters.
# emr:
#   ## The extras of each emr_conn_id that describes a cluster or holds steps.
#   connections:
#     emr_default:
#       Instances: {InstanceCount: 3, KeepJobFlowAliveWhenNoSteps: true}
#   ## Your own functions by which a branch looks for a running cluster.
#   cluster_checks: [find_cluster]
`
