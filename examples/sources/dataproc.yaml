region: europe-west1
clusters:
  default: analytics
storage:
  /opt/airflow/jobs: gs://acme-code/jobs
  hdfs:///raw: gs://acme-lake/raw
