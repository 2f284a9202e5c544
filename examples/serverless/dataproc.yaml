region: europe-west1
clusters:
  default: analytics
  virtual_cluster: scoring
