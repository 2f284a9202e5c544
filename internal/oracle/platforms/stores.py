"""Blob Storage, Data Lake Gen2, Cloud Storage and S3, each with the same objects in the bucket "lake"."""

from pathlib import Path
from typing import Any

from web import NotFound, Request, route

KEYS = ["in/2026/01/part-0.csv", "in/ready.json", "in/ready.json.tmp", "out/done.tmp"]
BLOB = "<Properties><BlobType>BlockBlob</BlobType></Properties>"
MODIFIED = "<LastModified>2026-01-01T00:00:00Z</LastModified>"


def write_files(root: Path) -> None:
    for key in KEYS:
        (root / "lake" / key).parent.mkdir(parents=True, exist_ok=True)
        (root / "lake" / key).write_text(key)


def _below(prefix: str) -> list[str]:
    return [key for key in KEYS if key.startswith(prefix)]


@route("HEAD (?:/account)?/lake/(.*)")
@route("GET /storage/v1/b/lake/o/(.*)")
def exists(request: Request, key: str) -> Any:
    if key not in KEYS:
        raise NotFound
    return {"name": key}


@route("GET /storage/v1/b/lake/o")
def list_objects(request: Request) -> Any:
    return {"items": [{"name": key} for key in _below(request.query.get("prefix", ""))]}


@route("GET /lake")
def list_s3(request: Request) -> Any:
    keys = "".join(f"<Contents><Key>{key}</Key>{MODIFIED}</Contents>" for key in _below(request.query.get("prefix", "")))
    return f"<ListBucketResult>{keys}</ListBucketResult>"


@route("GET /account/lake/?")
def list_azure(request: Request) -> Any:
    if request.query.get("resource") != "filesystem":
        blobs = "".join(f"<Blob><Name>{key}</Name>{BLOB}</Blob>" for key in _below(request.query.get("prefix", "")))
        return f"<EnumerationResults><Blobs>{blobs}</Blobs><NextMarker/></EnumerationResults>"
    keys = _below((request.query.get("directory", "") + "/").lstrip("/"))
    if not keys:
        raise NotFound
    if request.query["recursive"] == "false":
        keys = [key for key in keys if key.rpartition("/")[0] == request.query.get("directory", "")]
    folders = [{"name": key.rpartition("/")[0], "isDirectory": "true"} for key in keys]
    return {"paths": folders + [{"name": key} for key in keys]}
