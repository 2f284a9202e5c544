"""Reads EMR's steps as neutral jobs, as package step does during a conversion.

A job is a dict with the fields of spark.Job. A step that has none raises CannotRun.
"""

import json
import re
from posixpath import basename

from internal.runner.script import program_of_emr, simple_command
from internal.runner.shown import shown_name, shown_option, shown_path, shown_property
from internal.runner.values import CannotRun, as_list, as_words

EXAMPLES = "org.apache.spark.examples."
ACTIONS = ("CONTINUE", "CANCEL_AND_WAIT", "TERMINATE_CLUSTER")
# The flags of spark-submit that take a value, with the properties that they set.
SUBMIT_FLAGS = {
    "--archives": "spark.archives",
    "--class": "--class",
    "--conf": "--conf",
    "-c": "--conf",
    "--deploy-mode": "spark.submit.deployMode",
    "--driver-class-path": "spark.driver.extraClassPath",
    "--driver-cores": "spark.driver.cores",
    "--driver-default-class-path": "spark.driver.defaultExtraClassPath",
    "--driver-java-options": "spark.driver.extraJavaOptions",
    "--driver-library-path": "spark.driver.extraLibraryPath",
    "--driver-memory": "spark.driver.memory",
    "--exclude-packages": "spark.jars.excludes",
    "--executor-cores": "spark.executor.cores",
    "--executor-memory": "spark.executor.memory",
    "--extra-properties-file": "--properties-file",
    "--files": "spark.files",
    "--jars": "spark.jars",
    "--keytab": "spark.kerberos.keytab",
    "--kill": "--remote",
    "--master": "spark.master",
    "--name": "spark.app.name",
    "--num-executors": "spark.executor.instances",
    "--packages": "spark.jars.packages",
    "--principal": "spark.kerberos.principal",
    "--properties-file": "--properties-file",
    "--proxy-user": "--proxy-user",
    "--py-files": "spark.submit.pyFiles",
    "--queue": "spark.yarn.queue",
    "--remote": "--remote",
    "--repositories": "spark.jars.repositories",
    "--status": "--remote",
    "--total-executor-cores": "spark.cores.max",
}
FILE_LISTS = {
    "Jars": "spark.jars",
    "PyFiles": "spark.submit.pyFiles",
    "Files": "spark.files",
    "Archives": "spark.archives",
}


def quoted(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)


def no_counterpart(subject: str) -> CannotRun:
    return CannotRun(f"{subject} has no counterpart on other platforms")


def fields_of(value: object, subject: str, *keys: str) -> dict:
    """Return a dict of a step, which may have only those keys."""
    if not isinstance(value, dict):
        raise CannotRun(f"{subject} is a {type(value).__name__}, and no dict")
    for key in value:
        if key not in keys:
            raise CannotRun(f"it has the key {quoted(key)}, where EMR takes only {', '.join(keys)}")
    return value


def items_of(value: object, subject: str) -> list:
    return [] if value is None else as_list(value, subject)


def assignment(word: str) -> dict[str, str]:
    name, found, value = word.partition("=")
    if not found:
        raise CannotRun(f"the property {quoted(shown_property(name))} has no =")
    return {name: value}


def flag_of(word: str) -> str:
    return word.partition("=")[0] if word.startswith("--") else word


def take_value(word: str, rest: list[str], program: str) -> str:
    """Return the value of an option: what follows its = sign, or the next word."""
    if word != flag_of(word):
        return word.partition("=")[2]
    if not rest:
        raise CannotRun(f"the option {shown_option(word)} of {program} lacks its value")
    return rest.pop(0)


def aws_path(path: str) -> str:
    """Return an operand of aws s3 as a Hadoop path."""
    if path.startswith("/"):
        return "file://" + path
    if path.startswith("s3://"):
        return path
    raise CannotRun(
        f"the path {quoted(shown_path(path))} of aws s3 lies in the step's own folder,"
        " which no other step sees"
    )


