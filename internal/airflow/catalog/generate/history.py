"""What Airflow once had, and the pinned versions no longer tell of.

A name that starts with a dot lies under airflow.providers.
"""

EMR = ".amazon.aws.operators.emr"
EMR_SENSORS = ".amazon.aws.sensors.emr"
S3 = ".amazon.aws.operators.s3"
STANDARD = ".standard.operators"
SQL = ".common.sql.operators.sql.SQLExecuteQueryOperator"

# Each name, and the modules in which it used to be found as well.
FORMER_MODULES = {
    f"{EMR}.EmrAddStepsOperator": ["airflow.contrib.operators.emr_add_steps_operator", f"{EMR}_add_steps"],
    f"{EMR}.EmrCreateJobFlowOperator": [
        "airflow.contrib.operators.emr_create_job_flow_operator",
        f"{EMR}_create_job_flow",
    ],
    f"{EMR}.EmrTerminateJobFlowOperator": [
        "airflow.contrib.operators.emr_terminate_job_flow_operator",
        f"{EMR}_terminate_job_flow",
    ],
    f"{EMR}.EmrModifyClusterOperator": [f"{EMR}_modify_cluster"],
    f"{EMR}.EmrContainerOperator": [f"{EMR}_containers"],
    f"{EMR_SENSORS}.EmrBaseSensor": ["airflow.contrib.sensors.emr_base_sensor", f"{EMR_SENSORS}_base"],
    f"{EMR_SENSORS}.EmrJobFlowSensor": ["airflow.contrib.sensors.emr_job_flow_sensor", f"{EMR_SENSORS}_job_flow"],
    f"{EMR_SENSORS}.EmrStepSensor": ["airflow.contrib.sensors.emr_step_sensor", f"{EMR_SENSORS}_step"],
    f"{EMR_SENSORS}.EmrContainerSensor": [f"{EMR_SENSORS}_containers"],
    ".amazon.aws.hooks.emr.EmrHook": ["airflow.contrib.hooks.emr_hook"],
    ".amazon.aws.sensors.s3.S3KeySensor": [
        "airflow.operators",
        "airflow.operators.sensors",
        "airflow.sensors",
        ".amazon.aws.sensors.s3_key",
    ],
    f"{S3}.S3CopyObjectOperator": ["airflow.contrib.operators.s3_copy_object_operator", f"{S3}_copy_object"],
    f"{S3}.S3CreateBucketOperator": [f"{S3}_bucket"],
    f"{S3}.S3DeleteBucketOperator": [f"{S3}_bucket"],
    f"{S3}.S3DeleteObjectsOperator": ["airflow.contrib.operators.s3_delete_objects_operator", f"{S3}_delete_objects"],
    f"{S3}.S3FileTransformOperator": ["airflow.operators.s3_file_transform_operator", f"{S3}_file_transform"],
    f"{S3}.S3ListOperator": ["airflow.contrib.operators.s3_list_operator", f"{S3}_list"],
    f"{STANDARD}.bash.BashOperator": ["airflow.operators"],
    f"{STANDARD}.python.BranchPythonOperator": ["airflow.operators"],
    f"{STANDARD}.python.PythonOperator": ["airflow.operators"],
    f"{STANDARD}.python.ShortCircuitOperator": ["airflow.operators"],
    f"{STANDARD}.trigger_dagrun.TriggerDagRunOperator": ["airflow.operators"],
    ".smtp.operators.smtp.EmailOperator": ["airflow.operators"],
    ".common.sql.sensors.sql.SqlSensor": ["airflow.operators.sensors", "airflow.sensors"],
    ".http.sensors.http.HttpSensor": ["airflow.operators.sensors", "airflow.sensors"],
    ".standard.sensors.external_task.ExternalTaskSensor": ["airflow.operators.sensors", "airflow.sensors"],
    ".standard.sensors.time.TimeSensor": ["airflow.operators.sensors", "airflow.sensors"],
    ".standard.sensors.time_delta.TimeDeltaSensor": ["airflow.operators.sensors", "airflow.sensors"],
    ".cncf.kubernetes.operators.pod.KubernetesPodOperator": [
        "airflow.contrib.operators.kubernetes_pod_operator",
        ".cncf.kubernetes.operators.kubernetes_pod",
    ],
    "airflow.sdk.bases.operator.BaseOperator": ["airflow.operators"],
    ".slack.notifications.slack.SlackNotifier": [".slack.notifications.slack_notifier"],
    ".slack.notifications.slack.send_slack_notification": [".slack.notifications.slack_notifier"],
    "airflow.sdk.bases.sensor.BaseSensorOperator": ["airflow.operators", "airflow.operators.sensors", "airflow.sensors"],
    "airflow.sdk.chain": ["airflow.utils.helpers"],
    "airflow.sdk.cross_downstream": ["airflow.utils.helpers"],
    "airflow.sdk.get_current_context": [f"{STANDARD}.python"],
    "airflow.sdk.TriggerRule": ["airflow.task.trigger_rule"],
    "airflow.sdk.WeightRule": ["airflow.task.weight_rule"],
    "airflow.utils.decorators.apply_defaults": ["airflow.utils"],
    "airflow.exceptions.AirflowException": ["airflow"],
}

