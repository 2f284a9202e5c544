"""Maps locations when a task runs, as package spark does during a conversion."""

import re
from typing import Any

DELIMITERS = " \t\r\n=,;'\"`()[]{}<>|&#"
ON_S3 = re.compile(r"s3[an]?://", re.IGNORECASE)


def covers(prefix: str, text: str) -> bool:
    """Tell whether text starts with prefix, and a name ends there."""
    after = text[len(prefix) : len(prefix) + 1]
    return text.startswith(prefix) and (not prefix or after in "/" + DELIMITERS)


def new_place(text: str, storage: dict) -> tuple[Any, int]:
    """Return what replaces the location that starts text, and its length.

    The place is None if the location stays, and the length is 0 if there is none.
    """
    scheme = ON_S3.match(text)
    entries = [(str(old), new) for old, new in storage["s3" if scheme else "other"]]
    for old, new in sorted(entries, key=lambda entry: -len(entry[0])):
        skip = scheme.end() if scheme else 0
        if old.startswith("/") and text.startswith("file:///"):
            skip = len("file://")
        if covers(old, text[skip:]):
            return new + "/" if new and not old else new, skip + len(old)
    bucket = scheme and re.match(r"""[^/ \t\r\n,;'"`)\]|&]+""", text[scheme.end() :])
    if not scheme or not bucket or not storage["bucket"]:
        return None, 0
    place = storage["bucket"].replace("<bucket-name>", bucket[0].replace(".", "-"))
    return place.replace("<bucket.name>", bucket[0]), scheme.end() + bucket.end()


def map_text(text: str, storage: dict) -> str:
    """Return text with each location in it at its new place."""
    mapped, at = [], 0
    while at < len(text):
        place, length = None, 0
        if at == 0 or text[at - 1] in DELIMITERS + ":":
            place, length = new_place(text[at:], storage)
        length = max(length, 1)
        mapped.append(text[at : at + length] if place is None else place)
        at += length
    return "".join(mapped)
