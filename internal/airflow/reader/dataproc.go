package reader

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// This file stands in for the two classes with which Google's provider builds
// Dataproc's requests. What they make is plain dicts, which DAGs go on to change.

const (
	clusterGenerator = "airflow.providers.google.cloud.operators.dataproc.ClusterGenerator"
	jobBuilderClass  = "airflow.providers.google.cloud.hooks.dataproc.DataProcJobBuilder"
)

// callDataproc carries out a call of those classes, and returns nil for any other.
func (r *reader) callDataproc(name string, callee *eval.Unknown, a eval.Args) eval.Value {
	switch {
	case name == jobBuilderClass:
		return r.newJobBuilder(a)
	case name == clusterGenerator && !r.holdsOutputs(a):
		return r.t.Hold(callee, a)
	case callee.Kind == eval.Formula && slices.Equal(callee.Form, []string{"", ".make"}):
		generator, _ := callee.Operands[0].(*eval.Unknown)
		if generator != nil && generator.Callee() == clusterGenerator && generator.Changed() <= generator.Born() {
			return r.generateCluster(generator.Arguments())
		}
	}
	return nil
}

// put sets the entry at a path such as "a.b" of a dict, and makes the dicts that lead there.
func (r *reader) put(d *eval.Dict, path string, v eval.Value) {
	key, rest, isNested := strings.Cut(path, ".")
	if !isNested {
		r.t.Put(d, eval.Str(key), v)
		return
	}
	if d.Lookup(key) == nil {
		r.t.Put(d, eval.Str(key), r.t.NewDict())
	}
	r.put(r.t.Mapping(d.Lookup(key), key), rest, v)
}

func (r *reader) format(form string, values ...eval.Value) eval.Value {
	return r.t.Call(r.t.Attr(eval.Str(form), "format"), eval.Args{Pos: values})
}

// A generation is one call of ClusterGenerator.make.
type generation struct {
	*reader
	rest   arguments // those that are yet to be taken
	config *eval.Dict
}

// generateCluster returns what a ClusterGenerator with those arguments makes, or nil if
// it has one that is not understood here.
func (r *reader) generateCluster(a eval.Args) eval.Value {
	if len(a.Pos) > 2 {
		return nil
	}
	g := &generation{reader: r, rest: r.keywords("ClusterGenerator", a, "project_id", "num_workers"), config: r.t.NewDict()}
	for _, part := range []string{"gce_cluster", "master", "worker", "secondary_worker", "software", "lifecycle", "encryption", "autoscaling", "endpoint"} {
		r.put(g.config, part+"_config", r.t.NewDict())
	}
	g.machines()
	g.initializationActions()
	for _, field := range [][2]string{
		{"storage_bucket", "config_bucket"},
		{"image_version", "software_config.image_version"},
		{"optional_components", "software_config.optional_components"},
		{"metadata", "gce_cluster_config.metadata"},
		{"network_uri", "gce_cluster_config.network_uri"},
		{"subnetwork_uri", "gce_cluster_config.subnetwork_uri"},
		{"tags", "gce_cluster_config.tags"},
		{"service_account", "gce_cluster_config.service_account"},
		{"service_account_scopes", "gce_cluster_config.service_account_scopes"},
		{"idle_delete_ttl", "lifecycle_config.idle_delete_ttl.seconds"},
		{"customer_managed_key", "encryption_config.gce_pd_kms_key_name"},
		{"autoscaling_policy", "autoscaling_config.policy_uri"},
		{"enable_component_gateway", "endpoint_config.enable_http_port_access"},
	} {
		if v := g.takeIfTrue(field[0]); v != nil {
			r.put(g.config, field[1], v)
		}
	}
	if v := g.rest.take("internal_ip_only"); v != nil {
		r.put(g.config, "gce_cluster_config.internal_ip_only", v)
	}
	if v := g.takeIfTrue("auto_delete_ttl"); v != nil {
		r.put(g.config, "lifecycle_config.auto_delete_ttl.seconds", r.t.Call(r.t.Symbol("", "int"), eval.Args{Pos: []eval.Value{v}}))
	}
	if slices.ContainsFunc(g.rest, func(n eval.Named) bool { return n.Value != eval.None }) {
		return nil
	}
	return g.config
}

