# Two dataflows joined by a feed. The first adds up the paid orders of each region,
# and the second lists the regions in which the ledger says otherwise. Locations start
# at the folder of the DuckDB database, into which run.sh copies data.
version: 1
data_service:
  id: shop
  dataflows:
    - id: orders
      name: Orders
      components:
        - kind: read_connector
          id: web
          container: {connection: warehouse, engine: duckdb, location: data/web}
          bytes: {format: csv, header: true}
          partition_by: {file: true}
          update_periodical: {period: 6h}
        - kind: read_connector
          id: store
          container: {connection: warehouse, engine: duckdb, location: data/store.csv}
          bytes: {format: csv, header: true}
        - kind: transform
          id: paid
          input_ids: [web]
          partitioning: map
          input_configuration:
            web:
              union_all: [store]
              metadata: [component_id]
              partition_filters: [{column: status, value: paid}]
          operator: {sql: "SELECT region, amount, component_id AS channel FROM {{ ref('web') }}"}
        - kind: application
          id: real
          description: Leaves out test orders, which cost next to nothing.
          application_id: filter
          config:
            parameters: {input_table: paid, filter_column: amount, filter_value: 1}
        - kind: transform
          id: totals
          input_ids: [real__filter]
          assigned_priority: 10
          operator:
            python: |
              import ibis
              from dagmorph import transform

              @transform
              def totals(real__filter: ibis.Table) -> ibis.Table:
                  return real__filter.group_by("region").aggregate(amount=ibis._.amount.sum(), channels=ibis._.channel.nunique())
      groups:
        - {id: intake, component_ids: [web, store, paid]}
      data_feeds:
        - {id: totals_feed, input_id: totals}

    - id: audit
      name: Audit
      data_feed_connectors:
        - {id: totals, input_data_service_id: shop, input_dataflow_id: orders, input_data_feed_id: totals_feed}
      components:
        - kind: read_connector
          id: ledger
          container: {connection: warehouse, engine: duckdb, location: data/ledger.csv}
          bytes: {format: csv, header: true}
        - kind: application
          id: check
          application_id: diff
          config:
            parameters:
              a: {name: totals, alias: orders}
              b: {name: ledger, alias: ledger}
              exclude_columns: [channels, booked_by]
              percent_threshold: 0.01
        - kind: write_connector
          id: publish
          input_id: check__flagged
          container: {connection: warehouse, table: mismatches}
