"""Makes EMR's steps."""

LAKE = "s3://shop-lake"


def step(name: str, *command: str) -> dict:
    return {
        "Name": name,
        "ActionOnFailure": "CANCEL_AND_WAIT",
        "HadoopJarStep": {"Jar": "command-runner.jar", "Args": list(command)},
    }


def spark_step(job: str, *args: str) -> dict:
    options = ["--deploy-mode", "cluster", "--conf", "spark.sql.shuffle.partitions=1"]
    return step(job, "spark-submit", *options, f"{LAKE}/jobs/{job}.py", *args)