// takeIfTrue takes an argument, and returns nil if it is false. One that is known
// only later is taken to be given for a purpose.
func (g *generation) takeIfTrue(name string) eval.Value {
	v := g.rest.take(name)
	if v == nil || eval.IsKnown(eval.Current(v)) && !g.t.Truth(v, name) {
		return nil
	}
	return v
}

// takeOr takes an argument, which may be None.
func (g *generation) takeOr(name string, byDefault eval.Value) eval.Value {
	v := cmp.Or(g.rest.get(name), byDefault)
	g.rest.take(name)
	return v
}

func (g *generation) machines() {
	project, zone := g.takeOr("project_id", eval.None), g.takeIfTrue("zone")
	if zone != nil {
		g.put(g.config, "gce_cluster_config.zone_uri", g.format("https://www.googleapis.com/compute/v1/projects/{}/zones/{}", project, zone))
	}
	describe := func(role string) func(group string, count eval.Value) {
		machine := g.takeOr(role+"_machine_type", eval.Str("n1-standard-4"))
		if zone != nil {
			machine = g.format("projects/{}/zones/{}/machineTypes/{}", project, zone, machine)
		}
		diskType, diskSize := g.takeOr(role+"_disk_type", eval.Str("pd-standard")), g.takeOr(role+"_disk_size", eval.Int(1024))
		return func(group string, count eval.Value) {
			g.put(g.config, group+".num_instances", count)
			g.put(g.config, group+".machine_type_uri", machine)
			g.put(g.config, group+".disk_config.boot_disk_type", diskType)
			g.put(g.config, group+".disk_config.boot_disk_size_gb", diskSize)
		}
	}
	master, worker := describe("master"), describe("worker")
	workers := g.takeOr("num_workers", eval.None)
	master("master_config", g.takeOr("num_masters", eval.Int(1)))
	worker("worker_config", workers)
	preemptibility := g.takeOr("preemptibility", eval.Str("PREEMPTIBLE"))
	if count := g.takeIfTrue("num_preemptible_workers"); count != nil {
		worker("secondary_worker_config", count)
		g.put(g.config, "secondary_worker_config.is_preemptible", eval.Bool(true))
		g.put(g.config, "secondary_worker_config.preemptibility", g.t.Call(g.t.Attr(preemptibility, "upper"), eval.Args{}))
	}

	properties := g.takeIfTrue("properties")
	if workers == eval.Int(0) {
		properties = cmp.Or(properties, eval.Value(g.t.NewDict()))
		g.t.Call(g.t.Attr(properties, "update"), eval.Args{Pos: []eval.Value{
			g.dictOf(arguments{{Name: "dataproc:dataproc.allow.zero.workers", Value: eval.Str("true")}}),
		}})
	}
	if properties != nil {
		g.put(g.config, "software_config.properties", properties)
	}
}

var actionTimeout = regexp.MustCompile(`^(\d{1,9})([sm])$`)

// initializationActions leaves those untaken that are not written out.
func (g *generation) initializationActions() {
	timeout, _ := g.takeOr("init_action_timeout", eval.Str("10m")).(eval.Str)
	match := actionTimeout.FindStringSubmatch(string(timeout))
	scripts, isWritten := eval.Sequence(eval.Current(cmp.Or(g.rest.get("init_actions_uris"), eval.None)))
	if match == nil || !isWritten {
		return
	}
	g.rest.take("init_actions_uris")
	seconds, _ := strconv.Atoi(match[1])
	if match[2] == "m" {
		seconds *= 60
	}
	var actions []eval.Value
	for _, script := range scripts {
		action := g.dictOf(arguments{{Name: "executable_file", Value: script}})
		g.put(action, "execution_timeout.seconds", eval.Int(seconds))
		actions = append(actions, action)
	}
	if actions != nil {
		g.put(g.config, "initialization_actions", g.t.NewList(actions))
	}
}

// A jobBuilder is a DataProcJobBuilder.
type jobBuilder struct {
	*reader
	request *eval.Dict
	kind    string // the job's field that says what it runs
}

