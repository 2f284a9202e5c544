"""Reads what Airflow has rendered, with or without native rendering."""

import ast
from collections import abc


class CannotRun(ValueError):
    """A step or an argument is wrong, or has no counterpart on the platform."""


def as_list(value: object, subject: str) -> list:
    """Return the items of a list, or of its text as Python prints it."""
    if isinstance(value, str):
        try:
            value = ast.literal_eval(value.strip())
        except (SyntaxError, ValueError):
            raise CannotRun(f"{subject} are text that spells no list") from None
    if isinstance(value, (str, bytes)) or not isinstance(value, abc.Sequence):
        raise CannotRun(f"{subject} are a {type(value).__name__}, and no list")
    return list(value)


def is_splice(item: object) -> bool:
    """Tell whether an argument stands for all the items of another list."""
    return isinstance(item, dict) and "late_arguments" in item


def as_words(items: list) -> list[str]:
    """Return the arguments of a program as text, with each list that is spliced in."""
    words = []
    for number, item in enumerate(items, 1):
        if is_splice(item):
            words += as_words(as_list(item["late_arguments"], "the arguments"))
        elif isinstance(item, (str, int)) and not isinstance(item, bool):
            words.append(str(item))
        else:
            raise CannotRun(f"argument {number} is a {type(item).__name__}, and not text")
    return words
