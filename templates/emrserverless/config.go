package emrserverless

import (
	"errors"
	"regexp"
	"strings"

	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Config adapts the conversion to one AWS account. The zero Config is ready for
// use. [Sample] explains each setting and gives its default.
type Config struct {
	spark.Config `yaml:",inline"`

	ExecutionRole string `yaml:"execution_role_arn"`
	ConnID        string `yaml:"aws_conn_id"`
	Region        string `yaml:"region"`
	LogURI        string `yaml:"log_uri"`

	ApplicationID string         `yaml:"application_id"`
	Release       string         `yaml:"release_label"`
	Application   map[string]any `yaml:"application"`

	HiveApplicationID string `yaml:"hive_application_id"`

	SparkConf map[string]string `yaml:"spark_conf"`
	Defaults  spark.Defaults    `yaml:"defaults"`
}

// Traits says that the jobs stay on AWS, and on EMR's own Spark.
func (Config) Traits() spark.Traits { return spark.Traits{OnAWS: true, EMRRuntime: true} }

// Validate reports each setting that cannot work.
func (c Config) Validate() error {
	const (
		createsNone = "has no use beside application_id, since no application is created"
		anID        = `^[0-9a-z]{1,64}$`
		mustBeID    = "must be an application's id, of digits and lower-case letters"
	)
	isNamed := c.ApplicationID != ""
	label, _ := c.Application["releaseLabel"].(string)
	job := c.Defaults["EmrServerlessStartJobOperator"]
	return errors.Join(
		target.Validate(c, jobOperator, pythonOperator),
		target.Invalid(breaks(c.ExecutionRole, `^arn:aws[\w-]*:iam::\d{12}:role/\S+$`), "execution_role_arn", "must be a role's ARN, as in arn:aws:iam::123456789012:role/jobs"),
		target.Invalid(breaks(c.ApplicationID, anID), "application_id", mustBeID),
		target.Invalid(breaks(c.HiveApplicationID, anID), "hive_application_id", mustBeID),
		target.Invalid(breaks(c.Release, `^emr-[\w.-]+$`), "release_label", "must be a label such as emr-7.5.0"),
		target.Invalid(isBefore(c.Release, firstRelease), "release_label", "must be "+firstRelease+" or later, where EMR Serverless starts"),
		target.Invalid(isBefore(label, firstRelease), "application.releaseLabel", "must be "+firstRelease+" or later, where EMR Serverless starts"),
		target.Invalid(breaks(c.LogURI, `^s3://\S+$`), "log_uri", "must start with s3://"),
		target.Invalid(isNamed && c.Release != "", "release_label", createsNone),
		target.Invalid(isNamed && c.Application != nil, "application", createsNone),
		target.Invalid(isNamed && c.Clusters != nil, "clusters", "has no use beside application_id, which takes every Spark job"),
		target.Invalid(c.Application["name"] != nil, "application.name", "cannot be set: the tasks find their application by a name of their own"),
		target.Invalid(job["client_request_token"] != nil, "defaults.EmrServerlessStartJobOperator.client_request_token", "would keep a job from running a second time"),
		target.MustWait(job["wait_for_completion"] == false, "defaults.EmrServerlessStartJobOperator.wait_for_completion"),
	)
}

// breaks reports whether a setting is given, holds no Jinja, and does not match a pattern.
func breaks(setting, pattern string) bool {
	return setting != "" && !strings.Contains(setting, "{") && !regexp.MustCompile(pattern).MatchString(setting)
}

// Sample is a configuration file that explains the settings of EMR Serverless.
const Sample = `## The IAM role that jobs run as. Default: the Variable emr_serverless_execution_role_arn.
# execution_role_arn: arn:aws:iam::123456789012:role/spark-jobs

## The connection and the region. Default: those of the source's tasks.
# aws_conn_id: aws_default
# region: eu-west-1

## Where jobs write their logs, beside the storage that AWS manages.
# log_uri: s3://acme-logs/serverless/

## By default each cluster becomes an application that the run creates and deletes.
## To send every Spark job to one that you keep instead, set only this:
##   application_id: 00f1abcdexample
## The release of each new application. Default: the source's.
# release_label: emr-7.5.0
## Laid over each request to create one.
# application:
#   maximumCapacity: {cpu: 400 vCPU, memory: 3000 GB}
#   networkConfiguration:
#     subnetIds: [subnet-0123456789abcdef0]
#     securityGroupIds: [sg-0123456789abcdef0]

## The application, of the type HIVE, for Hive scripts. Default: the Variable emr_serverless_hive_application_id.
# hive_application_id: 00f2abcdexample

## The Spark properties of every job that does not set its own.
# spark_conf:
#   spark.dynamicAllocation.maxExecutors: "100"

## More arguments for each task of an operator.
# defaults:
#   EmrServerlessStartJobOperator: {deferrable: true}
`
