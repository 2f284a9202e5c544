"""Renders the templates of a JSON request on standard input with real Jinja2."""

import json
import resource
import signal
import sys
import warnings

import jinja2

MEMORY = 1 << 30
SECONDS = 2


class Runaway(BaseException):
    """Not an Exception, which Jinja2's optimizer would swallow."""


def give_up(*_: object) -> None:
    raise Runaway


def main() -> None:
    warnings.simplefilter("ignore")  # odd templates compile to odd Python
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.signal(signal.SIGVTALRM, give_up)
    request = json.load(sys.stdin)
    environment = jinja2.Environment(
        loader=jinja2.DictLoader(request["files"]),
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        optimized=False,  # or it would compute constants in branches that never run
    )
    results = []
    for template in request["templates"]:
        parameters = json.loads(request["parameters"])  # templates may change them
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
        try:
            results.append({"text": environment.from_string(template).render(parameters)})
        except (Exception, Runaway) as error:  # noqa: BLE001 - any failure is a result
            results.append({"error": f"{type(error).__name__}: {error}"})
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
