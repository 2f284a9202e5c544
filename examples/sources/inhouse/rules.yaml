extends: dataproc

operators:
  - match: {class: TeamSpark}
    replace:
      - id: ${task.id}
        class: SparkSubmitOperator
        args:
          application: ${task.self._application}
          application_args: ${task.self._application_args}
          py_files: ${task.self._py_files}
          conf: ${task.self._conf}
