"""Has Spark's own parser read command lines of spark-submit: submit.py LINES.json RESULTS.json."""

import json
import sys
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.java_gateway import launch_gateway

# The fields of SparkSubmitArguments, by the property that each becomes.
FIELDS = {
    "spark.app.name": "name",
    "spark.archives": "archives",
    "spark.driver.cores": "driverCores",
    "spark.driver.extraClassPath": "driverExtraClassPath",
    "spark.driver.extraJavaOptions": "driverExtraJavaOptions",
    "spark.driver.memory": "driverMemory",
    "spark.executor.cores": "executorCores",
    "spark.executor.instances": "numExecutors",
    "spark.executor.memory": "executorMemory",
    "spark.files": "files",
    "spark.jars": "jars",
    "spark.jars.excludes": "packagesExclusions",
    "spark.jars.packages": "packages",
    "spark.jars.repositories": "repositories",
    "spark.submit.deployMode": "deployMode",
    "spark.submit.pyFiles": "pyFiles",
    "spark.yarn.queue": "queue",
}


def read(jvm: Any, line: list[str]) -> dict[str, Any]:
    converters = jvm.scala.jdk.javaapi.CollectionConverters
    environment = converters.asScala({"HADOOP_CONF_DIR": "/"})
    try:
        parsed = jvm.org.apache.spark.deploy.SparkSubmitArguments(
            converters.asScala(line).toList(), getattr(jvm.scala.collection.immutable.Map, "from")(environment)
        )
    except Py4JJavaError:
        return {"Refused": True}
    file = parsed.primaryResource()
    properties = dict(converters.asJava(parsed.sparkProperties()))
    properties |= {key: value for key, field in FIELDS.items() if (value := getattr(parsed, field)())}
    if properties["spark.app.name"] in (parsed.mainClass(), Path(file).name):  # its default
        del properties["spark.app.name"]
    return {
        "File": file,
        "Class": "" if file.endswith(".py") else parsed.mainClass(),
        "Args": list(converters.asJava(parsed.childArgs())),
        "Properties": properties,
    }


def main() -> None:
    gateway = launch_gateway()
    lines = json.loads(Path(sys.argv[1]).read_text())
    Path(sys.argv[2]).write_text(json.dumps([read(gateway.jvm, line) for line in lines]))


if __name__ == "__main__":
    main()
