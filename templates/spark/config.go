package spark

import (
	"errors"
	"maps"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
)

// Config is the part of a configuration that all platforms share.
type Config struct {
	// Storage maps buckets and prefixes, such as "s3://logs" or "gs://lake/raw",
	// to their new places, or to [Keep]. The longest prefix wins, and "s3://"
	// stands for every bucket. Without an entry, the platform's default holds.
	Storage map[string]string `yaml:"storage"`

	// Clusters maps each existing cluster, by the id, name or Variable that the
	// source gives for it, to the platform's name or id for it. The key
	// "default" is for jobs that name no cluster. Without an entry, the name
	// comes from an Airflow Variable.
	Clusters map[string]string `yaml:"clusters"`

	// Stores names, by their schemes, the stores whose data gets the platform's default
	// place: "s3", "gs", "wasbs", "abfss" and "dbfs". If it is nil, that is S3's alone.
	Stores []string `yaml:"-"`

	// Partial turns work that cannot be converted into a task that fails with
	// the reason, where otherwise the whole graph is refused.
	Partial bool `yaml:"-"`
}

// Keep, as a place in [Config.Storage], leaves locations as they are.
const Keep = "keep"

// Traits returns the zero Traits. A platform that has others declares them by a
// method of its own Config, which embeds this one.
func (Config) Traits() Traits { return Traits{} }

// Validate returns an error for each entry that cannot be followed.
func (c Config) Validate() error {
	_, err := storageRules(c.Storage)
	problems := []error{err}
	for _, id := range slices.Sorted(maps.Keys(c.Clusters)) {
		if _, err := templating.Split(dag.String(c.Clusters[id]), templating.Options{}); err != nil || c.Clusters[id] == "" {
			problems = append(problems, dag.Errorf(dag.Pos{}, "cluster-config", "clusters maps %q to %q, which is no name", id, c.Clusters[id]).
				WithRemedy("Give the platform's name or id for that cluster; it may hold Jinja."))
		}
	}
	return errors.Join(problems...)
}
