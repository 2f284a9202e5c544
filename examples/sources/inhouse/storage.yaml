storage:
  "{{ var.value.jobs }}": gs://acme-code/jobs
