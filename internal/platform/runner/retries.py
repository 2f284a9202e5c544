"""Lets a task outlast a passing fault of its platform's API."""

from typing import Any


def retries() -> Any:
    """Repeat for about ten minutes what is safe to repeat, which a submission is not."""
    from urllib3.util import Retry

    passing = [429, 500, 502, 503, 504]
    return Retry(total=10, backoff_factor=2, status_forcelist=passing, raise_on_status=False)