class Step:
    """A step of EMR's. Its job is empty if it only turns on EMR's console."""

    def __init__(self, entry: object) -> None:
        keys = "Name", "ActionOnFailure", "HadoopJarStep", "StepMonitoringConfiguration"
        fields = fields_of(entry, "it", *keys)
        self.warnings: list[str] = []
        self.action = fields.get("ActionOnFailure") or "TERMINATE_CLUSTER"
        if self.action == "TERMINATE_JOB_FLOW":
            self.action = "TERMINATE_CLUSTER"
        if self.action not in ACTIONS:
            raise CannotRun(
                f"its ActionOnFailure is {quoted(self.action)}, which is none of"
                " CONTINUE, CANCEL_AND_WAIT and TERMINATE_CLUSTER"
            )
        keys = "Jar", "MainClass", "Args", "Properties"
        work = fields_of(fields.get("HadoopJarStep"), "its HadoopJarStep", *keys)
        args = as_words(items_of(work.get("Args"), "its Args"))
        self.properties = {}
        for item in items_of(work.get("Properties"), "its Properties"):
            pair = fields_of(item, "a property", "Key", "Value")
            if "Key" not in pair:
                raise CannotRun("a property has no Key")
            self.properties[str(pair["Key"])] = str(pair.get("Value", ""))
        if not isinstance(work.get("Jar"), str):
            raise CannotRun("it has no Jar")
        self.job = self.jar(work["Jar"], work.get("MainClass"), args)
        if self.job and self.properties:
            self.warnings.append("its Properties are not carried over")
        if self.job and "Name" in fields:
            self.job["Name"] = str(fields["Name"])

    def take_properties(self) -> dict[str, str]:
        properties, self.properties = self.properties, {}
        return properties

    def drop(self, flag: str) -> None:
        self.warnings.append(f"the option {shown_option(flag)} is not carried over")

    def jar(self, jar: str, main: object, args: list[str]) -> dict:
        """Read what a jar runs. A few of EMR's own only start other programs."""
        name = basename(jar)
        if name == "command-runner.jar":
            return self.command(args)
        if name == "script-runner.jar":
            return self.script(args)
        if name.startswith(("s3-dist-cp", "s3distcp", "emr-s3distcp")):
            return self.dist_cp(args)
        common = {"Class": main, "Args": args}
        if str(main).startswith("org.apache.spark."):
            conf = self.take_properties()
            return {"Spark": {"File": jar, "Language": "jvm", "Conf": conf, **common}}
        return {"Hadoop": {"Jar": jar, "Properties": self.take_properties(), **common}}

    def command(self, words: list[str]) -> dict:
        """Read the words that command-runner.jar runs, without a shell."""
        if not words:
            raise CannotRun("it has no command in Args")
        program, *args = words
        name, verb = basename(program), args[0] if args else ""
        if re.search(r"[ \t\n]", program) and not program.startswith("/"):
            raise CannotRun(
                f"its program is {quoted(shown_name(program))},"
                " as command-runner.jar does not split words"
            )
        if name == "state-pusher-script":
            return {}
        if name in ("spark-submit", "run-example", "spark-example"):
            return self.submit(args, name != "spark-submit")
        if name == "s3-dist-cp":
            return self.dist_cp(args)
        if name == "aws" and verb == "s3":
            return self.aws_s3(args[1:])
        if name in ("hive", "hive-script"):
            return self.hive(args)
        if name in ("hadoop", "hdfs") and verb in ("fs", "dfs") and len(args) > 1:
            return {"FS": args[1:]}
        runs_jar = name in ("hadoop", "yarn") and verb == "jar" and len(args) > 1
        if runs_jar and basename(args[1]) != "command-runner.jar":
            return self.jar(args[1], None, args[2:])
        if name == "hadoop-streaming":
            words = ["mapred", "streaming", *args]
        runs_script = name in ("bash", "sh") and verb in ("-c", "-ec") and len(args) == 2
        if runs_script and (inner := simple_command(args[1])):
            return self.command(inner)
        if needed := program_of_emr(words):
            raise CannotRun(f"it runs {needed}, which only EMR's machines have or can use")
        return self.shell(words[0], {"Args": words})

    def script(self, words: list[str]) -> dict:
        """Read the words that script-runner.jar runs."""
        if not words:
            raise CannotRun("it has no script in Args")
        if "/libs/state-pusher/" in words[0]:
            return {}
        if words[0].startswith("/") or basename(words[0]) == "hive-script":
            return self.command(words)
        return self.shell(words[0], {"Script": words[0], "Args": words[1:]})

    def shell(self, program: str, work: dict) -> dict:
        if program not in ("hadoop", "hdfs", "yarn", "mapred", "spark-sql"):
            self.warnings.append(
                f"it runs {shown_name(program)} as it is, on a machine that lacks"
                " EMR's programs, users and AWS role"
            )
        return {"Shell": work}

    def submit_options(self, words: list[str]) -> dict[str, str]:
        """Take the options off words. A flag wins over --conf wherever it stands."""
        conf, flags = self.take_properties(), {}
        while words and words[0].startswith("-"):
            word = words.pop(0)
            flag = flag_of(word)
            if flag in ("--verbose", "-v", "--supervise", "--load-spark-defaults"):
                continue
            if flag not in SUBMIT_FLAGS or word == flag + "=":
                raise CannotRun(f"spark-submit has no option {quoted(shown_option(flag))}")
            key, value = SUBMIT_FLAGS[flag], take_value(word, words, "spark-submit")
            if key == "--properties-file":
                raise CannotRun(
                    f"spark-submit reads {shown_path(value)} from a disk,"
                    " so its properties are not known"
                )
            if key == "--remote":
                raise CannotRun(f"with {flag}, spark-submit runs nothing on the cluster")
            if key == "--conf":
                conf.update(assignment(value))
            else:
                flags[key] = value
        return conf | flags

    def submit(self, words: list[str], example: bool) -> dict:
        conf = self.submit_options(words)
        if not words or not words[0]:
            raise CannotRun("spark-submit is given no application")
        file, main = words[0], conf.pop("--class", None)
        app: dict = {"File": file, "Language": "jvm", "Class": main, "Args": words[1:]}
        app.update(Conf=conf, ProxyUser=conf.pop("--proxy-user", None))
        for field, key in FILE_LISTS.items():
            names = conf.pop(key, "").split(",")
            app[field] = [name.strip(" ") for name in names if name.strip()]
        master = conf.pop("spark.master", "")
        if master in ("yarn-cluster", "yarn-client"):
            conf["spark.submit.deployMode"] = master.removeprefix("yarn-")
        elif master not in ("", "yarn"):
            self.warnings.append(
                "its master is not yarn, and is not carried over:"
                " the platform chooses where Spark runs"
            )
        if example:
            app.update(File=None, Class=EXAMPLES + file.removeprefix(EXAMPLES))
        elif str(main).startswith(EXAMPLES) and "/usr/lib/spark/examples/" in file:
            app.update(File=None)
        elif file.endswith((".py", ".R", ".r")):
            app.update(Language="python" if file.endswith(".py") else "r", Class=None)
        return {"Spark": app}

    def dist_cp(self, words: list[str]) -> dict:
        copy: dict = {"Tree": True}
        fields = {"--src": "From", "--dest": "To", "--srcPattern": "Pattern"}
        switches = "--s3ServerSideEncryption", "--disableMultipartUpload"
        others = "--outputCodec --s3Endpoint --storageClass --multipartUploadChunkSize -D"
        while words:
            word = words.pop(0)
            flag = flag_of(word)
            if flag == "--deleteOnSuccess":
                copy["Move"] = True
            elif flag in switches or flag.startswith("-D") and flag != "-D":
                self.drop(flag)
            elif not flag.startswith("-") or " " in flag:
                raise CannotRun(f"s3-dist-cp has no option {quoted(shown_option(flag))}")
            elif flag in fields:
                copy[fields[flag]] = take_value(word, words, "s3-dist-cp")
            elif flag not in others.split():
                raise no_counterpart(f"the option {shown_option(flag)} of s3-dist-cp")
            else:
                value = take_value(word, words, "s3-dist-cp")
                if flag == "--outputCodec" and value != "keep":
                    raise CannotRun("only s3-dist-cp changes the compression of what it copies")
                if flag in ("--storageClass", "-D"):
                    self.drop(flag)
        if "From" not in copy or "To" not in copy:
            raise CannotRun("s3-dist-cp needs both --src and --dest")
        return {"Copy": copy}

    def aws_operands(self, words: list[str]) -> tuple[list[str], bool]:
        """Return the words of aws s3 that are no options, and whether it recurses."""
        operands, recursive = [], False
        dropped = "--acl", "--storage-class", "--sse", "--sse-kms-key-id", "--content-type"
        while words:
            word = words.pop(0)
            flag = flag_of(word)
            if not word.startswith("--"):
                operands.append(word)
            elif flag == "--recursive":
                recursive = True
            elif flag in (*dropped, "--region", "--source-region"):
                if flag in dropped:
                    self.drop(flag)
                # The value of --sse is optional.
                has_value = flag != "--sse" or words[:1] in (["AES256"], ["aws:kms"])
                if word == flag and has_value:
                    del words[:1]
            elif flag not in ("--quiet", "--only-show-errors", "--no-progress"):
                raise no_counterpart(f"the option {shown_option(flag)} of aws s3")
        return operands, recursive

    def aws_s3(self, words: list[str]) -> dict:
        operands, recursive = self.aws_operands(words)
        verb, *paths = operands or [""]
        for path in paths:
            if re.search(r"[*?\[{\\]", path):
                raise CannotRun(
                    f"aws s3 takes {shown_path(path)} as it stands,"
                    " and Hadoop would take it as a pattern"
                )
        if verb not in ("cp", "mv", "sync", "rm"):
            raise no_counterpart(f"aws s3 {shown_name(verb)}")
        if len(paths) != (1 if verb == "rm" else 2):
            raise CannotRun(f"aws s3 {verb} is given {len(paths)} paths")
        if verb == "rm":
            return {"FS": ["-rm", "-f", *(["-r"] if recursive else []), *paths]}
        source, target = map(aws_path, paths)
        if paths[1] in ("/home/hadoop", "/mnt", "/mnt1", "/tmp", "/var/tmp"):
            target += "/"  # a folder on EMR, which other machines may lack
        if re.fullmatch(r"s3://[^/]*", target):
            target += "/"  # to Hadoop, a URL without a path is the user's home folder
        tree = recursive or verb == "sync"
        copy = {"From": source, "To": target, "Tree": tree, "Move": verb == "mv"}
        return {"Copy": copy | {"MayBeEmpty": tree and source.startswith("s3://")}}

    def hive(self, words: list[str]) -> dict:
        hive: dict = {"Variables": {}, "Properties": self.take_properties()}
        while words:
            word = words.pop(0)
            flag = flag_of(word)
            if flag in ("--run-hive-script", "--args", "-S", "--silent", "-v", "--verbose"):
                continue
            value = take_value(word, words, "hive")
            if flag in ("-f", "-e"):
                hive["Script" if flag == "-f" else "Query"] = value
            elif flag in ("-d", "--define", "-hivevar", "--hivevar"):
                hive["Variables"].update(assignment(value))
            elif flag in ("-hiveconf", "--hiveconf"):
                hive["Properties"].update(assignment(value))
            elif flag not in ("--base-path", "--hive-versions"):
                raise no_counterpart(f"the option {shown_option(flag)} of hive")
        if ("Script" in hive) == ("Query" in hive):
            raise CannotRun("hive needs either -f with a script or -e with a query")
        return {"Hive": hive}