func (r *reader) newJobBuilder(a eval.Args) eval.Value {
	args := r.t.Unpack(a, 4, "project_id", "task_id", "cluster_name", "job_type", "properties")
	kind, isKnown := args[3].(eval.Str)
	if !isKnown {
		return nil
	}
	b := &jobBuilder{reader: r, request: r.t.NewDict(), kind: string(kind)}
	b.set("reference.project_id", args[0])
	b.setName(args[1])
	b.set("placement.cluster_name", args[2])
	version := r.t.Defer(r.t.Symbol("importlib.metadata", "version"), eval.Args{Pos: []eval.Value{eval.Str("apache-airflow")}}, true)
	b.set("labels.airflow-version", r.t.Formula(`"v" + $.replace(".", "-").replace("+", "-")`, version))
	b.set(b.kind, r.t.NewDict())
	b.setField("properties", args[4])
	return b
}

func (*jobBuilder) Type() string     { return "DataProcJobBuilder" }
func (*jobBuilder) Describe() string { return "a DataProcJobBuilder" }

func (b *jobBuilder) set(path string, v eval.Value) { b.put(b.request, "job."+path, v) }

// setField sets a field of what the job runs, unless v is missing or None.
func (b *jobBuilder) setField(name string, v eval.Value) {
	if v != nil && v != eval.None {
		b.set(b.kind+"."+name, v)
	}
}

func (b *jobBuilder) setName(name eval.Value) {
	plain := b.t.Call(b.t.Attr(name, "replace"), eval.Args{Pos: []eval.Value{eval.Str("."), eval.Str("_")}})
	random := b.t.Defer(b.t.Symbol("uuid", "uuid4"), eval.Args{}, true)
	b.set("reference.job_id", b.format("{}_{}", plain, b.t.Formula("$.hex[:8]", random)))
}

// part returns a dict within the job.
func (b *jobBuilder) part(path ...string) *eval.Dict {
	d := b.t.Mapping(b.request.Lookup("job"), "the job")
	for _, key := range path {
		d = b.t.Mapping(cmp.Or(d.Lookup(key), eval.None), key)
	}
	return d
}

func (b *jobBuilder) Attr(t *eval.Thread, name string) eval.Value {
	action := func(do func(args []eval.Value), required int, parameters ...string) eval.Value {
		return &eval.Builtin{Name: name, Self: b, Acts: true, Func: func(t *eval.Thread, a eval.Args) eval.Value {
			do(t.Unpack(a, required, parameters...))
			return eval.None
		}}
	}
	setter := func(parameter, field string) eval.Value {
		return action(func(args []eval.Value) { b.setField(field, args[0]) }, 0, parameter)
	}
	switch name {
	case "job":
		return b.request
	case "job_type":
		return eval.Str(b.kind)
	case "build":
		return method(b, name, func(eval.Args) eval.Value { return b.request })
	case "add_variables":
		return setter("variables", "script_variables")
	case "add_args":
		return setter("args", "args")
	case "add_query_uri":
		return setter("query_uri", "query_file_uri")
	case "add_jar_file_uris":
		return setter("jars", "jar_file_uris")
	case "add_archive_uris":
		return setter("archives", "archive_uris")
	case "add_file_uris":
		return setter("files", "file_uris")
	case "add_python_file_uris":
		return setter("pyfiles", "python_file_uris")
	case "set_python_main":
		return setter("main", "main_python_file_uri")
	case "set_job_name":
		return action(func(args []eval.Value) { b.setName(args[0]) }, 1, "name")
	case "set_main":
		return action(func(args []eval.Value) {
			b.setField("main_jar_file_uri", args[0])
			b.setField("main_class", args[1])
		}, 0, "main_jar", "main_class")
	case "add_labels":
		return action(func(args []eval.Value) {
			if args[0] != nil && args[0] != eval.None {
				t.Call(t.Attr(b.part("labels"), "update"), eval.Args{Pos: args})
			}
		}, 0, "labels")
	case "add_query":
		return action(func(args []eval.Value) { b.addQuery(args[0]) }, 1, "query")
	}
	return nil
}

func (b *jobBuilder) addQuery(query eval.Value) {
	if b.part(b.kind).Lookup("query_list") == nil {
		b.setField("query_list.queries", b.t.NewList(nil))
	}
	add := "append"
	if _, isList := query.(*eval.List); isList {
		add = "extend"
	}
	b.t.Call(b.t.Attr(b.part(b.kind, "query_list").Lookup("queries"), add), eval.Args{Pos: []eval.Value{query}})
}
