ARGS = dict(task_concurrency=3, trigger_rule="dummy")
default_args = {**ARGS, "retries": 0}
JOIN = "none_failed_or_skipped"