# Each former name, and its successor, where the two differ in more than the module.
FORMER_NAMES = {
    "airflow.Dataset": "airflow.sdk.Asset",
    "airflow.datasets.Dataset": "airflow.sdk.Asset",
    "airflow.datasets.DatasetAlias": "airflow.sdk.AssetAlias",
    "airflow.datasets.DatasetAll": "airflow.sdk.AssetAll",
    "airflow.datasets.DatasetAny": "airflow.sdk.AssetAny",
    "airflow.timetables.datasets.DatasetOrTimeSchedule": "airflow.sdk.AssetOrTimeSchedule",
    "airflow.utils.weekday.WeekDay": ".standard.utils.weekday.WeekDay",
    "airflow.operators.DummyOperator": f"{STANDARD}.empty.EmptyOperator",
    "airflow.operators.dummy.DummyOperator": f"{STANDARD}.empty.EmptyOperator",
    "airflow.operators.dummy_operator.DummyOperator": f"{STANDARD}.empty.EmptyOperator",
    "airflow.contrib.operators.s3_to_gcs_transfer_operator.S3ToGoogleCloudStorageTransferOperator": (
        ".google.cloud.operators.cloud_storage_transfer_service.CloudDataTransferServiceS3ToGCSOperator"
    ),
    ".http.operators.http.SimpleHttpOperator": ".http.operators.http.HttpOperator",
    ".amazon.aws.operators.athena.AWSAthenaOperator": ".amazon.aws.operators.athena.AthenaOperator",
    ".amazon.aws.operators.glue.AwsGlueJobOperator": ".amazon.aws.operators.glue.GlueJobOperator",
    ".amazon.aws.operators.batch.AwsBatchOperator": ".amazon.aws.operators.batch.BatchOperator",
    ".amazon.aws.operators.ecs.ECSOperator": ".amazon.aws.operators.ecs.EcsRunTaskOperator",
    ".amazon.aws.operators.ecs.EcsOperator": ".amazon.aws.operators.ecs.EcsRunTaskOperator",
    f"{EMR}_containers.EMRContainerOperator": f"{EMR}.EmrContainerOperator",
    f"{EMR_SENSORS}_containers.EMRContainerSensor": f"{EMR_SENSORS}.EmrContainerSensor",
    ".amazon.aws.sensors.glue.AwsGlueJobSensor": ".amazon.aws.sensors.glue.GlueJobSensor",
    ".amazon.aws.sensors.glue_crawler.AwsGlueCrawlerSensor": ".amazon.aws.sensors.glue_crawler.GlueCrawlerSensor",
    ".amazon.aws.sensors.sqs.SQSSensor": ".amazon.aws.sensors.sqs.SqsSensor",
    ".amazon.aws.operators.glue_crawler.AwsGlueCrawlerOperator": (
        ".amazon.aws.operators.glue_crawler.GlueCrawlerOperator"
    ),
}

# Airflow 3's core keeps these as database models, and airflow.sdk has other classes of the same name.
MODELS = ("Connection", "TaskInstance")

