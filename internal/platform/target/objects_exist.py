def objects_exist(urls: list[str], wildcard: bool, conn_ids: dict[str, str]) -> bool:
    """Tell whether each URL names an object. As in fnmatch, * crosses slashes."""
    import os
    import re
    from fnmatch import fnmatchcase

    def keys(scheme: str, bucket: str, prefix: str) -> list[str]:
        container, folder = bucket.partition("@")[0], os.path.dirname(prefix)
        if scheme in ("wasb", "wasbs"):
            from airflow.providers.microsoft.azure.hooks.wasb import WasbHook

            blobs = WasbHook(conn_ids["wasbs"])
            return blobs.get_blobs_list_recursive(container, prefix)
        if scheme in ("abfs", "abfss"):
            from airflow.providers.microsoft.azure.hooks import data_lake
            from azure.core.exceptions import ResourceNotFoundError

            lake = data_lake.AzureDataLakeStorageV2Hook(conn_ids["abfss"])
            files = lake.service_client.get_file_system_client(container)
            try:
                paths = files.get_paths(folder or None, recursive=wildcard)
                return [path.name for path in paths if not path.is_directory]
            except ResourceNotFoundError:
                return []
        if scheme == "gs":
            from airflow.providers.google.cloud.hooks.gcs import GCSHook

            return GCSHook(conn_ids["gs"]).list(bucket, prefix=prefix)
        if scheme in ("s3", "s3a", "s3n"):
            from airflow.providers.amazon.aws.hooks.s3 import S3Hook

            return S3Hook(conn_ids["s3"]).list_keys(bucket, prefix)
        if scheme == "file":
            tree = os.walk("/" + folder)
            return [os.path.join(at, n)[1:] for at, _, names in tree for n in names]
        raise ValueError(f"cannot look for objects at {scheme}://")

    def exists(url: str) -> bool:
        scheme, _, place = url.partition("://")
        bucket, _, key = place.partition("/")
        if not wildcard:
            return key in keys(scheme, bucket, key)
        prefix = re.split(r"[\[*?]", key)[0]
        return any(fnmatchcase(found, key) for found in keys(scheme, bucket, prefix))

    return all(exists(url) for url in urls)
