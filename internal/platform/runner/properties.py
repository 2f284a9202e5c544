"""Fits a job's settings to another platform, as properties.go of package spark does."""

import logging
import re

CLASS_OF_EMR = r"\s*(com\.amazon(aws)?\.(ws\.)?(emr|glue)\.|org\.apache\.\S*\.(SQLEmr|EMRFS))"
NAMES_PROGRAM = r"(^spark\.pyspark\.(driver\.)?python|PYSPARK_(DRIVER_)?PYTHON|JAVA_HOME)$"
DESCRIBES_MACHINE = (
    r"node-labels|node-label-expression|nodeLabelExpression|^yarn\.scheduler\.maximum-allocation-"
    r"|^yarn\.nodemanager\.resource\.(memory-mb|cpu-vcores)$"
)
SETTING_OF_EMRFS = (
    r"(spark\.hadoop\.)?fs\.s3n?\..*(?i:encryption|cse\.|kms|acl|credentials|requesterpays"
    r"|accesskey|authorization|endpoint|storageclass)"
)
EVENT_LOGS = "spark.eventLog.dir", "spark.history.fs.logDirectory"


def is_of_machines(key: str, value: str) -> bool:
    """Tell whether a setting is true only of EMR's machines."""
    if re.search(NAMES_PROGRAM, key):
        return bool(re.match(r"\s*/(usr/bin|usr/lib/jvm|etc/alternatives)/", value))
    is_on_disk = re.search(r"[.-]dirs?$", key) and re.match(r"(file://)?/mnt\d*/", value)
    is_log_in_hdfs = key in EVENT_LOGS and value.lower().startswith("hdfs:")
    return bool(re.search(DESCRIBES_MACHINE, key) or is_on_disk or is_log_in_hdfs)


def fitted_value(key: str, conf: dict[str, str]) -> "str | None":
    value = conf[key]
    if is_of_machines(key, value) or "AWSGlueDataCatalog" in value:
        return None
    warehouse = conf.get(key.removesuffix("io-impl") + "warehouse", "")
    stays_on_s3 = re.match(r"(?i)s3[an]?://", warehouse)
    if value.strip() == "org.apache.iceberg.aws.s3.S3FileIO" and not stays_on_s3:
        return "org.apache.iceberg.hadoop.HadoopFileIO"
    items = value.strip().split(",")
    others = [item for item in items if not re.match(CLASS_OF_EMR, item)]
    return value if others == items else ",".join(others) or None


def settings_of_emrfs(job: dict) -> list[str]:
    """Return the keys among a job's settings and arguments that only EMRFS reads."""
    work = job.get("Spark") or job.get("Hadoop") or job.get("Hive") or {}
    settings = dict(work.get("Conf") or work.get("Properties") or {})
    for word in work.get("Args") or job.get("FS") or []:
        key, found, value = word.removeprefix("-D").partition("=")
        if found:
            settings[key] = value
    in_use = [key for key, value in settings.items() if value.strip().lower() != "false"]
    return [key for key in in_use if re.match(SETTING_OF_EMRFS, key)]


def fit_settings(job: dict) -> None:
    """Take out of a job's settings what works only on EMR."""
    conf = job.get("Spark", {}).get("Conf") or job.get("Hive", {}).get("Properties") or {}
    for key, value in [(key, fitted_value(key, conf)) for key in conf]:
        if value != conf[key]:
            logging.getLogger("airflow.task").info("%s loses what works only on EMR", key)
        if value is None:
            del conf[key]
        else:
            conf[key] = value
