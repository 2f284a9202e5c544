"""A stand-in for EMR's API on loopback, with the step queue that AWS documents.

Time passes only when someone asks: each look at an unfinished step, or at a busy
cluster, runs the next step. `drain` runs what is left when the DAG run is over.
"""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from jobruns import JobRuns, Json, Refusal


@dataclass
class Step:
    id: str
    name: str
    action: str
    state: str = "PENDING"


@dataclass
class Cluster:
    id: str
    name: str
    keep_alive: bool = True
    concurrency: int = 1
    steps: list[Step] = field(default_factory=list)
    end: str = ""

    def pending(self) -> list[Step]:
        return [step for step in self.steps if step.state == "PENDING"]

    def cancel(self) -> None:
        for step in self.pending():
            step.state = "CANCELLED"

    def state(self) -> str:
        return self.end or ("RUNNING" if self.pending() or not self.keep_alive else "WAITING")


class Emr:
    """The clusters of one run. `run` does a step's work, and says whether it succeeded."""

    def __init__(self, run: Callable[[str], bool]) -> None:
        self.run = run
        self.clusters = {"j-EXISTING": Cluster("j-EXISTING", "existing")}

    def advance(self, cluster: Cluster) -> None:
        for step in cluster.pending()[:1]:
            step.state = "COMPLETED" if self.run(step.name) else "FAILED"
            if step.state == "FAILED" and step.action != "CONTINUE" and cluster.concurrency == 1:
                cluster.cancel()
                if step.action != "CANCEL_AND_WAIT":
                    cluster.end = "TERMINATED_WITH_ERRORS"
        if not cluster.pending() and not cluster.keep_alive:
            cluster.end = cluster.end or "TERMINATED"

    def drain(self) -> None:
        for cluster in self.clusters.values():
            while cluster.pending():
                self.advance(cluster)

    def find(self, cluster_id: str) -> Cluster:
        if cluster_id not in self.clusters:
            raise Refusal(f"Cluster id '{cluster_id}' is not valid.")
        return self.clusters[cluster_id]

    def enqueue(self, cluster: Cluster, steps: list[Json]) -> list[str]:
        first = len(cluster.steps)
        for step in steps:
            action = step.get("ActionOnFailure", "TERMINATE_CLUSTER")
            cluster.steps.append(Step(f"s-{len(cluster.steps)}", step["Name"], action))
        return [step.id for step in cluster.steps[first:]]

    def watch(self, cluster: Cluster, ids: list[str]) -> list[Json]:
        steps = [step for step in cluster.steps if step.id in ids]
        if len(steps) < len(ids):
            raise Refusal(f"Step id {ids} is not valid.")
        if any(step.state == "PENDING" for step in steps):
            self.advance(cluster)
        return [{"Id": step.id, "Name": step.name, "Status": {"State": step.state}} for step in steps]

    def RunJobFlow(self, request: Json) -> Json:
        keep_alive = request["Instances"].get("KeepJobFlowAliveWhenNoSteps", False)
        cluster = Cluster(f"j-{len(self.clusters)}", request["Name"], keep_alive, request.get("StepConcurrencyLevel", 1))
        self.clusters[cluster.id] = cluster
        self.enqueue(cluster, request.get("Steps", []))
        return {"JobFlowId": cluster.id}

    def AddJobFlowSteps(self, request: Json) -> Json:
        cluster = self.find(request["JobFlowId"])
        if cluster.end:
            raise Refusal("A job flow that is shutting down, terminated, or finished may not be modified.")
        return {"StepIds": self.enqueue(cluster, request["Steps"])}

    def ModifyCluster(self, request: Json) -> Json:
        cluster = self.find(request["ClusterId"])
        if cluster.end:
            raise Refusal("A cluster that has ended may not be modified.")
        cluster.concurrency = request["StepConcurrencyLevel"]
        return {"StepConcurrencyLevel": cluster.concurrency}

    def TerminateJobFlows(self, request: Json) -> Json:
        for cluster in map(self.find, request["JobFlowIds"]):
            cluster.cancel()
            cluster.end = cluster.end or "TERMINATED"
        return {}

    def DescribeStep(self, request: Json) -> Json:
        return {"Step": self.watch(self.find(request["ClusterId"]), [request["StepId"]])[0]}

    def ListSteps(self, request: Json) -> Json:
        return {"Steps": self.watch(self.find(request["ClusterId"]), request["StepIds"])}

    def DescribeCluster(self, request: Json) -> Json:
        cluster = self.find(request["ClusterId"])
        self.advance(cluster)
        return {"Cluster": {"Id": cluster.id, "Name": cluster.name, "Status": {"State": cluster.state()}}}

    def ListClusters(self, request: Json) -> Json:
        clusters = [c for c in self.clusters.values() if c.state() in request["ClusterStates"]]
        return {"Clusters": [{"Id": c.id, "Name": c.name} for c in clusters]}


class Server(ThreadingHTTPServer):
    emr: Emr
    job_runs: JobRuns

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: Server

    def answer(self) -> Json:
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if target := self.headers["X-Amz-Target"]:
            operation: Callable[[Json], Json] = getattr(self.server.emr, target.removeprefix("ElasticMapReduce."))
            return operation(request)
        return self.server.job_runs.answer(self.command, urlsplit(self.path).path.strip("/").split("/"), request)

    def do_POST(self) -> None:
        try:
            status, answer = 200, self.answer()
        except Refusal as refusal:
            status, answer = 400, {"__type": "ValidationException", "message": str(refusal)}
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_DELETE = do_POST

    def log_message(self, format: str, *args: Any) -> None:
        pass
