"""What a task knows of its Airflow run."""

from collections.abc import Callable

# Text that holds Jinja expressions is a list, in which they stand at the odd places.
Text = str | list[str]

Dates = dict[str, str]  # the values of Jinja expressions


class Run:
    def __init__(self, run_id: str, evaluate: Callable[[str], str]) -> None:
        self.id = run_id
        self.evaluate = evaluate
        self.dates: Dates = {}  # of all the text that the task has asked for

    def dates_in(self, *texts: Text) -> Dates:
        for text in texts:
            self.text(text)
        return {code: self.dates[code] for text in texts if isinstance(text, list) for code in text[1::2]}

    def text(self, text: Text) -> str:
        if isinstance(text, str):
            return text
        for code in text[1::2]:
            if code not in self.dates:
                self.dates[code] = self.evaluate(code)
        return "".join(self.dates[part] if i % 2 else part for i, part in enumerate(text))
