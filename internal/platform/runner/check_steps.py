"""The task that fails where a step that another task has run made a sensor fail."""


def check_steps(outcomes: object, ends: list[str], index: object = None, action: str = "") -> None:
    """Fail unless the steps have ended in one of these ways.

    It looks at the step with the index, or those with the ActionOnFailure, or all.
    """
    import ast

    from airflow.exceptions import AirflowFailException

    steps = ast.literal_eval(outcomes) if isinstance(outcomes, str) else outcomes
    if not isinstance(steps, list):
        steps = [{"name": "the step", "state": "CANCELLED", "action": ""}]
    elif isinstance(index, int):
        if not -len(steps) <= index < len(steps):
            raise AirflowFailException(f"none of the {len(steps)} steps has the index {index}")
        steps = [steps[index]]
    for step in steps:
        if action in ("", step["action"]) and step["state"] not in ends:
            raise AirflowFailException(f"{step['name']} has ended as {step['state']}")
