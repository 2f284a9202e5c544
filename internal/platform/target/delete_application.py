def delete_application(name: str, access: dict) -> None:
    """Delete the EMR Serverless application with a name, if there is one, and cancel its jobs."""
    import time

    from airflow.providers.amazon.aws.hooks.emr import EmrServerlessHook

    hook = EmrServerlessHook(**access)
    for _ in range(360):
        listed = hook.conn.get_paginator("list_applications").paginate().search("applications[]")
        left = {a["id"]: a["state"] for a in listed if a.get("name") == name and a["state"] != "TERMINATED"}
        for application_id, state in left.items():
            if state == "STARTED":
                hook.cancel_running_jobs(application_id, waiter_config={"Delay": 5, "MaxAttempts": 360})
                hook.conn.stop_application(applicationId=application_id)
            elif state in ("CREATED", "STOPPED"):
                hook.conn.delete_application(applicationId=application_id)
        if all(state in ("CREATED", "STOPPED") for state in left.values()):
            return
        time.sleep(5)
    raise TimeoutError(f"application {name} does not stop")
