version: 1
data_service:
  id: s
  dataflows:
    - id: f
      components:
        - {kind: read_connector, id: a, container: {connection: db, table: src}, partition_by: {column: day}}
        - kind: transform
          id: job
          input_ids: [a]
          input_configuration: {a: {metadata: [partition], partition_filters: [{column: day, value: "{{ ds }}"}]}}
          operator:
            pyspark: |
              def transform(spark_session, inputs):
                  return inputs[0].selectExpr("*", "IF(n > 0, 'good', raise_error('a bad row')) AS verdict")
