package kubernetes

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file reads the spec of a SparkApplication.

func application(t *source.Task, spec *source.Fields) *spark.Application {
	deps := spec.Dict("deps")
	app := &spark.Application{
		File: cmp.Or(t.Argument("code_path"), spec.Take("mainApplicationFile")), ProxyUser: spec.Take("proxyUser"),
		Jars: deps.List("jars"), PyFiles: deps.List("pyFiles"), Files: deps.List("files"), Archives: deps.List("archives"),
	}
	if app.File == nil {
		t.Unsupported("Set spec.mainApplicationFile.", "its SparkApplication names no file to run")
		return app
	}
	app.Language = language(spec.Text("type"), app.File)
	if class := spec.Take("mainClass"); app.Language == spark.JVM {
		app.Class = class
	}
	properties := target.Merge(target.Prefixed("spark.hadoop.", spec.Entries("hadoopConf")), spec.Entries("sparkConf"))
	for _, field := range target.PackageFields() {
		properties = target.Dict(properties, field.Neutral, target.Joined(deps.List(field.Own), ","))
	}
	if dynamic := spec.Dict("dynamicAllocation"); dynamic.Has("enabled") {
		for _, e := range dynamic.Rest() {
			key := strings.Replace(e.Key, "shuffleTrackingTimeout", "shuffleTracking.timeout", 1)
			key = strings.Replace(key, "shuffleTrackingEnabled", "shuffleTracking.enabled", 1)
			properties = properties.With("spark.dynamicAllocation."+key, e.Value)
		}
	}
	overhead := spec.Take("memoryOverheadFactor")
	for _, role := range []string{"driver", "executor"} {
		properties = target.Dict(properties, "spark."+role+".memoryOverheadFactor", overhead, pod(role, spec.Dict(role)))
	}
	image := cmp.Or(t.Argument("image"), spec.Take("image"), properties.Get(imageKey))
	if variable, _ := text.Variable(image); variable == "spark_image" { // the target's stand-in for any image with Spark
		image = nil
	}
	t.LoseImage(app, image)
	properties = environment(t, app, properties.Without(imageKey))
	spec.Configure(app, t.ShareEnv(app, properties), "spark.kubernetes.")
	source.MapFiles(app, onImage)

	app.Args, app.ArgList = spec.Arguments("arguments")
	for i, arg := range app.Args {
		app.Args[i] = expanded(t, app, arg)
	}
	restart := spec.Dict("restartPolicy")
	if policy := restart.Text("type"); policy != "" && policy != "Never" {
		spec.Lose("the restartPolicy " + policy)
	}
	restart.DropRest()
	spec.Take("mode") // the platform chooses where the driver runs
	spec.Drop("pythonVersion", "imagePullPolicy", "imagePullSecrets", "timeToLiveSeconds", "nodeSelector", "batchScheduler", "batchSchedulerOptions",
		"monitoring", "sparkUIOptions", "failureRetries", "retryInterval")
	return app
}

const imageKey = "spark.kubernetes.container.image"

// language goes by the file's ending as Spark does, and by the type if only the run tells that.
func language(kind string, file dag.Value) spark.Language {
	switch ending := target.Tail(file); {
	case strings.HasSuffix(ending, ".py"), ending == "" && kind == "Python":
		return spark.Python
	case strings.HasSuffix(strings.ToUpper(ending), ".R"), ending == "" && kind == "R":
		return spark.R
	}
	return spark.JVM
}

