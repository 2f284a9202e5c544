extends: dataproc

operators:
  - name: start-cluster
    match: {callable: acme.emr.start_cluster}
    ignore: [region]
    replace:
      - id: ${task.id}
        class: EmrCreateJobFlowOperator
        args:
          job_flow_overrides:
            $evaluate: acme.emr.cluster_request
            args: ["${task.input.name}", "${task.input.workers}"]
    outputs:
      task: ${task.id}

  - name: spark-job
    match: {class: acme.emr.SparkJob}
    replace:
      - id: ${task.id}
        class: EmrAddStepsOperator
        args:
          job_flow_id: ${task.self.cluster}
          wait_for_completion: true
          steps:
            - Name: ${task.id}
              ActionOnFailure: CONTINUE
              HadoopJarStep:
                Jar: command-runner.jar
                Args:
                  - spark-submit
                  - {$if: "${task.self.memory}", items: [--executor-memory, "${task.self.memory}"]}
                  - {$each: "${task.self.conf}", items: [--conf, "${key}=${item}"]}
                  - ${task.self.script}
                  - $each: ${task.self.options | words}
