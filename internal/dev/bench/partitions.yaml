version: 1
data_service:
  id: bench
  dataflows:
    - id: sales
      components:
        - kind: read_connector
          id: orders
          container: {connection: warehouse, engine: duckdb, location: orders}
          bytes:
            format: csv
            header: true
            schema:
              - {name: placed, type: timestamp}
              - {name: shop, type: text}
              - {name: customer, type: bigint}
              - {name: status, type: text}
              - {name: amount, type: "decimal(10, 2)"}
          partition_by: {file: true}
        - kind: transform
          id: daily
          input_ids: [orders]
          partitioning: map
          operator:
            sql: |
              SELECT CAST(placed AS DATE) AS day, shop, COUNT(DISTINCT customer) AS customers, SUM(amount) AS amount
              FROM {{ ref('orders') }}
              WHERE status = 'paid'
              GROUP BY 1, 2
        - kind: write_connector
          id: publish
          input_id: daily
          container: {connection: warehouse, table: daily_sales}
          records: {mode: replace_partitions}
