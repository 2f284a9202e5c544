package emr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/source"
	"github.com/dagmorph/dagmorph/internal/source/emr/step"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// A description is what the arguments of RunJobFlow say of a cluster.
type description struct {
	spark.Cluster
	steps       dag.Value
	concurrency dag.Value
	keepAlive   dag.Value
	described   bool // whether its Instances are in sight

	params text.Params
	// What is not carried over: that which jobs may depend on, and that which
	// only places or names the cluster on AWS.
	lost, dropped []string
}

func describe(request dag.Dict, params text.Params) description {
	d := description{params: params}
	for _, e := range request {
		switch e.Key {
		case "Name":
			d.Name = e.Value
		case "ReleaseLabel":
			d.SparkVersion = sparkVersion(d.known(e.Value))
		case "Applications":
			for _, application := range d.dicts(e) {
				if name := text.Of(application.Get("Name")); name.Complete() && name.Known != "" {
					d.Applications = append(d.Applications, strings.ToLower(name.Known))
				}
			}
		case "Instances":
			d.instances(e.Value)
		case "Configurations":
			d.configurations(e)
		case "Tags":
			var known bool
			if d.Labels, known = step.Pairs(e.Value); !known {
				d.dropped = append(d.dropped, "Tags that are known only later")
			}
		case "AutoTerminationPolicy":
			policy, _ := e.Value.(dag.Dict)
			d.IdleSeconds = policy.Get("IdleTimeout")
		case "Steps":
			d.steps = e.Value
		case "StepConcurrencyLevel":
			d.concurrency = params.Resolve(e.Value)
		case "BootstrapActions":
			for _, action := range d.dicts(e) {
				script, _ := action.Get("ScriptBootstrapAction").(dag.Dict)
				d.lost = append(d.lost, "the bootstrap action "+text.Of(script.Get("Path")).String())
			}
		case "JobFlowRole", "ServiceRole", "AutoScalingRole", "LogUri", "VisibleToAllUsers", "EbsRootVolumeSize", "ScaleDownBehavior":
			d.dropped = append(d.dropped, e.Key)
		default:
			d.lost = append(d.lost, e.Key)
		}
	}
	return d
}

func (d *description) known(v dag.Value) string {
	if v == nil {
		return ""
	}
	return text.Of(d.params.Resolve(v)).Known
}

// dicts returns the dicts of a list, and counts whatever else it holds as lost.
func (d *description) dicts(e dag.Entry) (dicts []dag.Dict) {
	items, known := step.Items(e.Value)
	for _, item := range items {
		if dict, ok := item.(dag.Dict); ok {
			dicts = append(dicts, dict)
		}
	}
	if !known || len(dicts) < len(items) {
		d.lost = append(d.lost, e.Key+" that are known only later")
	}
	return dicts
}

func (d *description) instances(v dag.Value) {
	instances, ok := v.(dag.Dict)
	if d.described = ok; !ok {
		return
	}
	if instances.Get("InstanceGroups") != nil || instances.Get("InstanceFleets") != nil {
		d.Workers.Count = dag.Int(0) // unless one of them is the core
	}
	for _, e := range instances {
		switch e.Key {
		case "KeepJobFlowAliveWhenNoSteps":
			d.keepAlive = e.Value
		case "MasterInstanceType":
			d.Master.Count = dag.Int(1)
			d.size(&d.Master, e.Value)
		case "SlaveInstanceType":
			d.size(&d.Workers, e.Value)
		case "InstanceCount": // the master is one of them
			if n, ok := source.Number(d.params.Resolve(e.Value)); ok {
				d.Workers.Count = dag.Int(max(n-1, 0))
			} else {
				d.Workers.Count, d.lost = nil, append(d.lost, "an InstanceCount that is known only later")
			}
		case "InstanceGroups", "InstanceFleets":
			groups := d.dicts(e)
			if len(groups) == 0 {
				d.Workers.Count = nil
			}
			for _, group := range groups {
				d.group(group)
			}
		default:
			if set, known := model.Truth(e.Value); set || !known {
				d.dropped = append(d.dropped, e.Key)
			}
		}
	}
}

