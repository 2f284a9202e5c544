"""Shows in messages only those parts of a step's arguments that hold no secret."""

import re


def start_of(pattern: str, word: str) -> str:
    """Return what the pattern matches at the start of word, with … for any rest."""
    found = re.match(pattern, word)
    start = found[0] if found else ""
    return start if start == word else start + "…"


def shown_option(word: str) -> str:
    """Return an option without its value, which may follow a single letter at once."""
    return start_of(r"--[A-Za-z][\w-]*|-[A-Za-z]", word)


def shown_name(word: str) -> str:
    """Return the name of the program or the command with which a word starts."""
    return start_of(r"[\w./-]+(?=\s|$)", word)


def shown_property(word: str) -> str:
    return start_of(r"spark(\.[\w-]+)+", word)


def shown_path(word: str) -> str:
    """Return a URL or an absolute path, up to any login, query or pattern."""
    return start_of(r"(\w+:)?/+(?![^@]*@)[\w./-]*", word)
