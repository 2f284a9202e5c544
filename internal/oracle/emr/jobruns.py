"""A stand-in for the APIs of EMR Serverless and of EMR on EKS.

As in standin.py, a job runs when someone asks about it, or when the DAG run is over.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


class Refusal(Exception):
    """A request that EMR answers with a ValidationException."""


@dataclass
class Job:
    name: str
    state: str = "RUNNING"


@dataclass
class Place:
    """An application or a virtual cluster."""

    state: str = "STARTED"
    jobs: dict[str, Job] = field(default_factory=dict)

    def running(self) -> list[str]:
        return [job_id for job_id, job in self.jobs.items() if job.state == "RUNNING"]


class JobRuns:
    """The places of one run. `run` does a job's work, and says whether it succeeded."""

    def __init__(self, run: Callable[[str], bool]) -> None:
        self.run = run
        self.places = {"00existing": Place(), "existing": Place()}

    def finish(self, job: Job) -> None:
        if job.state == "RUNNING":
            job.state = "SUCCESS" if self.run(job.name) else "FAILED"

    def drain(self) -> None:
        for place in self.places.values():
            for job in place.jobs.values():
                self.finish(job)

    def answer(self, method: str, path: list[str], request: Json) -> Json:
        kind, *rest = path
        if not rest:
            place_id = f"00place{len(self.places)}"
            self.places[place_id] = Place("CREATED")
            return {"applicationId": place_id, "id": place_id}
        place_id, *rest = rest
        if place_id not in self.places:
            raise Refusal(f"There is no {place_id}.")
        place = self.places[place_id]
        match [method, *rest]:
            case ["GET"]:
                return {"application": {"state": place.state, "stateDetails": ""}}
            case ["GET", "jobruns"]:
                return {"jobRuns": [{"id": job_id} for job_id in place.running()]}
            case ["GET", "jobruns", job_id] if job_id in place.jobs:
                job = place.jobs[job_id]
                self.finish(job)
                state = "COMPLETED" if kind == "virtualclusters" and job.state == "SUCCESS" else job.state
                return {"jobRun": {"state": state, "stateDetails": "", "failureReason": "USER_ERROR"}}
            case _ if place.state == "TERMINATED":
                raise Refusal("The application is deleted.")
            case ["POST", "jobruns"]:
                job_id = f"00job{len(place.jobs)}"
                place.jobs[job_id] = Job(request["name"])
                return {"jobRunId": job_id, "id": job_id, "virtualClusterId": place_id}
            case ["DELETE", "jobruns", job_id]:
                place.jobs[job_id].state = "CANCELLED"
            case ["POST", "start"]:
                place.state = "STARTED"
            case ["POST", "stop"] if not place.running():
                place.state = "STOPPED"
            case ["DELETE"] if place.state != "STARTED":
                place.state = "TERMINATED"
            case _:
                raise Refusal(f"{method} {rest} is not possible now.")
        return {}