// pod returns what the spec of the driver or the executors says, as properties.
func pod(role string, fields *source.Fields) (properties dag.Dict) {
	for _, size := range target.PodSizings(role) {
		properties = target.Dict(properties, size.Property, fields.Take(size.Field))
	}
	properties = target.Dict(properties, "spark."+role+".extraJavaOptions", fields.Take("javaOptions"))

	variables, secrets := "spark.executorEnv.", "spark.kubernetes."+role+".secretKeyRef."
	if role == "driver" {
		variables = driverEnv
	}
	part := func(of *source.Fields, key string) dag.Value { return cmp.Or(of.Take(key), dag.Value(dag.String(""))) }
	reference := func(secret *source.Fields) dag.Value {
		return dag.Join(part(secret, "name"), dag.String(":"), part(secret, "key"))
	}
	properties = target.Merge(properties, target.Prefixed(variables, fields.Entries("envVars")))
	references := fields.Dict("envSecretKeyRefs")
	for _, variable := range references.Keys() {
		properties = properties.With(secrets+variable, reference(references.Dict(variable)))
	}
	for _, entry := range fields.Dicts("env") {
		variable := entry.Text("name")
		switch from := entry.Dict("valueFrom"); {
		case variable == "" || strings.Contains(variable, text.Hole):
			fields.Lose("a variable of the " + role + " whose name is not written out")
		case from.Has("secretKeyRef"):
			properties = properties.With(secrets+variable, reference(from.Dict("secretKeyRef")))
		case len(from.Keys()) == 0:
			properties = properties.With(variables+variable, part(entry, "value"))
		}
	}
	fields.Drop("coreLimit", "coreRequest", "serviceAccount", "labels", "annotations", "nodeSelector", "tolerations", "affinity", "podName",
		"securityContext", "podSecurityContext", "schedulerName", "priorityClassName", "deleteOnTermination", "terminationGracePeriodSeconds")
	return properties
}

const (
	driverEnv     = "spark.kubernetes.driverEnv."
	driverSecrets = "spark.kubernetes.driver.secretKeyRef."
)

// environment gives an application the variables and the secrets of its driver, and returns
// the other properties.
func environment(t *source.Task, app *spark.Application, properties dag.Dict) (rest dag.Dict) {
	for _, e := range properties {
		variable, isPlain := strings.CutPrefix(e.Key, driverEnv)
		variable, isSecret := strings.CutPrefix(variable, driverSecrets)
		switch {
		case isPlain:
			app.Env = app.Env.With(variable, expanded(t, app, e.Value))
		case isSecret && strings.HasSuffix(target.Tail(e.Value), ":"+variable):
			app.Secrets = app.Secrets.With(variable, target.Trim(e.Value, 0, len(":"+variable)))
		case isSecret:
			app.Secrets = app.Secrets.With(variable, e.Value)
		case strings.HasPrefix(e.Key, "spark.executorEnv."):
			rest = rest.With(e.Key, expanded(t, app, e.Value))
		case !dag.Equal(properties.Get(driverSecrets+strings.TrimPrefix(e.Key, "spark.kubernetes.executor.secretKeyRef.")), e.Value):
			rest = rest.With(e.Key, e.Value)
		}
	}
	return rest
}

var variableReference = regexp.MustCompile(`\$\$|\$\(([^()]+)\)`)

// expanded returns an argument or a variable as the container gets it. Kubernetes turns $$
// into $, and $(NAME) into the value of a variable that exists. Those that Spark and
// Kubernetes set are in capitals.
func expanded(t *source.Task, app *spark.Application, v dag.Value) dag.Value {
	for _, match := range variableReference.FindAllStringSubmatch(text.Of(v).Known, -1) {
		variable := match[1]
		if variable != "" && (variable == strings.ToUpper(variable) || app.Env.Get(variable) != nil || app.Secrets.Get(variable) != nil) {
			t.Unsupported("Write the value out, or let the job read the variable.", "only Kubernetes fills in %s", match[0])
		}
	}
	return shell.Restore(target.Text(v), "$", "$$")
}

// onImage returns a file that lies in the job's image as a plain path.
func onImage(file dag.Value) dag.Value {
	if strings.HasPrefix(target.Head(file), "local:///") {
		return target.Trim(file, len("local://"), 0)
	}
	return file
}
