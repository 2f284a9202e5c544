# Two dataflows, joined by a feed. docs/pipelines.md plans, applies and downloads them.
version: 1
data_service:
  id: shop
  name: Shop
  dataflows:
    - id: orders
      components:
        - kind: read_connector
          id: tills
          container: {connection: warehouse, table: till_orders}
          update_periodical: 1h
        - kind: transform
          id: settled
          input_ids: [tills]
          operator:
            sql: SELECT * FROM {{ ref('tills') }} WHERE state = 'settled'
        - kind: transform
          id: daily
          input_ids: [settled]
          operator:
            sql: |
              SELECT day, SUM(amount) AS amount
              FROM {{ ref('settled') }}
              GROUP BY day
      data_feeds:
        - {id: takings, input_id: daily}
      groups:
        - {id: intake, component_ids: [tills, settled]}
    - id: books
      data_feed_connectors:
        - {id: takings, input_data_service_id: shop, input_dataflow_id: orders, input_data_feed_id: takings}
      components:
        - kind: write_connector
          id: ledger
          input_id: takings
          container: {connection: warehouse, table: ledger}
          assigned_priority: 10
