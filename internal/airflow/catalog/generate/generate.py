"""Writes the catalogue's tables.

Usage: generate.py VENVS OUT, where VENVS holds the environments airflow2, airflow3 and
tools. Older wheels of providers are kept in VENVS/wheels.

Each table is sorted by its first column, and writes "airflow.providers." as ".".

aliases.tsv    a name, or "@" and a decorator; the canonical name; the major versions
               in which the name itself can be imported
imports.tsv    a canonical name; its name in Airflow 2; in Airflow 3 (empty: absent).
               A name that is the same in both has a row only if it is a provider's
               and operators.tsv lacks it.
operators.tsv  a canonical name; ancestors but BaseOperator; traits; templated
               fields; template extensions; the arguments of its own constructor
modules.tsv    a package; its modules in both versions; only in 2; only in 3
removed.tsv    a kind of object that tasks are given; what it has in Airflow 2 and not in 3
types.tsv      an argument of every operator; its types in Airflow 2; in Airflow 3
releases.tsv   a provider's class; the release since which it is there; ARGUMENT=RELEASE for
               those that came later. Or a provider; the lowest release that Airflow 2 asks
               for; that Airflow 3 does

A trait is noop, branch, skips, @DECORATOR or >SUCCESSOR. An argument is
NAME[:FLAGS], with these flags:

    r         required
    n         default_args cannot supply it
    x         the class fixes it, so it takes none
    c[=ID]    a connection id, with its default
    <[NAME]   Airflow 2 has it under another name, or not at all
    >NAME     renamed
    -         removed
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import history
import releases
from runtime import Runtime
from survey import Arg, Survey

PROVIDERS = "airflow.providers."
BASE = "airflow.sdk.bases.operator.BaseOperator"


def full(name: str) -> str:
    return PROVIDERS + name[1:] if name.startswith(".") else name


def last(name: str) -> str:
    return name.rpartition(".")[2]


def start(environment: Path, home: str, script: str, *args: str) -> subprocess.Popen[str]:
    offline = {"AIRFLOW_HOME": f"{home}/{environment.name}", "AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}
    command = [str(environment / "bin" / "python"), "-B", str(Path(__file__).with_name(script)), *args]
    return subprocess.Popen(command, env=os.environ | offline, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def run_task(environment: Path) -> Runtime:
    with tempfile.TemporaryDirectory() as home:
        out = Path(home, "runtime.json")
        start(environment, home, "runtime.py", str(out)).communicate()
        found: Runtime = json.loads(out.read_bytes())
        return found


def removed(two: Runtime, three: Runtime) -> Iterator[list[str]]:
    for kind, names in two.items():
        yield [kind, " ".join(sorted(set(names) - set(three[kind])))]


def take_surveys(environments: Path) -> tuple[Survey, Survey]:
    """Surveys both versions at once, and has Airflow 3 look for each name of Airflow 2's core."""
    with (
        tempfile.TemporaryDirectory() as home,
        start(environments / "airflow3", home, "survey.py") as newer,
        start(environments / "airflow2", home, "survey.py") as older,
    ):
        two: Survey = json.loads(older.communicate("")[0])
        core = [name for name in two["names"] if not name.startswith(PROVIDERS)]
        return two, json.loads(newer.communicate("\n".join(core))[0])


def importable_names(survey: Survey) -> set[str]:
    whole_modules = (name.removesuffix(".*") for name in survey["redirects"] if name.endswith(".*"))
    return {*survey["names"], *survey["names"].values(), *survey["working"], *survey["modules"], *whole_modules}


def importable_modules(survey: Survey) -> set[str]:
    """Returns the modules that have a file, and those that Airflow makes up for deprecated names."""
    found = {*survey["modules"], *(name.rpartition(".")[0] for name in [*survey["names"], *survey["redirects"]])}
    private = ("example_dags", "migrations", "_vendor", "_shared", "api_fastapi", "bin")
    return {name for name in found if name != "airflow" and not set(private) & set(name.split(".")[:-1])}


