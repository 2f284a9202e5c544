package emr

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/source"
)

// Report tells what is not carried over. The subject is followed by the task's id.
// Losses share a warning only if they share a remedy.
func (s *Settings) Report(t *source.Task, subject string) {
	var order []string
	losses := map[string][]string{}
	for _, loss := range s.Lost {
		remedy := remedyFor(loss, remedies())
		if s.Target.EMRRuntime {
			remedy = remedyFor(loss, append(remediesOnServerless(), remedies()...))
		}
		if remedy == "" || slices.Contains(losses[remedy], loss) {
			continue
		}
		if losses[remedy] == nil {
			order = append(order, remedy)
		}
		losses[remedy] = append(losses[remedy], loss)
	}
	for _, remedy := range order {
		t.Report(dag.Warningf(t.Pos, "emr-not-carried", "%s %q loses %s", subject, t.ID, strings.Join(losses[remedy], ", ")).WithRemedy("%s", remedy))
	}
	switch {
	case len(s.Dropped) > 0 && s.Target.OnAWS:
		t.Report(dag.Notef(t.Pos, "emr-aws-settings", "%s %q loses settings that the new platform takes in another form: %s", subject, t.ID, strings.Join(s.Dropped, ", ")).
			WithRemedy("Set the role, the network and the place of the logs in the configuration."))
	case len(s.Dropped) > 0:
		t.Report(dag.Notef(t.Pos, "emr-aws-settings", "%s %q loses settings that mean something only on AWS: %s", subject, t.ID, strings.Join(s.Dropped, ", ")).
			WithRemedy("Give the new cluster's identity and network access to the data."))
	}
}

// A kindOfLoss is known by the names that AWS has for it, in any of its APIs.
type kindOfLoss struct {
	names  []string
	remedy string // "" if the jobs lose nothing by it
}

// remedyFor returns that of the first kind which names the loss.
func remedyFor(loss string, kinds []kindOfLoss) string {
	loss = strings.ToLower(loss)
	for _, kind := range kinds {
		if slices.ContainsFunc(kind.names, func(name string) bool { return strings.Contains(loss, name) }) {
			return kind.remedy
		}
	}
	return "Set up on the new platform what its jobs need of it."
}

func remedies() []kindOfLoss {
	return []kindOfLoss{
		{[]string{"known only later"}, "Write it out in the task, or give what it depends on with --var."},
		{[]string{"bootstrap action"}, "It is AWS's own script for EMR's machines. If the jobs need what it does, write one of your own."},
		{[]string{"instance type"}, "Name a machine type in the configuration; without one, the platform's default is used."},
		{[]string{"scaling"}, "The new cluster keeps the size with which it starts. Set its workers, or the platform's own autoscaling, in the configuration."},
		{[]string{"customami", "image", "osrelease", "repoupgrade"}, "Build what it holds into an image of the new platform, or install that with a script at the start."},
		{[]string{"security", "kerberos", "encryption"}, "Set up encryption and authentication on the new platform before it handles this data."},
		{[]string{"role"}, "Give the new cluster's identity the rights of that role."},
		{[]string{"log4j"}, "Set the level of logging in the jobs, or give them a file for Log4j with --files."},
		{[]string{"configuration emrfs"}, "Set what the jobs need of it, such as encryption or retries, on the new storage or its connector."},
		{[]string{"configuration iceberg", "configuration delta", "configuration hudi"}, "EMR brought that table format's jars. Name them as spark.jars.packages under spark_conf in the configuration."},
		{[]string{"maximizeresourceallocation"}, "Set spark.executor.cores and spark.executor.memory under spark_conf in the configuration, if the platform's executors are too small."},
		{[]string{"configuration"}, "Set what the jobs need of it as the new cluster's properties, or under spark_conf in the configuration."},
		{[]string{"retry"}, "Give the task Airflow's retries."},
		{[]string{"token"}, "Make sure that a job can run twice: nothing now keeps a repeated request from starting it again."},
		{[]string{"cancel_on_kill"}, "Do not kill or clear the task while its job should run on."},
		{[]string{"spark."}, "Set the new platform's counterpart, if it has one, under spark_conf in the configuration."},
	}
}

// remediesOnServerless holds those that differ where EMR's own Spark runs without a cluster.
func remediesOnServerless() []kindOfLoss {
	const inImage = "The service's image has its jars. Set spark.jars under spark_conf in the configuration, and add them to any --jars: "
	return []kindOfLoss{
		{[]string{"an instancecount", "fleet that is known only later", "an instance group whose"}, ""},
		{[]string{"instance type"}, "The service has no GPUs, and sizes its workers by each job's spark.executor.cores and spark.executor.memory. Check that those are enough."},
		{[]string{"scaling"}, "An application scales by itself. To keep the policy's upper bound, set maximumCapacity under application in the configuration."},
		{[]string{"customami", "osrelease", "repoupgrade"}, "Build what it holds into a container image, and name that as imageConfiguration under application in the configuration."},
		{[]string{"configuration emrfs"}, "The service has EMRFS too. Set each key, with spark.hadoop. before it, under spark_conf in the configuration."},
		{[]string{"configuration iceberg"}, inImage + "/usr/share/aws/iceberg/lib/iceberg-spark3-runtime.jar."},
		{[]string{"configuration delta"}, inImage + "those in /usr/share/aws/delta/lib."},
		{[]string{"configuration hudi"}, inImage + "/usr/lib/hudi/hudi-spark-bundle.jar."},
	}
}
