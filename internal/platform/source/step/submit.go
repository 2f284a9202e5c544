package step

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/templates/spark"
)

const examplesPackage = "org.apache.spark.examples."

// property returns the Spark property that a flag of spark-submit sets. For a
// flag with a value but no property, it returns the flag itself.
func property(flag string) (string, bool) {
	switch flag {
	case "--class", "--conf", "-c", "--proxy-user", "--properties-file", "--extra-properties-file", "--remote", "--kill", "--status":
		return flag, true
	case "--master", "--jars", "--files", "--archives":
		return "spark." + flag[len("--"):], true
	case "--driver-memory", "--driver-cores", "--executor-memory", "--executor-cores":
		return "spark" + strings.ReplaceAll(flag[1:], "-", "."), true
	case "--packages", "--repositories":
		return "spark.jars." + flag[len("--"):], true
	case "--keytab", "--principal":
		return "spark.kerberos." + flag[len("--"):], true
	case "--exclude-packages":
		return "spark.jars.excludes", true
	case "--py-files":
		return "spark.submit.pyFiles", true
	case "--deploy-mode":
		return "spark.submit.deployMode", true
	case "--name":
		return "spark.app.name", true
	case "--num-executors":
		return "spark.executor.instances", true
	case "--total-executor-cores":
		return "spark.cores.max", true
	case "--queue":
		return "spark.yarn.queue", true
	case "--driver-class-path":
		return "spark.driver.extraClassPath", true
	case "--driver-default-class-path":
		return "spark.driver.defaultExtraClassPath", true
	case "--driver-java-options":
		return "spark.driver.extraJavaOptions", true
	case "--driver-library-path":
		return "spark.driver.extraLibraryPath", true
	}
	return "", false
}

// submit reads the arguments of spark-submit, or of run-example. As in Spark,
// options end at the first word that is none, a later option replaces an earlier
// one, and a flag wins over --conf wherever the two stand.
func (r *reader) submit(words []text.Text, example bool) error {
	conf, rest, err := r.submitOptions(words)
	if err != nil {
		return err
	}
	if len(rest) == 0 || r.resolved(rest[0]).Known == "" {
		return invalid("spark-submit is given no application")
	}
	main := r.resolved(rest[0])
	if main.Known == text.Hole && len(rest) > 1 {
		next := r.resolved(rest[1])
		flag, _, _ := next.Cut("=")
		if _, option := property(flag.Known); option && flag.Known != "-c" && flag.Known != "--name" || languageOf(next) != "" {
			return dag.Errorf(dag.Pos{}, unknownCode, "only the run tells whether %s is an option of spark-submit or its application", text.Show(main.Value())).
				WithRemedy("Write out the option's name, or the ending of the application's file.")
		}
	}
	take := func(key string) dag.Value {
		value := conf.Get(key)
		if value != nil {
			conf = conf.Without(key)
		}
		return value
	}
	app := &spark.Application{
		File: rest[0].Value(), Language: languageOf(main), Class: take("--class"), Args: values(rest[1:]), ProxyUser: take("--proxy-user"),
		Jars: r.fileList(take("spark.jars")), PyFiles: r.fileList(take("spark.submit.pyFiles")),
		Files: r.fileList(take("spark.files")), Archives: r.fileList(take("spark.archives")),
	}
	if master := r.known(take("spark.master")).Known; master == "yarn-cluster" || master == "yarn-client" {
		conf = conf.With("spark.submit.deployMode", dag.String(master[len("yarn-"):]))
	} else if r.offEMR && master != "" && !strings.HasPrefix(master, "local") {
		r.report(dag.Notef(dag.Pos{}, "source-dropped", "its master is left out: the platform chooses where Spark runs"))
	} else if master != "" && master != "yarn" {
		r.report(dag.Warningf(dag.Pos{}, "emr-step-option-dropped", "its master is not yarn, and is not carried over: the platform chooses where Spark runs").
			WithRemedy("Check that the job can run on several machines."))
	}
	switch {
	case example && strings.HasPrefix(main.Known, examplesPackage):
		app.File, app.Class, app.Language = nil, app.File, spark.JVM
	case example:
		app.File, app.Class, app.Language = nil, dag.Join(dag.String(examplesPackage), app.File), spark.JVM
	case strings.HasPrefix(r.known(app.Class).Known, examplesPackage) && strings.Contains(main.Known, "/usr/lib/spark/examples/"):
		app.File = nil
	case app.Language == spark.Python || app.Language == spark.R:
		app.Class = nil // Spark ignores it
	case app.Language == "" && (app.Class != nil || !strings.HasSuffix(main.Known, text.Hole)):
		app.Language = spark.JVM
	case app.Language == "" && app.PyFiles != nil:
		app.Language = spark.Python
	}
	app.Conf = conf
	r.Job.Spark = app
	return nil
}