# Operators that gave way to SQL, with the argument for their connection and its default.
SQL_OPERATORS = {
    ".amazon.aws.operators.redshift_sql.RedshiftSQLOperator": ("redshift_conn_id", "redshift_default"),
    ".jdbc.operators.jdbc.JdbcOperator": ("jdbc_conn_id", "jdbc_default"),
    ".microsoft.mssql.operators.mssql.MsSqlOperator": ("mssql_conn_id", "mssql_default"),
    ".mysql.operators.mysql.MySqlOperator": ("mysql_conn_id", "mysql_default"),
    ".oracle.operators.oracle.OracleOperator": ("oracle_conn_id", "oracle_default"),
    ".postgres.operators.postgres.PostgresOperator": ("postgres_conn_id", "postgres_default"),
    ".sqlite.operators.sqlite.SqliteOperator": ("sqlite_conn_id", "sqlite_default"),
}

# Operators that providers which are not pinned have dropped, and whose successors take other
# arguments or give other results. A release for Airflow 2 may still have them.
DROPPED_OPERATORS = (
    ".snowflake.operators.snowflake.SnowflakeOperator",
    ".snowflake.transfers.s3_to_snowflake.S3ToSnowflakeOperator",
    ".snowflake.transfers.snowflake_to_slack.SnowflakeToSlackOperator",
    ".trino.operators.trino.TrinoOperator",
)

DATAPROC = ".google.cloud.operators.dataproc"

# Dataproc's operators for one kind of job, which have no successor that takes their arguments. For each kind:
# contrib's word for it in the names of arguments; its arguments; those that are templated; its template extensions.
DATAPROC_JOBS = {
    "Hadoop": ("hadoop", "main_jar main_class arguments archives files", "arguments", ""),
    "Hive": ("hive", "query query_uri variables", "query variables", ".hql .q"),
    "Pig": ("pig", "query query_uri variables", "query variables", ".pg .pig"),
    "PySpark": ("pyspark", "main:r arguments archives pyfiles files", "arguments main", ""),
    "Spark": ("spark", "main_jar main_class arguments archives files", "arguments", ""),
    "SparkSql": ("spark", "query query_uri variables", "query variables", ".q"),
}

# The arguments that an operator takes from its **kwargs, and so never from default_args.
FURTHER_ARGUMENTS = {
    f"{DATAPROC}.DataprocCreateClusterOperator": (
        "auto_delete_time auto_delete_ttl autoscaling_policy custom_image custom_image_project_id customer_managed_key"
        " idle_delete_ttl image_version init_action_timeout init_actions_uris internal_ip_only master_disk_size"
        " master_disk_type master_machine_type network_uri num_masters num_preemptible_workers num_workers"
        " optional_components properties service_account service_account_scopes storage_bucket subnetwork_uri tags"
        " worker_disk_size worker_disk_type worker_machine_type zone"
    ),
}

# For each operator, its former arguments with their successors; None if there is none.
FORMER_ARGUMENTS: dict[str, dict[str, str | None]] = {
    "airflow.sdk.bases.operator.BaseOperator": {"task_concurrency": "max_active_tis_per_dag"},
    f"{EMR}.EmrCreateJobFlowOperator": {"waiter_check_interval_seconds": "waiter_delay", "waiter_countdown": None},
    f"{STANDARD}.bash.BashOperator": {"xcom_push": "do_xcom_push", "skip_exit_code": "skip_on_exit_code"},
    f"{STANDARD}.datetime.BranchDateTimeOperator": {"use_task_execution_date": "use_task_logical_date"},
    f"{STANDARD}.python.PythonOperator": {"provide_context": None},
    f"{STANDARD}.trigger_dagrun.TriggerDagRunOperator": {"execution_date": "logical_date"},
    f"{STANDARD}.weekday.BranchDayOfWeekOperator": {"use_task_execution_day": "use_task_logical_date"},
    ".standard.sensors.external_task.ExternalTaskMarker": {"execution_date": "logical_date"},
    ".standard.sensors.python.PythonSensor": {"provide_context": None},
    ".standard.sensors.weekday.DayOfWeekSensor": {"use_task_execution_day": "use_task_logical_date"},
    ".cncf.kubernetes.operators.pod.KubernetesPodOperator": {"xcom_push": "do_xcom_push"},
    ".http.operators.http.HttpOperator": {"xcom_push": "do_xcom_push"},
}
