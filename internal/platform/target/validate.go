package target

import (
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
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

// Validate checks what holds for each field of any platform's Config, whose
// tasks are sensors and the given operators.
func Validate(config any, operators ...string) error {
	var problems []error
	for field, value := range reflect.ValueOf(config).Fields() {
		key := field.Tag.Get("yaml")
		if value.IsZero() {
			continue
		}
		switch setting := value.Interface().(type) {
		case spark.Config:
			problems = append(problems, setting.Validate())
			for _, from := range slices.Sorted(maps.Keys(setting.Storage)) {
				problems = append(problems, validateSecrets("storage", dag.String(setting.Storage[from]))...)
			}
			continue
		case spark.Defaults:
			problems = append(problems, validateDefaults(setting, operators))
		case *spark.Operator:
			problems = append(problems, validateOwn(key, setting))
		case string:
			problems = append(problems, validateName(key, setting))
		}
		problems = append(problems, validateText(key, configured(value.Interface())))
	}
	return errors.Join(problems...)
}

func validateName(key, name string) error {
	isTemplate := strings.Contains(name, "{")
	if key == "storage_account" && !isTemplate {
		valid, _ := regexp.MatchString(`^[a-z0-9]{3,24}$`, name)
		return Invalid(!valid, key, "must be the account's name: 3 to 24 lower-case letters and digits")
	}
	return Invalid(isTemplate && strings.HasSuffix(key, "conn_id"), key, "cannot hold Jinja")
}

func validateText(key string, setting dag.Value) error {
	var problems []error
	for v := range dag.Walk(setting) {
		if text, ok := v.(dag.String); ok && !isDatabricksSecret(string(text)) {
			if _, err := templating.Split(text, templating.Options{Era: 3}); err != nil {
				problems = append(problems, Invalid(true, key, "has bad Jinja: "+err.Error()))
			}
		}
	}
	return errors.Join(append(problems, validateSecrets(key, setting)...)...)
}

func validateOwn(key string, own *spark.Operator) error {
	qualified, _ := regexp.MatchString(`^[\pL_][\pL\d_]*(\.[\pL_][\pL\d_]*)+$`, own.Class)
	problems := []error{Invalid(!qualified, key+".operator", "must name a class with its module, as in acme.operators.CreateCluster")}
	for _, argument := range slices.Sorted(maps.Keys(own.Arguments)) {
		problems = append(problems, validateFlow(key+".arguments."+argument, argument))
	}
	return errors.Join(problems...)
}

func validateFlow(key, argument string) error {
	return Invalid(slices.Contains([]string{"task_id", "dag", "task_group", "trigger_rule"}, argument), key, "would change the flow of the DAG")
}

func validateDefaults(defaults spark.Defaults, operators []string) error {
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
			problems = append(problems, Invalid(!takes, key, "is not an argument of that operator"), validateFlow(key, argument))
		}
	}
	return errors.Join(problems...)
}

// MustWait is the error for a setting with which, if bad is true, a task would
// succeed without waiting for its work.
func MustWait(bad bool, key string) error {
	return Invalid(bad, key, "would let the task succeed before its work is done")
}
