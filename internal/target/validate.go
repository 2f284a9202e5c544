package target

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Invalid returns the error for a setting of the configuration, if bad is true.
func Invalid(bad bool, key, problem string) error {
	if !bad {
		return nil
	}
	return invalid(key, problem).WithRemedy("Correct it; `dagmorph templates NAME` prints each setting with an example.")
}

func invalid(key, problem string) dag.Diagnostic {
	d := dag.Errorf(dag.Pos{}, "platform-config", "the setting %s %s", key, problem)
	d.Node, _, _ = strings.Cut(key, ".") // by which package yamlfile finds the line
	return d
}

// ValidateNoSecrets checks that none of the free-form settings, given by their
// keys, spells out a credential, which would end up in the DAG's file.
func ValidateNoSecrets(settings map[string]any) error {
	var problems []error
	for _, setting := range Configured(settings) {
		for name := range plainSecrets(setting.Value) {
			problems = append(problems, invalid(setting.Key, "spells out the value of "+name+", which would stand in the DAG's file").
				WithRemedy(`Write "{{ conn.ID.password }}" or "{{ var.value.NAME }}" in its place.`))
		}
	}
	return errors.Join(problems...)
}

// ValidateOwn checks an operator of the user's, which may be nil.
func ValidateOwn(key string, own *spark.Operator) error {
	return Invalid(own != nil && !strings.Contains(strings.Trim(own.Class, "."), "."),
		key+".operator", "must name a class with its module, as in acme.operators.CreateCluster")
}

// ValidateDefaults checks that defaults holds only arguments of the sensors and
// of the given operators.
func ValidateDefaults(defaults spark.Defaults, operators ...string) error {
	classes := map[string]string{}
	for _, class := range slices.Concat(operators, []string{s3Sensor, gcsSensor, gcsPrefixSensor, blobSensor, blobPrefixSensor, pythonSensor}) {
		classes[dag.NewClass(class).ShortName()] = class
	}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(defaults)) {
		operator, ok := catalog.Lookup(classes[name])
		if !ok {
			problems = append(problems, Invalid(true, "defaults."+name,
				"names no operator of this platform; those are "+strings.Join(slices.Sorted(maps.Keys(classes)), ", ")))
			continue
		}
		for _, argument := range slices.Sorted(maps.Keys(defaults[name])) {
			_, takes := operator.Arg(argument)
			key := "defaults." + name + "." + argument
			problems = append(problems,
				Invalid(!takes, key, "is not an argument of that operator"),
				Invalid(slices.Contains([]string{"task_id", "dag", "task_group", "trigger_rule"}, argument), key, "would change the flow of the DAG"))
		}
	}
	return errors.Join(problems...)
}
