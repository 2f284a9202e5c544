"""rank.py TOTALS OUTPUT COUNT TITLE: lists the best customers under a title."""

import sys

from pyspark.sql import SparkSession

source, output, count, title = sys.argv[1:]
totals = SparkSession.builder.getOrCreate().read.json(source, "customer STRING, dollars INT")
best = totals.orderBy("dollars", ascending=False).limit(int(count))
best.withColumnRenamed("dollars", title).write.csv(output, mode="overwrite", header=True)
