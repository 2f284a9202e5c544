"""Reads as much of a shell script as tells which programs it runs."""

import re
from posixpath import basename

TOKEN = re.compile(
    r"""(?P<blank>(?:[ \t\r]|\\\n)+|\#[^\n]*)
    |(?P<joined>[12]?>&[12](?![^\s;]))
    |(?P<redirect>\d*(?:[<>]&|>>|<<<|<<-?|[<>])|&>>?)
    |(?P<end>[;&|()`\n])
    |(?P<word>(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^ \t\r\n'"\\;&|()`<>])+)
    |(?P<unclosed>.)""",
    re.VERBOSE | re.DOTALL,
)
PART = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|(?:\\.|[^'"\\])+""", re.DOTALL)
EXPANSION = re.compile(r"`|\$[\w{(\[@*#?$!-]")
HERE_DOCUMENT = re.compile(r"""(<<-?\s*['"]?(\w+)[^\n]*\n).*?^\t*\2$""", re.MULTILINE | re.DOTALL)
KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{")
WRAPPERS = r"sudo|env|nohup|time|timeout|nice|exec|xargs|bash|sh|su"
ONLY_ON_EMR = ("aws", "s3-dist-cp", "emrfs", "pig-script", "hive-script")


def tokens(script: str) -> list[tuple[str, str]]:
    """Return the kind and the text of each token."""
    found = [(str(token.lastgroup), token[0]) for token in TOKEN.finditer(script)]
    return [token for token in found if token[0] != "blank"]


def unquoted(word: str) -> str:
    """Return a word as its program gets it, if the shell expands nothing in it."""
    text = ""
    for part in PART.findall(word):
        if part[0] == "'":
            text += part[1:-1]
        elif part[0] == '"':
            text += re.sub(r'\\\n|\\([$`"\\])', r"\1", part[1:-1])
        else:
            text += re.sub(r"\\\n|\\(.)", r"\1", part)
    return text


def is_expanded(word: str) -> bool:
    """Tell whether the shell may do more to a word than remove its quotes."""
    parts = PART.findall(word)
    for at, part in enumerate(parts):
        if part[0] == "'":
            continue
        if EXPANSION.search(re.sub(r"\\.", " ", part)):
            return True
        # A pattern that is a URL or Spark's local[*] matches no file, and stays.
        is_pattern = re.search(r"[*?\[]", part) and not re.search(r"://|local\[", part)
        opens_quote = part.endswith("$") and at + 1 < len(parts)
        if part[0] != '"' and (is_pattern or opens_quote or re.search(r"^~|^\w+\[|\{", part)):
            return True
    return False


def simple_command(script: str) -> list[str]:
    """Return the words of a script that only calls a program that has a job."""
    found = tokens(script)
    while found and found[0][1] == "\n":
        del found[0]
    while found and found[-1][1] in ("\n", ";"):
        del found[-1]
    for kind, text in found:
        if kind not in ("word", "joined") or is_expanded(text):
            return []
    words = [unquoted(text) for kind, text in found if kind == "word"]
    if words[:3] == ["sudo", "-u", "hadoop"]:
        del words[:3]
    programs = ["aws", "s3-dist-cp"]
    if len(words) == len(found):
        programs += ["spark-submit", "run-example", "hive", "hadoop", "hdfs"]
    if not words or re.match(r"\w+=", words[0]) or basename(words[0]) not in programs:
        return []
    return words


def commands(script: str) -> list[list[str]]:
    """Return the words of each command in a script."""
    found: list[list[str]] = [[]]
    substituted, previous = [], ""
    for kind, text in tokens(HERE_DOCUMENT.sub(r"\1", script)):
        if kind == "end":
            found.append([])
        elif kind == "word":
            live = "".join(part for part in PART.findall(text) if part[0] == '"')
            for inner in re.findall(r"(?<!\\)(?:\$\(|`)([^)`]*)[)`]", live):
                substituted += commands(inner)
            leads = not found[-1] and (text in KEYWORDS or re.match(r"\w+=", text))
            if previous != "redirect" and not leads:
                found[-1].append(unquoted(text))
        previous = kind
    return [words for words in found if words] + substituted


def program_of_emr(words: list[str]) -> str:
    """Return a program that a command runs and that is of no use off EMR, or ""."""
    if not re.fullmatch(WRAPPERS, basename(words[0])):
        words = words[:1]
    for previous, word in zip(["", *words], words):
        if basename(word) in ONLY_ON_EMR:
            return basename(word)
        if previous.startswith("-") and previous.endswith("c"):
            for inner in commands(word):
                if name := program_of_emr(inner):
                    return name
    return ""
