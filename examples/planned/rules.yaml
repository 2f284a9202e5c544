extends: local

operators:
  - name: run-steps
    match: {class: shop.emr.RunSteps}
    replace:
      - id: ${task.id}
        class: EmrAddStepsOperator
        args:
          job_flow_id: ${task.self.cluster}
          steps: ${task.self.steps}
          wait_for_completion: true
