package emr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/source/step"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Settings holds what a request to any kind of EMR says of where its work runs.
type Settings struct {
	spark.Cluster
	Params text.Params
	Target spark.Traits
	// What is not carried over: that which jobs may depend on, and that which only
	// places or names them on AWS.
	Lost, Dropped []string
}

// SetRelease reads a release label.
func (s *Settings) SetRelease(label dag.Value) {
	SetVersions(&s.Cluster, s.known(label))
	if s.Target.EMRRuntime {
		s.Release = label
	}
}

// Entries returns those of a dict, and counts anything else as lost.
func (s *Settings) Entries(name string, v dag.Value) dag.Dict {
	dict, isDict := v.(dag.Dict)
	if !isDict && v != nil {
		s.Lost = append(s.Lost, "its "+name+", which is known only later")
	}
	return dict
}

// field returns one of a configuration, which only EC2's API spells with a capital.
func field(configuration dag.Dict, name string) dag.Value {
	return cmp.Or(configuration.Get(name), configuration.Get(strings.ToLower(name)))
}

func (s *Settings) known(v dag.Value) string {
	if v == nil {
		return ""
	}
	return s.Params.Text(v).Known
}

// dicts returns the dicts of a list, and counts whatever else it holds as lost.
func (s *Settings) dicts(e dag.Entry) (dicts []dag.Dict) {
	items, known := step.Items(e.Value)
	for _, item := range items {
		if dict, ok := item.(dag.Dict); ok {
			dicts = append(dicts, dict)
		}
	}
	if !known || len(dicts) < len(items) {
		s.Lost = append(s.Lost, e.Key+" that are known only later")
	}
	return dicts
}

// Configurations reads a list of configurations, each with its classification.
func (s *Settings) Configurations(e dag.Entry) {
	for _, configuration := range s.dicts(e) {
		file := s.known(field(configuration, "Classification"))
		if file == "spark-hive-site" {
			file = "hive-site"
		}
		switch {
		case file == "spark-env":
			for _, export := range s.dicts(dag.Entry{Key: "exports of spark-env", Value: field(configuration, "Configurations")}) {
				s.Env = s.Portable(file, s.Env, field(export, "Properties"))
			}
		case file == "spark-defaults", file == "capacity-scheduler",
			slices.Contains([]string{"core", "hdfs", "yarn", "mapred", "hive", "tez"}, strings.TrimSuffix(file, "-site")) && strings.HasSuffix(file, "-site"):
			earlier, _ := s.Properties.Get(file).(dag.Dict)
			if properties := s.Portable(file, earlier, field(configuration, "Properties")); len(properties) > 0 {
				s.Properties = s.Properties.With(file, properties)
			}
		case file == "spark":
			for _, p := range s.Entries("configuration spark", field(configuration, "Properties")) {
				if !strings.EqualFold(s.known(p.Value), "false") {
					s.Lost = append(s.Lost, p.Key)
				}
			}
		default:
			s.Lost = append(s.Lost, "the configuration "+file)
		}
	}
}

// Portable adds the properties to into, less those that choose a master or a program.
// Which of the others work depends on the platform.
func (s *Settings) Portable(file string, into dag.Dict, properties dag.Value) dag.Dict {
	dict, ok := properties.(dag.Dict)
	if !ok && properties != nil {
		s.Lost = append(s.Lost, "properties of "+file+" that are known only later")
	}
	for _, p := range dict {
		switch value := text.Of(p.Value).Known; {
		case p.Key == "spark.master": // as in a step, the platform chooses
			if mode, namesMode := strings.CutPrefix(value, "yarn-"); namesMode {
				into = into.With("spark.submit.deployMode", dag.String(mode))
			} else if value != "yarn" {
				s.Lost = append(s.Lost, p.Key+" of "+file)
			}
		case p.Key == "JAVA_HOME", strings.HasPrefix(p.Key, "PYSPARK_") && value == "/usr/bin/python3":
			if s.Target.EMRRuntime {
				into = into.With(p.Key, p.Value)
			} else {
				s.Dropped = append(s.Dropped, p.Key) // a path on EMR's image; every platform has its own Java and Python 3
			}
			s.JavaVersion = cmp.Or(JavaVersion(value), s.JavaVersion)
		default:
			into = into.With(p.Key, p.Value)
		}
	}
	return into
}
