- id: dagmorph-check
  name: converted DAGs are up to date
  description: Runs `dagmorph convert --check`. Give the rest of your command in `args`.
  entry: dagmorph convert --check
  language: golang
  # A DAG also depends on helper modules, data files and the configuration.
  always_run: true
  pass_filenames: false
