"""Finds since when providers have their operators and arguments, by reading older wheels.

It fetches, with pip, the first release of each major version and of every fifth minor one.
So a version that it gives is sure to suffice, and one a little older may do.
"""

from __future__ import annotations

import ast
import re
import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path

# The providers whose operators a conversion or an upgrade brings in, and that of EMR.
TRACED = [
    "amazon",
    "apache-livy",
    "apache-spark",
    "cncf-kubernetes",
    "common-sql",
    "databricks",
    "google",
    "http",
    "smtp",
    "ssh",
    "standard",
]
FOLDERS = {"operators", "sensors", "transfers", "decorators", "hooks"}
PACKAGE = "apache-airflow-providers-"

Version = tuple[int, ...]


def parse(version: str) -> Version:
    return tuple(int(part) for part in version.split("."))


def installed(environment: Path, package: str) -> Path:
    """Returns the folder of a package's metadata."""
    return next(environment.glob(f"lib/*/site-packages/{package.replace('-', '_')}-*.dist-info"))


def sampled(pip: Path, package: str, pinned: str) -> list[str]:
    """Returns the versions to read, newest first."""
    listing = subprocess.run([pip, "index", "versions", package], check=True, capture_output=True, text=True).stdout
    first: dict[Version, str] = {}
    for version in sorted(re.findall(r"\b\d+\.\d+\.\d+\b", listing), key=parse):
        major, minor, _ = parse(version)
        if parse(version) <= parse(pinned):
            first.setdefault((major, minor // 5), version)
    return sorted({pinned, *first.values()}, key=parse, reverse=True)


def wheel(pip: Path, package: str, version: str, cache: Path) -> Path:
    pattern = f"{package.replace('-', '_')}-{version}-*.whl"
    if not any(cache.glob(pattern)):
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--dest", str(cache)]
        subprocess.run([pip, "download", *options, f"{package}=={version}"], check=True)
    return next(cache.glob(pattern))


def classes(path: Path) -> dict[str, ast.ClassDef]:
    found: dict[str, ast.ClassDef] = {}
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            parts = member.removesuffix(".py").split("/")
            if member.endswith(".py") and FOLDERS & set(parts):
                body = ast.parse(archive.read(member)).body
                found |= {".".join([*parts, node.name]): node for node in body if isinstance(node, ast.ClassDef)}
    return found


def arguments(cls: ast.ClassDef, by_name: dict[str, ast.ClassDef]) -> set[str]:
    """Returns what the constructors of a class, and of its ancestors in the same wheel, take."""
    found: set[str] = set()
    for node in cls.body:
        if isinstance(node, ast.FunctionDef) and node.name == "__init__":
            found = {arg.arg for arg in [*node.args.args[1:], *node.args.kwonlyargs]}
    others = {name: other for name, other in by_name.items() if name != cls.name}
    for base in cls.bases:
        name = ast.unparse(base).partition("[")[0]
        if name in others:
            found |= arguments(others[name], others)
    return found


def features(path: Path) -> set[tuple[str, str]]:
    """Returns each public class of a wheel with each of its arguments, and with ""."""
    defined = classes(path)
    by_name = {cls.name: cls for cls in defined.values()}
    public = {name: cls for name, cls in defined.items() if not cls.name.startswith("_")}
    return {(name, arg) for name, cls in public.items() for arg in ["", *arguments(cls, by_name)]}


def provider_rows(pip: Path, package: str, pinned: str, cache: Path) -> Iterator[list[str]]:
    since: dict[str, dict[str, str]] = {}
    lasting = features(wheel(pip, package, pinned, cache))
    for version in sampled(pip, package, pinned):
        lasting &= features(wheel(pip, package, version, cache))
        for name, arg in lasting:
            since.setdefault(name, {})[arg] = version
    for name, versions in since.items():
        later = [f"{arg}={version}" for arg, version in sorted(versions.items()) if version != versions[""]]
        yield [name, versions[""], " ".join(later)]


def floors(environment: Path) -> dict[str, str]:
    """Returns the lowest version of each provider that the Airflow of an environment asks for."""
    metadata = (installed(environment, "apache-airflow") / "METADATA").read_text(encoding="utf-8")
    asked = re.findall(rf"^Requires-Dist: ({PACKAGE}[\w-]+) ?>=([\d.]+)", metadata, re.MULTILINE)
    return dict(sorted(asked, key=lambda pair: parse(pair[1])))


def rows(environments: Path, cache: Path) -> Iterator[list[str]]:
    in2, in3 = floors(environments / "airflow2"), floors(environments / "airflow3")
    for package in {*in2, *in3}:
        yield [package, in2.get(package, ""), in3.get(package, "")]
    for provider in TRACED:
        metadata = installed(environments / "airflow3", PACKAGE + provider)
        pinned = metadata.name.removesuffix(".dist-info").partition("-")[2]
        yield from provider_rows(environments / "tools" / "bin" / "pip", PACKAGE + provider, pinned, cache)