// group reads an instance group or an instance fleet.
func (d *description) group(group dag.Dict) {
	m := spark.Machines{Count: group.Get("InstanceCount"), Spot: d.known(group.Get("Market")) == "SPOT"}
	kind, role := group, d.known(group.Get("InstanceRole"))
	if fleet := group.Get("InstanceFleetType"); fleet != nil {
		kind, role = nil, d.known(fleet)
		if kinds := d.dicts(dag.Entry{Key: "InstanceTypeConfigs", Value: group.Get("InstanceTypeConfigs")}); len(kinds) > 0 {
			kind = kinds[0]
		}
		firm, _ := source.Number(group.Get("TargetOnDemandCapacity"))
		spot, _ := source.Number(group.Get("TargetSpotCapacity"))
		weight, _ := source.Number(kind.Get("WeightedCapacity"))
		weight = max(weight, 1)
		m.Count, m.Spot = dag.Int((firm+spot+weight-1)/weight), spot > 0 && firm == 0
	}
	if n, ok := source.Number(m.Count); ok {
		m.Count = dag.Int(n)
	}
	d.size(&m, kind.Get("InstanceType"))
	m.DiskGiB = diskGiB(kind.Get("EbsConfiguration"))
	for _, key := range []string{"Configurations", "AutoScalingPolicy", "CustomAmiId"} {
		if kind.Get(key) != nil {
			d.lost = append(d.lost, fmt.Sprintf("%s of the %s group", key, role))
		}
	}
	switch before, several := d.Extra.Count.(dag.Int); {
	case role == "MASTER":
		d.Master = m
	case role == "CORE":
		d.Workers = m
	case role == "TASK" && d.Extra.Count == nil:
		d.Extra = m
	case role == "TASK" && several:
		more, _ := m.Count.(dag.Int)
		d.Extra.Count = before + more
	default:
		d.lost = append(d.lost, "an instance group whose role or size is known only later")
	}
}

func (d *description) size(m *spark.Machines, instanceType dag.Value) {
	if m.CPUs, m.MemoryGiB = machineSize(d.known(instanceType)); m.CPUs == 0 && instanceType != nil {
		d.lost = append(d.lost, "the instance type "+text.Show(instanceType))
	}
}

func diskGiB(ebs dag.Value) (total int) {
	configuration, _ := ebs.(dag.Dict)
	devices, _ := step.Items(configuration.Get("EbsBlockDeviceConfigs"))
	for _, item := range devices {
		device, _ := item.(dag.Dict)
		volume, _ := device.Get("VolumeSpecification").(dag.Dict)
		size, _ := source.Number(volume.Get("SizeInGB"))
		count, _ := source.Number(device.Get("VolumesPerInstance"))
		total += size * max(count, 1)
	}
	return total
}

func (d *description) configurations(e dag.Entry) {
	for _, configuration := range d.dicts(e) {
		file := d.known(configuration.Get("Classification"))
		if file == "spark-hive-site" {
			file = "hive-site"
		}
		switch {
		case file == "spark-env":
			for _, export := range d.dicts(dag.Entry{Key: "exports of spark-env", Value: configuration.Get("Configurations")}) {
				d.Env = d.portable(file, d.Env, export.Get("Properties"))
			}
		case file == "spark-defaults", file == "capacity-scheduler",
			slices.Contains([]string{"core", "hdfs", "yarn", "mapred", "hive", "tez"}, strings.TrimSuffix(file, "-site")) && strings.HasSuffix(file, "-site"):
			earlier, _ := d.Properties.Get(file).(dag.Dict)
			if properties := d.portable(file, earlier, configuration.Get("Properties")); len(properties) > 0 {
				d.Properties = d.Properties.With(file, properties)
			}
		default:
			d.lost = append(d.lost, "the configuration "+file)
		}
	}
}

// portable adds to into those of the properties that mean something off EMR.
func (d *description) portable(file string, into dag.Dict, properties dag.Value) dag.Dict {
	dict, ok := properties.(dag.Dict)
	if !ok && properties != nil {
		d.lost = append(d.lost, "properties of "+file+" that are known only later")
	}
	for _, p := range dict {
		switch value := text.Of(p.Value).Known; {
		case strings.Contains(value, "AWSGlueDataCatalog"):
			d.lost = append(d.lost, "the Glue Data Catalog as the metastore")
		case strings.HasPrefix(value, "com.amazon"):
			d.lost = append(d.lost, p.Key+" of "+file)
		case p.Key == "JAVA_HOME", strings.HasPrefix(p.Key, "PYSPARK_") && value == "/usr/bin/python3":
			d.dropped = append(d.dropped, p.Key) // a path on EMR's image; every platform has its own Java and Python 3
		default:
			into = into.With(p.Key, p.Value)
		}
	}
	return into
}
