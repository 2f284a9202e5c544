"""Settings in models of pydantic."""

from typing import Optional

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from pydantic import BaseModel


class Settings(BaseModel):
    """Those of one source."""

    name: str
    parts: int = 1
    limit: Optional[int] = None
    weight: float | None = 0.5
    tags: list[str] = []


with DAG("models"):
    for settings in Settings(name="small"), Settings(name="large", parts=2, limit=5, weight=None):
        for part in range(settings.parts):
            suffix = "all" if settings.limit is None else settings.limit
            EmptyOperator(task_id=f"{settings.name}_{part}_{suffix}_{settings.weight}")
