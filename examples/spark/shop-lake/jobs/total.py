"""total.py ORDERS OUTPUT: adds up each customer's orders."""

import sys

from pyspark.sql import SparkSession, functions

source, output = sys.argv[1:]
orders = SparkSession.builder.getOrCreate().read.json(source, "customer STRING, dollars INT")
orders.groupBy("customer").agg(functions.sum("dollars").alias("dollars")).write.json(output, mode="overwrite")
