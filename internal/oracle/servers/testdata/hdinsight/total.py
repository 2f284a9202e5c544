"""Sums a file's numbers, and writes that and its other arguments beside it."""

import json
import sys

from pyspark.sql import SparkSession

source, result, *words = sys.argv[1:]
if source.endswith("missing.csv"):
    sys.exit("there are no sales")
spark = SparkSession.builder.getOrCreate()
total = spark.sparkContext.textFile(source, 1).map(int).sum()

path = spark._jvm.org.apache.hadoop.fs.Path(result)
stream = path.getFileSystem(spark._jsc.hadoopConfiguration()).create(path)
stream.write(json.dumps({"total": total, "note": spark.conf.get("spark.note"), "words": words}).encode())
stream.close()
