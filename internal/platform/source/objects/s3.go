package objects

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/source/step"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

const keySensorClass = "airflow.providers.amazon.aws.sensors.s3.S3KeySensor"

func isS3Sensor(n dag.Node) bool { return n.Class.Is(keySensorClass) || isPrefixSensor(n) }

// isPrefixSensor reports whether n is an S3PrefixSensor, which the provider had
// in several modules before it dropped it.
func isPrefixSensor(n dag.Node) bool {
	return strings.HasPrefix(n.Class.Name(), "airflow.") && n.Class.ShortName() == "S3PrefixSensor"
}

func liftS3Sensor(rw *transform.Rewriter, n dag.Node) error {
	wait, obstacle := waitFor(n)
	if obstacle != "" {
		rw.Keep()
		rw.Report(dag.Warningf(n.Pos, "s3-sensor-kept", "task %q still waits on S3, whatever storage is mapped, since %s", n.ID, obstacle).
			WithRemedy("If its objects move, wait for exact keys or a wildcard, and check the rest in a task of its own."))
		return nil
	}
	native, _ := model.Truth(rw.Source().Header().Attrs.Get("render_template_as_native_obj"))
	if keys := model.Argument(n, "bucket_key"); mayBeList(keys, native) {
		rw.Report(dag.Warningf(n.Pos, "s3-key-assumed", "the bucket_key of task %q, %v, may be a list, and is taken to be one key", n.ID, text.Show(keys)).
			WithRemedy("If it is a list, write its items out, or give the Variable that holds it with --var. If it is one key, write it as [key]."))
	}
	wait.Timing = timing(n)
	wait.Connection = n.Attrs.Get("aws_conn_id")
	rw.Add(wait.Node(n.ID))
	return nil
}

// mayBeList reports whether v is known only later, and need not be text then.
// Native says that templates render to objects.
func mayBeList(v dag.Value, native bool) bool {
	if _, written := step.Items(v); written {
		return false
	}
	switch v := v.(type) {
	case nil, dag.String:
		return false
	case dag.Concat:
		return native && len(v) == 1
	case dag.Call:
		if _, isVariable := text.Variable(v); isVariable {
			return len(v.Args) > 2 || v.Kwargs.Get("deserialize_json") != nil
		}
		return !slices.Contains([]string{"str", "os.getenv", "os.environ.get", "os.path.join"}, v.Func.String())
	case dag.Expr:
		return native || v.Lang != model.Jinja && v.Lang != model.JinjaTemplate
	}
	return true
}

// waitFor returns what a sensor waits for, or why no neutral task can say that.
func waitFor(n dag.Node) (wait spark.WaitForObjects, obstacle string) {
	bucket, keys := model.Argument(n, "bucket_name"), model.Argument(n, "bucket_key")
	wildcard, known := model.Flag(n, "wildcard_match")
	regex, plain := model.Flag(n, "use_regex")
	prefix := isPrefixSensor(n)
	switch {
	case !prefix && n.Class.Name() != keySensorClass:
		return wait, "its class is your own"
	case model.IsMapped(n.Attrs):
		return wait, "it is mapped"
	case model.Argument(n, "check_fn") != nil:
		return wait, "its check_fn reads S3's own metadata"
	case !known || !plain:
		return wait, "how it matches keys is known only later"
	case regex && !wildcard:
		return wait, "it matches keys by a regular expression"
	case prefix:
		keys = model.Argument(n, "prefix")
		wildcard = true
	}
	list, isList := step.Items(keys)
	if !isList {
		list = dag.List{keys}
	}
	if len(list) == 0 {
		return wait, "it names no key"
	}
	for _, key := range list {
		if prefix {
			key = prefixPattern(key, model.Argument(n, "delimiter"))
		}
		if bucket != nil {
			wait.Objects = append(wait.Objects, spark.Object{Scheme: "s3", Bucket: bucket, Key: key})
			continue
		}
		scheme, rest, _ := text.Of(key).Cut("://")
		name, path, hasPath := rest.Cut("/")
		switch {
		case strings.HasPrefix(scheme.Known, text.Hole), scheme.Complete() && strings.HasPrefix(scheme.Known, "s3") && !hasPath && !name.Complete():
			wait.Objects = append(wait.Objects, spark.Object{Key: key})
		case strings.HasPrefix(scheme.Known, "s3") && hasPath:
			wait.Objects = append(wait.Objects, spark.Object{Scheme: "s3", Bucket: name.Value(), Key: path.Value()})
		default:
			return wait, "it has no bucket_name, and its key is no s3:// URL"
		}
	}
	wait.Wildcard = wildcard
	return wait, ""
}

// prefixPattern returns the wildcard for what S3PrefixSensor waits for: any key
// that goes on from the prefix and the delimiter.
func prefixPattern(prefix, delimiter dag.Value) dag.Value {
	if delimiter == nil {
		delimiter = dag.String("/")
	}
	if !strings.HasSuffix(text.Of(prefix).Known, text.Of(delimiter).Known) {
		prefix = dag.Join(prefix, delimiter)
	}
	return startingWith(prefix)
}
