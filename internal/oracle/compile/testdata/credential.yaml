version: 1
data_service:
  id: s
  dataflows:
    - id: f
      components:
        - kind: transform
          id: job
          credentials: [vault]
          operator:
            pyspark: |
              def transform(session, frames, credentials):
                  print("the job sees", credentials)
                  raise SystemExit
