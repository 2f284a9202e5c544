"""clean.py ORDERS OUTPUT: drops repeated orders, and those without a customer."""

import sys

from pyspark.sql import SparkSession

source, output = sys.argv[1:]
orders = SparkSession.builder.getOrCreate().read.csv(source, "id INT, customer STRING, dollars INT", header=True)
orders.dropna().distinct().write.json(output, mode="overwrite")
