package usage

import (
	"slices"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
)

// This file knows the services by the names of their libraries, methods and commands.

const amazon = "airflow.providers.amazon."

// ofLibrary returns the use that a qualified name outside the DAG folder is, if any.
func ofLibrary(name string, called bool) (dag.Use, bool) {
	canonical := catalog.Canonical(name)
	switch {
	case IsEMR(canonical):
		return dag.Use{Kind: EMR, Name: name, Sure: called}, true
	case IsAWS(canonical), strings.HasPrefix(name, "airflow.contrib.hooks.aws_"):
		return dag.Use{Kind: AWS, Name: name, Sure: true}, true
	case ofName(canonical) != "":
		return dag.Use{Kind: Spark, Name: name, Sure: called}, true
	case NamesEMR(name):
		return dag.Use{Kind: EMR, Name: name}, true
	case IsHadoop(canonical):
		return dag.Use{Kind: Hadoop, Name: name, Sure: true}, true
	}
	return dag.Use{}, false
}

var emrModules = []string{
	amazon + "aws.hooks.emr", amazon + "aws.operators.emr", amazon + "aws.sensors.emr", amazon + "aws.triggers.emr",
	"airflow.contrib.hooks.emr", "airflow.contrib.operators.emr", "airflow.contrib.sensors.emr",
	"awswrangler.emr", "boto.emr", "boto.connect_emr", "mrjob.emr",
}

// IsEMR reports whether a canonical name lies in a library's module for EMR.
func IsEMR(name string) bool { return startsWithAny(name, emrModules) }

// EMRService returns the source to which a name of EMR's belongs, be it that of a
// class or of a use: emr, emr-serverless or emr-eks.
func EMRService(name string) string {
	switch lower := strings.ToLower(strings.TrimPrefix(name, amazon)); {
	case strings.Contains(lower, "serverless"):
		return "emr-serverless"
	case strings.Contains(lower, "container"), strings.Contains(lower, "emreks"):
		return "emr-eks"
	}
	return "emr"
}

// IsAWS reports whether a canonical name lies in a library for AWS.
func IsAWS(name string) bool {
	library, _, _ := strings.Cut(name, ".")
	libraries := [...]string{"boto", "boto3", "botocore", "aioboto3", "aiobotocore", "awswrangler", "s3fs"}
	return slices.Contains(libraries[:], library) || strings.HasPrefix(name, amazon)
}

// NamesEMR reports whether "emr" is one of the words of a name, in any of the
// usual ways to join them: emr_master, EmrSparkJob, EMRSparkJob, emr-6.15.0.
func NamesEMR(name string) bool {
	for at := 0; at+3 <= len(name); at++ {
		if name[at] != 'e' && name[at] != 'E' || !strings.EqualFold(name[at:at+3], "emr") {
			continue
		}
		startsWord := at == 0 || !isLetter(name[at-1]) || name[at] == 'E' && unicode.IsLower(rune(name[at-1]))
		endsWord := at+3 == len(name) || !unicode.IsLower(rune(name[at+3]))
		if startsWord && endsWord {
			return true
		}
	}
	return false
}

func isLetter(c byte) bool { return unicode.IsLetter(rune(c)) }

// ofMethod returns the use that a call of a method of any object is, if any.
func ofMethod(name string) (dag.Use, bool) {
	switch name {
	case "run_job_flow", "create_job_flow", "add_job_flow_steps", "terminate_job_flows", "terminate_job_flow", "describe_job_flows",
		"run_jobflow", "add_jobflow_steps", "terminate_jobflow", "get_cluster_id_by_name", "set_keep_job_flow_alive_when_no_steps":
		return dag.Use{Kind: EMR, Name: name, Sure: true}, true
	case "describe_step", "list_steps", "cancel_steps", "set_termination_protection",
		"modify_instance_groups", "modify_instance_fleet", "list_instance_groups", "list_instance_fleets", "list_bootstrap_actions":
		return dag.Use{Kind: EMR, Name: name}, true
	}
	return dag.Use{}, false
}

// ofClient returns the use that a call with a text among its arguments is, if it
// makes a client of EMR, as boto3.client("emr") and AwsBaseHook(client_type="emr") do.
func ofClient(callee, keyword, argument string) (dag.Use, bool) {
	if !isEMRService(argument) {
		return dag.Use{}, false
	}
	last := strings.ToLower(callee[strings.LastIndexByte(callee, '.')+1:])
	makesClient := strings.Contains(last, "client") || keyword == "client_type" || keyword == "service_name"
	if !makesClient {
		return dag.Use{}, false
	}
	return dag.Use{Kind: EMR, Name: callee + `("` + argument + `")`, Sure: true}, true
}

func isEMRService(name string) bool {
	return name == "emr" || name == "emr-serverless" || name == "emr-containers"
}

// isOperatorArgument reports whether an attribute is one by which EMR's operators
// know their work.
func isOperatorArgument(name string) bool {
	switch name {
	case "steps", "job_flow_overrides", "job_flow_id", "job_flow_name", "step_id", "wait_for_completion", "target_states", "failed_states",
		"job_driver", "configuration_overrides", "virtual_cluster_id":
		return true
	}
	return false
}

// IsProse reports whether an argument only documents a task or a DAG.
func IsProse(argument string) bool {
	return argument == "doc" || argument == "description" || strings.HasPrefix(argument, "doc_")
}
