select '{{ next_ds }}'