class Catalog:
    def __init__(self, two: Survey, three: Survey) -> None:
        self.two, self.three = two, three
        self.public = {  # by origin, the names that airflow.sdk exports
            origin: name for name, origin in three["names"].items() if name == "airflow.sdk." + last(name) and origin
        }
        self.former = {full(old): full(new) for old, new in history.FORMER_NAMES.items()}
        for name, modules in history.FORMER_MODULES.items():
            self.former |= {f"{full(module)}.{last(name)}": full(name) for module in modules}
        self.former_args = {full(name): args for name, args in history.FORMER_ARGUMENTS.items()}
        self.homes = dict(self.homes_in_2())

    def canonical(self, name: str) -> str:
        """Follows a name to its present home."""
        origin = self.three["names"].get(name, name)
        sdk = "airflow.sdk." + last(name)
        if name in self.former:
            return self.former[name]
        if origin in self.three["operators"]:
            return origin
        if origin in self.public and last(origin) == last(name):
            return self.public[origin]
        if name.startswith(PROVIDERS + "common.compat.") and sdk in self.three["names"]:
            return sdk
        if name.startswith(("airflow.sdk.", PROVIDERS)):
            return name
        # The scheduler has timetables of its own, which DAG files may still use.
        stays = name in self.three["names"] and name.startswith("airflow.timetables.")
        if sdk in self.three["names"] and not stays and last(name) not in history.MODELS:
            return self.canonical(sdk)
        for table in self.three["redirects"], self.two["redirects"]:
            if name in table and not (name.islower() and last(name) != last(table[name])):
                return self.canonical(table[name])
        if module := self.moved_modules().get(name.rpartition(".")[0]):
            return f"{module}.{last(name)}"
        defined = self.two["names"].get(name, "")
        if name not in self.three["names"] and defined != name and defined in self.two["names"]:
            return self.canonical(defined)
        return name

    def aliases(self) -> dict[str, str]:
        names = {*self.former, *self.public}
        for survey in self.two, self.three:
            names |= {*survey["names"], *survey["redirects"]}
        found = {name: self.canonical(name) for name in names if not name.endswith("*")}
        for name, operator in self.three["operators"].items():
            found |= {trait: name for trait in operator["traits"] if trait.startswith("@")}
        found["@task.python"] = found["@task"]
        return {name: target for name, target in (found | self.moved_modules()).items() if name != target}

    def alias_rows(self) -> Iterator[list[str]]:
        importable = {"2": importable_names(self.two), "3": importable_names(self.three)}
        for name, target in self.aliases().items():
            yield [name, target, "".join(major for major, names in importable.items() if name in names)]

    def modules(self) -> Iterator[list[str]]:
        two, three = importable_modules(self.two), importable_modules(self.three)
        packages: dict[str, list[list[str]]] = {}
        for column, names in enumerate([two & three, two - three, three - two]):
            for name in sorted(names):
                packages.setdefault(name.rpartition(".")[0], [[], [], []])[column].append(last(name))
        for package, columns in packages.items():
            yield [package, *(" ".join(column) for column in columns)]

    def types(self) -> Iterator[list[str]]:
        for arg in {*self.two["types"], *self.three["types"]}:
            yield [arg, *(" ".join(survey["types"].get(arg, [])) for survey in (self.two, self.three))]

    def moved_modules(self) -> dict[str, str]:
        return {old[:-2]: new for old, new in self.three["redirects"].items() if old.endswith(".*")}

    def merit(self, name: str) -> tuple[bool, bool, bool, int, str]:
        """Ranks the names of one thing.

        The core is always installed. A provider's second name for a class is younger than
        the class, so fewer releases have it. The shortest name is the documented one.
        """
        in_core = not name.startswith(PROVIDERS)
        original = not in_core and self.canonical(name) == name
        return in_core, original, name not in self.former, -name.count("."), name

    def homes_in_2(self) -> Iterator[tuple[str, str]]:
        """Yields canonical names with their names in Airflow 2, the better after the worse."""
        yield from ((name, name) for name in self.two["operators"] if name.startswith(PROVIDERS))
        yield from ((self.canonical(old), old) for old in self.three["redirects"] if not old.endswith("*"))
        yield from ((new, old) for old, new in self.moved_modules().items())
        names = [name for name in self.two["names"] if not name.startswith(PROVIDERS + "common.compat.")]
        names.sort(key=self.merit)
        origins = ((self.three["names"].get(name, ""), name) for name in names)
        yield from ((origin, name) for origin, name in origins if last(origin) == last(name) and "_shared" not in origin)
        yield from ((self.canonical(name), name) for name in names)
        yield from ((name, name) for name in names if self.canonical(name) == name and not name.startswith(PROVIDERS))
        yield from ((f"airflow.sdk.{model}", f"airflow.models.{model}") for model in history.MODELS)
        for name in names:
            if name.startswith("airflow.timetables.") and f"airflow.sdk.{last(name)}" in self.three["names"]:
                yield f"airflow.sdk.{last(name)}", name

    def imports(self) -> Iterator[list[str]]:
        targets = set(self.aliases().values())
        sql = {full(name) for name in history.SQL_OPERATORS}
        importable = {*self.three["names"], *self.three["names"].values(), *self.three["operators"]}
        importable |= {*self.three["redirects"], *self.three["redirects"].values()}
        importable |= {self.canonical(name) for name in self.three["names"]}
        surveyed = {self.provider(name) for name in self.three["operators"]}
        dropped = {full(name) for name in history.DROPPED_OPERATORS}
        yield from ([name, name, ""] for name in dropped)
        for name in (targets | sql | {*self.homes, *self.three["operators"], *self.public.values()}) - dropped:
            if self.canonical(name) != name:
                continue
            present = name in importable
            if name.startswith(PROVIDERS) and not present and name not in sql:
                is_task = name.endswith(("Operator", "Sensor"))
                if is_task and self.provider(name) in surveyed:
                    yield [name, self.homes.get(name, ""), ""]
                elif self.homes.get(name, name) != name:
                    yield [name, self.homes[name], name]
                continue
            row = [name, self.homes.get(name, ""), self.public.get(name, name) if present else ""]
            if row[1:] != [name, name] or (name.startswith(PROVIDERS) and name not in self.three["operators"]):
                yield row

    @staticmethod
    def provider(name: str) -> str:
        parts = name.split(".")
        return ".".join(parts[: 4 if parts[2] in ("apache", "common", "microsoft") else 3])

    @staticmethod
    def all_args(survey: Survey, name: str) -> dict[str, Arg]:
        lineage = [name, *survey["operators"][name]["ancestors"]]
        return {arg: info for c in reversed(lineage) for arg, info in survey["operators"][c]["args"].items()}

    def arguments(self, name: str) -> Iterator[tuple[str, str]]:
        operator, former = self.three["operators"][name], self.former_args.get(name, {})
        accepted = self.all_args(self.three, name)
        old = self.two["names"].get(self.homes.get(name, ""), name)
        in2 = self.all_args(self.two, old) if old in self.two["operators"] else accepted
        for arg, info in operator["args"].items():
            flags = "r" if info["required"] else ""
            if arg.endswith("conn_id"):
                flags += "c" + (f"={info['default']}" if info["default"] else "")
            if arg not in in2:
                flags += "<" + next((was for was, now in former.items() if now == arg and was in in2), "")
            if arg not in former:
                yield arg, flags
        for arg in sorted({*operator["fixed"], *operator["touched"]} - {*operator["args"], "task_id"}):
            if arg in operator["fixed"] and arg in accepted:
                yield arg, "n" if arg in operator["touched"] else "x"
            elif arg in accepted and accepted[arg]["required"]:
                yield arg, ""
        dropped = self.two["operators"].get(old, operator)["args"].keys() - accepted.keys()
        for arg in sorted(dropped | former.keys()):
            yield arg, f">{former[arg]}" if former.get(arg) else "-"

    def operators(self) -> Iterator[list[str]]:
        further = {full(name): args for name, args in history.FURTHER_ARGUMENTS.items()}
        for name, operator in self.three["operators"].items():
            ancestors = [ancestor for ancestor in operator["ancestors"] if ancestor != BASE]
            args = [f"{arg}:{flags}" if flags else arg for arg, flags in self.arguments(name)]
            args += [f"{arg}:n" for arg in further.get(name, "").split()]
            columns = [ancestors, operator["traits"], operator["templated"], operator["extensions"], args]
            yield [name, *(" ".join(column) for column in columns)]
        for name, (arg, default) in history.SQL_OPERATORS.items():
            yield [full(name), "", ">" + history.SQL, "", "", f"{arg}:>conn_id conn_id:c={default}"]
        yield from dataproc_jobs()


