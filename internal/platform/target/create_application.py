def create_application(request: dict, access: dict) -> str:
    """Return the id of the EMR Serverless application with a name, which is made if there is none."""
    import time

    from airflow.providers.amazon.aws.hooks.emr import EmrServerlessHook

    client = EmrServerlessHook(**access).conn
    listed = client.get_paginator("list_applications").paginate().search("applications[]")
    found = [a["id"] for a in listed if a.get("name") == request["name"] and a["state"] != "TERMINATED"]
    application_id = found[0] if found else client.create_application(**request)["applicationId"]
    for _ in range(360):
        application = client.get_application(applicationId=application_id)["application"]
        if application["state"] == "TERMINATED":
            raise RuntimeError(f"application {application_id} has ended: {application.get('stateDetails')}")
        if application["state"] != "CREATING":
            return application_id
        time.sleep(5)
    raise TimeoutError(f"application {application_id} is still being created")
