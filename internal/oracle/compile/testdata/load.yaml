version: 1
site:
  images: {etl: "registry.example/etl:7"}
data_service:
  id: s
  executor_size: large
  dataflows:
    - id: period
      components:
        - {kind: read_connector, id: raw, container: {connection: db, table: t}, update_periodical: 90m}
        - kind: application
          id: app
          application_id: diff
          config: {parameters: {a: raw, b: raw}}
        - {kind: write_connector, id: urgent, input_id: app__diff, container: {connection: db, table: u}, assigned_priority: 7}
        - {kind: write_connector, id: later, input_id: raw, container: {connection: db, table: v}, assigned_priority: -3}
        - kind: transform
          id: text
          input_ids: [raw]
          input_configuration: {raw: {partition_filters: [{column: "{{ c }}", value: "{% raw %}{% it's{% endraw %}\\"}]}}
          operator: {sql: "SELECT * FROM {{ ref('raw') }} -- a.sql"}
      groups: [{id: outer, component_ids: [app, raw]}]
      data_feeds: [{id: one, input_id: raw}, {id: twö, input_id: raw}]
    - id: offset
      components: [{kind: read_connector, id: raw, container: {connection: db, table: t}, update_periodical: {period: 8h, offset: 90m}}]
    - id: dated
      components: [{kind: read_connector, id: raw, container: {connection: db, query: "SELECT '{{ ds }}'"}, update_periodical: "0 0 * * *"}]
    - id: feeds
      data_feed_connectors:
        - {id: one, input_data_service_id: s, input_dataflow_id: period, input_data_feed_id: one}
        - {id: two, input_data_service_id: s, input_dataflow_id: period, input_data_feed_id: twö}
    - id: both
      data_feed_connectors: [{id: one, input_data_service_id: s, input_dataflow_id: period, input_data_feed_id: one}]
      components: [{kind: read_connector, id: raw, container: {connection: db, table: t}, update_periodical: 1d}]
    - id: spark
      components:
        - {kind: read_connector, id: raw, container: {location: "s3://lake/raw"}, bytes: parquet}
        - kind: transform
          id: job
          input_ids: [raw]
          container_image: {label: etl}
          number_of_executors: 5
          operator: {pyspark: "def transform(spark_session, inputs): return inputs[0]"}
        - {kind: write_connector, id: export, input_id: job, container: {location: "s3://lake/out"}, bytes: csv}