// submitOptions returns the leading options as properties, and the other words.
func (r *reader) submitOptions(words []text.Text) (conf dag.Dict, rest []text.Text, err error) {
	conf = r.takeProperties()
	var flags dag.Dict
	for len(words) > 0 && strings.HasPrefix(r.resolved(words[0]).Known, "-") {
		flag, value, joined := r.option(words[0])
		words = words[1:]
		key, takesValue := property(flag.Known)
		switch {
		case !flag.Complete():
			return nil, nil, knownLater("an option of spark-submit is", flag.Value())
		case flag.Known == "--supervise" && r.offEMR:
			r.report(dag.Warningf(dag.Pos{}, "source-not-carried", "its option --supervise is not carried over").WithRemedy("Give the task retries."))
			continue
		case flag.Known == "--verbose", flag.Known == "-v", flag.Known == "--supervise", flag.Known == "--load-spark-defaults":
			continue // none changes what runs on YARN
		case !takesValue || joined && value.Known == "":
			return nil, nil, invalid("spark-submit has no option %q", flag.Known)
		case !joined && len(words) == 0:
			return nil, nil, invalid("the option %s of spark-submit lacks its value", flag)
		case !joined:
			value, words = words[0], words[1:]
		}
		switch key {
		case "--conf", "-c":
			name, value, err := r.assignment(value)
			if err != nil {
				return nil, nil, err
			}
			conf = conf.With(name, value)
		case "--properties-file", "--extra-properties-file":
			return nil, nil, unsupported("Give its properties with --conf.", "spark-submit reads %s from a disk, so its properties are not known", value)
		case "--remote", "--kill", "--status":
			return nil, nil, unsupported("Move the command to a task of its own.", "with %s, spark-submit runs nothing on the cluster", flag)
		default:
			flags = flags.With(key, value.Value())
		}
	}
	for _, flag := range flags {
		conf = conf.With(flag.Key, flag.Value)
	}
	return conf, words, nil
}

// option splits --flag=value.
func (r *reader) option(word text.Text) (flag, value text.Text, joined bool) {
	flag, _, _ = word.Cut("=")
	if !flag.Complete() {
		word = r.resolved(word)
	}
	if !strings.HasPrefix(word.Known, "--") {
		return word, text.Text{}, false
	}
	return word.Cut("=")
}

// assignment splits NAME=VALUE.
func (r *reader) assignment(word text.Text) (string, dag.Value, error) {
	name, value, found := word.Cut("=")
	if !name.Complete() {
		name, value, found = r.resolved(word).Cut("=")
	}
	switch {
	case !name.Complete():
		return "", nil, knownLater("the name of a property is", name.Value())
	case !found:
		return "", nil, invalid("the property %q has no =", name.Known)
	}
	return name.Known, value.Value(), nil
}

// fileList splits a list of files at its commas. A parameter that holds several
// gives way to its default.
func (r *reader) fileList(v dag.Value) (files dag.List) {
	rest := text.Of(v)
	if resolved := r.known(v); strings.Count(resolved.Known, ",") != strings.Count(rest.Known, ",") {
		r.report(dag.Warningf(dag.Pos{}, "storage-param-fixed", "the files %s are split by the defaults of their parameters, which a run can no longer override", text.Show(v)).
			WithRemedy("To keep that choice, give each file a parameter of its own."))
		rest = resolved
	}
	for more := true; more; {
		var file text.Text
		file, rest, more = rest.Cut(",")
		start := len(file.Known) - len(strings.TrimLeft(file.Known, " "))
		if name := strings.TrimSpace(file.Known); name != "" {
			files = append(files, file.Slice(start, len(strings.TrimRight(file.Known, " "))).Value())
		}
	}
	return files
}

func languageOf(file text.Text) spark.Language {
	switch name := file.Known; {
	case strings.HasPrefix(name, "-"):
		return ""
	case strings.HasSuffix(name, ".py"):
		return spark.Python
	case strings.HasSuffix(name, ".R"), strings.HasSuffix(name, ".r"):
		return spark.R
	case strings.HasSuffix(name, ".jar"):
		return spark.JVM
	}
	return ""
}