def dataproc_jobs() -> Iterator[list[str]]:
    ancestors = f"{history.DATAPROC}.DataprocJobBaseOperator .google.cloud.operators.cloud_base.GoogleCloudBaseOperator"
    shared = "cluster_name dataproc_jars dataproc_properties impersonation_chain job_name region"
    for kind, (word, args, templated, extensions) in history.DATAPROC_JOBS.items():
        former = f"dataproc_{word}_jars:>dataproc_jars dataproc_{word}_properties:>dataproc_properties"
        name = f"{history.DATAPROC}.DataprocSubmit{kind}JobOperator"
        yield [name, ancestors, "", f"{templated} {shared}", extensions, f"{args} region {former}"]


def write(path: Path, rows: Iterable[Iterable[str]]) -> None:
    lines = ["\t".join(row).replace(PROVIDERS, ".") + "\n" for row in rows]
    path.write_text("".join(sorted(lines)), encoding="ascii")


def write_surveyed(catalog: Catalog, out: Path) -> None:
    write(out / "aliases.tsv", catalog.alias_rows())
    write(out / "imports.tsv", catalog.imports())
    write(out / "operators.tsv", catalog.operators())
    write(out / "modules.tsv", catalog.modules())
    write(out / "types.tsv", catalog.types())


def main(environments: Path, out: Path) -> None:
    write_surveyed(Catalog(*take_surveys(environments)), out)
    write(out / "removed.tsv", removed(run_task(environments / "airflow2"), run_task(environments / "airflow3")))
    write(out / "releases.tsv", releases.rows(environments, environments / "wheels"))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
