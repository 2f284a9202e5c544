"""The requests that Google's provider builds for Dataproc."""

from airflow import DAG
from airflow.providers.google.cloud.hooks.dataproc import DataProcJobBuilder
from airflow.providers.google.cloud.operators.dataproc import (
    ClusterGenerator,
    DataprocCreateClusterOperator,
    DataprocSubmitJobOperator,
)

plain = ClusterGenerator("acme").make()
single = ClusterGenerator(project_id="acme", num_workers=0, zone="", init_actions_uris=[], tags=None).make()
properties = {"spark:spark.speculation": "true"}
full = ClusterGenerator(
    project_id="acme",
    num_workers=3,
    zone="europe-west1-b",
    master_machine_type="n2-standard-8",
    master_disk_size=200,
    worker_disk_type="pd-ssd",
    num_masters=3,
    num_preemptible_workers=2,
    preemptibility="spot",
    storage_bucket="staging",
    image_version="2.2",
    optional_components=["FLINK"],
    metadata={"PIP_PACKAGES": "numpy"},
    network_uri="net",
    subnetwork_uri="subnet",
    internal_ip_only=False,
    tags=["spark"],
    service_account="etl",
    service_account_scopes=["all"],
    idle_delete_ttl=600,
    auto_delete_ttl="7200",
    customer_managed_key="key",
    autoscaling_policy="policy",
    enable_component_gateway=True,
    init_actions_uris=["gs://acme/install.sh"],
    init_action_timeout="20m",
    properties=properties,
).make()
properties["core:io.file.buffer.size"] = "65536"
full["worker_config"]["disk_config"]["num_local_ssds"] = 1

script = DataProcJobBuilder("acme", "script", "etl", "pyspark_job", {"spark.speculation": "true"})
script.set_python_main("gs://acme/job.py")
script.add_args(["--day", "{{ ds }}"])
script.add_jar_file_uris(None)
script.add_python_file_uris(pyfiles=["gs://acme/lib.zip"])
script.add_file_uris(["gs://acme/job.conf"])
script.add_archive_uris(["gs://acme/env.tgz"])
jar = DataProcJobBuilder(project_id="acme", task_id="jar", cluster_name="etl", job_type="spark_job")
jar.set_main(main_class="acme.Main")
jar.add_jar_file_uris(["gs://acme/app.jar"])
hive = DataProcJobBuilder("acme", "hive", "etl", "hive_job")
hive.add_query("USE sales")
hive.add_query(["SELECT 1", "SELECT 2"])
hive.add_variables({"day": "{{ ds }}"})

with DAG("dataproc"):
    for name, config in {"plain": plain, "single": single, "full": full}.items():
        DataprocCreateClusterOperator(task_id=name, region="europe-west1", cluster_name=name, cluster_config=config)
    for name, builder in {"script": script, "jar": jar, "hive": hive}.items():
        job = builder.build()["job"]
        del job["reference"]["job_id"], job["labels"]  # which differ from run to run
        DataprocSubmitJobOperator(task_id=name, region="europe-west1", job=job)
