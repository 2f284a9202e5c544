resource_group: data
storage_account: account
defaults:
  LivyOperator: {polling_interval: 1}
