{{ yesterday_ds_nodash }}
