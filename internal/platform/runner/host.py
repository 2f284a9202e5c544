"""Writes the commands that run a job on a machine, as target.Host does."""

import re
import shlex
from posixpath import basename

from internal.runner.arguments import DEPLOY_MODE, env_on_yarn, flagged, given
from internal.runner.values import CannotRun


def scheme_of(location: str) -> str:
    found = re.match(r"([^:/]*):", location)
    return found[1] if found else ""


def on_disk(file: str) -> bool:
    return scheme_of(file) in ("", "file")


def disk_path(location: str) -> str:
    return re.sub(r"^file:(//)?", "", location)


def as_folder(path: str) -> str:
    return path.removesuffix("/") + "/"


def all_of(*scripts: str) -> str:
    return " && ".join(script for script in scripts if script)


def with_env(env: dict[str, str], command: str) -> str:
    words = [f"{name}={value}" for name, value in env.items()]
    return f"env {shlex.join(words)} {command}" if env else command


def copies_folder(copy: dict) -> bool:
    """Tell whether a copy is of a tree, from a name without an ending such as .csv."""
    path = copy["From"].partition("://")[2]
    is_bucket = path != "" and "/" not in path
    is_folder = "." not in basename(copy["From"]) or is_bucket or copy.get("MayBeEmpty", False)
    return copy["Tree"] and is_folder


class Host:
    """A machine that runs jobs as commands of a POSIX shell."""

    def __init__(self, fs: str, spark_home: str = "", mkdir: str = "mkdir -p {0}") -> None:
        self.fs_command = fs
        self.spark_home = spark_home  # only a cluster's master has one
        self.mkdir = mkdir

    def fs(self, *args: str) -> str:
        return f"{self.fs_command} {shlex.join(args)}"

    def prepare(self, copy: dict, by_distcp: bool) -> str:
        """Return the command that makes the folder into which a copy goes."""
        target = copy["To"]
        if not copy["Tree"] and not target.startswith("file:"):
            has_folder = "/" in target.split("://", 1)[-1]
            parent = target.removesuffix(basename(target))
            return self.fs("-mkdir", "-p", parent) if has_folder else ""
        if not target.startswith("file:"):
            # Were the folder missing, a single file would take its name.
            return "" if by_distcp and copies_folder(copy) else self.fs("-mkdir", "-p", target)
        folder = disk_path(target)
        if not copy["Tree"]:
            folder = folder.removesuffix(basename(folder))
        return self.mkdir.format(shlex.quote(folder)) if folder else ""

    def copy(self, copy: dict) -> str:
        command = self.copy_files(copy)
        if not copy.get("MayBeEmpty"):
            return command
        # Only the message tells a folder that is empty or missing from one that cannot be read.
        is_empty = """echo "$why" >&2 && echo "$why" | grep -q '^ls: .*No such file or directory'"""
        if bucket := re.match(r".*?://[^/]+", copy["From"]):
            is_empty = all_of(is_empty, self.fs("-ls", "-d", bucket[0] + "/"))
        listing = self.fs("-ls", "-d", as_folder(copy["From"]) + "*")
        return f"if why=$({listing} 2>&1 >/dev/null); then {command}; else {is_empty}; fi"

    def copy_files(self, copy: dict) -> str:
        source, target, pattern = copy["From"], copy["To"], copy.get("Pattern")
        reaches_disk = source.startswith("file:") or target.startswith("file:")
        by_distcp = bool(self.spark_home) and copy["Tree"] and not reaches_disk
        if pattern is not None and (copy.get("Move") or not by_distcp):
            raise CannotRun(
                "files are selected by a pattern only with distcp,"
                " which neither deletes them nor reaches one machine's disk"
            )
        if copy.get("Move") and as_folder(target).startswith(as_folder(source)):
            raise CannotRun("files are moved by deleting their folder, which holds the copy too")
        contents = self.fs("-cp", "-f", as_folder(source) + "*", target)
        work = self.fs("-cp", "-f", source, target)
        if pattern is not None:  # the filters of distcp say what to leave out
            work = all_of(
                'cd "$(mktemp -d)"',
                shlex.join(["printf", "%s", f"(?!(?:{pattern})$).*"]) + " >filters",
                "hadoop distcp -overwrite -filters filters " + shlex.join([source, target]),
            )
        elif by_distcp:
            work = "hadoop distcp -overwrite " + shlex.join([source, target])
        elif copies_folder(copy):
            work = contents
        elif copy["Tree"]:
            work = f"if {self.fs('-test', '-d', source)}; then {contents}; else {work}; fi"
        move = self.fs("-rm", "-r", source) if copy.get("Move") else ""
        return all_of(self.prepare(copy, by_distcp), work, move)

    def fetch(self, file: str, otherwise: str) -> tuple[str, str]:
        """Return the command that brings a file here, if it needs one, and its path."""
        if on_disk(file):
            return "", disk_path(file)
        path = "./" + (basename(file) or otherwise)
        return all_of('cd "$(mktemp -d)"', self.fs("-get", file, path)), path

    def shell(self, work: dict) -> str:
        if "Script" not in work:
            return shlex.join(["exec", *work["Args"]])
        fetch, path = self.fetch(work["Script"], "script")
        permit = shlex.join(["chmod", "+x", path]) if fetch else ""
        return all_of(fetch, permit, shlex.join(["exec", path, *work["Args"]]))

    def hadoop(self, work: dict) -> str:
        fetch, jar = self.fetch(work["Jar"], "job.jar")
        options = [f"-D{name}={value}" for name, value in work["Properties"].items()]
        # Hadoop splits its own variables at every space. Java knows quotes.
        env = {"JAVA_TOOL_OPTIONS": shlex.join(options)} if options else {}
        main = [work["Class"]] if work["Class"] else []
        return all_of(
            fetch, with_env(env, shlex.join(["hadoop", "jar", jar, *main, *work["Args"]]))
        )

    def submit(self, app: dict, conf: dict[str, str], env: dict[str, str]) -> str:
        program, main, file = "spark-submit", app["Class"], app["File"]
        if file is None:
            program, main, file = self.spark_home + "/bin/run-example", None, main
        properties = env_on_yarn(env) | conf
        flags = {
            "--deploy-mode": properties.pop(DEPLOY_MODE, None),
            "--class": main,
            "--proxy-user": app.get("ProxyUser"),
            "--jars": ",".join(app.get("Jars", [])) or None,
            "--py-files": ",".join(app.get("PyFiles", [])) or None,
            "--files": ",".join(app.get("Files", [])) or None,
            "--archives": ",".join(app.get("Archives", [])) or None,
        }
        words = [program, "--master", "yarn"]
        words += [word for flag in given(**flags).items() for word in flag]
        words += [*flagged("--conf", properties), file, *app["Args"]]
        return with_env(env, shlex.join(words))
