# Every field that can be stored, at least once.
version: 1
site:
  container_image: {native: true, runtime: "3.5"}
  driver_size: small
  images:
    geo: {url: "registry.example/geo:2", runtime: "3.4"}
---
version: 1
data_service:
  id: shop
  name: Shop
  description: "Café: orders & <stock>"
  executor_size: medium
  number_of_executors: 2
  dataflows:
    - id: orders
      name: Orders
      description: From the till to the totals
      components:
        - kind: read_connector
          id: files
          name: Till exports
          description: One object for each till and day
          container: {connection: lake, location: "s3://tills/", engine: spark, options: {region: eu-west-1}}
          pattern: {glob: "*.csv"}
          partition_by: {file: true}
          update_periodical: {period: 1d, offset: 90m}
          assigned_priority: -5
          last_manual_refresh_time: "2025-03-01T12:00:00Z"
          aggregation_limit: 134217728
          bytes: {format: csv, delimiter: ";", header: true, schema: [{name: amount, type: REAL}, region]}
          compute_configurations:
            - {stage: parse, executor_size: large, spark_conf: {spark.sql.shuffle.partitions: "8"}}
        - kind: read_connector
          id: rows
          container: {connection: warehouse, query: SELECT * FROM web_orders}
          pattern: {regex: "^web"}
          partition_by: {column: region}
          update_periodical: {cron: "0 6 * * mon-fri"}
          records: {schema: [amount, region]}
        - kind: read_connector
          id: custom
          container: {python: "def fetch():\r\n    return []\r\n"}
          pattern: {prefix: "2025/"}
          bytes: {parser: {base64: "/wBwYXJzZQ=="}}
        - kind: read_connector
          id: rates
          container: {connection: warehouse, table: rates}
          pattern: {exact: rates}
        - kind: transform
          id: paid
          name: Paid orders
          description: Both channels
          input_ids: [files, rates]
          partitioning: map
          connection: warehouse
          operator:
            sql: |
              SELECT * FROM {{ ref('files') }}
              JOIN {{ ref('rates') }} USING (region)
          input_configuration:
            files:
              alias: tills
              metadata: [component_id, processed_at]
              union_all: [rows, custom]
              partition_filters:
                - {column: region, operator: in, value: [north, 7, true]}
                - {column: amount, operator: ">=", other_column: floor}
        - kind: transform
          id: pairs
          input_ids: [paid, paid]
          operator: {pyspark: "def transform(a, b):\n    return a.join(b)\n"}
          parameters: {limit: 10, rate: 1.0, tags: [a, null], nested: {flag: false, none: {}}}
          assigned_priority: 10
          fingerprint_override: pairs-v1
          container_image: {label: geo}
          driver_size: x-large
          requires_credentials: true
          credentials: [maps_api]
        - {kind: transform, id: scored, input_ids: [pairs], operator: {python: "score = 1"}}
        - {kind: transform, id: ranked, input_ids: [scored], operator: {scala: "val rank = 1"}}
        - kind: transform
          id: produce
          operator:
            transformer: {uid: producer, outputs: {out: {conn_type: INTERNAL_MINIO, ref: "s3://events"}}, configuration: {batch: 5}}
        - kind: transform
          id: consume
          operator:
            transformer: {uid: consumer, inputs: {in: {conn_type: INTERNAL_MINIO, ref: "s3://events"}}}
        - kind: write_connector
          id: archive
          name: Archive
          description: For audits
          input_id: ranked
          container: {connection: lake, location: "s3://archive/"}
          assigned_priority: -1
          bytes: {format: xsv, delimiter: "\t", header: true, compression: gzip}
          compute_configurations: [{stage: write, number_of_executors: 1}]
      data_feeds:
        - id: paid_feed
          name: Paid
          description: For finance alone
          input_id: paid
          data_services_shared_with: [finance, audit]
          hidden_from_host_data_service: true
        - {id: pairs_feed, input_id: pairs, shared_with_all: true}
      groups:
        - {id: intake, name: Intake, description: Sources, component_ids: [rows, files, events]}
        - {id: events, application_id: simple, component_ids: [produce, consume]}
---
version: 1
data_service:
  id: finance
  dataflows:
    - id: books
      data_feed_connectors:
        - id: paid_in
          name: Paid orders
          description: From the shop
          input_data_service_id: shop
          input_dataflow_id: orders
          input_data_feed_id: paid_feed
      components:
        - kind: write_connector
          id: ledger
          input_id: paid_in
          container: {connection: warehouse, table: ledger}
          assigned_priority: 20
          records: {mode: append, schema: [amount]}
