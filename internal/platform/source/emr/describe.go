package emr

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/capacity"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/step"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// A description is what the arguments of RunJobFlow say of a cluster.
type description struct {
	Settings
	steps       dag.Value
	concurrency dag.Value
	keepAlive   dag.Value
	described   bool // whether its Instances are in sight
}

func describe(request dag.Dict, params text.Params, target spark.Traits) description {
	d := description{Settings: Settings{Params: params, Target: target}}
	d.Dynamic = true
	for _, e := range request {
		switch e.Key {
		case "Name":
			d.Name = e.Value
		case "ReleaseLabel":
			d.SetRelease(e.Value)
		case "Applications":
			for _, application := range d.dicts(e) {
				if name := text.Of(application.Get("Name")); name.Complete() && name.Known != "" {
					d.Applications = append(d.Applications, strings.ToLower(name.Known))
				}
			}
		case "Instances":
			d.instances(e.Value)
		case "Configurations":
			d.Configurations(e)
		case "Tags":
			var known bool
			d.Labels, known = step.Pairs(e.Value)
			if !known {
				d.Dropped = append(d.Dropped, "Tags that are known only later")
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
				d.bootstrap(action)
			}
		case "JobFlowRole", "ServiceRole", "AutoScalingRole", "LogUri", "VisibleToAllUsers", "EbsRootVolumeSize", "ScaleDownBehavior":
			d.Dropped = append(d.Dropped, e.Key)
		default:
			d.Lost = append(d.Lost, e.Key)
		}
	}
	return d
}

// bootstrap reads a bootstrap action. Those that AWS supplies work only on EMR.
func (d *description) bootstrap(action dag.Dict) {
	script, _ := action.Get("ScriptBootstrapAction").(dag.Dict)
	path := script.Get("Path")
	args, areKnown := step.Items(script.Get("Args"))
	bucket, _, _ := strings.Cut(strings.TrimPrefix(d.known(path), "s3://"), "/")
	switch {
	case path == nil, !areKnown:
		d.Lost = append(d.Lost, "a bootstrap action that is known only later")
	case bucket == "elasticmapreduce", strings.HasSuffix(bucket, ".elasticmapreduce"):
		d.Lost = append(d.Lost, "the bootstrap action "+text.Of(path).String())
	case len(args) == 0:
		d.Bootstrap = append(d.Bootstrap, spark.Shell{Script: path})
	default:
		d.Bootstrap = append(d.Bootstrap, spark.Shell{Script: path, Args: args})
	}
}

func (d *description) instances(v dag.Value) {
	instances, ok := v.(dag.Dict)
	d.described = ok
	if !ok {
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
			if n, ok := source.Number(d.Params.Resolve(e.Value)); ok {
				d.Workers.Count = dag.Int(max(n-1, 0))
			} else {
				d.Workers.Count = nil
				d.Lost = append(d.Lost, "an InstanceCount that is known only later")
			}
		case "InstanceGroups", "InstanceFleets":
			groups := d.dicts(e)
			if len(groups) == 0 {
				d.Workers.Count = nil
			}
			for _, group := range groups {
				d.group(group)
			}
			d.sumExtra()
		default:
			if set, known := model.Truth(e.Value); set || !known {
				d.Dropped = append(d.Dropped, e.Key)
			}
		}
	}
}

// group reads an instance group or an instance fleet.
func (d *description) group(group dag.Dict) {
	m := spark.Machines{Count: group.Get("InstanceCount"), Spot: d.known(group.Get("Market")) == "SPOT"}
	kind, role := group, d.known(group.Get("InstanceRole"))
	if fleet := group.Get("InstanceFleetType"); fleet != nil {
		kind = nil
		role = d.known(fleet)
		if kinds := d.dicts(dag.Entry{Key: "InstanceTypeConfigs", Value: group.Get("InstanceTypeConfigs")}); len(kinds) > 0 {
			kind = kinds[0]
		}
		firm, firmKnown := d.target(group.Get("TargetOnDemandCapacity"))
		spot, spotKnown := d.target(group.Get("TargetSpotCapacity"))
		weight, _ := source.Number(kind.Get("WeightedCapacity"))
		weight = max(weight, 1)
		m.Count = dag.Int((firm + spot + weight - 1) / weight)
		m.Spot = spot > 0 && firm == 0
		if !firmKnown || !spotKnown {
			m.Count = nil
			d.Lost = append(d.Lost, "a capacity of the "+role+" fleet that is known only later")
		}
	}
	if n, ok := source.Number(m.Count); ok {
		m.Count = dag.Int(n)
	}
	d.size(&m, kind.Get("InstanceType"))
	m.DiskGiB = diskGiB(kind.Get("EbsConfiguration"))
	for _, key := range []string{"Configurations", "AutoScalingPolicy", "CustomAmiId"} {
		if kind.Get(key) != nil {
			d.Lost = append(d.Lost, fmt.Sprintf("%s of the %s group", key, role))
		}
	}
	_, isCounted := m.Count.(dag.Int)
	_, areCounted := d.Extra.Count.(dag.Int)
	switch {
	case role == "MASTER":
		d.Master = m
	case role == "CORE":
		d.Workers = m
	case role == "TASK" && d.Extra.Count == nil:
		d.Extra, d.ExtraGroups = m, []spark.Machines{m}
	case role == "TASK" && isCounted && areCounted:
		d.ExtraGroups = append(d.ExtraGroups, m)
	default:
		d.Lost = append(d.Lost, "an instance group whose role or size is known only later")
	}
}

// target reads a fleet's capacity, which may be missing.
func (d *description) target(v dag.Value) (units int, known bool) {
	if v == nil {
		return 0, true
	}
	return source.Number(d.Params.Resolve(v))
}

// sumExtra makes one group of the task nodes. A machine of unknown size counts as one of the largest.
func (d *description) sumExtra() {
	groups := d.ExtraGroups
	d.ExtraGroups = nil
	if len(groups) < 2 {
		return
	}
	sum := spark.Machines{Spot: true}
	for _, m := range groups {
		if m.Count != dag.Int(0) {
			sum.CPUs = max(sum.CPUs, m.CPUs)
			sum.MemoryGiB = max(sum.MemoryGiB, m.MemoryGiB)
			sum.DiskGiB = max(sum.DiskGiB, m.DiskGiB)
			sum.Spot = sum.Spot && m.Spot
		}
	}
	var count, cpus, memory int
	for _, m := range groups {
		n := int(m.Count.(dag.Int))
		count += n
		cpus += n * cmp.Or(m.CPUs, sum.CPUs)
		memory += n * cmp.Or(m.MemoryGiB, sum.MemoryGiB)
	}
	if cpus != count*sum.CPUs || memory != count*sum.MemoryGiB {
		count = max((cpus+sum.CPUs-1)/sum.CPUs, (memory+sum.MemoryGiB-1)/sum.MemoryGiB)
		d.ExtraGroups = groups
	}
	sum.Count = dag.Int(count)
	d.Extra = sum
}

func (d *description) size(m *spark.Machines, instanceType dag.Value) {
	m.CPUs, m.MemoryGiB = capacity.Machine(d.known(instanceType))
	if m.CPUs == 0 && instanceType != nil {
		d.Lost = append(d.Lost, "the instance type "+text.Show(instanceType))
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
