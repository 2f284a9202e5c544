version: 1
data_service:
  id: s
  dataflows:
    - id: spark
      components:
        - kind: read_connector
          id: files
          container: {location: "s3://lake/visits"}
          pattern: {prefix: day-}
          bytes: {format: csv, header: true, schema: [who, {name: pages, type: int}]}
        - {kind: read_connector, id: archive, container: {connection: warehouse, table: archive}}
        - kind: transform
          id: summed
          input_ids: [files]
          input_configuration:
            files:
              union_all: [archive]
              metadata: [component_id, run_id]
              partition_filters: [{column: pages, operator: not in, value: [0]}]
          parameters: {label: "{{ ds }}"}
          credentials: [vault]
          driver_size: small
          operator:
            pyspark: |
              from pyspark.sql import functions as F

              def transform(session, frames, credentials, parameters):
                  return frames[0].withColumn("label", F.lit(parameters["label"])).withColumn("secret", F.lit(credentials["vault"]))
        - {kind: write_connector, id: publish, input_id: summed, container: {connection: warehouse, table: totals}}
      data_feeds: [{id: done, input_id: summed}]
    - id: sql
      data_feed_connectors: [{id: start, input_data_service_id: s, input_dataflow_id: spark, input_data_feed_id: done}]
      components:
        - {kind: read_connector, id: old, container: {connection: warehouse, table: main.old}}
        - {kind: read_connector, id: new, container: {connection: warehouse, query: "SELECT * FROM new; -- all of it"}}
        - kind: application
          id: check
          application_id: diff
          config:
            parameters: {a: old, b: new, keys: order, value_threshold: 0.5, where: 'COALESCE("order", 0) < 99'}
        - kind: transform
          id: stamped
          input_ids: [check__flagged]
          input_configuration: {check__flagged: {alias: rows, metadata: [run_id, processed_at, fingerprint]}}
          operator: {sql: "SELECT * FROM {{ ref('rows') }};"}
        - kind: write_connector
          id: log
          input_id: stamped
          container: {connection: warehouse, table: log}
          records: {mode: append, schema: [order, run_id]}
