"""The hook of an operator whose list of arguments is known only when it runs."""

from internal.runner.storage import map_text
from internal.runner.values import as_words, is_splice


def expand(late: dict) -> list[str]:
    """Return the arguments for which an item of a list stands."""
    words = [map_text(word, late["storage"]) for word in as_words([late])]
    for old, new in late.get("replace", {}).items():
        words = [word.replace(old, new) for word in words]
    return words


def splice(value: object) -> None:
    """Expand that item wherever it ends a list within value."""
    if isinstance(value, dict):
        for inner in value.values():
            splice(inner)
    elif isinstance(value, list) and value:
        if is_splice(value[-1]):
            value[-1:] = expand(value[-1])
        for inner in value:
            splice(inner)


def splice_arguments(context: dict) -> None:
    """Give a job the arguments that only the run tells, on the new storage."""
    task = context["task"]
    for field in task.template_fields:
        splice(getattr(task, field))
