package spark

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/prefilter"
)

// settingOfEMRFS matches the keys that decide how EMR's client for S3 encrypts data, who owns
// it, and who asks and pays for it. Its other keys only tune it.
var settingOfEMRFS = prefilter.MustCompile(`^(spark\.hadoop\.)?fs\.s3n?\.(.*(?i:encryption|cse\.|kms|acl|credentials|requesterpays|accesskey|authorization|endpoint|storageclass).*)$`)

// checkEMRFS warns of such a setting where there is no EMRFS, unless its counterpart is among the others.
func (f fitting) checkEMRFS(key, value string, others dag.Dict) {
	match := settingOfEMRFS.FindStringSubmatch(key)
	if f.Traits.EMRRuntime || match == nil || strings.EqualFold(strings.TrimSpace(value), "false") {
		return
	}
	prefix, counterpart := match[1], keyOfS3A(match[2])
	remedy := "Set up the same on the new storage or its connector, before the jobs write to it."
	if counterpart != "" {
		if others.Get(prefix+counterpart) != nil {
			return
		}
		remedy = "For data that stays on S3, set spark.hadoop." + counterpart + " under spark_conf in the configuration. For other data, set up the same on the new storage."
	}
	f.warn("emr-not-carried", remedy, "%s has no effect, since only EMRFS reads it", key)
}

// keyOfS3A returns the key by which Hadoop's own client does the same, or "". Its values differ.
func keyOfS3A(setting string) string {
	return map[string]string{
		"enableServerSideEncryption":     "fs.s3a.encryption.algorithm",
		"serverSideEncryptionAlgorithm":  "fs.s3a.encryption.algorithm",
		"serverSideEncryption.kms.keyId": "fs.s3a.encryption.key",
		"canned.acl":                     "fs.s3a.acl.default",
		"customAWSCredentialsProvider":   "fs.s3a.aws.credentials.provider",
		"useRequesterPaysHeader":         "fs.s3a.requester.pays.enabled",
		"awsAccessKeyId":                 "fs.s3a.access.key",
		"awsSecretAccessKey":             "fs.s3a.secret.key",
		"endpoint":                       "fs.s3a.endpoint",
	}[setting]
}
